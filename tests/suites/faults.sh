# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every fault that the tests can inject, on the debug kernel.

for scenarios in recovery allocations error-paths "death aftermath removal" \
	"bad-firmware leftovers careless floods" fragments kexec; do
	# shellcheck disable=SC2086 # several scenarios
	debug_guest "" $scenarios
done
debug_guest "--cpus 4" races
debug_guest "--ethernet 2 --nic --append STRIDE=7" eth-sweeps
