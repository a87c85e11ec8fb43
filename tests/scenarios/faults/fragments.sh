# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Memory in which no two free pages lie side by side.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh
# shellcheck source=tests/scenarios/lib/fail-alloc.sh
. tests/scenarios/lib/fail-alloc.sh
# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh

# Not for slabs: with KASAN's red zones, even an object of one page needs two.
fragment() {
	aim_at_driver 7
	echo 1 >$PAGES/min-order
	echo -1 >$PAGES/times
	echo 100 >$PAGES/probability
}

loads() {
	rebind_b
	b_works
	# Its rings lie in single pages, and each takes an MTT.
	(($(value "$B" usage/cur_mtt) > $(value "$A" usage/cur_mtt)))
}

deep_kernel_queues() {
	modprobe kverbs a="$A" b="$B"
	contains "$(</sys/kernel/debug/kverbs/limit/one_of_each_object)" '^pass'
	rmmod kverbs
	disk_works 4
}

# The provider maps each ring by itself.
echo 200000 >/proc/sys/vm/max_map_count
fragment
fault "the driver loads" loads
FAULTS=1 SLOW=86400 cases fragments
fault "a kernel QP of 8,192 requests, and NVMe-oF" deep_kernel_queues
echo 0 >$PAGES/probability
