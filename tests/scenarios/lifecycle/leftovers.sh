# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A card as boot firmware or a careless driver leaves it: running, and master of the bus.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

# The driver lets go while the card cannot hear it, so all that the card knows of is freed.
leave_b_running() {
	lab-sm stop
	lab-emu hide 1
	echo "$PCI_B" >"/sys/bus/pci/drivers/$PCI_DRIVER/unbind"
	lab-emu unhide 1
	((16#$(setpci -s "$PCI_B" COMMAND) & 4))
}

give_up_ownership() {
	python3 -c 'import ctypes, mmap, os, sys
bar = mmap.mmap(os.open(sys.argv[1], os.O_RDWR), 1 << 20)
ctypes.c_uint32.from_buffer(bar, 0x8069c).value = 0' "/sys/bus/pci/devices/$PCI_B/resource0"
}

still_owned() {
	leave_b_running
	declined "another driver or function owns the card"
	setpci -s "$PCI_B" COMMAND=6:6
}

no_longer_owned() {
	give_up_ownership
	rebind_b
	lab-sm start
	b_works
}

fault "a card that another still owns is declined with that reason" still_owned
fault "a card that was left running is taken over, and reaches no stale address" no_longer_owned
