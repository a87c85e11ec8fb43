# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Debian's xdp-tools. Needs --ethernet, --nic and that package.

# shellcheck source=tests/helpers/xdp.sh
. tests/helpers/xdp.sh

readonly FRAMES=300 TEST_MAC=02:00:00:00:00:fe

# The driver itself runs it, and not the stack's stand-in.
has_program() { [[ $(ip link show "$ETH") == *" xdp "* ]] && has_carrier; }

# UDP to a port where nobody listens. ARP would not get through some programs.
send_datagrams() {
	far ip neighbour replace $ETH_IP lladdr "$(<"/sys/class/net/$ETH/address")" dev $NIC
	far bash -c "for ((n = 0; n < $FRAMES; n++)); do echo >/dev/udp/$ETH_IP/9; done"
}

# snmp_statistic NAME
snmp_statistic() { nstat -asz "$1" | awk 'NR == 2 { print $2 }'; }

# benches "WORDS FOR XDP-BENCH" COMMAND...: xdp-bench must count the frames that COMMAND sends.
benches() {
	local words pid

	read -ra words <<<"$1"
	xdp-bench "${words[@]}" >/tmp/bench 2>&1 &
	pid=$!
	eventually 100 has_program
	eventually 20 grep -q rx/s /tmp/bench
	"${@:2}"
	sleep 2
	kill $pid
	wait $pid
	cat /tmp/bench
	at_least $FRAMES grep -oP 'Packets received *: \K[0-9]+' /tmp/bench
	eventually 20 has_carrier
}

unseen() {
	local before

	before=$(snmp_statistic UdpNoPorts)
	grows ethtool_statistic rx_xdp_drop $FRAMES send_datagrams
	equal "$(snmp_statistic UdpNoPorts)" "$before" "the stack's count"
}

seen() { grows snmp_statistic UdpNoPorts $FRAMES send_datagrams; }
bounced() { grows nic_statistic rx_packets $FRAMES send_datagrams; }

filters() {
	xdp-filter load --mode native --features ethernet "$ETH"
	eventually 20 has_program
	arrives
	xdp-filter ether --mode src $TEST_MAC
	arrives lost count=$FRAMES
	contains "$(xdp-filter status)" "$TEST_MAC +src +$FRAMES$"
}

dumps() {
	local pid

	xdpdump -i "$ETH" --rx-capture exit >/tmp/dump 2>&1 &
	pid=$!
	eventually 100 grep -q "^listening on.* func " /tmp/dump
	arrives lost count=8 min=777 max=777
	sleep 2
	kill $pid
	wait $pid
	cat /tmp/dump
	equal "$(grep -c '\[DROP\]: packet size 777 bytes' /tmp/dump)" 8
}

unfilters() {
	xdp-filter unload "$ETH"
	eventually 20 has_carrier
	arrives
}

features() {
	local feature features

	features=$(xdp-loader features "$ETH")
	for feature in BASIC REDIRECT NDO_XMIT XSK_ZEROCOPY RX_SG NDO_XMIT_SG; do
		contains "$features" "NETDEV_XDP_ACT_$feature:\s+yes"
	done
}

far_snmp_statistic() { far nstat -asz "$1" | awk 'NR == 2 { print $2 }'; }

# Version 1.5 ends with status 1 when it has sent its frames, on veth too.
generate() {
	xdp-trafficgen udp "$ETH" --num-packets $FRAMES --src-addr $ETH_IP6 --dst-addr $NIC_IP6 \
		--dst-mac "$(far cat /sys/class/net/$NIC/address)" --dst-port 9 || (($? == 1))
}

xdp_up
check "xdp-bench drop" benches "drop $ETH" unseen
check "xdp-bench pass" benches "pass $ETH" seen
check "xdp-bench tx" benches "tx $ETH" bounced
check "xdp-bench redirect-cpu" benches "redirect-cpu --cpu 1 --program no-touch $ETH" seen
check "xdp-filter drops the frames of an address" filters
check "xdpdump sees those frames" dumps
check "xdp-filter unloads" unfilters
[[ $DRIVER == hermon ]] || skip_rest "mlx4_en is no target of a redirect"
check "xdp-loader lists the features" features
check "xdp-bench redirect-map" benches "redirect-map $ETH $ETH" bounced
# The far stack counts a datagram for a closed port only if its checksum is right.
check "xdp-trafficgen" grows far_snmp_statistic Udp6NoPorts $FRAMES generate
xdp_down
