# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For runs with --topology.

# Puts each node's name before its lines, sorts them, and leaves out LIDs and chassis.
canonical() {
	sed -E '/^(#|Chassis|Non-Chassis|$)/d; /=/s/\s*#.*//; s/\[ext [0-9]+\]//g
		s/ (lid|lmc) [0-9]+//g; s/\s+/ /g; s/ $//' |
		awk '/=/ && !/"/ { ids = ids " " $0; next }
		     !/^\[/ { node = $3; print node, $0, ids; ids = ""; next }
		     { print node, $0 }' | sort
}

gives_back_the_topology() {
	assert_bound
	ibnetdiscover "$@" >/tmp/discovered
	diff <(canonical </lab/topology) <(canonical </tmp/discovered)
}

# counter_at LID PORT NAME
counter_at() { perfquery "$1" "$2" | sed -n "s/^$3:\.*//p"; }
