# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Fatal errors of a card that uses INTx. Needs "pci=nomsi".

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

line_survives() { not grep -E 'nobody cared|Disabling IRQ' <(dmesg); }

# The driver stops this card, whose firmware still runs, and leaves it without a reset.
is_left_dead() {
	contains "$(grep hermon /proc/interrupts)" IO-APIC
	auto_recover false
	lab-emu fail 1 HW2SW_CQ 6
	one_round_trip
	eventually 60 in_state "$PCI_B" failed
	# Firmware raises the line for this event.
	lab-emu warn 1 temperature
	lab-emu forgive dma-unmapped >/dev/null
	hermonctl selftest "$A"
	line_survives
	auto_recover true
	health recover
	b_works
}

crashes_under_load() {
	start_consumers
	lab-emu crash 0
	eventually 120 has_recovered "$A" 1
	consumers_are_let_go
	lab-sm start
	disk_works 4
	line_survives
}

check "a failed card that is not reset does not get its IRQ disabled" is_left_dead
check "a card that crashes under load comes back on INTx" crashes_under_load
