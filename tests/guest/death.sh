# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A card that is removed, or dies, under live consumers. For ib_hermon only.

# shellcheck source=tests/guest/loading.sh
. tests/guest/loading.sh

PCI_A=$(pci_of "$A") PCI_B=$(pci_of "$B")

has_sent() { (($(counter "$A" 1 port_xmit_data) > $1)); }
exited() { ! kill -0 "$1" 2>/dev/null; }

# Starts I/O from the kernel and from a process, both on card A.
start_consumers() {
	local sent

	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A" --ctrl-loss-tmo 0
	stdbuf -oL ibv_asyncwatch -d "$A" >/tmp/events &
	ibv_rc_pingpong -d "$B" -e -n 100000000 &
	eventually 60 listening 18515
	ibv_rc_pingpong -d "$A" -e -n 100000000 127.0.0.1 &
	sent=$(counter "$A" 1 port_xmit_data)
	fio_verify 64M --time_based --runtime=600 &
	FIO=$!
	eventually 120 has_sent $((sent + (8 << 20) / 4))
}

# The processes still hold their queues and mappings all through this.
consumers_are_let_go() {
	eventually 120 exited "$FIO"
	! wait "$FIO" || fail "fio saw no error"
	eventually 60 grep -q IBV_EVENT_DEVICE_FATAL /tmp/events
	nvme_disconnect
	nvme_target_down
	ipoib_down
	lab-sm stop
}

survives_removal() {
	start_consumers
	echo "$PCI_A" >/sys/bus/pci/drivers/ib_hermon/unbind
	[[ ! -e /sys/class/infiniband/$A ]]
	consumers_are_let_go
	echo "$PCI_A" >/sys/bus/pci/drivers/ib_hermon/bind
	lab-sm start
	disk_works 4
}

# in_state PCI STATE
in_state() { [[ $(<"/sys/bus/pci/devices/$1/hermon_state") == "$2" ]]; }

# has_recovered DEVICE TIMES
has_recovered() {
	[[ $(cat "/sys/class/infiniband/$1"/{state,hw_counters/recoveries} 2>/dev/null) == running$'\n'$2 ]]
}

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

# Without a fork, since the state lasts little longer than the second of the reset.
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
	contains "$(hermonctl status "$B")" "^! $B: the card has died and been restarted"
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
	b_works
}

cannot_restart() {
	lab-emu fail 1 RUN_FW 0x0b
	lab-emu crash 1
	eventually 60 in_state "$PCI_B" failed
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
	((times >= 7)) || fail "it gave up at death number $((times - 2))"
	shows "$B" state=failed
	contains "$(dmesg)" 'giving up: the card keeps dying'
	revive_b
}

name_is_taken() {
	lab-sm stop
	lab-emu fail 1 RUN_FW 1
	lab-emu crash 1
	eventually 60 in_state "$PCI_B" failed
	rdma dev set "$A" name "$B"
	devlink dev reload "pci/$PCI_B"
	equal "$(pci_of "$A")" "$PCI_B"
	rdma dev set "$A" name spare
	rdma dev set "$B" name "$A"
	rdma dev set spare name "$B"
	lab-sm start
	b_works
}

check "unbinding waits for no consumer, and the card works again" survives_removal
check "a card that dies under load lets its consumers go, and comes back" survives_death
check "after a firmware crash the device is recovering, and returns by its name" firmware_crashes
check "a card that will not give an object back is restarted" keeps_an_object
check "a card that does not start again has failed, until a reload" cannot_restart
check "a card that keeps dying is given up, until a reload" keeps_dying
check "a device whose name has been taken comes back under another" name_is_taken
