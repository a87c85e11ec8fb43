# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A card as boot firmware or a careless driver leaves it: running, and with bus mastering on.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

# The card is hidden from the bus while the driver is unbound. So it keeps running, with the
# addresses of memory that has been freed.
leave_b_running() {
	lab-sm stop
	lab-emu hide 1
	unbind_b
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

fault "a card whose ownership semaphore is taken is declined with that reason" still_owned
fault "a card that was left running is taken over, and reaches no stale address" no_longer_owned
