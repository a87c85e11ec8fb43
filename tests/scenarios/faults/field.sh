# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Failures that owners have reported, and that no other scenario covers. For any model of card.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

# Firmware, chip, active_speed and rate.
declare -rA MODELS=(
	[cx]='2.6.818 MT26418 2 20 Gb/sec (4X DDR)' [cx2]='2.8.0 MT26428 4 40 Gb/sec (4X QDR)'
	[cx3]='2.11.500 MT4099 8 40 Gb/sec (4X FDR10)' [cx3pro]='2.42.5000 MT4103 16 56 Gb/sec (4X FDR)'
)
read -r FIRMWARE CHIP SPEED RATE <<<"${MODELS[$LAB_CARD]}"

identity_and_speed() {
	shows "$B" "fw_ver=$FIRMWARE" "hca_type=$CHIP" "ports/1/rate=$RATE"
	contains "$(value "$B" board_id)" '^MT_[0-9A-F]{10}$'
	contains "$(ibv_devinfo -v -d "$B" -i 1)" "active_speed:.*\($SPEED\)"
}

port_is() { [[ $(ibstat "$B" 1 | xargs) == *"State: $1 Physical state: $2"* ]]; }

waits_for_the_sm() {
	lab-sm stop
	rebind_b
	eventually 60 port_is Initializing LinkUp
	stdbuf -oL ibv_asyncwatch -d "$B" >/tmp/events &
	eventually 60 grep -q 'async event FD' /tmp/events
	lab-sm start
	port_is Active LinkUp
	(($(value "$B" ports/1/lid)))
	eventually 60 grep -q 'IBV_EVENT_PORT_ACTIVE.*port 1' /tmp/events
}

sm_starts_on_a_down_link() {
	local sm

	lab-sm stop
	lab-emu cable 1 1 pull
	eventually 60 port_is Down Polling
	contains "$(value "$B" ports/1/rate)" Gb/sec
	opensm --guid "$(ibstat -p "$B" | head -n 1)" --log_file /tmp/sm.log -d2 &>/dev/null &
	sm=$!
	eventually 60 grep -qs 'SM port is down' /tmp/sm.log
	kill -KILL $sm
	lab-emu cable 1 1 plug
	lab-sm start
}

set_port_is_refused() {
	rebind_b 'fail 1 SET_PORT 0x40'
	not grep refused <(dmesg)
	b_works
	declined "firmware $FIRMWARE refused SET_PORT for port 1: BAD_PARAM, [a-z ]+ \(0x3\)" \
		'fail 1 SET_PORT 3'
	rebind_b
	b_works
}

pcie_sizes_survive_the_reset() {
	local before

	unbind_b
	# A payload of 256 bytes, and read requests of 1024.
	setpci -s "$PCI_B" CAP_EXP+8.w=3020:70e0
	before=$(lspci -vv -s "$PCI_B" | grep MaxReadReq)
	contains "$before" 'MaxPayload 256 bytes, MaxReadReq 1024'
	rebind_b
	equal "$(lspci -vv -s "$PCI_B" | grep MaxReadReq)" "$before"
	b_works
}

interrupts_are_spread() {
	local irq counts cpus=()

	build/verbs-test "$DRIVER" "$A" "$B" 'cq:each completion vector'
	while read -r irq counts; do
		[[ ${counts%%PCI*} == *[1-9]* ]] || fail "interrupt $irq has never come"
		cpus+=("$(<"/proc/irq/${irq%:}/effective_affinity_list")")
	done < <(grep "hermon-comp[0-9]*@pci:$PCI_B" /proc/interrupts)
	equal "$(printf '%s\n' "${cpus[@]}" | sort -u | wc -l)" "$(value "$B" limits/num_comp_vectors)"
}

# Room to register 1 TiB twice over. The table has 4 GiB, and its auxiliary memory is 1/512 of that.
tables_for_a_terabyte() {
	local before

	before=$(spare_kib)
	devlink dev param set "pci/$PCI_B" name mtt_entries value $((1 << 29)) cmode driverinit
	devlink dev reload "pci/$PCI_B"
	shows "$B" icm/mtt/entries=$((1 << 29))
	((before - $(spare_kib) < 12 << 10))
	b_works
}

every_id_finds_the_driver() {
	local id

	for id in 6340 634A 6354 6732 673C 6746 1003 1007 6368 6372 6750 675A 6764 676E; do
		contains "$(modprobe -R "pci:v000015B3d0000${id}sv00000000sd00000000bc02sc07i00")" ib_hermon
	done
	# Virtual functions.
	for id in 1002 1004; do
		[[ $(modprobe -R "pci:v000015B3d0000${id}sv00000000sd00000000bc02sc07i00") != *hermon* ]]
	done
}

check "sysfs names the card, its firmware and its speed" identity_and_speed
check "a port stays in INIT until there is an SM" waits_for_the_sm
check "a link that is down has a rate, and OpenSM waits for it" sm_starts_on_a_down_link
check "SET_PORT is tried again with fewer VLs, and a last refusal is logged in words" set_port_is_refused
check "PCIe payload sizes survive the reset" pcie_sizes_survive_the_reset
check "each completion vector interrupts, on a CPU of its own" interrupts_are_spread
[[ $LAB_CARD == cx3pro ]] || skip_rest "it is checked on the ConnectX-3 Pro only"
check "tables for a host of 1 TiB cost under 12 MiB more" tables_for_a_terabyte
check "every generation's id finds the driver, and no virtual function's" every_id_finds_the_driver
