# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scenarios: runs rdma-core's own suite on card A, and holds it to what passes on mlx4.

readonly OUTCOMES=/tmp/pyverbs.tap OUTPUT=/tmp/pyverbs.log

pinned() { grep -v '^#' "$PINNED"; }
passed() { sed -n '/# SKIP/!s/^ok [0-9]* - //p' $OUTCOMES | LC_ALL=C sort; }

run_suite() {
	assert_bound
	tests/verbs/pyverbs/outcomes.py "$A" "$1" >$OUTCOMES 2>$OUTPUT || fail "$(tail -n 30 $OUTPUT)"
}

list_is_exact() { diff <(pinned) <(passed); }

# A case skips if the driver lacks a feature, so a lost feature would not show as a failure.
pinned_cases_pass() { equal "$(LC_ALL=C comm -23 <(pinned) <(passed))" '' "what did not pass"; }

# rdma_core_suite LIST GID_INDEX: LIST is the file here that names the cases which pass on mlx4.
rdma_core_suite() {
	local PINNED=tests/verbs/pyverbs/$1

	LIMIT=900 check "the suite runs to its end" run_suite "$2"
	tap_run "rdma-core's suite" cat $OUTCOMES
	if [[ $DRIVER == mlx4 ]]; then
		check "the pinned cases are exactly those that pass" list_is_exact
	else
		check "every pinned case passes" pinned_cases_pass
	fi
}
