# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Card A is taken away under kernel I/O, while processes hold its queues and mappings.
# REMOVALS, a list with commas, chooses among the ways, which are the keys of WAYS below.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

readonly SYSFS_A=/sys/bus/pci/devices/$PCI_A

take_unbind() { echo "$PCI_A" >"$SYSFS_A/driver/unbind"; }
give_unbind() { echo "$PCI_A" >"/sys/bus/pci/drivers/$PCI_DRIVER/bind"; }

take_remove() { echo 1 >"$SYSFS_A/remove"; }
give_remove() { echo 1 >/sys/bus/pci/rescan; }

take_surprise() {
	lab-emu vanish 0
	eventually 60 grep -q IBV_EVENT_DEVICE_FATAL /tmp/events
	take_remove
}

give_surprise() {
	lab-emu appear 0
	give_remove
}

take_flr() {
	echo flr >"$SYSFS_A/reset_method"
	echo 1 >"$SYSFS_A/reset"
}

# aer UNCORRECTABLE_STATUS SEVERITY
aer() {
	setpci -s "$PCI_A" "ECAP_AER+0xc.l=$2"
	modprobe aer_inject
	python3 -c 'import os, struct, sys
os.write(os.open("/dev/aer_inject", os.O_WRONLY),
         struct.pack("BBB7I", int(sys.argv[1], 16), 0, 0, int(sys.argv[2], 16), *[0] * 6))' \
		"${PCI_A:5:2}" "$1"
	eventually 120 aer_is_over
}

aer_is_over() { [[ $(dmesg) == *'AER: device recovery '* ]]; }

# A completer abort.
take_aer() { aer 8000 0; }

# A malformed packet. The PCI core resets the link and gives up, since QEMU's root port never
# says that the link is back. So this is the case of a link that is lost.
take_aer_fatal() { aer 40000 40000; }

give_aer_fatal() {
	take_remove
	give_remove
}

# survives WAY
survives() {
	dmesg --clear
	start_consumers
	"take_$1"
	consumers_are_let_go
	! declare -F "give_$1" || "give_$1"
	lab-wait devices
	lab-sm start
	disk_works 4
}

declare -rA WAYS=(
	[unbind]="unbinding" [remove]="PCI removal" [surprise]="surprise removal"
	[flr]="a function-level reset" [aer]="a PCIe error" [aer_fatal]="a fatal PCIe error"
)
IFS=, read -ra ways <<<"${REMOVALS:-unbind,remove,surprise,flr,aer,aer_fatal}"
for way in "${ways[@]}"; do
	fault "${WAYS[$way]} waits for no consumer, and the card works again" survives "$way"
done
