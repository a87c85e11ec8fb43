# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the XDP scenarios share. The comments of tests/helpers/xdp-*.c explain the steps of a
# program, and the options of frames and sockets.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

# shellcheck disable=SC2034 # the scenarios use them
readonly ABORTED=0 DROP=1 PASS=2 TX=3
readonly PINS=/sys/fs/bpf SOCKETS=/sys/fs/bpf/sockets
SOCKET_PIDS=()

mountpoint -q $PINS || mount -t bpf bpf $PINS

# attach STEP...: gives ETH a program, in the place of any that it has.
attach() {
	build/xdp-program $PINS/program "$@"
	ip -force link set "$ETH" xdpdrv pinned $PINS/program
	eventually 20 has_carrier
}

detach() {
	ip link set "$ETH" xdpdrv off
	eventually 20 has_carrier
}

# arrives [OPTION...]: test frames from the NIC reach the stack. With "lost", they do not.
arrives() { build/xdp-frames "$ETH" far $NIC "$(<"/sys/class/net/$ETH/address")" "$@"; }

# returns [OPTION...]: test frames from the NIC come back to it.
returns() { build/xdp-frames - far $NIC "$(<"/sys/class/net/$ETH/address")" "$@"; }

# flood: starts to send test frames, until stop_flood.
flood() {
	build/xdp-frames - far $NIC "$(<"/sys/class/net/$ETH/address")" flood &
	FLOOD_PID=$!
}

stop_flood() {
	kill "$FLOOD_PID"
	wait "$FLOOD_PID" || :
}

# with_mtu BYTES COMMAND...
with_mtu() {
	detach
	set_mtu "$1"
	"${@:2}"
	detach
	set_mtu 1500
}

# open_socket QUEUE [OPTION...]: its output goes to /tmp/socket-QUEUE.
open_socket() {
	local options=("${@:2}")

	[[ $DRIVER == hermon ]] || options+=(copy)
	eventually 20 try_socket "$1" "${options[@]}"
}

# The kernel frees a queue some time after its last socket has been closed.
try_socket() {
	local output=/tmp/socket-$1

	: >"$output"
	build/xdp-socket "$ETH" "$1" $SOCKETS "${@:2}" &>"$output" &
	SOCKET_PIDS[$1]=$!
	eventually 20 test -s "$output"
	[[ $(<"$output") != *busy* ]] || return 1
	contains "$(<"$output")" '^ready$'
}

# Sets RECEIVED to the number of frames that all the sockets have received.
close_sockets() {
	local queue words

	RECEIVED=0
	for queue in "${!SOCKET_PIDS[@]}"; do
		kill "${SOCKET_PIDS[queue]}"
		wait "${SOCKET_PIDS[queue]}" || fail "$(tail -n 3 "/tmp/socket-$queue")"
		read -ra words < <(tail -n 1 "/tmp/socket-$queue")
		RECEIVED=$((RECEIVED + words[1]))
	done
	SOCKET_PIDS=()
	# The sockets' memory stays pinned until the driver has let go of it.
	eventually 20 not at_least 1 pinned_pages
}

# open_sockets [OPTION...]: on both queues of a guest with two CPUs.
open_sockets() {
	open_socket 0 "$@"
	open_socket 1 "$@"
}

nic_statistic() { far cat "/sys/class/net/$NIC/statistics/$1"; }

link_losses() { echo "$(<"/sys/class/net/$ETH/carrier_down_count")"; }

# keeps_link COMMAND...
keeps_link() {
	local before

	before=$(link_losses)
	"$@"
	equal "$(link_losses)" "$before" "the number of times that the link was lost"
}

xdp_up() {
	ethernet_up
	far ip link set $NIC promisc on
	ethtool -L "$ETH" rx 2 tx 2 2>/dev/null || :
	set_mtu 1500
}

xdp_down() {
	ip link set "$ETH" xdpdrv off
	far ip link set $NIC promisc off
	ethernet_down
}
