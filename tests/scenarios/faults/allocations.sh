# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Each allocation fails in turn, of the driver and of the helpers that it calls.

# shellcheck source=tests/scenarios/lib/fail-each.sh
. tests/scenarios/lib/fail-each.sh
# shellcheck source=tests/scenarios/lib/fail-alloc.sh
. tests/scenarios/lib/fail-alloc.sh

arm() {
	NTH_ALLOCATION=$1
	echo 1 >$SLAB/times
	echo 1 >$PAGES/times
}

triggered() {
	local slab pages

	echo 0 >/proc/self/fail-nth
	read -r slab <$SLAB/times
	read -r pages <$PAGES/times
	((slab + pages < 2))
}

aim_at_driver
echo 0 >$PAGES/min-order
each_in_turn "a failed allocation"
