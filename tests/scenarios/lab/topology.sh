# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A fabric of every width and speed, and its faults as monitoring sees them. Needs
# --topology emu/tests/mixed.topology and prometheus-node-exporter. The card is the node "head".

# shellcheck source=tests/scenarios/lib/topology.sh
. tests/scenarios/lib/topology.sh

readonly CORE='MF0;core:SX6036/U1' CORE_LID=20 EDGE_LID=21
readonly ERRORS=(SymbolErrorCounter LinkErrorRecoveryCounter LinkDownedCounter PortRcvErrors
	PortRcvRemotePhysicalErrors PortRcvSwitchRelayErrors PortXmitDiscards PortXmitConstraintErrors
	PortRcvConstraintErrors LocalLinkIntegrityErrors ExcessiveBufferOverrunErrors VL15Dropped
	PortXmitWait)

# metric NAME: as node_exporter gives it for the card's first port.
metric() {
	busybox wget -qO- http://127.0.0.1:9100/metrics |
		awk -v name="node_infiniband_$1{device=\"$A\",port=\"1\"}" '$1 == name { printf "%.0f", $2 }'
}

metric_is() { [[ $(metric "$1") == "$2" ]]; }

exporter_up() {
	prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --collector.disable-defaults \
		--collector.infiniband --collector.textfile --collector.textfile.directory=/tmp \
		&>/tmp/exporter.log &
	eventually 120 listening 9100
}

# link_shows LID PORT REGEX
link_shows() { iblinkinfo --line 2>/dev/null | grep -E "\" +$1 +$2\[ *\] ==\( *$3" >/dev/null; }

partly_by_lid() {
	contains "$(smpquery nodedesc $EDGE_LID)" 'edge "east" #2$'
	contains "$(smpquery -c nodedesc $EDGE_LID 0,2)" 'gateway$'
	contains "$(smpquery -c nodedesc $EDGE_LID 0,7,3,2)" 'gpu1 mlx5_1$'
}

# Each counter gets another value, so that two which have changed places show.
error_counters() {
	local i report

	perfquery -R $EDGE_LID 2 >/dev/null
	for i in "${!ERRORS[@]}"; do lab-emu set edge 2 "${ERRORS[i]}" $((i + 2)); done
	report=$(ibqueryerrors | grep 'port 2:' || :)
	for i in "${!ERRORS[@]}"; do
		equal "$(counter_at $EDGE_LID 2 "${ERRORS[i]}")" $((i + 2)) "${ERRORS[i]}"
		contains "$report" "\[${ERRORS[i]} == $((i + 2))\]"
	done
	perfquery -R $EDGE_LID 2 >/dev/null
	for i in "${ERRORS[@]}"; do equal "$(counter_at $EDGE_LID 2 "$i")" 0 "$i"; done
}

ramps() {
	lab-emu set gpu2 1 PortRcvData 5000000000000
	contains "$(perfquery -x 35 1)" '^PortRcvData:\.*5000000000[0-9]{3}$'
	lab-emu ramp gpu2 1 SymbolErrorCounter 50
	eventually 20 at_least 100 counter_at 35 1 SymbolErrorCounter
	lab-emu ramp gpu2 1 SymbolErrorCounter 0
	contains "$(ibqueryerrors || :)" "SymbolErrorCounter == $(counter_at 35 1 SymbolErrorCounter)\]"
}

exporter_sees_counters() {
	lab-emu set head 1 SymbolErrorCounter 7
	lab-emu set 0 1 LocalLinkIntegrityErrors 3
	lab-emu ramp 0 1 PortXmitWait 1000
	equal "$(metric symbol_error_total)" 7
	equal "$(metric local_link_integrity_errors_total)" 3
	eventually 20 at_least 2000 metric port_transmit_wait_total
	lab-emu ramp 0 1 PortXmitWait 0
}

degrades() {
	lab-emu rate "$CORE" 4 1xDDR
	eventually 60 link_shows $CORE_LID 4 '1X +5.0 Gbps +Active.*Could be 4X'
	equal "$(metric rate_bytes_per_second)" 625000000
	lab-emu rate head 1 full
	eventually 60 link_shows $CORE_LID 4 '4X +14.0625 Gbps +Active'
	equal "$(metric rate_bytes_per_second)" 7000000000
}

flaps() {
	local before

	before=$(metric link_downed_total)
	lab-emu flap head 1 500
	eventually 60 at_least $((before + 3)) metric link_downed_total
	lab-emu flap head 1 0
	eventually 60 link_shows $CORE_LID 4 '4X.* Active'
	at_least 3 counter_at $CORE_LID 4 LinkDownedCounter
	contains "$(ibqueryerrors || :)" 'port 4:.*LinkDownedCounter'
}

switch_goes() {
	lab-emu power new off
	link_shows $CORE_LID 3 'Down'
	equal "$(ibswitches | wc -l)" 2
	not perfquery 22 1
	lab-emu power new on
	eventually 60 perfquery 35 1
	lab-emu power "$CORE" off
	eventually 20 metric_is state_id 1
	lab-emu power "$CORE" on
	eventually 60 metric_is state_id 4
	eventually 60 perfquery 35 1
}

exporter_sees_warnings() {
	lab-emu warn 0 temperature
	lab-emu warn 0 bad-cable
	lab-emu warn 0 unsupported-cable
	eventually 30 at_least 2 statistic "$A/1" cable_faults
	hermonctl metrics >/tmp/hermon.prom
	contains "$(busybox wget -qO- http://127.0.0.1:9100/metrics | grep ^hermon_ | tr -d '"' | xargs)" \
		"cable_faults_total\{[^ ]*device=$A\} 2 .*overheatings_total[^ ]* 1 .*running[^ ]* 1"
}

check "ibnetdiscover gives back the topology" gives_back_the_topology
check "so it does with grouping" gives_back_the_topology --grouping
check "nodes keep their LIDs, and routes that are partly by LID work" partly_by_lid
check "perfquery and ibqueryerrors see each error counter, and perfquery clears it" error_counters
check "they see a counter that ramps, on a node without a guest" ramps
exporter_up
check "node_exporter sees the card's counters" exporter_sees_counters
check "iblinkinfo and node_exporter see a link that is degraded" degrades
check "node_exporter, perfquery and ibqueryerrors see a link that flaps" flaps
check "a switch that is taken away is missed, and comes back" switch_goes
[[ $DRIVER == hermon ]] || skip_rest "mlx4 does not count them"
check "node_exporter picks up overheating and cable faults" exporter_sees_warnings
