# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# rdma-core's own suite, on card A. tests/verbs/pyverbs/pinned lists the cases that pass on mlx4.

readonly OUTCOMES=/tmp/pyverbs.outcomes REASONS=/tmp/pyverbs.reasons

pinned() { grep -v '^#' tests/verbs/pyverbs/pinned; }

run_suite() {
	assert_bound
	tests/verbs/pyverbs/outcomes.py "$A" >$OUTCOMES 2>$REASONS || fail "$(tail -n 30 $REASONS)"
	[[ $(tail -n 1 $OUTCOMES) == end ]]
}

report_pinned() {
	local -A outcomes
	local outcome name

	while read -r outcome name; do
		outcomes[${name:-end}]=$outcome
	done <$OUTCOMES
	for name in $(pinned); do
		if [[ ${outcomes[$name]:-} == pass ]]; then
			report 0 "$name"
		else
			sed -n "/^== $name\$/,/^== /p" $REASONS >/tmp/reason
			report 1 "$name: ${outcomes[$name]:-not run}" /tmp/reason
		fi
	done
}

# What a driver or a card lacks makes a case skip, and never fail.
none_fails() { ! grep '^fail' $OUTCOMES || fail "those failed"; }

list_is_complete() { diff <(pinned) <(sed -n 's/^pass //p' $OUTCOMES | LC_ALL=C sort); }

# The rdma_cm cases skip on a port that has no address.
ipoib_up "$A" "$B"
LIMIT=900 check "the suite runs to its end" run_suite
report_pinned
check "no case fails" none_fails
[[ $DRIVER != mlx4 ]] || check "every case that passes is pinned" list_is_complete
ipoib_down
