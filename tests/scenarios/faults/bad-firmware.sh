# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Firmware that sends invalid events and answers, is late, or does not answer.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

junk_is_ignored() {
	local round log

	dmesg --clear
	for ((round = 1; round <= 20; round++)); do
		lab-emu junk 1 8
		tally $round
		# A command makes the driver drain its EQ, so that the next round finds room.
		ibv_devinfo -d "$B" >/dev/null
	done
	log=$(dmesg)
	contains "$log" "$PCI_B: ignoring an unexpected event of type"
	contains "$log" "$PCI_B: ignoring a command event with unknown token"
	contains "$log" "$PCI_B: ignoring an unmatched CQE in CQ"
	# There were some 1,100 bad entries. The rate limit allows each message ten times in 5 s.
	(($(grep -c "$PCI_B" <<<"$log") < 200)) || fail "the log is flooded"
	shows "$B" state=running hw_counters/recoveries=0
	b_works
}

late_interrupts() {
	lab-emu interrupts 0 5000
	lab-emu interrupts 1 5000
	disk_works 4
	lab-emu interrupts 0 0
	lab-emu interrupts 1 0
}

is_cut_off() { (((16#$(setpci -s "$PCI_B" COMMAND) & 4) == 0)) || fail "bus mastering is on"; }

no_interrupts() {
	declined "stopping the card: no interrupt came to complete NOP" 'interrupts 1 drop'
	is_cut_off
	rebind_b 'interrupts 1 0'
	b_works
}

falls_back_to_intx() {
	rebind_b 'interrupts 1 drop-msix'
	contains "$(dmesg)" "$PCI_B: MSI-X interrupts do not arrive; trying INTx"
	contains "$(grep "hermon-async@pci:$PCI_B" /proc/interrupts)" IO-APIC
	b_works
	rebind_b 'interrupts 1 0'
	b_works
}

warnings_are_logged() {
	local kind

	dmesg --clear
	for kind in temperature ecc bad-cable unsupported-cable; do lab-emu warn 1 $kind; done
	eventually 20 is_logged "$PCI_B: firmware does not support a cable"
	contains "$(dmesg)" "$PCI_B: the card is overheating: 112 degrees C, and its limit is 105"
	contains "$(dmesg)" "$PCI_B: the card has found an ECC error"
	contains "$(dmesg)" "$PCI_B: the cable in port 1 is faulty"
}

# Under KASAN, the run fails if a late event or a stray CQE leads the driver to a freed QP or CQ.
about_dying_queues() {
	local card

	for card in 0 1; do
		lab-emu late-events $card on
		lab-emu stray-cqes $card on
	done
	disk_works 4
	for card in 0 1; do
		lab-emu late-events $card off
		lab-emu stray-cqes $card off
	done
	contains "$(dmesg)" "ignoring an unmatched CQE in CQ"
}

no_events() {
	declined "stopping the card: no interrupt came to complete NOP" 'interrupts 1 blank'
	(($(dmesg | wc -l) < 8)) || fail "$(dmesg)"
	rebind_b 'interrupts 1 0'
	b_works
}

# The driver core logs a failed probe too, but gives no more than the errno.
gave_a_reason() {
	contains "$(dmesg | grep -v 'failed with error')" \
		"ib_hermon $PCI_B: .*(impossible|refused|stopping the card|do not fit|every port)"
}

# With corrupt answers the driver may cause violations, which are forgiven. It must not harm the
# kernel.
answers_are_corrupt() {
	local command seed tried=0 violation

	lab-sm stop
	for command in QUERY_FW QUERY_DEV_CAP QUERY_FUNC QUERY_PORT QUERY_HCA MAD_IFC; do
		for seed in 1 2 3; do
			tally $((++tried))
			rebind_b "seed $seed" "corrupt 1 $command" || gave_a_reason
			equal "$(lab-emu struck 1)" $command
		done
	done
	rebind_b
	for violation in $(lab-emu violations); do provoked "${violation%=*}"; done
	lab-sm start
	b_works
}

reset_fails() {
	lab-emu flash 1 busy
	lab-emu crash 1
	eventually 60 in_state "$PCI_B" failed
	contains "$(dmesg)" "$PCI_B: cannot reset: the flash semaphore stays taken"
	is_cut_off
	unload_driver
	lab-emu flash 1 free
	load_driver
	lab-sm start
	b_works
}

command_hangs() {
	lab-emu hang 1 SW2HW_CQ
	not hermonctl selftest "$B"
	eventually 60 has_recovered "$B" 1
	contains "$(dmesg)" "$PCI_B: stopping the card: no interrupt came to complete SW2HW_CQ"
	b_works
}

start_up_hangs() {
	declined "stopping the card: MAP_FA: the command register stays busy" 'hang 1 MAP_FA'
	is_cut_off
	rebind_b
	b_works
}

fault "stray events and completions are logged sparingly, and harm nothing" junk_is_ignored
fault "NVMe-oF verifies while interrupts come late" late_interrupts
fault "without interrupts, the probe fails and says so" no_interrupts
fault "firmware's warnings of heat, memory and cables are logged" warnings_are_logged
[[ ${STRIDE:-1} == 1 ]] || skip_rest "it takes long, and is left to the suite faults"
fault "when MSI-X interrupts are lost, the card runs on INTx" falls_back_to_intx
fault "completions and events for queues that are being freed harm nothing" about_dying_queues
fault "with interrupts but no EQEs, the probe fails and logs only a few lines" no_events
fault "corrupt answers fail the probe with a reason, or do no harm" answers_are_corrupt
fault "a card that cannot be reset has failed, and the driver unloads" reset_fails
fault "a command that never ends restarts the card" command_hangs
fault "a command that never ends fails the probe" start_up_hangs
