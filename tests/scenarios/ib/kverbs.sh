# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The cases of tests/verbs/kernel, with CQEs and EQEs of 64 bytes and then of 32.

readonly CASES=/sys/kernel/debug/kverbs

# What mlx4 gets wrong. There these must fail, which also shows that they can.
declare -rA MLX4_FAILS=(
	# It counts the spare WQEs of the send queue in, which cannot be posted.
	[state/query_tells_the_granted_sizes]=1
)
# These would fail the whole run. mlx4's poller frees the old ring with interrupts off, and the
# kernel warns of that. And it hands the card an empty segment as it is, which means 2 GiB.
# It also lets a late event run the core's poller on a CQ that has been freed.
readonly NOT_ON_MLX4='cq/resize_while_polling|cq/event_during_free|transfer/empty_send_sges_.*'

# port_bytes VARIABLE DEVICE COUNTER: over both ports. A fork would cost more than most cases.
port_bytes() {
	local file words total=0

	for file in "/sys/class/infiniband/$2"/ports/*/counters/"$3"; do
		read -r words <"$file"
		total=$((total + 4 * words))
	done
	printf -v "$1" %d $total
}

# run_case NAME: the counters must show at least the bytes that the case found to have crossed.
run_case() {
	local lines verdict bytes sent0 sent1 received0 received1

	port_bytes sent0 "$A" port_xmit_data
	port_bytes received0 "$B" port_rcv_data
	mapfile -t lines <"$CASES/$1"
	port_bytes sent1 "$A" port_xmit_data
	port_bytes received1 "$B" port_rcv_data
	printf '%s\n' "${lines[@]}" "A sent $((sent1 - sent0)), B got $((received1 - received0))"
	verdict=${lines[0]% *} bytes=${lines[0]#* }
	[[ $verdict == pass ]] && ((sent1 - sent0 >= bytes && received1 - received0 >= bytes))
}

# run_cases SUFFIX
run_cases() {
	local log=/tmp/kverbs.log violations file name status

	violations=$(lab-emu violations)
	for file in "$CASES"/*/*; do
		name=${file#"$CASES"/}
		[[ $DRIVER != mlx4 || ! $name =~ ^($NOT_ON_MLX4)$ ]] || continue
		status=0
		run_case "$name" >$log 2>&1 || status=1
		[[ $name != cq/overrun ]] || (provoked queue-full) &>>$log || status=1
		if [[ $DRIVER == mlx4 && ${MLX4_FAILS[$name]:-} ]]; then
			report $((!status)) "$name fails, as is known of mlx4$1" $log
		else
			report $status "$name$1" $log
		fi
	done
	check "no case caused a violation$1" no_new_violation "$violations"
}

# offer_entry_sizes BYTE: sets the byte of QUERY_DEV_CAP that has the flags for 64-byte entries.
offer_entry_sizes() {
	unload_driver
	lab-emu cap 0 0x40 "$1"
	lab-emu cap 1 0x40 "$1"
	load_driver
	lab-sm start
}

load_module() {
	assert_bound
	modprobe kverbs a="$A" b="$B"
}

check "the module loads" load_module
run_cases ""
offer_entry_sizes 0x8e
# Kernel verbs do not tell the size of a CQE. A process is told, and has the same size.
check "the driver uses 32-byte entries on cards that have no others" \
	build/verbs-test "$DRIVER" "$A" "$B" 'variant:CQ entries have 32 bytes'
run_cases " (32-byte entries)"
offer_entry_sizes 0xee
modprobe -r kverbs
