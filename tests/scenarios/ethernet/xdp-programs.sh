# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# XDP programs that change frames, read metadata, redirect and fail. Needs --ethernet and --nic.

# shellcheck source=tests/helpers/xdp.sh
. tests/helpers/xdp.sh

# A frame's first buffer holds LINEAR bytes, and each further one BUFFER.
readonly LINEAR=3520 BUFFER=4096 MAX_LINEAR_MTU=3494
readonly ENODATA=-61
# XDP_RSS_TYPE_L4_IPV4_UDP. mlx4_en leaves out the bit XDP_RSS_L4.
UDP_OVER_IPV4=0x29
[[ $DRIVER == hermon ]] || UDP_OVER_IPV4=0x21

# lost_as COUNTER STEP...
lost_as() {
	attach "${@:2}"
	grows ethtool_statistic "$1" 50 arrives lost count=50
}

bad_verdicts() {
	lost_as rx_xdp_drop return=$ABORTED
	lost_as rx_xdp_drop return=99
	lost_as rx_xdp_redirect_fail redirect=9999
}

# changes "STEP..." [OPTION...]: the changed frames reach the stack, and also go back.
changes() {
	local steps

	read -ra steps <<<"$1"
	attach "${steps[@]}" return=$PASS
	arrives count=50 "${steps[@]}" "${@:2}"
	attach reply "${steps[@]}" return=$TX
	returns count=50 "${steps[@]}" "${@:2}"
}

heads_and_tails() {
	local step

	for step in head=-14 head=14 tail=-20 tail=100; do changes $step min=100 max=1400; done
}

metadata() {
	build/xdp-program $PINS/tc demand-mark
	tc qdisc add dev "$ETH" clsact
	tc filter add dev "$ETH" ingress bpf direct-action object-pinned $PINS/tc
	attach frags return=$PASS
	arrives lost count=20
	attach frags mark return=$PASS
	arrives count=50 "$@"
	tc qdisc delete dev "$ETH" clsact
}

# toeplitz KEY INPUT: both in hexadecimal.
toeplitz() {
	local hash=0 bit

	for ((bit = 0; bit < ${#2} * 4; bit++)); do
		((0x${2:bit / 4:1} >> (3 - bit % 4) & 1)) || continue
		hash=$((hash ^ 0x${1:bit / 4:9} >> (4 - bit % 4) & 0xffffffff))
	done
	printf '%08x\n' $hash
}

# hints_of [OPTION...]: sets HINTS to what a program learns of one frame.
hints_of() {
	open_sockets hints
	returns count=1 "$@"
	close_sockets
	HINTS=$(cat /tmp/socket-[01] | grep ^hash)
}

attach_hints() {
	detach
	attach hints="$ETH" sockets=$SOCKETS
}

hash_hint() {
	local key

	key=$(ethtool -x "$ETH" | grep -A 1 'hash key' | tail -n 1 | tr -d :)
	attach_hints
	hints_of
	# The addresses and ports of the first test frame.
	contains "$HINTS" "^hash 0 $(toeplitz "$key" 0a0100020a01006303e80009) $UDP_OVER_IPV4 "
	contains "$HINTS" " time $ENODATA 0 tag -"
	with_features "rxhash off" hints_of
	contains "$HINTS" "^hash $ENODATA "
	detach
}

# clock_ns: reads the interface's PTP clock.
clock_ns() {
	python3 -c 'import os, sys, time
print(time.clock_gettime_ns(~os.open(sys.argv[1], os.O_RDONLY) << 3 | 3))' \
		"/dev/ptp$(ethtool -T "$ETH" | grep -oP '(Clock|provider index): \K[0-9]+')"
}

# receive_timestamps 0|1
receive_timestamps() {
	python3 -c 'import ctypes, fcntl, socket, struct, sys
SIOCSHWTSTAMP = 0x89b0
config = (ctypes.c_int * 3)(0, 0, int(sys.argv[2]))
request = struct.pack("16sP16x", sys.argv[1].encode(), ctypes.addressof(config))
fcntl.ioctl(socket.socket(), SIOCSHWTSTAMP, request)' "$ETH" "$1"
	wait_carrier "$ETH"
}

time_hint() {
	local before after ns

	receive_timestamps 1
	attach_hints
	before=$(clock_ns)
	hints_of
	after=$(clock_ns)
	ns=$(grep -oP ' time 0 \K[0-9]+' <<<"$HINTS")
	((before < ns && ns < after)) || fail "$ns is not between $before and $after"
	detach
	receive_timestamps 0
}

tag_hint() {
	vlan_up 100
	attach_hints
	hints_of vlan=100
	contains "$HINTS" " tag 0 0x8100 100$"
	detach
	vlan_down
}

# The end "inner" is here, and "outer" is beside the NIC.
veth_up() {
	ip link add inner up mtu 9000 type veth peer outer mtu 9000 netns far
	far ethtool -K outer gro on tso off >/dev/null
	far ip link set outer up
}

# far_frames RECEIVER SENDER MAC [OPTION...]
far_frames() { far build/xdp-frames "$1" far "${@:2}"; }

# redirects_to_veth [OPTION...]
redirects_to_veth() {
	veth_up
	attach frags redirect=inner
	far_frames outer $NIC "$(<"/sys/class/net/$ETH/address")" "$@"
	ip link delete inner
}

# is_a_target [OPTION...]
is_a_target() {
	detach
	veth_up
	build/xdp-program $PINS/veth frags redirect="$ETH"
	ip link set inner xdpdrv pinned $PINS/veth
	grows ethtool_statistic tx_xdp_xmit 200 \
		far_frames $NIC outer "$(far cat /sys/class/net/$NIC/address)" "$@"
	ip link delete inner
}

short_frames() {
	attach reply tail=-46 return=$TX
	returns min=60 max=160 count=101 tail=-46
}

# The second program makes frames that are longer than the port's MTU.
long_frames() {
	attach reply tail=1000 return=$TX
	returns max=514 tail=1000
	grows ethtool_statistic rx_xdp_tx_full 50 arrives lost min=600 count=50
}

at_each_boundary() {
	local edge

	for edge in $LINEAR $((LINEAR + BUFFER)); do
		"$@" min=$((edge - 10)) max=$((edge + 10)) count=21
	done
	"$@" max=9014 count=50
}

fragments() {
	attach frags return=$DROP
	at_each_boundary arrives lost
	attach frags return=$PASS
	at_each_boundary arrives
	SIZE=8900 answers
	transfers 1
	attach frags reply return=$TX
	at_each_boundary returns
	attach frags redirect=9999
	at_each_boundary arrives lost
}

changed_fragments() {
	changes "frags tail=-4200" min=4300 max=9014
	changes "frags tail=500" min=7700 max=8500
	changes "frags head=-14" max=9000
	metadata max=9014
}

redirected_fragments() {
	attach frags reply redirect="$ETH"
	at_each_boundary returns
	redirects_to_veth max=9014
	is_a_target max=9014
}

mtu_limits() {
	attach reply return=$TX
	refused . ip link set "$ETH" mtu $((MAX_LINEAR_MTU + 1))
	contains "$(dmesg)" "$ETH: .* the MTU is at most $MAX_LINEAR_MTU"
	set_mtu $MAX_LINEAR_MTU
	returns max=$((MAX_LINEAR_MTU + 14))
	attach frags reply return=$TX
	set_mtu 9000
	build/xdp-program $PINS/linear return=$DROP
	refused "must take fragments" ip -force link set "$ETH" xdpdrv pinned $PINS/linear
	returns max=9014 count=50
	set_mtu 1500
}

xdp_up
check "XDP_ABORTED, an unknown verdict and a failed redirect drop the frame" bad_verdicts
check "a program moves a frame's head and tail" heads_and_tails
check "XDP_REDIRECT to another driver" redirects_to_veth
[[ $LAB_KERNEL != 6.1 ]] || NO_HINTS="Linux 6.1 has no functions for metadata"
SKIP=${NO_HINTS:-} check "a program gets the frame's hash" hash_hint
SKIP=${NO_HINTS:-} check "a program gets the frame's timestamp" time_hint
[[ $DRIVER == hermon ]] || skip_rest "mlx4_en does not have this"
SKIP=${SKIP:-${NO_HINTS:-}} check "a program gets the frame's stripped tag" tag_hint
check "tc sees a program's metadata" metadata
check "the interface is a target while it has no program" is_a_target
check "frames that a program has made too short are padded" short_frames
check "frames that a program has made too long are dropped" long_frames
check "frames of several buffers are dropped, passed and sent" with_mtu 9000 fragments
check "a program changes frames of several buffers" with_mtu 9000 changed_fragments
SKIP=${SKIP:-$([[ $LAB_KERNEL != 6.1 ]] || echo "Linux 6.1 redirects no such frame")} \
	check "such frames are redirected, in and out" with_mtu 9000 redirected_fragments
check "a program that takes no fragments limits the MTU" keeps_link mtu_limits
xdp_down
