# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job in short: load, inspect, ping-pong, IPoIB, NVMe-oF and unload. Needs --driver none.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

loads() {
	modprobe -a ib_umad ib_uverbs rdma_ucm
	load_driver
	lab-sm start
	equal "$(rdma link | grep -c 'state ACTIVE')" 4 "the number of active ports"
}

describes_the_card() {
	shows "$A" hca_type=MT4103 fw_ver=2.42.5000 state=running caps/num_ports=2
	contains "$(ibv_devinfo -d "$A")" 'vendor_part_id:\s+4103$'
	contains "$(devlink dev info "pci/$(pci_of "$A")")" 'driver ib_hermon'
	contains "$(hermonctl status)" '^No problems found'
}

unloads() {
	unload_driver
	equal "$(ls /sys/class/infiniband)" '' "the list of RDMA devices"
	not grep hermon /proc/interrupts /proc/iomem
}

check "the driver loads, and OpenSM brings every port up" loads
check "sysfs, verbs, devlink and hermonctl describe the card" describes_the_card
check "RC ping-pong" b_works
check "hermonctl selftest passes" hermonctl selftest "$B"
check "IPoIB carries a ping" ping_works
check "fio verifies an NVMe-oF disk" disk_works 4
check "the driver unloads, and leaves no device, IRQ or mapped BAR" unloads
