# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Instructions for Ethernet, from one port of a card to the other. Needs --icount.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh
# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

readonly METER=/sys/module/frame_meter/parameters MIB=8

# frames LENGTH BATCH: the moderation makes each batch one interrupt in each direction.
frames() {
	local netdev direction

	for netdev in "$FROM" "$TO"; do
		ethtool -C "$netdev" adaptive-rx off rx-frames "$2" rx-usecs 60000 tx-frames "$2" \
			tx-usecs 60000
	done
	modprobe frame-meter from="$FROM" to="$TO" length="$1" batch="$2"
	for direction in tx rx; do
		figure "instructions/eth_$direction/$1_bytes/$2" "$(<$METER/${direction}_instructions)" \
			"$(<$METER/frames)"
	done
	rmmod frame-meter
}

cost_of_tcp() {
	local start

	far busybox nc -l -p 5000 -e dd of=/dev/null bs=1M status=none &
	eventually 60 listens far 5000
	start=$(busy_ns)
	dd if=/dev/zero bs=1M count="$1" status=none >/dev/tcp/$NIC_IP/5000
	wait $!
	echo $(($(busy_ns) - start))
}

# Both ends count. A run of no data shows what the programs themselves cost.
tcp() {
	local round

	ip netns add far
	ip link set "$TO" netns far up
	far ip address add $NIC_IP/24 dev "$TO"
	ip address add $ETH_IP/24 dev "$FROM"
	eventually 60 reachable $NIC_IP
	ETH=$FROM grows netdev_statistic tx_bytes $((MIB << 20)) cost_of_tcp $MIB
	for round in {1..5}; do
		figure "eth_tcp/$round" $(($(cost_of_tcp $MIB) - $(cost_of_tcp 0))) $MIB
	done
	far ip link set "$TO" netns 1 up
	ip address flush dev "$FROM"
}

echo 1 | tee /proc/sys/net/ipv6/conf/{all,default}/disable_ipv6 >/dev/null
echo 1 >/proc/sys/net/core/devconf_inherit_init_net
FROM=$(ethernet_of "$(card_address 0)" 1) TO=$(ethernet_of "$(card_address 0)" 2)
ip link set "$FROM" up
ip link set "$TO" up
export LIMIT=1200
check "TCP" tcp
wait_carrier "$TO"
for length in 64 1514; do
	for batch in 1 16; do check "frames of $length bytes, in batches of $batch" frames $length $batch; done
done
