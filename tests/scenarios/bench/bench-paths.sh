# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Instructions, fences, register accesses and commands. Needs --icount and --record.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh

readonly CASES=/sys/kernel/debug/kbench READS=1024

# measure KIND CASE...
measure() {
	local name lines line

	for name in "${@:2}"; do
		lab-emu mark "$1/$name"
		mapfile -t lines <"$CASES/$name"
		lab-emu mark rest
		[[ ${lines[0]} == pass* ]] || fail "${lines[*]}"
		for line in "${lines[@]:1}"; do figure "$1/$line"; done
	done
}

# fast_path KIND
fast_path() {
	local name

	measure "$1" post_send post_recv poll_cq interrupt
	for name in kernel_cq_4_users user_cq_alone user_cq_4_users; do
		user_figure "$1/irq_to_handler/$name/1" $name
	done
}

count_fences() {
	local fence

	while read -r fence; do echo "$fence" >$CASES/fences; done <"/share/$DRIVER.fences"
	fast_path fences
}

# busy_ns: the time so far, less idling. Under --icount, each nanosecond of it is an instruction.
busy_ns() {
	awk '/^now at/ && !now { now = $3 } /\.(idle|iowait)_sleeptime/ { idle += $3 }
	     END { printf "%.0f\n", now - idle }' /proc/timer_list
}

cost_of_reads() {
	local start

	start=$(busy_ns)
	dd if="$DISK" of=/dev/null iflag=direct bs=4k count="$1" status=none
	echo $(($(busy_ns) - start))
}

# Both ends are in this guest, and both count. A run of no reads shows what dd itself costs.
nvme_reads() {
	local round

	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A"
	lab-sm stop
	crosses "$B" "$A" $((READS * 4096)) cost_of_reads $READS
	cost_of_reads 0
	# A busy host adds timer ticks to a round, and so the least one counts.
	for round in {1..12}; do
		figure "nvme_io/$round" $(($(cost_of_reads $READS) - $(cost_of_reads 0))) $READS
	done
	nvme_disconnect
	nvme_target_down
	ipoib_down
}

register_gib() {
	echo 2 >/proc/sys/vm/nr_hugepages
	user_figure register/small small
	user_figure register/huge huge
}

queues() {
	local name

	for name in destroy_cq destroy_qp large_cq; do user_figure $name $name; done
}

module_size() {
	local module size=0

	for module in "${MODULES[@]}"; do size=$((size + $(<"/sys/module/$module/coresize"))); done
	figure module_size $size
}

export LIMIT=1200
check "the size of the modules" module_size
[[ ${FAST_PATH_ONLY:-} ]] || check "NVMe-oF reads" nvme_reads
lab-sm stop
check "the module of benchmarks loads" modprobe kverbs a="$A" b="$B"
check "the fast path" fast_path instructions
[[ -z ${FAST_PATH_ONLY:-} ]] || return 0
check "many QPs, and life cycles" measure instructions many_qps {qp,cq,mr}_lives
check "making and destroying queues" queues
check "registering 1 GiB" register_gib
check "fences" count_fences
