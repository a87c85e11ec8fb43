# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the cases of the module kverbs, whose sources are in tests/verbs/kernel.

# shellcheck disable=SC2034 # for the scenarios
readonly KVERBS=/sys/kernel/debug/kverbs KBENCH=/sys/kernel/debug/kbench

load_kverbs() { modprobe kverbs a="$A" b="$B"; }

# kernel_case FILE: runs a case, sets CASE_TAP to the lines that it printed, and fails unless the
# case has passed. It starts no process. Reading only part of the file would run the case twice.
kernel_case() {
	CASE_TAP=()
	mapfile -t CASE_TAP <"$1" || return
	[[ ${CASE_TAP[0]:-} == 'ok 1 '* && ${CASE_TAP[-1]} == 1..1 ]]
}
