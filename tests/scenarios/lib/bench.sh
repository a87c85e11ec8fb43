# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the scenarios of "make bench". tests/compare/bench/report.py reads their files in /share.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

# figure NAME NUMBER...
figure() { echo "$*" >>"/share/$DRIVER.$SCENARIO${MACHINE:+-$MACHINE}.figures"; }

settled_kib() {
	local cache

	sleep 1
	# Free the empty slabs that each CPU keeps. A symbolic link is an alias of another cache.
	for cache in /sys/kernel/slab/*; do [[ -L $cache ]] || echo 1 >"$cache/shrink"; done
	spare_kib
}

# The uptime less the idle time. Under --icount, each nanosecond of it is one instruction.
busy_ns() {
	awk '/^now at/ && !now { now = $3 } /\.(idle|iowait)_sleeptime/ { idle += $3 }
	     END { printf "%.0f\n", now - idle }' /proc/timer_list
}

# user_case CASE: prints the figures of that case of tests/verbs/user/bench.c.
user_case() {
	local out second=$B

	((LAB_CARDS > 1)) || second=$A
	out=$(build/verbs-test "$DRIVER" "$A" "$second" "bench:$1") || fail "$out"
	sed -n 's/^# //p' <<<"$out"
}

# user_figure NAME CASE: runs the case under a mark of that name, and keeps its figures.
user_figure() {
	local numbers

	lab-emu mark "$1"
	numbers=$(user_case "$2")
	lab-emu mark rest
	figure "$1" "$numbers"
}
