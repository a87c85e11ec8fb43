# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The debug kernel's injection of failed allocations.

readonly SLAB=/sys/kernel/debug/failslab PAGES=/sys/kernel/debug/fail_page_alloc

# aim_at_driver DEPTH: fails only allocations with a function of the driver among their DEPTH callers.
aim_at_driver() {
	local start size kind

	start=$(</sys/module/ib_hermon/sections/.text)
	size=$(size -A /lab/updates/ib_hermon.ko | awk '$1 == ".text" { print $2 }')
	for kind in $SLAB $PAGES; do
		echo "$start" >"$kind/require-start"
		printf '%#x\n' $((start + size)) >"$kind/require-end"
		echo "$1" >"$kind/stacktrace-depth"
		echo N >"$kind/ignore-gfp-wait"
		echo 0 >"$kind/verbose"
	done
	echo N >$PAGES/ignore-gfp-highmem
}
