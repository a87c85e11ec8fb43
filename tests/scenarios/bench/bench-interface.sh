# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The memory and commands of an Ethernet interface. Needs --driver none, --ethernet 1,2 and --record.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh
# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

readonly IDLE_SECONDS=5

# load_with PORTS MODULE [MODULE THAT COMES FIRST]: sets TAKEN to the KiB that MODULE takes.
load_with() {
	local before

	lab-emu cap 0 0x37 "$1"
	[[ -z ${3:-} ]] || modprobe "$3"
	before=$(settled_kib)
	modprobe "$2"
	TAKEN=$((before - $(settled_kib)))
}

# The difference between two ports and one leaves out the module's code and what the card takes.
# interface DRIVER MODULE [MODULE THAT COMES FIRST]
interface() {
	local down before

	DRIVER=$1
	load_with 2 "${@:2}"
	down=$TAKEN
	rmmod "${@:2}"
	load_with 1 "${@:2}"
	down=$((down - TAKEN))
	figure eth_memory_down $down

	ETH=$(ethernet_of "$(card_address 0)" 1)
	before=$(settled_kib)
	lab-emu mark "$1/ifup"
	ip link set "$ETH" up
	wait_carrier "$ETH"
	figure eth_memory_up $((down + before - $(settled_kib)))
	lab-emu mark "$1/idle"
	sleep $IDLE_SECONDS
	lab-emu mark rest
	figure eth_idle_seconds $IDLE_SECONDS
	ip link set "$ETH" mtu 9000
	figure eth_memory_up/9000 $((down + before - $(settled_kib)))
	rmmod "${@:2}"
}

echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
# A first load makes ib_core and the stack set up what they set up only once.
modprobe ib_hermon
rmmod ib_hermon
check "an interface of ib_hermon" interface hermon ib_hermon
check "an interface of mlx4_en" interface mlx4 mlx4_en mlx4_core
