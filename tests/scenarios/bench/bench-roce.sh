# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Instructions for RoCE v2, and the table of managed steering. Needs --icount, --ethernet 1,2 and
# --record.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh
# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh
# shellcheck source=tests/scenarios/lib/roce-cards.sh
. tests/scenarios/lib/roce-cards.sh

readonly READS=1024

# fast_path CASE
fast_path() {
	local line

	kernel_case "$KBENCH/$1" || fail "${CASE_TAP[*]}"
	# The figures are the comments after the count of bytes.
	for line in "${CASE_TAP[@]:2}"; do
		[[ $line != '# '* ]] || figure "instructions/roce_${line#'# '}"
	done
}

cost_of_reads() {
	local start

	start=$(busy_ns)
	dd if="$DISK" of=/dev/null iflag=direct bs=4k count="$1" status=none
	echo $(($(busy_ns) - start))
}

# The method is that of bench-paths.sh.
nvme_reads() {
	local round

	nvme_target_up "$ROCE_IP_B"
	nvme_connect "$ROCE_IP_B" "$ROCE_IP_A"
	crosses "$B" "$A" $((READS * 4096)) cost_of_reads $READS
	cost_of_reads 0
	for round in {1..12}; do
		figure "roce_nvme_io/$round" $(($(cost_of_reads $READS) - $(cost_of_reads 0))) $READS
	done
	nvme_disconnect
	nvme_target_down
}

# The report finds the size of the table in the record of INIT_HCA.
managed_steering() {
	lab-emu mark steering
	use_managed_steering
	lab-emu mark rest
}

export LIMIT=1200
roce_up 2 ipv4
check "NVMe-oF reads" nvme_reads
load_kverbs
check "posting" crosses "$A" "$B" 32768 fast_path post_send
check "polling" crosses "$A" "$B" 32768 fast_path poll_cq
modprobe -r kverbs
roce_down
check "a restart with managed steering" managed_steering
