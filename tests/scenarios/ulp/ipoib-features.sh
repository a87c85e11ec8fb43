# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2153
# IPoIB between the two cards: offloads, multicast, IPv6, partitions and connected mode.

# shellcheck source=tests/scenarios/lib/ip.sh
. tests/scenarios/lib/ip.sh
# shellcheck source=tests/scenarios/lib/opensm.sh
. tests/scenarios/lib/opensm.sh

readonly GROUP=239.1.2.3 IP6_A=fd00::1 IP6_B=fd00::2 CHILD_A=10.0.1.1 CHILD_B=10.0.1.2

# checksums_are EXPECTED
checksums_are() {
	contains "$(tests/helpers/udp-checksums "$IF_A" "$IP_A" far "$IF_B" "$IP_B")" "^$1\$"
}

checksums_are_offloaded() {
	eventually 60 reachable "$IP_B"
	# GRO would verify the checksums in software, and mark the packets as the card does.
	there ethtool -K "$IF_B" gro off
	checksums_are 'computed=card good=card bad=kernel delivered=good!'
	# Now the kernel checks the sending card's sum.
	there ethtool -K "$IF_B" rx off
	checksums_are 'computed=card good=kernel bad=kernel delivered=good!'
	there ethtool -K "$IF_B" rx on gro on
}

# The interface counts the sends that it posted, and the port counts the packets after LSO.
card_segments() {
	local given=/sys/class/net/$IF_A/statistics/tx_packets before sent

	there ethtool -K "$IF_B" rx off
	before=$(<"$given")
	sent=$(counter "$A" 1 port_xmit_packets)
	copies_over_tcp 4
	sent=$(($(counter "$A" 1 port_xmit_packets) - sent))
	((sent > 2 * ($(<"$given") - before))) ||
		fail "$(($(<"$given") - before)) sends became only $sent packets"
	contains "$(there nstat -asz TcpInCsumErrors)" 'TcpInCsumErrors +0 '
	there ethtool -K "$IF_B" rx on
}

# pings_group ADDRESS
pings_group() {
	local before

	eventually 60 reachable "$1" -I "$IF_A" -L
	before=$(counter "$B" 1 multicast_rcv_packets)
	pings 1000 "$1" -I "$IF_A" -L
	(($(counter "$B" 1 multicast_rcv_packets) - before >= 20))
}

multicast() {
	there sysctl -w net.ipv4.icmp_echo_ignore_broadcasts=0
	there ip address add $GROUP/32 dev "$IF_B" autojoin
	pings_group $GROUP
	contains "$(saquery -C "$A" -g)" 'ff12:401b:ffff::f01:203'
	there ip address del $GROUP/32 dev "$IF_B"
}

ipv6() {
	here ip address add $IP6_A/64 dev "$IF_A" nodad
	there ip address add $IP6_B/64 dev "$IF_B" nodad
	eventually 60 reachable $IP6_B
	pings 5000 $IP6_B
	pings_group ff02::1
	copies_over_tcp 2 here there $IP6_B
}

# add_child PLACE PARENT ADDRESS
add_child() {
	"$1" ip link add link "$2" name child type ipoib pkey 0x8042
	"$1" ip address add "$3/24" dev child
	"$1" ip link set child up
}

child_carries_traffic() {
	add_child here "$IF_A" $CHILD_A
	add_child there "$IF_B" $CHILD_B
	not reachable $CHILD_B
	repartition 'Test=0x42, ipoib: ALL=full'
	eventually 60 reachable $CHILD_B
	copies_over_tcp 2 here there $CHILD_B
}

child_follows_membership() {
	repartition "Test=0x42, ipoib: $(guid_of "$A" 1)=full"
	eventually 60 not has_pkey "$B" 1 0x8042
	eventually 60 not reachable $CHILD_B
	eventually 60 reachable "$IP_B"
	repartition 'Test=0x42, ipoib: ALL=full'
	eventually 60 reachable $CHILD_B
	pings 2000 $CHILD_B
}

survives_sm_restart() {
	restart_sm
	# A new SM knows no group, and ARP needs the broadcast one.
	ip neighbour flush dev "$IF_A"
	eventually 60 reachable "$IP_B"
	pings 2000
}

connected_mode() {
	pings_at_mtu_65520
	copies_over_tcp 8
}

partitions
restart_sm
ipoib_up "$A" "$B" far
check "the cards compute and verify checksums" crosses "$A" "$B" 200 checksums_are_offloaded
check "the card segments TCP" crosses "$A" "$B" $((4 << 20)) card_segments
check "multicast" crosses "$A" "$B" 20000 multicast
check "IPv6" crosses "$A" "$B" $((2 << 20)) ipv6
check "a P_Key child works once its partition exists" \
	crosses "$A" "$B" $((2 << 20)) child_carries_traffic
check "a P_Key child leaves and rejoins its partition" \
	crosses "$A" "$B" 40000 child_follows_membership
check "the groups are joined again after an SM restart" crosses "$A" "$B" 40000 survives_sm_restart
check "connected mode at MTU 65520" crosses "$A" "$B" $((8 << 20)) connected_mode
ipoib_down
restore_sm
