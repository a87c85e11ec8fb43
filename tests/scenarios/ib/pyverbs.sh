# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# rdma-core's own suite, on card A. tests/verbs/pyverbs/pinned lists the cases that pass on mlx4.

readonly OUTCOMES=/tmp/pyverbs.tap OUTPUT=/tmp/pyverbs.log

pinned() { grep -v '^#' tests/verbs/pyverbs/pinned; }
passed() { sed -n '/# SKIP/!s/^ok [0-9]* - //p' $OUTCOMES | LC_ALL=C sort; }

run_suite() {
	assert_bound
	tests/verbs/pyverbs/outcomes.py "$A" >$OUTCOMES 2>$OUTPUT || fail "$(tail -n 30 $OUTPUT)"
}

list_is_exact() { diff <(pinned) <(passed); }

# A case skips if the driver lacks a feature, so a lost feature would not show as a failure.
pinned_cases_pass() { equal "$(LC_ALL=C comm -23 <(pinned) <(passed))" '' "what did not pass"; }

# The rdma_cm cases skip on a port that has no address.
ipoib_up "$A" "$B"
LIMIT=900 check "the suite runs to its end" run_suite
tap_run "rdma-core's suite" cat $OUTCOMES
if [[ $DRIVER == mlx4 ]]; then
	check "the pinned cases are exactly those that pass" list_is_exact
else
	check "every pinned case passes" pinned_cases_pass
fi
ipoib_down
