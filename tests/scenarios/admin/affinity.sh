# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Which CPUs get the interrupts. Needs 4 CPUs, "isolcpus=1" and "irqaffinity=0-2".

# cpus_of PATTERN: the distinct affinities of the interrupts with that name.
cpus_of() {
	local irq

	awk -v name="$1" '$NF ~ name { print $1 + 0 }' /proc/interrupts |
		while read -r irq; do cat "/proc/irq/$irq/smp_affinity_list"; done | sort -u | xargs
}

avoid_reserved_cpus() {
	assert_bound
	shows "$A" limits/num_comp_vectors=4
	equal "$(cpus_of hermon-comp)" "0 2" "the completion vectors' CPUs"
	equal "$(cpus_of hermon-async)" 0,2 "the async vectors' CPUs"
}

check "interrupts are spread over the CPUs that are not set aside" avoid_reserved_cpus
