# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scenarios that do harm to a card.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

# shellcheck disable=SC2034 # for the scenarios
PCI_A=$(pci_of "$A") PCI_B=$(pci_of "$B")

has_sent() { (($(counter "$A" 1 port_xmit_data) > $1)); }
exited() { ! kill -0 "$1" 2>/dev/null; }

# Starts I/O from the kernel and from a process, both on card A. It leaves the test its CPU.
start_consumers() {
	local sent

	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A" --ctrl-loss-tmo 0
	stdbuf -oL ibv_asyncwatch -d "$A" >/tmp/events &
	nice -n 19 ibv_rc_pingpong -d "$B" -e -n 100000000 &
	eventually 60 listening 18515
	nice -n 19 ibv_rc_pingpong -d "$A" -e -n 100000000 127.0.0.1 &
	sent=$(counter "$A" 1 port_xmit_data)
	fio_verify 64M --time_based --runtime=6000 --nice=19 &
	FIO=$!
	eventually 120 has_sent $((sent + (2 << 20) / 4))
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

# in_state PCI STATE
in_state() { [[ $(<"/sys/bus/pci/devices/$1/hermon_state") == "$2" ]]; }

# has_recovered DEVICE TIMES
has_recovered() {
	[[ $(cat "/sys/class/infiniband/$1"/{state,hw_counters/recoveries} 2>/dev/null) == running$'\n'$2 ]]
}

# rebind_b [EMULATOR COMMAND]...: gives those commands while no driver has card B.
rebind_b() {
	local command

	[[ ! -e /sys/bus/pci/devices/$PCI_B/driver ]] ||
		echo "$PCI_B" >/sys/bus/pci/drivers/ib_hermon/unbind
	for command; do lab-emu "$command"; done
	dmesg --clear
	echo "$PCI_B" >/sys/bus/pci/drivers/ib_hermon/bind
}

# declined REGEX [EMULATOR COMMAND]...
declined() {
	not rebind_b "${@:2}"
	contains "$(dmesg)" "$PCI_B: $1"
	equal "$(ls /sys/class/infiniband)" "$A"
}

# tally TRIED: "make test-faults" adds these up.
tally() { echo "$1" >/tmp/tried; }

# fault NAME COMMAND...: a check of as many faults as COMMAND tallies, or else of one.
fault() {
	# shellcheck disable=SC2154 # lib.sh counts them
	local before=$failures tried

	tally 1
	check "$@"
	tried=$(</tmp/tried)
	echo "# faults: $tried tried, $((failures == before ? tried : tried - 1)) survived"
}
