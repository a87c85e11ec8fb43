# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Last on the debug kernel: leaves the driver's line counts in /share, for tests/coverage.py.

keep_counts() {
	local dir

	dir=$(mktemp -d /share/counts.XXXXXX)
	# These files claim to be empty.
	cp --sparse=never /sys/kernel/debug/gcov/hermon/build/kernel-debug/src/*.gcda "$dir"
	[[ -s $dir/main.gcda ]]
}

check "the counts are kept" keep_counts
