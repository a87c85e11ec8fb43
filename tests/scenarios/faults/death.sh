# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Fatal errors, recovery from them, and what an administrator sees. For ib_hermon only.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

# After a reset that the driver knows nothing of, the card's registers read as all ones.
survives_death() {
	start_consumers
	setpci -s "$PCI_A" CAP_EXP+8.w=8000:8000
	eventually 120 has_recovered "$A" 1
	contains "$(dmesg)" "$PCI_A: stopping the card: .*left the bus"
	consumers_are_let_go
	lab-sm start
	disk_works 4
}

# This polls without starting a process, because the state lasts only about a second.
await_recovering() {
	local state deadline=$((SECONDS + 60 * LAB_SLOWNESS))

	until read -r state <"/sys/class/infiniband/$1/state" && [[ $state == recovering ]]; do
		((SECONDS < deadline)) || fail "$1 is $state"
	done
}

firmware_crashes() {
	local watcher

	rdma dev set "$B" name renamed
	await_recovering renamed &
	watcher=$!
	lab-emu crash 1
	wait $watcher
	eventually 60 has_recovered renamed 1
	rdma dev set renamed name "$B"
	contains "$(dmesg)" "$PCI_B: stopping the card: firmware has failed: 00328f6f[0-9a-f]{120}$"
	contains "$(rdma statistic show link "$B/1")" ' recoveries 1 '
	contains "$(hermonctl status "$B")" "^! $B: the card was restarted after an error"
	contains "$(health show | xargs)" 'state healthy error 1 recover 1 '
	contains "$(health dump show)" 'cause: firmware has failed: 00328f6f[0-9a-f]{120} '
	b_works
}

keeps_an_object() {
	lab-emu fail 1 HW2SW_CQ 6
	one_round_trip
	eventually 60 has_recovered "$B" 2
	contains "$(dmesg)" "stopping the card: firmware refused HW2SW_CQ for 0x[0-9a-f]+: BUSY, resource busy"
	b_works
}

revive_b() {
	contains "$(hermonctl status "$PCI_B")" "the card has failed"
	devlink dev reload "pci/$PCI_B"
	shows "$B" state=running
	lab-wait active
	# The SM may not yet have finished with the switch.
	eventually 60 perfquery -C "$A" -P 1 "$(value "$B" ports/1/lid)" 1 >/dev/null
	b_works
}

cannot_restart() {
	fail_to_restart 0x0b
	contains "$(dmesg)" 'refused RUN_FW for 0x0: BAD_IMAGE, corrupt firmware image'
	revive_b
	shows "$B" hw_counters/recoveries=2
}

recovered_or_failed() { has_recovered "$B" "$1" || in_state "$PCI_B" failed; }

keeps_dying() {
	local times=2

	until in_state "$PCI_B" failed; do
		((++times < 12)) || fail "the driver never gives up"
		lab-emu crash 1
		eventually 60 recovered_or_failed $times
	done
	((times >= 7)) || fail "the driver gave up at fatal error number $((times - 2))"
	shows "$B" state=failed
	contains "$(dmesg)" 'giving up: 5 fatal errors in a row'
	revive_b
}

left_for_the_administrator() {
	auto_recover false
	lab-emu crash 1
	eventually 60 in_state "$PCI_B" failed
	contains "$(health show | xargs)" 'state error '
	shows "$B" state=failed
	auto_recover true
	health recover
	shows "$B" state=running
	contains "$(health show | xargs)" 'state healthy '
	b_works
}

name_is_taken() {
	lab-sm stop
	fail_to_restart 1
	rdma dev set "$A" name "$B"
	devlink dev reload "pci/$PCI_B"
	equal "$(pci_of "$A")" "$PCI_B"
	rdma dev set "$A" name spare
	rdma dev set "$B" name "$A"
	rdma dev set spare name "$B"
	lab-sm start
	b_works
}

check "after a fatal error under load, consumers get errors and the card recovers" survives_death
check "after a firmware crash the device is recovering, and returns by its name" firmware_crashes
check "the card is restarted if firmware refuses to destroy a CQ" keeps_an_object
check "a card whose restart fails stays failed until a reload" cannot_restart
check "after repeated fatal errors the card stays failed until a reload" keeps_dying
check "without automatic recovery, a failed card waits for \"devlink health recover\"" \
	left_for_the_administrator
check "a device whose name has been taken comes back under another" name_is_taken
