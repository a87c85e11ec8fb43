# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A card that is removed, or dies, under live consumers. For ib_hermon only.

pci_of() { basename "$(readlink "/sys/class/infiniband/$1/device")"; }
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
rebind_and_use() {
	echo "$1" >/sys/bus/pci/drivers/ib_hermon/unbind
	[[ ! -e /sys/class/infiniband/$A ]]
	eventually 60 exited "$FIO"
	! wait "$FIO" || fail "fio saw no error"
	eventually 60 grep -q IBV_EVENT_DEVICE_FATAL /tmp/events
	nvme_disconnect
	nvme_target_down
	ipoib_down

	lab-sm stop
	echo "$1" >/sys/bus/pci/drivers/ib_hermon/bind
	lab-sm start
	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A"
	crosses "$A" "$B" $((4 << 20)) fio_verify 4M
	nvme_disconnect
	nvme_target_down
	ipoib_down
}

survives_removal() {
	start_consumers
	rebind_and_use "$(pci_of "$A")"
}

# After a reset that the driver knows nothing of, the card's registers read as all ones.
survives_death() {
	local card

	card=$(pci_of "$A")
	start_consumers
	setpci -s "$card" CAP_EXP+8.w=8000:8000
	eventually 30 grep -q IBV_EVENT_DEVICE_FATAL /tmp/events
	contains "$(dmesg)" "$card: stopping the card: .*left the bus"
	# The disk's requests are flushed, so its user ends without the driver being removed.
	eventually 120 exited "$FIO"
	rebind_and_use "$card"
}

check "unbinding waits for no consumer, and the card works again" survives_removal
check "a dead card's requests are flushed, and it works after rebinding" survives_death
