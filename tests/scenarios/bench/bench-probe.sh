# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What loading each driver costs, in one guest with one card. Needs --driver none and --record.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh

# Destroying a queue waits for interrupt handlers, and a host with more CPUs has more of them.
# --icount allows only one CPU, so the waits are counted here.
count_waits() {
	local tracing=/sys/kernel/debug/tracing numbers

	echo 'p:waits synchronize_irq' >$tracing/kprobe_events
	echo 1 >$tracing/events/kprobes/waits/enable
	numbers=$(A=${DRIVER}_0 user_case destroy_cq)
	figure destroy_cq_waits "$(awk '{ print $2 }' $tracing/kprobe_profile)" "${numbers#* }"
	echo 0 >$tracing/events/kprobes/waits/enable
	echo >$tracing/kprobe_events
}

# load DRIVER MODULE...
load() {
	local before

	DRIVER=$1
	before=$(settled_kib)
	lab-emu mark "probe/$1"
	modprobe "$2"
	lab-wait devices
	lab-emu mark rest
	figure "memory/$(nproc)" $((before - $(settled_kib)))
	[[ $1 == mlx4 ]] || figure fw_pages "$(value hermon_0 caps/fw_pages)"
	(($(nproc) != 16)) || count_waits
	rmmod "${@:2}"
}

modprobe ib_uverbs
settled_kib >/dev/null
# Ours first, so that it pays for whatever ib_core sets up only once.
check "loading ib_hermon" load hermon ib_hermon
check "loading mlx4" load mlx4 mlx4_ib mlx4_core
