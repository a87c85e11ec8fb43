# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The KUnit suites, on the debug kernel. modprobe succeeds whatever they find, so read the results.

modprobe ib_hermon_kunit
for suite in caps profile alloc post poll; do
	results=/sys/kernel/debug/kunit/hermon_$suite/results
	planned=$(sed -n 's/^    1\.\.//p' $results)
	seen=0
	while read -r line; do
		failed=0
		[[ $line == ok* && $line != *SKIP* ]] || failed=1
		report $failed "$suite ${line##* }" $results
		seen=$((seen + 1))
	done < <(grep -E '^    (not )?ok ' $results)
	((seen && seen == planned)) || report 1 "$suite ran all its cases" $results
done
rmmod ib_hermon_kunit
