# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every fault that the tests know. The suite "driver" has a sample.
# FAULT_KERNEL=6.12 is many times faster, and sees less.

for scenarios in error-paths recovery "death removal" "bad-firmware careless"; do
	# shellcheck disable=SC2086 # several scenarios
	guest "--kernel ${FAULT_KERNEL:-debug} --timeout 86400" $scenarios
done
guest "--kernel ${FAULT_KERNEL:-debug} --timeout 86400 --cpus 4" races
