# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Messages, progress and locking for the host side of the lab.

# The lab's own failures use a status that commands seldom do, as timeout(1) does.
readonly LAB_FAILED=125

say() { echo "lab: $*" >&2; }
die() { say "$*"; exit "$LAB_FAILED"; }

# digest: a short name for the content on standard input.
digest() { sha256sum | cut -c1-12; }

# step TITLE LOG COMMAND...
# Runs COMMAND with its output in LOG, and shows the newest line now and then.
step() {
	local title=$1 log=$2 start=$SECONDS ticker status=0
	shift 2

	say "$title"
	: >"$log"
	(
		for ((tick = 1; ; tick++)); do
			sleep 0.2
			kill -0 $$ || exit
			((tick % 75)) ||
				say "  $((SECONDS - start)) s: $(tail -n 1 "$log" | cut -c1-70)" 2>&3
		done 3>&2 2>/dev/null
	) >/dev/null 8>&- 9>&- &
	ticker=$!
	"$@" >"$log" 2>&1 </dev/null || status=$?
	kill "$ticker"
	wait "$ticker" 2>/dev/null || true
	if ((status)); then
		tail -n 40 "$log" >&2
		[[ $log == "${CACHE:-}"/*.log && ${CACHE:-} ]] || die "failed: $title"
		die "failed: $title (the whole log is $log)"
	fi
}

# once DIR TITLE BUILDER [ARG...]
# Makes DIR unless it exists, by calling BUILDER DIR.part ARG... The rename at
# the end is what marks it complete, so an interrupted build is never used.
once() {
	local dir=$1 title=$2 builder=$3
	shift 3

	[[ ! -d $dir ]] || return 0
	mkdir -p "${dir%/*}"
	{
		flock -n 9 || { say "waiting for another run: $title"; flock 9; }
		if [[ ! -d $dir ]]; then
			step "$title" "$dir.log" "$builder" "$dir.part" "$@"
			mv "$dir.part" "$dir"
		fi
	} 9>"$dir.lock"
}
