# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs build/verbs-test, whose cases are in tests/verbs/user.

# What a process could leave behind in the kernel.
held_resources() {
	rdma resource show
	pinned_pages
}

# left_no_trace RESOURCES VIOLATIONS
left_no_trace() {
	assert_bound
	diff <(echo "$1") <(held_resources)
	no_new_violation "$2"
}

# cases GROUP[:TEXT]...: reports each case as a check. VARIANT goes before their names.
# With FAULTS set, each case counts as one fault.
cases() {
	local TAP_PREFIX=$TAP_PREFIX${VARIANT:+$VARIANT: } held violations passed failed

	held=$(held_resources)
	ask_emulator violations
	violations=$ANSWER
	tap_count
	passed=$TAP_PASSED failed=$TAP_FAILED
	tap_run "verbs-test $*" build/verbs-test "$DRIVER" "$A" "$B" "$@"
	tap_count
	passed=$((TAP_PASSED - passed)) failed=$((TAP_FAILED - failed))
	[[ -z ${FAULTS:-} ]] || echo "# faults: $((passed + failed)) tried, $passed survived"
	check "no leak or violation in ${*%%:*}" left_no_trace "$held" "$violations"
}
