# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The cases of tests/verbs/kernel, with CQEs and EQEs of 64 bytes and then of 32.

# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh

# These must fail on mlx4, which also shows that they can fail.
declare -rA MLX4_FAILS=(
	# mlx4 includes the send queue's spare WQEs, which cannot be posted.
	[state/query_tells_the_granted_sizes]=1
)
# On mlx4, these would make the lab fail the whole run.
declare -rA MLX4_SKIPS=(
	[cq/resize_while_polling]="mlx4 frees the old buffer with interrupts off, and the kernel warns"
	[cq/event_during_free]="mlx4 lets a late event run ib_core's poller on a freed CQ"
	[transfer/empty_send_sges_on_RC]="mlx4 passes a length of 0 on, which means 2 GiB"
	[transfer/empty_send_sges_on_UD]="mlx4 passes a length of 0 on, which means 2 GiB"
)

# port_bytes VARIABLE DEVICE COUNTER: over both ports. A fork would cost more than most cases.
port_bytes() {
	local file words total=0

	for file in "/sys/class/infiniband/$2"/ports/*/counters/"$3"; do
		read -r words <"$file"
		total=$((total + 4 * words))
	done
	printf -v "$1" %d $total
}

# run_case NAME: the port counters must show at least the bytes that the case has seen arrive.
run_case() {
	local bytes status=0 sent0 sent1 received0 received1

	port_bytes sent0 "$A" port_xmit_data
	port_bytes received0 "$B" port_rcv_data
	kernel_case "$KVERBS/$1" || status=1
	port_bytes sent1 "$A" port_xmit_data
	port_bytes received1 "$B" port_rcv_data
	printf '%s\n' "${CASE_TAP[@]}" "A sent $((sent1 - sent0)), B got $((received1 - received0))"
	((status == 0)) && [[ ${CASE_TAP[1]} =~ ^#\ ([0-9]+)\ bytes ]] || return
	bytes=${BASH_REMATCH[1]}
	((sent1 - sent0 >= bytes && received1 - received0 >= bytes))
}

# run_cases SUFFIX
run_cases() {
	local log=/tmp/kverbs.log violations file name status start

	violations=$(lab-emu violations)
	for file in "$KVERBS"/*/*; do
		name=${file#"$KVERBS"/} status=0 start=$SECONDS
		if [[ $DRIVER == mlx4 && ${MLX4_SKIPS[$name]:-} ]]; then
			tap_skip "$name$1" "${MLX4_SKIPS[$name]}"
			continue
		fi
		run_case "$name" >$log 2>&1 || status=1
		[[ $name != cq/overrun ]] || (provoked queue-full) &>>$log || status=1
		if [[ $DRIVER == mlx4 && ${MLX4_FAILS[$name]:-} ]]; then
			tap_result $((!status)) "$name fails, as is known of mlx4$1" $log
		else
			tap_result $status "$name$1 # time=$((SECONDS - start))s" $log
		fi
	done
	check "no case caused a violation$1" no_new_violation "$violations"
}

load_module() {
	assert_bound
	load_kverbs
}

check "the module loads" load_module
run_cases ""
# Byte 0x40 of QUERY_DEV_CAP has the flags for 64-byte CQEs and EQEs.
reload_driver 'cap '{0,1}' 0x40 0x8e'
# No kernel verb tells the size of a CQE. A process is told the size, and it is the same for both.
check "the driver uses 32-byte entries on cards that have no others" \
	build/verbs-test "$DRIVER" "$A" "$B" 'variant:CQ entries have 32 bytes'
run_cases " (32-byte entries)"
reload_driver 'cap '{0,1}' 0x40 0xee'
modprobe -r kverbs
