# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The KUnit suites, on the debug kernel. modprobe succeeds whatever they find, so read the results.

readonly RESULTS=/sys/kernel/debug/kunit

# A suite's cases, with their plan, are the first level of subtests in its KTAP.
ktap_of() { sed -n 's/^    //p' "$1/results"; }

every_suite_has_run() {
	local suites=("$RESULTS"/hermon_*)

	equal ${#suites[@]} "$(cat tests/unit/*.c | grep -c '^kunit_test_suite(')" "the number of suites"
}

modprobe ib_hermon_kunit
for suite in "$RESULTS"/hermon_*; do
	TAP_PREFIX="$TAP_PREFIX${suite##*/hermon_} " tap_run suite ktap_of "$suite"
done
check "every suite of tests/unit has run" every_suite_has_run
rmmod ib_hermon_kunit
