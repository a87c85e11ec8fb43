# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# AF_XDP with zero copy, in each way that a process can use it. Needs --ethernet and --nic.

# shellcheck source=tests/helpers/xdp.sh
. tests/helpers/xdp.sh

# echoes "OPTION OF THE SOCKETS..." [OPTION OF THE FRAMES...]
echoes() {
	local options

	read -ra options <<<"$1"
	attach sockets=$SOCKETS
	open_sockets "${options[@]}"
	returns count=400 "${@:2}"
	close_sockets
	equal $RECEIVED 400
}

# Ping and TCP come through the sockets' frames too.
other_verdicts() {
	detach
	open_sockets
	arrives
	transfers 1
	attach reply head=-14 return=$TX
	returns head=-14 max=1500
	attach reply redirect="$ETH"
	returns
	attach return=$DROP
	arrives lost count=2500 burst=50 max=100
	attach redirect=9999
	arrives lost count=2500 burst=50 max=100
	attach mark return=$PASS
	build/xdp-program $PINS/tc demand-mark
	tc qdisc add dev "$ETH" clsact
	tc filter add dev "$ETH" ingress bpf direct-action object-pinned $PINS/tc
	arrives
	tc qdisc delete dev "$ETH" clsact
	close_sockets
	equal $RECEIVED 0
}

# runs_dry [OPTION...]: the process stops while its few frames are used up, and then goes on.
runs_dry() {
	attach sockets=$SOCKETS
	open_sockets frames=16 "$@"
	kill -STOP "${SOCKET_PIDS[@]}"
	grows ethtool_statistic rx_fifo_errors 100 flood
	stop_flood
	kill -CONT "${SOCKET_PIDS[@]}"
	eventually 20 returns burst=4
	close_sockets
}

too_long() {
	attach sockets=$SOCKETS
	open_sockets size=4096 tail=1000
	grows ethtool_statistic tx_failed 100 flood
	stop_flood
	eventually 20 returns max=514 tail=1000
	close_sockets
}

# A socket that asks for zero copy is refused.
cannot_bind() { refused "bind: Invalid argument" build/xdp-socket "$ETH" "$1" $SOCKETS "${@:2}"; }

limits() {
	attach frags sockets=$SOCKETS
	open_sockets
	refused . ip link set "$ETH" mtu 1767
	contains "$(dmesg)" "$ETH: queue 0 has AF_XDP frames of 1792 bytes; the MTU needs 1793"
	refused . ethtool -L "$ETH" tx 1
	set_mtu 1766
	returns max=1780
	close_sockets
	set_mtu 3000
	cannot_bind 0
	open_sockets either
	returns max=1500
	close_sockets
	open_sockets size=4096
	returns max=3014
	close_sockets
	set_mtu 1500
	ethtool -L "$ETH" tx 1
	cannot_bind 1
	contains "$(dmesg)" "$ETH: AF_XDP needs both a receive ring and a send ring 1"
	ethtool -L "$ETH" tx 2
}

small_rings() {
	ethtool -G "$ETH" rx 64 tx 64
	echoes "" burst=50
	echoes tail=-40 burst=50 max=99 tail=-40
	ethtool -G "$ETH" rx 1024 tx 1024
}

xdp_up
[[ $DRIVER == hermon ]] || skip_rest "mlx4_en has no zero copy"
check "large frames with headroom" echoes "size=4096 headroom=512"
check "a process that does not wake the driver" echoes no-wakeup
check "a process that busy-polls" echoes busy
check "short frames are padded" echoes tail=-50 min=64 max=160 tail=-50
check "frames that are too long are dropped, and given back" too_long
check "rings that are smaller than a burst" small_rings
check "a queue with a socket serves every other verdict, and no program" other_verdicts
check "a ring that has run dry fills again" runs_dry
check "it does so too for a process that does not wake the driver" runs_dry no-wakeup
check "what a socket's frames and queue do not fit is refused" keeps_link limits
xdp_down
