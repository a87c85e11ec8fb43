# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the cases of the module kverbs, whose sources are in tests/verbs/kernel.

# shellcheck disable=SC2034 # for the scenarios
readonly KVERBS=/sys/kernel/debug/kverbs KBENCH=/sys/kernel/debug/kbench

load_kverbs() { modprobe kverbs a="$A" b="$B" roce="${ROCE_VERSION:-0}"; }

# kernel_case FILE: runs a case, sets CASE_TAP to the lines that it printed, and fails unless the
# case has passed. It starts no process. Reading only part of the file would run the case twice.
kernel_case() {
	CASE_TAP=()
	mapfile -t CASE_TAP <"$1" || return
	[[ ${CASE_TAP[0]:-} == 'ok 1 '* && ${CASE_TAP[-1]} == 1..1 ]]
}

# These must fail on mlx4, which also shows that they can fail.
declare -rA MLX4_FAILS=(
	# mlx4 includes the send queue's spare WQEs, which cannot be posted.
	[state/query_tells_the_granted_sizes]=1
)
# On mlx4, these would make the lab fail the whole run.
declare -A MLX4_SKIPS=(
	[cq/resize_while_polling]="mlx4 frees the old buffer with interrupts off, and the kernel warns"
	[cq/event_during_free]="mlx4 lets a late event run ib_core's poller on a freed CQ"
	[transfer/empty_send_sges_on_RC]="mlx4 passes a length of 0 on, which means 2 GiB"
	[transfer/empty_send_sges_on_UD]="mlx4 passes a length of 0 on, which means 2 GiB"
)

declare -rA ROCE_SKIPS=(
	[datagram/completion_tells_the_source]="RoCE has no LIDs"
	[datagram/query_ah]="RoCE has no LIDs"
	[state/path_migration]="RoCE has no path migration"
)

# card_bytes VARIABLE DEVICE COUNTER: over both ports. A fork would cost more than most cases.
card_bytes() {
	local file words total=0

	for file in "/sys/class/infiniband/$2"/ports/*/counters/"$3"; do
		read -r words <"$file"
		total=$((total + 4 * words))
	done
	printf -v "$1" %d $total
}

# counted_case NAME: the port counters must show at least the bytes that the case has seen arrive.
counted_case() {
	local bytes status=0 sent0 sent1 received0 received1

	card_bytes sent0 "$A" port_xmit_data
	card_bytes received0 "$B" port_rcv_data
	kernel_case "$KVERBS/$1" || status=1
	card_bytes sent1 "$A" port_xmit_data
	card_bytes received1 "$B" port_rcv_data
	printf '%s\n' "${CASE_TAP[@]}" "A sent $((sent1 - sent0)), B got $((received1 - received0))"
	((status == 0)) && [[ ${CASE_TAP[1]} =~ ^#\ ([0-9]+)\ bytes ]] || return
	bytes=${BASH_REMATCH[1]}
	((sent1 - sent0 >= bytes && received1 - received0 >= bytes))
}

# kernel_cases SUFFIX [GLOB...]: reports each case as a check, and by default runs them all.
kernel_cases() {
	local log=/tmp/kverbs.log violations glob files=() file name status start

	violations=$(lab-emu violations)
	(($# > 1)) || set -- "$1" '*/*'
	# shellcheck disable=SC2206 # it is a glob
	for glob in "${@:2}"; do files+=("$KVERBS"/$glob); done
	for file in "${files[@]}"; do
		name=${file#"$KVERBS"/} status=0 start=$SECONDS
		if [[ ${ROCE_VERSION:-} && ${ROCE_SKIPS[$name]:-} ]]; then
			tap_skip "$name$1" "${ROCE_SKIPS[$name]}"
			continue
		fi
		if [[ $DRIVER == mlx4 && ${MLX4_SKIPS[$name]:-} ]]; then
			tap_skip "$name$1" "${MLX4_SKIPS[$name]}"
			continue
		fi
		counted_case "$name" >$log 2>&1 || status=1
		[[ $name != cq/overrun ]] || (provoked queue-full) &>>$log || status=1
		if [[ $DRIVER == mlx4 && ${MLX4_FAILS[$name]:-} ]]; then
			tap_result $((!status)) "$name fails, as is known of mlx4$1" $log
		else
			tap_result $status "$name$1 # time=$((SECONDS - start))s" $log
		fi
	done
	check "no case caused a violation$1" no_new_violation "$violations"
}
