# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Writes and reads TAP, the Test Anything Protocol, for the scripts on the host and in a guest.
#
# Results have no numbers, and are counted in a file, so that subshells and jobs that run side by
# side can report too. The plan comes last. A script that dies prints none, and so fails.
# TAP_PREFIX goes before the name of each result.

tap_start() { TAP_TALLY=$(mktemp); }

# tap_result STATUS NAME [LOG]: a pass if STATUS is 0. A failure shows the end of LOG.
tap_result() {
	if (($1 == 0)); then
		printf p >>"$TAP_TALLY"
		echo "ok - ${TAP_PREFIX:-}$2"
		return
	fi
	printf f >>"$TAP_TALLY"
	echo "not ok - ${TAP_PREFIX:-}$2"
	[[ -z ${3:-} ]] || tail -n 40 "$3" | sed 's/^/#   /'
}

# tap_skip NAME REASON
tap_skip() {
	printf s >>"$TAP_TALLY"
	echo "ok - ${TAP_PREFIX:-}$1 # SKIP $2"
}

# tap_resume PASSED: counts the passes that were printed before a reboot.
tap_resume() {
	local i

	for ((i = 0; i < $1; i++)); do printf p; done >>"$TAP_TALLY"
}

# Sets TAP_PASSED, TAP_FAILED and TAP_SKIPPED to the counts so far.
tap_count() {
	local tally passed failed

	tally=$(<"$TAP_TALLY")
	passed=${tally//[^p]/} failed=${tally//[^f]/}
	TAP_PASSED=${#passed} TAP_FAILED=${#failed}
	TAP_SKIPPED=$((${#tally} - TAP_PASSED - TAP_FAILED))
}

# Prints the plan, and fails if any result was a failure.
tap_end() {
	tap_count
	rm "$TAP_TALLY"
	echo "1..$((TAP_PASSED + TAP_FAILED + TAP_SKIPPED))"
	((TAP_FAILED == 0))
}

# tap_check NAME COMMAND...: passes if no command in COMMAND fails. Do not call it inside "if",
# "&&" or "||", where bash switches "set -e" off.
tap_check() {
	local log

	log=$(mktemp)
	(
		set -eE
		trap 'echo "FAILED: $BASH_COMMAND (${BASH_SOURCE[0]##*/}:$LINENO)" >&2' ERR
		"${@:2}"
	) >"$log" 2>&1 </dev/null
	tap_result $? "$1" "$log"
	rm "$log"
}

# tap_relay NAME: reports the results of the TAP on standard input as this script's own, and turns
# all other lines into comments. It adds a failure, called NAME, unless the results match one plan.
# Fails if it has reported a failure.
tap_relay() {
	local LC_ALL=C line name plans=() results=0 failed=0 problem=''
	local result='^(not )?ok( [0-9]+)?( -)?( (.*))?$'
	local skip='^(.*[^ ])? *# [Ss][Kk][Ii][Pp][^ ]* *(.*)'

	while IFS= read -r line || [[ $line ]]; do
		if [[ $line =~ $result ]]; then
			name=${BASH_REMATCH[5]}
			results=$((results + 1))
			if [[ $line == not* ]]; then
				tap_result 1 "$name"
				failed=1
			elif [[ $name =~ $skip ]]; then
				tap_skip "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
			else
				tap_result 0 "$name"
			fi
		elif [[ $line =~ ^1\.\.([0-9]+)($|\ ) ]]; then
			plans+=("${BASH_REMATCH[1]}")
		elif [[ $line == 'Bail out!'* ]]; then
			problem=$line
		elif [[ $line == '#'* ]]; then
			printf '%s\n' "$line"
		elif [[ $line != ?(K)'TAP version '* ]]; then
			printf '# %s\n' "$line"
		fi
	done
	case ${#plans[@]} in
	0) : "${problem:=it ended without a plan, after $results results}" ;;
	1) ((plans[0] == results)) ||
		: "${problem:=it planned ${plans[0]} results and gave $results}" ;;
	*) : "${problem:=it printed ${#plans[@]} plans}" ;;
	esac
	((results)) || : "${problem:=it has no checks}"
	[[ -z $problem ]] || { tap_result 1 "$1: $problem"; failed=1; }
	return $failed
}

# tap_run NAME COMMAND...: relays the TAP that COMMAND prints. An exit status other than 0 is a
# failure too, unless the TAP has one already.
tap_run() {
	local statuses

	# Both branches, so that a failure trips neither "set -e" nor an ERR trap.
	if "${@:2}" 2>&1 | tap_relay "$1"; then
		statuses=("${PIPESTATUS[@]}")
	else
		statuses=("${PIPESTATUS[@]}")
	fi
	((statuses[0] == 0 || statuses[1] == 1)) || tap_result 1 "$1: exit status ${statuses[0]}"
}
