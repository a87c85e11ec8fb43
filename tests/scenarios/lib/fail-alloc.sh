# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The debug kernel's injection of failed allocations.

readonly SLAB=/sys/kernel/debug/failslab PAGES=/sys/kernel/debug/fail_page_alloc

# Fails only allocations that have a function of the driver among their last callers. 8 callers
# include the pages of dma_alloc_coherent(). For slabs, 7 leave out ib_core's many sysfs files.
aim_at_driver() {
	local start size kind

	start=$(</sys/module/ib_hermon/sections/.text)
	size=$(size -A /lab/updates/ib_hermon.ko | awk '$1 == ".text" { print $2 }')
	for kind in $SLAB $PAGES; do
		echo "$start" >"$kind/require-start"
		printf '%#x\n' $((start + size)) >"$kind/require-end"
		echo N >"$kind/ignore-gfp-wait"
		echo 0 >"$kind/verbose"
	done
	echo 7 >$SLAB/stacktrace-depth
	echo 8 >$PAGES/stacktrace-depth
	echo N >$PAGES/ignore-gfp-highmem
}
