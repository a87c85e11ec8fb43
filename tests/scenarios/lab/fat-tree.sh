# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# OpenSM routes a fat tree of 648 nodes. Needs --no-sm, and two cards on different leaves.

# shellcheck source=tests/scenarios/lib/topology.sh
. tests/scenarios/lib/topology.sh

readonly PACKETS=3000

lid_of() { echo $(($(value "$1" ports/1/lid))); }

# Prints "LID PORT" for each switch that packets from card A to card B leave.
route() {
	ibtracert "$(lid_of "$A")" "$(lid_of "$B")" |
		sed -nE 's/^\[([0-9]+)\] -> [a-z]+ port .* lid ([0-9]+)-.*/\1 \2/p' |
		awk 'NR > 1 { print lid, $1 } { lid = $2 }'
}

spine() { ibtracert "$(lid_of "$A")" "$(lid_of "$B")" | grep -o 'spine[0-9]*'; }

ping_pong() {
	ibv_rc_pingpong -d "$B" -e -s 64 -n "$1" >/dev/null &
	eventually 60 listening 18515
	ibv_rc_pingpong -d "$A" -e -s 64 -n "$1" localhost
	wait $!
}

# OpenSM's sweeps cross the same links as the packets that are to be counted.
sm_is_quiet() {
	local before

	before=$(counter "$A" 1 port_xmit_packets)
	sleep 4
	(($(counter "$A" 1 port_xmit_packets) == before))
}

# Each hop must send the packets, and no other uplink of the first leaf.
packets_follow_the_route() {
	local hops hop lid port other

	eventually 200 sm_is_quiet
	mapfile -t hops < <(route)
	equal ${#hops[@]} 3 "the number of switches"
	read -r lid port <<<"${hops[0]}"
	for other in {19..36}; do perfquery -R "$lid" "$other" >/dev/null; done
	for hop in "${hops[@]}"; do perfquery -R "${hop% *}" "${hop#* }" >/dev/null; done
	ping_pong $PACKETS
	for hop in "${hops[@]}"; do at_least $PACKETS counter_at "${hop% *}" "${hop#* }" PortXmitPkts; done
	for other in {19..36}; do
		((other == port)) || not at_least $PACKETS counter_at "$lid" "$other" PortXmitPkts
	done
}

# routes ENGINE
routes() {
	lab-sm stop
	rm -f /var/log/opensm.log
	awk -F '[=(]' '/^switchguid/ { guid = $2 } /^Switch.*"spine/ { print guid }' /lab/topology >/tmp/roots
	printf '%s\n' 'force_log_flush TRUE' 'sweep_interval 0' >/tmp/opensm.conf
	lab-sm start --config /tmp/opensm.conf --routing_engine "$1,no_fallback" --root_guid_file /tmp/roots
	eventually 200 grep -q 'SUBNET UP' /var/log/opensm.log
	contains "$(</var/log/opensm.log)" "$1 tables configured on all switches"
	not grep ERR /var/log/opensm.log
	packets_follow_the_route
}

spine_is_not() { [[ $(spine 2>/dev/null) == spine* && $(spine) != "$1" ]]; }

# moves_after FUNCTION: that gets the name of the spine in use.
moves_after() {
	local old

	old=$(spine)
	"$1" "$old"
	eventually 200 spine_is_not "$old"
	packets_follow_the_route
}

pull_its_link() { lab-emu cable "$1" 1 pull; }
switch_it_off() { lab-emu power "$1" off; }

check "ibnetdiscover gives back the topology" gives_back_the_topology
for engine in ftree updn minhop; do
	LIMIT=400 check "$engine routes it, and packets take the path that ibtracert shows" routes $engine
done
LIMIT=400 check "traffic moves to another spine when a link is pulled" moves_after pull_its_link
LIMIT=400 check "and when that spine is switched off" moves_after switch_it_off
