# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scenarios that inject faults into a card.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

# shellcheck disable=SC2034 # for the scenarios
PCI_A=$(pci_of "$A") PCI_B=$(pci_of "$B")

has_sent() { (($(counter "$A" 1 port_xmit_data) > $1)); }
exited() { ! kill -0 "$1" 2>/dev/null; }

# Starts NVMe-oF I/O and a ping-pong on card A, at low priority so that the test keeps running.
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

# After card A has gone, fio must end with an error and a process must get the fatal event.
# The ping-pong programs still hold their queues and mappings meanwhile.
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

# fail_to_restart STATUS: card B crashes, and is left without firmware and without a device.
fail_to_restart() {
	lab-emu fail 1 RUN_FW:each "$1"
	lab-emu crash 1
	eventually 60 in_state "$PCI_B" failed
	lab-emu struck 1
}

# rebind_b [EMULATOR COMMAND]...: gives those commands while no driver has card B.
rebind_b() {
	local command

	[[ ! -e /sys/bus/pci/devices/$PCI_B/driver ]] || unbind_b
	for command; do lab-emu "$command"; done
	dmesg --clear
	echo "$PCI_B" >/sys/bus/pci/drivers/ib_hermon/bind
}

# declined REGEX [EMULATOR COMMAND]...: the probe of card B must fail, and log REGEX.
declined() {
	not rebind_b "${@:2}"
	contains "$(dmesg)" "$PCI_B: $1"
	equal "$(ls /sys/class/infiniband)" "$A"
}

# health COMMAND...: "devlink health" on card B's reporter.
health() { devlink health "$@" "pci/$PCI_B" reporter fw_fatal; }

# auto_recover true|false
auto_recover() { devlink health set "pci/$PCI_B" reporter fw_fatal auto_recover "$1"; }

# tally COUNT: says how many faults the running check has injected so far.
tally() { echo "$1" >/tmp/tried; }

# fault NAME COMMAND...: a check that injects one fault, or as many as COMMAND tallies.
# tests/run adds up the counts that this prints.
fault() {
	local before tried

	tap_count
	before=$TAP_FAILED
	tally 1
	check "$@"
	tap_count
	tried=$(</tmp/tried)
	[[ ${SKIP:-} ]] || echo "# faults: $tried tried, $((tried - (TAP_FAILED > before))) survived"
}
