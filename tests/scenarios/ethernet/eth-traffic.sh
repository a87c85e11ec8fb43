# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Frames between an Ethernet port and a virtio NIC: offloads, tags, filters and RSS.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

readonly FOREIGN=02:11:22:33:44:55 GROUP=01:00:5e:01:02:03

offloaded_transfers() {
	grows ethtool_statistic tso_packets 1 grows ethtool_statistic rx_csum_good 100 transfers 1 "$@"
}

# GRO would verify the checksums in software, and mark the packets as the card does.
bad_checksum() {
	ip netns attach near $$
	equal "$(far tests/helpers/udp-checksums $NIC $NIC_IP near "$ETH" $ETH_IP | cut -d ' ' -f 2-)" \
		'good=card bad=kernel delivered=good!'
	ip netns delete near
}

every_length() {
	local size

	for size in 0 1 17 18 19 21 22 23 61 62 63 85 86 87 213 214 215 1471 1472; do
		contains "$(ping -c 1 -W 10 -p c0ffee -s $size $NIC_IP)" ' 1 received'
	done
}

jumbo_frames() {
	set_mtu "$1"
	pings $(($1 - 28)) $NIC_IP -M 'do'
	transfers 1
	set_mtu 1500
	SIZE=1400 answers
}

tagged_traffic() {
	vlan_up 100
	pings 1472 10.2.0.2
	transfers 1 10.2.0.1 10.2.0.2
	vlan_down
}

vlan_filter() {
	local mac

	mac=$(<"/sys/class/net/$ETH/address")
	vlan_up 100
	delivers "$mac" 100
	filters_out "$mac" 101
	vlan_down
	filters_out "$mac" 100
}

unicast_filter() {
	filters_out $FOREIGN
	ip link add macvlan link "$ETH" address $FOREIGN up type macvlan
	delivers $FOREIGN
	ip link delete macvlan
	filters_out $FOREIGN
}

multicast_filter() {
	filters_out $GROUP
	ip maddress add $GROUP dev "$ETH"
	delivers $GROUP
	ip maddress delete $GROUP dev "$ETH"
	filters_out $GROUP
}

# mode_delivers allmulticast|promisc MAC
mode_delivers() {
	ip link set "$ETH" "$1" on
	delivers "$2"
	answers
	ip link set "$ETH" "$1" off
	filters_out "$2"
}

new_address() {
	local old

	old=$(<"/sys/class/net/$ETH/address")
	ip link set "$ETH" address $FOREIGN
	delivers $FOREIGN
	filters_out "$old"
	ip link set "$ETH" address "$old"
	delivers "$old"
	far ip neighbour flush dev $NIC
	answers
}

flows_are_spread() {
	grows ethtool_statistic rx0_packets 20 grows ethtool_statistic rx1_packets 20 many_flows
}

cable_is_pulled() {
	lab-emu cable 0 "$PORT" pull
	eventually 10 not has_carrier
	lab-emu cable 0 "$PORT" plug
	eventually 10 has_carrier
	answers
}

down_and_up() {
	ip link set "$ETH" down
	not far ping -c 1 -W 1 $ETH_IP
	ip link set "$ETH" up
	wait_carrier "$ETH"
	answers
}

lossy_transfers() {
	local before after

	read -ra before <<<"$(lab-emu faults)"
	lab-emu drop 1
	lab-emu delay 1
	transfers 1
	lab-emu drop 0
	lab-emu delay 0
	read -ra after <<<"$(lab-emu faults)"
	((after[0] > before[0] && after[2] > before[2])) || fail "the switch has had no fault"
}

ethernet_up
check "pings over IPv4 and IPv6" answers
check "frames of every length near a boundary" every_length
check "TCP over IPv4, with TSO and checksum offload" offloaded_transfers
check "TCP over IPv6, with TSO and checksum offload" offloaded_transfers $ETH_IP6 $NIC_IP6
check "TCP without offloads" with_features "tso off tx off rx off sg off gro off" transfers 1
check "TCP while the switch loses and delays frames" lossy_transfers
check "MTU 9000" jumbo_frames 9000
check "MTU 9900, the card's limit" jumbo_frames 9900
check "a VLAN, with tags inserted and stripped by the card" tagged_traffic
check "a VLAN, with tags left to the stack" with_features "txvlan off rxvlan off" tagged_traffic
check "the VLAN filter" vlan_filter
check "the unicast filter" unicast_filter
check "the multicast filter" multicast_filter
check "all-multicast mode" mode_delivers allmulticast $GROUP
check "promiscuous mode" mode_delivers promisc $FOREIGN
check "a new MAC address" new_address
check "RSS spreads flows over the rings" flows_are_spread
check "the carrier follows the cable" cable_is_pulled
check "down and up" down_and_up
check "the card vouches for a good checksum, and not for a bad one" \
	with_features "gro off" bad_checksum
ethernet_down
