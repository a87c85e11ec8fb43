# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# PFC and ETS through iproute2's dcb. Needs --ethernet and --nic.

# shellcheck source=tests/scenarios/lib/roce.sh
. tests/scenarios/lib/roce.sh

readonly ETS=(tc-tsa all:strict 0:ets 1:ets tc-bw all:0 0:30 1:70 prio-tc all:0 3:1 7:2)

# pause_is on|off
pause_is() { equal "$(ethtool -a "$ETH" | grep -cE "^[RT]X:\s+$1$")" 2 "pause $1, of RX and TX,"; }

# pfc_is PRIORITY...: those that have it.
pfc_is() {
	equal "$(dcb pfc show dev "$ETH" prio-pfc | tr ' ' '\n' | sed -n 's/:on$//p' | xargs)" "$*"
}

ets_is_set() {
	local shown

	shown=$(dcb ets show dev "$ETH")
	contains "$shown" '^tc-bw 0:30 1:70 2:0 '
	contains "$shown" '^tc-tsa 0:ets 1:ets 2:strict '
	contains "$shown" '^prio-tc 0:0 1:0 2:0 3:1 4:0 5:0 6:0 7:2'
}

pfc_replaces_pause() {
	pause_is on
	pfc_is
	contains "$(dcb pfc show dev "$ETH")" 'pfc-cap 8'
	dcb pfc set dev "$ETH" prio-pfc 3:on 5:on
	pfc_is 3 5
	pause_is off
	answers
}

ets_is_taken() {
	dcb ets set dev "$ETH" "${ETS[@]}"
	ets_is_set
	answers
}

# dcb itself refuses shares that do not add up to 100%, unless they are all zero.
bad_ets_is_refused() {
	not dcb ets set dev "$ETH" tc-tsa 2:cbs
	not dcb ets set dev "$ETH" tc-bw all:0
	not dcb ets set dev "$ETH" tc-tsa 1:strict
	ets_is_set
}

# defer_polls NANOSECONDS TIMES: the interface's rings are then polled by a timer alone.
defer_polls() {
	echo "$1" >"/sys/class/net/$ETH/gro_flush_timeout"
	echo "$2" >"/sys/class/net/$ETH/napi_defer_hard_irqs"
}

# overflow PRIORITY: sends one flow, faster than its ring is refilled.
overflow() {
	far ip link set vlan type vlan egress-qos-map "0:$1"
	defer_polls 2000000000 1
	grows netdev_statistic rx_fifo_errors 1 far bash -c 'exec 3>/dev/udp/10.2.0.1/9
		for frame in {1..1500}; do echo >&3; done 2>/dev/null; :'
	defer_polls 0 0
	eventually 30 reachable 10.2.0.2
}

# pauses_priority_3 [COMMAND...]: after COMMAND.
pauses_priority_3() {
	"$@"
	wait_carrier "$ETH"
	pfc_is 3 5
	pause_is off
	ets_is_set
	eventually 30 reachable 10.2.0.2
	grows ethtool_statistic tx_pause_prio_3 1 overflow 3
}

pauses_sent() { ethtool -S "$ETH" | grep -E 'tx_pause(_prio_[0-7])?:'; }

others_are_not_paused() {
	local before

	sleep 1
	before=$(pauses_sent)
	overflow 2
	equal "$(pauses_sent)" "$before"
}

pause_replaces_pfc() {
	ethtool -A "$ETH" rx on tx on
	pause_is on
	pfc_is
	answers
}

ethernet_up
ethtool -G "$ETH" rx 256
wait_carrier "$ETH"
vlan_up 100
check "PFC is set and shown, and turns pause frames off" pfc_replaces_pause
check "ETS is set and shown" ets_is_taken
check "bad ETS settings are refused, and change nothing" bad_ets_is_refused
check "an empty ring pauses a priority that has PFC" pauses_priority_3
check "it pauses no other" others_are_not_paused
only_ours "mlx4_en loses its interface with firmware" "the settings outlast a crash" \
	pauses_priority_3 restarts lab-emu crash 0
check "pause frames turn PFC off" pause_replaces_pfc
dcb ets set dev "$ETH" tc-tsa all:vendor tc-bw all:0 prio-tc all:0
vlan_down
ethtool -G "$ETH" rx 1024
ethernet_down
