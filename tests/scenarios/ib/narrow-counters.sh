# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A card whose ports have only the 32-bit counters. They stop at their limit and do not wrap.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

readonly LARGEST=$((0xffffffff))

# query_b [OPTION...]: perfquery, from card A over the wire to port 1 of card B.
query_b() { perfquery -C "$A" -P 1 "$@" $(($(value "$B" ports/1/lid))) 1; }

# queried NAME
queried() { query_b | awk -F '[.:]+' -v name="$1" '$1 == name { print $2 }'; }

has_no_wide_counters() {
	assert_bound
	# ib_core makes this file only for a port that has the extended counters.
	[[ -e /sys/class/infiniband/$A/ports/1/counters/unicast_rcv_packets ]]
	[[ ! -e /sys/class/infiniband/$B/ports/1/counters/unicast_rcv_packets ]]
	not query_b --extended
	[[ $DRIVER == hermon ]] || return 0
	shows "$A" caps/counter_bits=64
	shows "$B" caps/counter_bits=32
}

# With the top bit set, a reader that takes the counter for a signed number would go wrong.
count_near_the_limit() {
	local start=$((LARGEST - (1 << 20))) before after

	query_b --Reset_only
	lab-emu age 1 1 $start
	crosses "$A" "$B" 40960 one_round_trip
	before=$(counter "$B" 1 port_rcv_data)
	after=$(queried PortRcvData)
	((start < before && before < after && after < LARGEST)) ||
		fail "the words received should rise: $start, $before, $after, $LARGEST"
}

stop_at_the_limit() {
	local packets

	lab-emu age 1 1 $((1 << 20))
	packets=$(counter "$B" 1 port_rcv_packets)
	one_round_trip
	shows "$B" ports/1/counters/port_{xmit,rcv}_data=$LARGEST
	equal "$(queried PortXmitData),$(queried PortRcvData)" $LARGEST,$LARGEST
	(($(counter "$B" 1 port_rcv_packets) > packets)) || fail "the packet counter has stopped too"
	[[ $DRIVER == mlx4 ]] || hermonctl selftest "$B"
}

count_again_after_reset() {
	query_b --Reset_only
	(($(counter "$B" 1 port_rcv_data) < 1 << 20)) || fail "the counter was not cleared"
	crosses "$A" "$B" 40960 one_round_trip
}

# The driver and ib_core ask for the width once, when the device is registered.
reload_driver 'counters 1 32'
check "sysfs and perfquery offer no 64-bit counters" has_no_wide_counters
check "the counters count traffic just below their limit" count_near_the_limit
check "the counters stop at their limit, and traffic goes on" stop_at_the_limit
check "the counters count again after perfquery has reset them" count_again_after_reset
reload_driver 'counters 1 64'
