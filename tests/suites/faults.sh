# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every fault that the tests know, on the debug kernel. The suite "driver" has a sample.

for scenarios in recovery allocations error-paths "death aftermath removal" \
	"bad-firmware leftovers careless floods" fragments kexec; do
	# shellcheck disable=SC2086 # several scenarios
	debug_guest "" $scenarios
done
debug_guest "--cpus 4" races
