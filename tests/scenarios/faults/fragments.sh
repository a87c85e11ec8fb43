# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Fragmented memory: each of the driver's allocations of more than one page fails.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh
# shellcheck source=tests/scenarios/lib/fail-alloc.sh
. tests/scenarios/lib/fail-alloc.sh
# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh
# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh

# Slab allocations are spared: with KASAN's red zones, an object of one page needs two.
fragment() {
	aim_at_driver
	echo 1 >$PAGES/min-order
	echo -1 >$PAGES/times
	echo 100 >$PAGES/probability
}

loads() {
	rebind_b
	b_works
	# Card B's queue buffers now consist of single pages, and each page takes an MTT.
	(($(value "$B" usage/cur_mtt) > $(value "$A" usage/cur_mtt)))
}

deep_kernel_queues() {
	load_kverbs
	kernel_case $KVERBS/limit/one_of_each_object || fail "${CASE_TAP[*]}"
	rmmod kverbs
	disk_works 4
}

# libmlx4 makes a mapping for each queue's buffer.
echo 200000 >/proc/sys/vm/max_map_count
fragment
fault "the driver loads" loads
FAULTS=1 cases fragments
fault "a kernel QP of 8,192 requests, and NVMe-oF" deep_kernel_queues
echo 0 >$PAGES/probability
