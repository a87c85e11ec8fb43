# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Programs and sockets under new rings, restarts of firmware and failed commands. Needs --ethernet
# and --nic. With STRIDE, only every STRIDE-th command fails.

# shellcheck source=tests/helpers/xdp.sh
. tests/helpers/xdp.sh

readonly INTERNAL_ERROR=1

# under_flood COMMAND...: and afterwards frames come back intact. Replies to the flood may still be
# on their way at first.
under_flood() {
	flood
	grows nic_statistic rx_packets 100 :
	"$@"
	eventually 60 is_running
	grows nic_statistic rx_packets 100 :
	stop_flood
	eventually 20 returns count=1
	returns
}

# with_program COMMAND..., and with_sockets COMMAND...
with_program() {
	attach reply return=$TX
	under_flood "$@"
}

with_sockets() {
	attach sockets=$SOCKETS
	open_sockets ${BUSY:+busy}
	under_flood "$@"
	close_sockets
}

new_rings() {
	ethtool -G "$ETH" rx 256 tx 256
	# mlx4_en has no more rings than CPUs.
	if [[ $DRIVER == hermon ]]; then ethtool -L "$ETH" rx 4 tx 3; else ethtool -L "$ETH" rx 1; fi
	wait_carrier "$ETH"
	transfers 1
	ip link set "$ETH" mtu 1600
	with_features "rxvlan off" :
	ip link set "$ETH" mtu 1500
	ethtool -L "$ETH" rx 2 tx 2
	ethtool -G "$ETH" rx 1024 tx 1024
}

is_running() {
	[[ $DRIVER == mlx4 || $(<"/sys/bus/pci/devices/$PCI_A/hermon_state") == running ]] &&
		has_carrier
}

crash() {
	local before

	before=$(link_losses)
	lab-emu crash 0
	eventually 20 at_least $((before + 1)) link_losses
}

restarts() {
	crash
	eventually 60 is_running
	devlink dev reload "pci/$PCI_A"
	eventually 60 is_running
	ip link set "$ETH" down
	port_up "$ETH"
}

recoveries() {
	devlink health show "pci/$PCI_A" reporter eth_rings | grep -oP ' recover \K[0-9]+'
}

# XDP fills its share of the rings, which are then destroyed with those frames in them.
stuck_rings() {
	local before stops

	before=$(recoveries) stops=$(ethtool_statistic queue_stopped)
	lab-emu stall 0 always
	eventually 30 at_least $((before + 1)) recoveries
	lab-emu stall 0 never
	equal "$(ethtool_statistic queue_stopped)" "$stops" "the number of stopped queues"
	ethtool -G "$ETH" rx 512
	ethtool -G "$ETH" rx 1024
}

# The last frames of XDP_TX have no completion, which must not look like a stuck ring.
idle_rings() {
	local before

	before=$(recoveries)
	attach reply return=$TX
	grows netdev_statistic tx_packets 40 returns count=40 burst=5
	sleep 8
	equal "$(recoveries)" "$before" "the number of recoveries"
}

without_firmware() {
	detach
	devlink health set "pci/$PCI_A" reporter fw_fatal auto_recover false
	crash
	build/xdp-program $PINS/program sockets=$SOCKETS
	ip link set "$ETH" xdpdrv pinned $PINS/program
	open_sockets busy
	close_sockets
	open_sockets
	devlink health set "pci/$PCI_A" reporter fw_fatal auto_recover true
	devlink health recover "pci/$PCI_A" reporter fw_fatal
	eventually 60 is_running
	returns
	close_sockets
}

# If firmware refuses to destroy an object, the driver restarts the card. After many restarts it
# gives up, and a reload is needed.
has_settled() {
	[[ $(<"/sys/bus/pci/devices/$PCI_A/hermon_state") != failed ]] ||
		devlink dev reload "pci/$PCI_A"
	is_running && reachable $NIC_IP
}

# each_command_fails BEFORE WORK AFTERWARDS: the last gets the status of WORK.
each_command_fails() {
	local nth status struck=''

	ethtool -C "$ETH" adaptive-rx off
	for ((nth = 1; ; nth += ${STRIDE:-1})); do
		"$1"
		ask_emulator fail 0 "any:$nth" $INTERNAL_ERROR
		status=0
		"$2" || status=$?
		ask_emulator struck 0
		struck=$ANSWER
		echo "command $nth, $struck: status $status"
		eventually 60 has_settled
		"$3" $status
		[[ $struck != none ]] || break
	done
	((nth > 10)) || fail "only $nth commands"
}

put_program_on() { ip link set "$ETH" xdpdrv pinned $PINS/program; }
take_program_off() { ip link set "$ETH" xdpdrv off; }

program_is_on_unless() {
	if (($1)); then arrives count=16; else returns count=16; fi
	take_program_off
}

program_is_off() {
	equal "$1" 0 "the status"
	arrives count=16
}

failed_programs() {
	detach
	build/xdp-program $PINS/program reply return=$TX
	each_command_fails : put_program_on program_is_on_unless
	each_command_fails put_program_on take_program_off program_is_off
}

bind_socket() {
	: >/tmp/socket-0
	build/xdp-socket "$ETH" 0 $SOCKETS frames=64 &>/tmp/socket-0 &
	SOCKET_PIDS[0]=$!
	eventually 20 test -s /tmp/socket-0
	[[ $(</tmp/socket-0) == ready ]] || { SOCKET_PIDS=() && false; }
}

socket_is_on_unless() {
	if (($1)); then arrives count=16; else returns count=16; fi
	close_sockets
}

failed_sockets() {
	ethtool -X "$ETH" xfrm none equal 1
	attach sockets=$SOCKETS
	each_command_fails : bind_socket socket_is_on_unless
	each_command_fails bind_socket close_sockets program_is_off
	ethtool -X "$ETH" xfrm none default
}

removal() {
	attach sockets=$SOCKETS
	open_sockets sink
	flood
	grows ethtool_statistic rx_xdp_redirect 100 :
	rmmod ib_hermon
	stop_flood
	close_sockets
	modprobe ib_hermon
	ip link set "$(ethernet_of "$PCI_A" "$PORT")" name "$ETH"
	port_up "$ETH"
	arrives
}

xdp_up
check "a program outlives new rings" with_program new_rings
[[ $DRIVER == hermon ]] || skip_rest "mlx4_en has no zero copy, and does not outlive firmware"
check "sockets outlive new rings, and the link stays up" keeps_link with_sockets new_rings
SKIP=${SKIP:-$([[ $LAB_KERNEL == latest ]] || echo "NAPI ids last only from Linux 6.13 on")} \
	BUSY=yes check "so do sockets that busy-poll" with_sockets ethtool -G "$ETH" rx 512
check "a program outlives restarts" with_program restarts
check "sockets outlive restarts" with_sockets restarts
check "a program outlives a stuck ring, and leaves the stack room in it" with_program stuck_rings
check "sockets outlive a stuck ring" with_sockets stuck_rings
check "a ring that is idle after XDP_TX is not stuck" idle_rings
check "a program and sockets can come and go without firmware" without_firmware
LIMIT=1200 check "if a command fails, a program stays off, or comes off" failed_programs
LIMIT=1200 check "if a command fails, a socket stays off, or comes off" failed_sockets
check "the driver can be removed under a program and sockets" removal
xdp_down
