# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Managed steering: who may have a raw QP, "ethtool -N", and multicast on InfiniBand. Needs two
# cards, two CPUs, --ethernet 2 and --nic. It leaves managed steering on for later scenarios.

# shellcheck source=tests/scenarios/lib/roce.sh
. tests/scenarios/lib/roce.sh

readonly FLOWS=32 GROUP=239.1.2.3

# rule LOCATION ACTION MATCH...
rule() { ethtool -N "$ETH" flow-type "${@:3}" action "$2" loc "$1"; }

rules() { ethtool -n "$ETH" | awk '$1 == "Filter:" { print $2 }' | xargs; }

needs_the_capability() {
	raw_qp "$PORT"
	AS='setpriv --reuid 65534 --regid 65534 --clear-groups' \
		refused 'Failed to create QP.*not permitted' raw_qp "$PORT"
	AS='setpriv --bounding-set -net_raw' \
		refused 'Failed to create QP.*not permitted' raw_qp "$PORT"
}

steering_is_off() {
	dmesg --clear
	refused 'Flow creation failed' raw_qp "$PORT" flow
	[[ $DRIVER == mlx4 ]] || contains "$(dmesg)" managed_steering
	not rule 1 1 udp4 dst-port 7000
}

turn_steering_on() {
	steering_on
	raw_qp "$PORT" flow
}

# send udp|tcp PORT: one packet each of many flows. The pings that follow show that they are in.
send() {
	local -A tool=([udp]="echo >/dev/udp/$ETH_IP/$2" [tcp]=": </dev/tcp/$ETH_IP/$2")

	eventually 30 far ping -c 1 -W 1 $ETH_IP >/dev/null
	far bash -c "for flow in {1..$FLOWS}; do ${tool[$1]}; done" 2>/dev/null || :
	far ping -c 1 -W 10 $ETH_IP >/dev/null
}

# goes_to RING udp|tcp PORT: RSS alone would give the other ring about half of them.
goes_to() {
	local other=rx$((1 - $1))_packets before

	before=$(ethtool_statistic $other)
	grows ethtool_statistic "rx$1_packets" $FLOWS send "$2" "$3"
	(($(ethtool_statistic $other) - before < FLOWS / 5)) || fail "the other ring has got some"
}

is_spread() {
	grows ethtool_statistic rx0_packets $((FLOWS / 5)) \
		grows ethtool_statistic rx1_packets $((FLOWS / 5)) send udp "$1"
}

# delivered PORT: prints how many datagrams reach the stack, which has no socket for them.
delivered() {
	local before

	before=$(ip_statistic here UdpNoPorts)
	send udp "$1"
	echo $(($(ip_statistic here UdpNoPorts) - before))
}

rules_choose_rings() {
	ethtool -K "$ETH" ntuple on
	is_spread 7000
	rule 1 0 udp4 dst-port 7000
	rule 2 1 udp4 src-ip $NIC_IP dst-ip $ETH_IP dst-port 7001
	rule 3 1 tcp4 dst-port 7000
	goes_to 0 udp 7000
	goes_to 1 udp 7001
	goes_to 1 tcp 7000
	is_spread 7003
}

rule_drops() {
	equal "$(delivered 7002)" $FLOWS
	rule 4 -1 udp4 dst-port 7002
	equal "$(delivered 7002)" 0
}

rules_are_listed() {
	equal "$(rules)" '1 2 3 4'
	contains "$(ethtool -n "$ETH" rule 2 | xargs)" \
		"UDP over IPv4 Src IP addr: $NIC_IP .*Dest port: 7001 .*Direct to queue 1"
	contains "$(ethtool -n "$ETH" rule 4)" 'Action: Drop'
}

rule_is_replaced() {
	rule 1 1 udp4 dst-port 7000
	goes_to 1 udp 7000
	equal "$(rules)" '1 2 3 4'
}

bad_rules_are_refused() {
	not rule 9 2 udp4 dst-port 7009
	not rule 9 0 tcp6 dst-port 7009
	not rule 9 0 udp4 tos 4
	not rule 100000 0 udp4 dst-port 7009
	not ethtool -N "$ETH" delete 9
	equal "$(rules)" '1 2 3 4'
}

# rules_outlast COMMAND...
rules_outlast() {
	"$@"
	wait_carrier "$ETH"
	equal "$(rules)" '1 2 3 4'
	goes_to 1 udp 7001
	equal "$(delivered 7002)" 0
}

down_and_up() {
	ip link set "$ETH" down
	ip link set "$ETH" up
}

rules_are_deleted() {
	local location

	for location in 1 2 3 4; do ethtool -N "$ETH" delete $location; done
	equal "$(rules)" ''
	is_spread 7001
	equal "$(delivered 7002)" $FLOWS
}

ipoib_multicast() {
	ip netns exec ib sysctl -w net.ipv4.icmp_echo_ignore_broadcasts=0
	# The debug kernel lacks the "autojoin" of ip-address(8), so a socket holds the membership.
	ip netns exec ib python3 -c "from socket import *; import signal
member = socket(AF_INET, SOCK_DGRAM)
member.setsockopt(SOL_IP, IP_ADD_MEMBERSHIP, inet_aton('$GROUP') + inet_aton('$IP_B'))
signal.pause()" &
	crosses "$A" "$B" 20000 pings 1000 $GROUP -I "$IF_A" -L
	kill $!
	eventually 30 not reachable $GROUP -I "$IF_A" -L
	pings 1000 "$IP_B"
}

ethernet_up
check "a raw QP needs CAP_NET_RAW" needs_the_capability
check "E12: without managed steering there are no rules, and the log names it" steering_is_off
ethernet_down
lab-sm stop
check "with managed steering, a program gets its rule" turn_steering_on
ethernet_up
check "rules choose rings" rules_choose_rings
check "a rule drops" rule_drops
check "rules are listed" rules_are_listed
check "a rule is replaced" rule_is_replaced
check "bad rules are refused" bad_rules_are_refused
LOSES="mlx4_en deletes its rules when it restarts a port"
only_ours "$LOSES" "rules outlast new rings" rules_outlast ethtool -G "$ETH" rx 256
only_ours "$LOSES" "rules outlast down and up" rules_outlast down_and_up
only_ours "$LOSES" "rules outlast a crash" rules_outlast restarts lab-emu crash 0
check "rules are deleted" rules_are_deleted
ethtool -G "$ETH" rx 1024
ethernet_down
lab-sm start
ipoib_up "$A" "$B" ib
check "IPoIB multicast on the InfiniBand ports" ipoib_multicast
ipoib_down
