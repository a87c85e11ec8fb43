# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What "make parity" records: load, traffic, recovery, reload and unload. Needs --driver none.
# With WORKLOADS=all it uses every verb, and otherwise a few.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh
# shellcheck source=tests/scenarios/lib/ip.sh
. tests/scenarios/lib/ip.sh
# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh

# workload NAME COMMAND...
workload() {
	lab-emu mark "$1"
	check "$@"
}

# Each case marks the emulator's record with its name. verbs-test is always told that the driver
# is mlx4, because it would give ib_hermon more and harder cases.
user_verbs() {
	MARK=1 build/verbs-test mlx4 "$A" "$B" "$@" >/tmp/verbs.out ||
		fail "$(grep -v '^ok ' /tmp/verbs.out)"
}

# kernel_verbs GLOB...
kernel_verbs() {
	local glob file name status

	load_kverbs
	for glob; do
		for file in "$KVERBS"/$glob; do
			name=${file#"$KVERBS"/}
			# Under mlx4, these make the kernel warn or touch freed memory.
			[[ ! $name =~ ^cq/(resize_while_polling|event_during_free)$ ]] || continue
			lab-emu mark "kverbs/$name"
			status=0
			kernel_case "$file" || status=1
			case $DRIVER:$name in
			# mlx4 fails these two, as tests/scenarios/ib/kverbs.sh explains.
			mlx4:transfer/empty_send_sges_*) provoked empty-segment ;;
			mlx4:state/query_tells_the_granted_sizes) ;;
			*) ((status == 0)) || fail "$name: ${CASE_TAP[*]}" ;;
			esac
			[[ $name != cq/overrun ]] || provoked queue-full
		done
	done
	lab-emu mark kverbs-unload
	modprobe -r kverbs
}

# In datagram mode, IPoIB leaves segmentation to the card if the card can do it.
ipoib() {
	ipoib_up "$A" "$B" far
	eventually 60 reachable "$IP_B"
	lab-emu mark ipoib/tcp
	crosses "$A" "$B" $((1 << 20)) copies_over_tcp 1
	[[ $WORKLOADS != all ]] || user_verbs multicast:member multicast:attach
	lab-emu mark ipoib/down
	ipoib_down
}

# restart_b COMMAND...: the SM is on card A, and brings card B's ports up again.
restart_b() {
	local before

	before=$(rdma dev show "$B")
	"$@"
	eventually 120 replaced "$B" "${before%%:*}"
	lab-wait active
}

has_recovered() { (($(value "$B" hw_counters/recoveries) > $1)); }

crash_b() {
	local before

	[[ $DRIVER == hermon ]] || { restart_b lab-emu crash 1; return; }
	before=$(value "$B" hw_counters/recoveries)
	lab-emu crash 1
	eventually 120 has_recovered "$before"
	lab-wait active
}

bind_b_with_intx() {
	echo 0 >"/sys/bus/pci/devices/$PCI_B/msi_bus"
	echo "$PCI_B" >"/sys/bus/pci/drivers/$PCI_DRIVER/bind"
	lab-wait active
	[[ ! -e /sys/bus/pci/devices/$PCI_B/msi_irqs ]] || fail "card B still has MSI-X"
}

round_trip() { crosses "$A" "$B" 40960 one_round_trip; }

WORKLOADS=${WORKLOADS:-few}
modprobe -a ib_umad ib_uverbs
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
echo 1 >/proc/sys/net/core/devconf_inherit_init_net
echo 8 >/proc/sys/vm/nr_hugepages

workload life/probe load_driver
PCI_B=$(pci_of "$B")
# The SM stays until the driver is unloaded.
workload subnet/first lab-sm start
if [[ $WORKLOADS == all ]]; then
	LIMIT=1000 workload user-verbs user_verbs transfers atomics srq xrc regions windows cq \
		timestamps states errors events addresses sizes
	workload port-change tests/helpers/port-change.py "$A"
	LIMIT=1000 workload kernel-verbs kernel_verbs '*/*'
else
	workload user-verbs user_verbs transfers:events cq:arming events:limit
	workload kernel-verbs kernel_verbs 'mr/*'
fi

workload ipoib/up ipoib
workload life/recovery crash_b
workload life/reload restart_b devlink dev reload "pci/$PCI_B"
workload life/unbind unbind_b
workload life/intx-probe bind_b_with_intx
workload intx-traffic round_trip
workload life/intx-recovery crash_b
workload life/unload unload_driver
lab-emu mark end
