# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What a card's fatal error does to the CM, IPoIB, network namespaces and devlink.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

has_no_carrier() { [[ $(ip link show "$1") == *NO-CARRIER* ]]; }
is_reconnecting() { [[ $(cat /sys/class/nvme/nvme*/state) == connecting ]]; }
has_sent_packets() { (($(counter "$A" 1 port_xmit_packets) > $1)); }

second_failure() {
	rebind_b
	refused 'has not failed' health dump show
	lab-emu crash 1
	eventually 60 has_recovered "$B" 1
	lab-wait active
	lab-emu fail 1 HW2SW_CQ 6
	one_round_trip
	eventually 60 has_recovered "$B" 2
	contains "$(health dump show | xargs)" \
		'^cause: firmware refused HW2SW_CQ .* failures: 2 .* first_cause: firmware has failed'
	lab-emu crash 1
	eventually 60 has_recovered "$B" 3
	contains "$(health diagnose | xargs)" '^cause: firmware has failed.* failures: 3 '
}

carrier_goes() {
	rebind_b
	lab-wait active
	ipoib_up "$A" "$B"
	auto_recover false
	lab-emu crash 1
	eventually 60 in_state "$PCI_B" failed
	eventually 20 has_no_carrier "$IF_B"
	shows "$B" ports/{1,2}/state='1: DOWN'
	ipoib_down
	auto_recover true
	health recover
	b_works
}

# The host's connection request is unanswered when its card fails, so the CM sends it again.
crash_in_reconnect() {
	local recoveries sent

	recoveries=$(value "$A" hw_counters/recoveries)
	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A" --reconnect-delay 1
	rm "$NVMET/ports/1/subsystems/$NQN"
	eventually 60 is_reconnecting
	lab-emu drop 100
	sent=$(counter "$A" 1 port_xmit_packets)
	eventually 60 has_sent_packets "$sent"
	sleep $((2 * LAB_SLOWNESS))
	lab-emu crash 0
	lab-emu drop 0
	eventually 90 has_recovered "$A" $((recoveries + 1))
	nvme_disconnect
	nvme_target_down
	ipoib_down
	lab-sm stop
	lab-sm start
	b_works
}

far_has_recovered() { [[ $(far rdma statistic show link "$B/1" 2>&1) == *" recoveries $1 "* ]]; }
is_here() { [[ -e /sys/class/infiniband/$B ]]; }

only_far_has_it() {
	contains "$(far ibv_devices)" "$B"
	not is_here
	not rdma dev show "$B"
}

keeps_its_namespace() {
	rebind_b
	eventually 30 rdma system set netns exclusive
	ip netns add far
	rdma dev set "$B" netns far
	lab-emu crash 1
	eventually 60 far_has_recovered 1
	only_far_has_it
	devlink dev reload "pci/$PCI_B"
	only_far_has_it

	# A namespace can be deleted while the card has no device.
	fail_to_restart 1
	ip netns delete far
	eventually 30 rdma system set netns shared
	devlink dev reload "pci/$PCI_B"
	is_here
	b_works
}

check "the health dump shows the last failure, and the first" second_failure
check "a failed card that is not restarted loses its IPoIB carrier" carrier_goes
check "a device comes back in its namespace after a crash or a reload" keeps_its_namespace
check "a crash while NVMe-oF reconnects does not hold up recovery" crash_in_reconnect
