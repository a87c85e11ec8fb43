# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scenarios that take a device away and bring it back.

# Memory that no driver holds: free, on the per-CPU lists, in caches or in use by processes.
spare_kib() {
	awk '/^(MemFree|Cached|AnonPages|PageTables|KernelStack|SReclaimable):/ { n += $2 }
	     $1 == "count:" { n += $2 * 4 }
	     END { print n }' /proc/meminfo /proc/zoneinfo
}

# Lists the resources other than memory that a driver could leak.
named_things() {
	cat /proc/iomem
	awk '$1 ~ /^[0-9]+:/ { print $1 }' /proc/interrupts
	ls /sys/class/{infiniband,infiniband_verbs,infiniband_mad,net} /sys/bus/pci/drivers
	grep -c ioremap /proc/vmallocinfo
	pinned_pages
	cat /sys/bus/pci/devices/*/enable
	[[ ! -d /sys/kernel/debug/dma-api ]] || wc -l </sys/kernel/debug/dma-api/dump
}

# round_trip_to PORT: from port 1 of card A to that port of card B.
round_trip_to() {
	local server

	ibv_rc_pingpong -d "$B" -i "$1" -e -c -n 10 >/tmp/server.out &
	server=$!
	eventually 60 listening 18515
	ibv_rc_pingpong -d "$A" -e -c -n 10 127.0.0.1 | grep '^10 iters'
	wait $server
	! grep 'invalid data' /tmp/server.out || fail "the payload was damaged"
}

one_round_trip() { round_trip_to 1; }

# shellcheck disable=SC2154 # the scenario sets it
unbind_b() { echo "$PCI_B" >"/sys/bus/pci/drivers/$PCI_DRIVER/unbind"; }

# replaced DEVICE OLD_INDEX: another RDMA device has been registered under that name.
replaced() { [[ $(rdma dev show "$1" 2>/dev/null) =~ ^([0-9]+): && ${BASH_REMATCH[1]} != "$2" ]]; }

# The SM is on card A, so it keeps running when card B is restarted.
b_works() {
	lab-wait active
	crosses "$A" "$B" 40960 one_round_trip
}

# disk_works MIB
disk_works() {
	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A"
	crosses "$A" "$B" $(($1 << 20)) fio_verify "$1M"
	nvme_disconnect
	nvme_target_down
	ipoib_down
}

ping_works() {
	ipoib_up "$A" "$B" far
	crosses "$A" "$B" 3000 ping -c 3 -i 0.2 -s 1000 -w $((60 * LAB_SLOWNESS)) "$IP_B"
	ipoib_down
}
