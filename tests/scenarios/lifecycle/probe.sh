# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# How ib_hermon probes a card whose firmware reports other capabilities.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

impossible() { declined "QUERY_DEV_CAP reports an impossible or unsupported $1: " "${@:2}"; }

still_reported() {
	local report

	contains "$(hermonctl status "$PCI_B")" "^! $PCI_B: no driver is bound to the card"
	report=$(hermonctl report "$PCI_B")
	contains "$report" '^query_dev_cap 30 00010000 802f0103 '
	contains "$report" '^query_hca +none$'
	contains "$report" '^# Self-test result: not passed$'
}

# A table's first chunk has 16 KiB, and they double from there.
larger_entries() {
	rebind_b 'cap 1 0x37 2' 'cap 1 0x82 2'
	shows "$B" caps/qpc_entry_size=512 icm/qpc/{entry_size=512,reserved=64,mapped_bytes=65536}
	shows "$A" caps/qpc_entry_size=256 icm/qpc/{entry_size=256,mapped_bytes=32768}
	b_works
}

other_counts() {
	rebind_b 'cap 1 0x82 1' 'cap 1 0x12 12' 'cap 1 0x13 14' 'cap 1 0x14 0x80' 'cap 1 0x1a 9' \
		'cap 1 0x20 0xa0' 'cap 1 0x22 10'
	shows "$B" caps/reserved_{qps=4096,srqs=256,cqs=512,mtts=1024,mrws=1024} caps/max_qps=16384 \
		icm/{qpc,altc,auxc,rdmarc}/{entries=16384,reserved=4096} \
		icm/{srqc/reserved=256,cqc/reserved=512,mtt/reserved=1024,dmpt/reserved=1024} \
		limits/max_{qp=12280,srq=65280,cq=65024,mr=523264,mtt=4193280}
	contains "$(ibv_devinfo -v -d "$B")" 'max_qp:\s+12280$'
	b_works
}

one_port() {
	rebind_b 'cap 1 0x12 6' 'cap 1 0x13 24' 'cap 1 0x14 0x60' 'cap 1 0x1a 7' 'cap 1 0x20 0x60' \
		'cap 1 0x22 8' 'cap 1 0x37 1'
	shows "$B" caps/num_ports=1 usage/cur_qp=2
	equal "$(ls "/sys/class/infiniband/$B/ports")" 1
	b_works
}

# mlx4 never reads the size of the largest EQ, and goes on after both of these refusals.
is_clamped() {
	rebind_b 'cap 1 0x1c 0'
	contains "$(dmesg)" "$PCI_B: QUERY_DEV_CAP reports an unexpected max_eqes: 1 "
	b_works
	lab-sm stop
	rebind_b 'cap 1 0x1c 0x16' 'fail 1 QUERY_HCA 2'
	shows "$B" caps/core_clock_khz=0 caps/cqe_size=64
	rebind_b 'fail 1 MOD_STAT_CFG 2'
	lab-sm start
	b_works
}

short_guid_table() {
	rebind_b 'guids 1 32'
	contains "$(ibv_devinfo -v -d "$B")" 'gid_tbl_len:\s+128$'
	b_works
	rebind_b 'guids 1 128'
}

# No system EQs and no reserved UARs, and 4 EQs of which firmware keeps 2.
two_eqs() {
	rebind_b 'cap 1 0x26 0' 'cap 1 0x48 0' 'cap 1 0x1e 1' 'cap 1 0x1f 2'
	shows "$B" limits/{max_eq=2,num_comp_vectors=1}
	b_works
	rebind_b 'cap 1 0x26 4' 'cap 1 0x48 0x20' 'cap 1 0x1e 3' 'cap 1 0x1f 9'
}

# ethernet PORT
ethernet() {
	local other=$((3 - $1))

	rebind_b 'cap 1 0x37 2' "port 1 $1 eth" "port 1 $other ib"
	shows "$B" caps/{dpdp=1,num_ports=2} "ports/$1"/{link_layer=Ethernet,state='1: DOWN'}
	lab-wait active
	contains "$(ibstat "$B" $other)" 'State: Active'
	round_trip_to $other
	contains "$(hermonctl status "$B")" "^! $B: port $1 runs Ethernet, and eth0 is down"
	contains "$(hermonctl selftest "$B")" "^  port $1: not tested: it runs Ethernet, and has no link"
	modprobe ib_ipoib
	contains "$(netdev_of "$B" $other)" '^ib'
	equal "$(netdev_of "$B" "$1")" eth0
	ipoib_down
}

only_ethernet() {
	rebind_b 'port 1 1 eth'
	# Each port has a QP1 for each version of RoCE.
	shows "$B" state=running caps/num_ports=2 usage/cur_qp=4 ports/{1,2}/link_layer=Ethernet
	equal "$(netdev_of "$B" 1) $(netdev_of "$B" 2)" 'eth0 eth1'
	contains "$(ibv_devinfo -d "$B")" PORT_DOWN
}

check "an entry size of 0 fails the probe, and the log names the field" impossible qpc_entry_size 'cap 1 0x82 0'
check "three ports fail the probe, and the log names the field" impossible num_ports 'cap 1 0x82 1' 'cap 1 0x37 3'
check "a card that was declined can still be reported" still_reported
check "a QPC of 512 bytes shows in sysfs, and sizes its table" larger_entries
check "other reserved counts show in sysfs, the tables and the limits" other_counts
check "a value or a refusal that mlx4 ignores does not fail the probe" is_clamped
check "a GUID table that is shorter than QUERY_PORT says" short_guid_table
check "a card with only two EQs" two_eqs
check "a card with one port" one_port
check "port 2 works when port 1 is set to Ethernet" ethernet 1
check "port 1 works when port 2 is set to Ethernet" ethernet 2
check "a card with only Ethernet ports keeps its RDMA device's files" only_ethernet
rebind_b 'port 1 1 ib' 'port 1 2 ib'
lab-wait active
