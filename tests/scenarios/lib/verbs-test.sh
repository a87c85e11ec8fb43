# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs build/verbs-test, whose cases are in tests/verbs/user.

# What a process could leave behind in the kernel.
holdings() {
	rdma resource show
	pinned_pages
}

# left_no_trace HOLDINGS VIOLATIONS
left_no_trace() {
	assert_bound
	diff <(echo "$1") <(holdings)
	no_new_violation "$2"
}

# cases GROUP[:TEXT]...: reports each case as a check. Lines that start with # are figures.
# With FAULTS set, each case is tallied as one.
cases() {
	local log=/tmp/case.log held violations line verdict seconds name before status

	held=$(holdings) violations=$(lab-emu violations)
	: >$log
	while IFS= read -r line; do
		read -r verdict seconds name <<<"$line"
		case $verdict in
		passed | failed)
			# shellcheck disable=SC2154 # lib.sh counts them
			before=$failures
			status=0
			[[ $verdict == passed ]] || status=1
			report $status "${VARIANT:+$VARIANT: }$name" $log
			[[ -z ${FAULTS:-} ]] || echo "# faults: 1 tried, $((failures == before)) survived"
			((${seconds%.*} < ${SLOW:-5})) || echo "# that took $seconds s"
			: >$log ;;
		'#') echo "$line" ;;
		*) echo "$line" >>$log ;;
		esac
	done < <(build/verbs-test "$DRIVER" "$A" "$B" "$@" 2>&1 || (($? == 1)) || echo "failed 0 $*")
	[[ ! -s $log ]] || report 1 "$*: did not run to the end" $log
	check "${VARIANT:+$VARIANT: }no leak or violation in ${*%%:*}" \
		left_no_trace "$held" "$violations"
}
