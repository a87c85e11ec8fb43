# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Last on the debug kernel: copies the driver's line counts to /share, for the coverage report.

keep_counts() {
	local dir object

	dir=$(mktemp -d /share/counts.XXXXXX)
	cd /sys/kernel/debug/gcov/hermon/build/kernel-debug/src || return
	# The objects keep their folders. These files claim to be empty, so cp must not skip holes.
	find . -name '*.gcda' ! -path './tests/*' -exec cp --parents --sparse=never -t "$dir" {} +
	# Kbuild lists the module's objects in ib_hermon.mod.
	while read -r object; do
		object=${object#*/kernel-debug/src/}
		[[ -s $dir/${object%.o}.gcda ]] || fail "there are no counts for $object"
	done </hermon/build/kernel-debug/src/ib_hermon.mod
}

check "gcov has counts for every object of the driver" keep_counts
