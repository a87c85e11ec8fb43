# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Instructions for XDP and AF_XDP, on frames from one port of a card to the other. Needs --icount.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh
# shellcheck source=tests/helpers/xdp.sh
. tests/helpers/xdp.sh

readonly METER=/sys/module/frame_meter/parameters
# The meter sends this many, of which it measures the last third.
readonly FRAMES=3072

# measure KEY FATE LENGTH BATCH: the moderation makes each batch one interrupt in each direction.
measure() {
	local netdev

	for netdev in "$FROM" "$ETH"; do
		ethtool -C "$netdev" adaptive-rx off rx-frames "$4" rx-usecs 60000 tx-frames "$4" \
			tx-usecs 60000
	done
	modprobe frame-meter from="$FROM" to="$ETH" fate="$2" length="$3" batch="$4"
	figure "instructions/$1/$3_bytes/$4" "$(<$METER/rx_instructions)" "$(<$METER/frames)"
	rmmod frame-meter
}

# each_case KEY FATE COUNTER: the driver's COUNTER must show that every frame met that fate.
each_case() {
	local length batch

	for length in 64 1514; do
		for batch in 1 16; do
			grows ethtool_statistic "$3" $FRAMES measure "$1" "$2" $length $batch
		done
	done
}

xdp_drop() {
	attach all return=$DROP
	each_case xdp_drop taken rx_xdp_drop
}

xdp_tx() {
	attach all reply return=$TX
	each_case xdp_tx returned rx_xdp_tx
}

# The process does not sleep on its socket, so that waking it is not counted.
xsk_rx() {
	attach all sockets=$SOCKETS
	open_socket 0 sink
	each_case xsk_rx taken rx_xdp_redirect
	close_sockets
	equal $RECEIVED $((4 * FRAMES))
}

echo 1 | tee /proc/sys/net/ipv6/conf/{all,default}/disable_ipv6 >/dev/null
FROM=$(ethernet_of "$(card_address 0)" 1) ETH=$(ethernet_of "$(card_address 0)" 2)
ip link set "$FROM" up
ip link set "$ETH" up
wait_carrier "$FROM"
export LIMIT=1200
check "XDP_DROP" xdp_drop
check "XDP_TX" xdp_tx
check "receiving on an AF_XDP socket" xsk_rx
detach
