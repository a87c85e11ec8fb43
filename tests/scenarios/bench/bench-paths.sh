# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Instructions, fences, register accesses and commands. Needs --icount and --record.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh
# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh

readonly READS=1024

# measure KIND CASE...
measure() {
	local name status line

	for name in "${@:2}"; do
		lab-emu mark "$1/$name"
		status=0
		kernel_case "$KBENCH/$name" || status=1
		lab-emu mark rest
		((status == 0)) || fail "${CASE_TAP[*]}"
		# The figures are the comments after the count of bytes.
		for line in "${CASE_TAP[@]:2}"; do
			[[ $line != '# '* ]] || figure "$1/${line#'# '}"
		done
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

	while read -r fence; do echo "$fence" >$KBENCH/fences; done <"/share/$DRIVER.fences"
	fast_path fences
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
	# A busy host adds timer ticks to a round, so the report takes the cheapest round.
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
SKIP=${FAST_PATH_ONLY:+only the fast path was asked for} check "NVMe-oF reads" nvme_reads
lab-sm stop
check "the module of benchmarks loads" load_kverbs
check "the fast path" fast_path instructions
[[ -z ${FAST_PATH_ONLY:-} ]] || skip_rest "only the fast path was asked for"
check "many QPs, and life cycles" measure instructions many_qps {qp,cq,mr}_lives
check "making and destroying queues" queues
check "registering 1 GiB" register_gib
check "fences" count_fences
