# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The restart in place: what a program sees, and faults in the restart itself. With REPLAY_SAMPLE,
# firmware crashes only at the command of that number, and not while NVMe-oF connects.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh
# shellcheck source=tests/scenarios/lib/ip.sh
. tests/scenarios/lib/ip.sh
# shellcheck source=tests/scenarios/lib/opensm.sh
. tests/scenarios/lib/opensm.sh

readonly TRACING=/sys/kernel/debug/tracing

index_of_b() { rdma dev show "$B" | cut -d : -f 1; }

# restarts_as in-place|new-device COMMAND...
restarts_as() {
	local recoveries index

	recoveries=$(value "$B" hw_counters/recoveries) index=$(index_of_b)
	"${@:2}"
	eventually 200 has_recovered "$B" $((recoveries + 1))
	equal "$(<"/sys/bus/pci/devices/$PCI_B/hermon_last_recovery")" "$1"
	contains "$(health diagnose | xargs)" "last_recovery: $1"
	if [[ $1 == in-place ]]; then equal "$(index_of_b)" "$index"; else replaced "$B" "$index"; fi
}

a_program_starts_again() {
	local idle

	sleep 600 3<"/dev/infiniband/$(ls "/sys/class/infiniband/$B/device/infiniband_verbs")" &
	idle=$!
	stdbuf -oL ibv_asyncwatch -d "$B" >/tmp/events &
	eventually 60 grep -q 'async event FD' /tmp/events
	restarts_as in-place build/after-crash "$B" 'lab-emu crash 1'
	eventually 60 grep -q PORT_ACTIVE /tmp/events
	contains "$(xargs </tmp/events)" 'PORT_ERR .*DEVICE_FATAL .*PORT_ACTIVE'
	contains "$(hermonctl status "$B")" 'restarted .* kept its RDMA device'
	kill $idle
}

settings_stay() {
	local before

	echo -n 'a chosen name' >"/sys/class/infiniband/$B/node_desc"
	before=$(value "$B" ports/1/cap_mask)
	restarts_as in-place lab-emu crash 1
	lab-wait active
	shows "$B" ports/1/cap_mask="$before"
	contains "$(smpquery -C "$A" nodedesc "$(value "$B" ports/1/lid)")" 'a chosen name'
}

# announces "EVENT..." COMMAND...: card B crashes, and COMMAND runs. B's driver must dispatch just
# these events about P_Keys and GIDs. ib_core keeps the latter to itself, so this takes a kprobe.
announces() {
	# shellcheck disable=SC2016 # the kernel's syntax
	echo 'p:dispatch ib_dispatch_event device=+0($arg1):x64 type=+16($arg1):u32' \
		>$TRACING/kprobe_events
	echo >$TRACING/trace
	echo 1 >$TRACING/events/kprobes/dispatch/enable
	restarts_as in-place lab-emu crash 1
	"${@:2}"
	sleep 3
	echo 0 >$TRACING/events/kprobes/dispatch/enable
	# The device that has had IB_EVENT_DEVICE_FATAL is B.
	awk '$NF == "type=8" { b = $(NF - 1) } b && $(NF - 1) == b { print $NF } END { exit !b }' \
		$TRACING/trace >/tmp/events
	echo >$TRACING/kprobe_events
	equal "$(sed -n 's/type=12$/PKEY/p; s/type=18$/GID/p' /tmp/events | sort -u | xargs)" "$1"
}

only_changed_tables_are_announced() {
	partitions 'Test=0x42: ALL=full'
	restart_sm 'sweep_interval 2' 'subnet_prefix 0xfe80000000000042'
	eventually 60 port_shows "$B" 1 gids/0 'fe80:0000:0000:0042:*'
	announces '' lab-wait active
	has_pkey "$B" 1 0x8042

	# The next SM leaves firmware's defaults alone, and gives ib_core no other reason to look.
	lab-sm stop
	partitions
	announces 'GID PKEY' restart_sm 'no_clients_rereg TRUE'
	port_shows "$B" 1 gids/0 'fe80:0000:0000:0000:*'
	restore_sm
}

# "devlink health recover" is never refused because the card fails too often.
crash_and_recover() {
	lab-emu crash 1
	eventually 60 in_state "$PCI_B" failed
	"$@"
	health recover
}

# Until the HCA has its EQs, only a command's timeout of a minute shows the crash.
crashes_in_each_command() {
	local nth tried=0

	ipoib_up "$A" "$B" far
	auto_recover false
	for ((nth = ${REPLAY_SAMPLE:-1}; nth <= ${REPLAY_SAMPLE:-1000}; nth++)); do
		echo "number $nth"
		crash_and_recover lab-emu crash-at 1 "any:$nth"
		[[ $(lab-emu struck 1) != *none* ]] || break
		tally $((++tried))
		# That may have been a command of a consumer, after the restart.
		sleep 2
		in_state "$PCI_B" running || health recover
		equal "$(<"/sys/bus/pci/devices/$PCI_B/hermon_last_recovery")" in-place
		eventually 60 reachable "$IP_B"
		let_traps_age
	done
	((tried)) || fail "no crash was triggered"
	auto_recover true
	pings 2000
	ipoib_down
}

refused_replay() {
	ipoib_up "$A" "$B"
	lab-emu fail 1 RTR2RTS_QP 1
	restarts_as new-device lab-emu crash 1
	contains "$(dmesg)" 'cannot keep the RDMA device'
	contains "$(hermonctl status "$B")" 'restarted .* a new RDMA device'
	ipoib_down
	b_works
}

# As if new firmware had been written to the flash. The byte has the flag for RoCE v2.
other_capabilities() {
	auto_recover false
	restarts_as new-device crash_and_recover lab-emu cap 1 0x95 0x53
	b_works
	restarts_as new-device crash_and_recover lab-emu cap 1 0x95 0x5b
	auto_recover true
}

recovers_after_a_failed_reset() {
	lab-emu flash 1 busy
	echo 1 >"/sys/bus/pci/devices/$PCI_B/reset"
	in_state "$PCI_B" failed
	lab-emu flash 1 free
	restarts_as in-place health recover
}

# IPoIB tries only once to make its queues on a device.
consumer_waits_for_the_restart() {
	modprobe ib_ipoib
	rmmod ib_ipoib
	lab-emu crash 1
	eventually 60 in_state "$PCI_B" recovering
	modprobe ib_ipoib
	netdev_of "$B"
	lab-wait active
	ipoib_down
}

# crashes_while_connecting TARGET_IP INITIATOR_IP: the connect may fail, but must not hang.
crashes_while_connecting() {
	local command

	ipoib_up "$A" "$B"
	nvme_target_up "$1"
	modprobe nvme-rdma
	auto_recover false
	for command in RST2INIT_QP INIT2RTR_QP RTR2RTS_QP; do
		lab-emu crash-at 1 $command
		nvme connect -t rdma -a "$1" -w "$2" -s 4420 -n "$NQN" &
		eventually 60 in_state "$PCI_B" failed
		restarts_as in-place health recover
		wait $! || :
		nvme_disconnect
		lab-wait active
		eventually 60 nvme_connect "$1" "$2"
		fio_verify 1M
		nvme_disconnect
	done
	auto_recover true
	nvme_target_down
	ipoib_down
}

rebind_b
lab-wait active
check "a program is woken and told, and can open the device again at once" a_program_starts_again
check "the node's description and a port's capabilities stay" settings_stay
check "a consumer that is loaded during a restart waits for it" consumer_waits_for_the_restart
check "after a reset that has failed, devlink health recover works" recovers_after_a_failed_reset
[[ -e $TRACING/kprobe_events ]] || no_kprobes="this kernel has no kprobes"
SKIP=${no_kprobes:-} check "P_Keys and GIDs are announced only if a restart changes them" \
	only_changed_tables_are_announced
check "if firmware refuses a replayed command, the card gets a new device" refused_replay
check "if the card has other capabilities, it gets a new device" other_capabilities
if [[ ! ${REPLAY_SAMPLE:-} ]]; then
	LIMIT=600 check "a target's card crashes while it accepts" \
		crashes_while_connecting "$IP_B" "$IP_A"
	LIMIT=600 check "an initiator's card crashes while it connects" \
		crashes_while_connecting "$IP_A" "$IP_B"
fi
LIMIT=${REPLAY_LIMIT:-300} fault "a crash in any replayed command keeps the device" \
	crashes_in_each_command
