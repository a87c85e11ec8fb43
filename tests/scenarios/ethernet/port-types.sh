# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The types of card A's ports, which support both. Needs --ethernet 2 and --nic.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

PCI_A=$(card_address 0)
readonly CARD=/sys/bus/pci/devices/$PCI_A

types() { echo "$(<"$CARD/mlx4_port1"), $(<"$CARD/mlx4_port2")"; }
has_types() { [[ $(types) == "$1" ]]; }

# set_type PORT TYPE
set_type() { devlink port set "pci/$PCI_A/$1" type "$2"; }

has_link() { grep -q LinkUp "$CARD"/infiniband/*/ports/"$1"/phys_state; }

# works PORT TYPE
works() {
	if [[ $2 == ib ]]; then
		eventually 20 has_link "$1"
		not ethernet_of "$PCI_A" "$1"
	else
		ETH=$(eventually 20 ethernet_of "$PCI_A" "$1")
		port_up "$ETH"
		far ip neighbour flush dev $NIC
		pings 56 $NIC_IP
		ip address flush dev "$ETH"
	fi
	contains "$(devlink port show "pci/$PCI_A/$1")" "type $2"
}

# rebind [EMULATOR COMMAND]...: gives those commands while the card has no driver.
rebind() {
	local command

	echo "$PCI_A" >"$CARD/driver/unbind"
	for command; do lab-emu "$command"; done
	echo "$PCI_A" >"/sys/bus/pci/drivers/$PCI_DRIVER/bind"
}

senses_at_the_start() {
	equal "$(types)" 'auto (ib), auto (eth)'
	rebind 'cable 0 1 eth' 'cable 0 2 ib'
	equal "$(types)" 'auto (eth), auto (ib)'
	works 1 eth
	works 2 ib
}

follows_the_cables() {
	lab-emu cable 0 1 ib
	eventually 20 has_types 'auto (ib), auto (ib)'
	lab-emu cable 0 2 eth
	eventually 20 has_types 'auto (ib), auto (eth)'
	works 1 ib
	works 2 eth
	lab-emu cable 0 2 pull
	sleep 4
	equal "$(types)" 'auto (ib), auto (eth)'
	lab-emu cable 0 2 plug
}

all_four_pairs() {
	local pair port types

	rebind 'port 0 1 both' 'port 0 2 both'
	equal "$(types)" 'ib, ib'
	for pair in 'eth ib' 'eth eth' 'ib eth' 'ib ib'; do
		read -ra types <<<"- $pair"
		for port in 1 2; do
			lab-emu cable 0 $port "${types[port]}"
			set_type $port "${types[port]}"
		done
		equal "$(types)" "${pair/ /, }"
		for port in 1 2; do works $port "${types[port]}"; done
	done
}

boot_script() {
	lab-emu cable 0 2 eth
	echo eth >"$CARD/mlx4_port2"
	works 2 eth
	not bash -c "echo token-ring >$CARD/mlx4_port2"
	echo auto >"$CARD/mlx4_port1"
	equal "$(types)" 'auto (ib), eth'
}

module_option() {
	rmmod "${MODULES[@]}"
	modprobe "$PCI_DRIVER" port_type_array=1,2
	modprobe -a "${MODULES[@]}"
	equal "$(types)" 'ib, eth'
	works 2 eth
}

# Bit 12 of QUERY_DEV_CAP's flags says that the ports may differ.
ports_must_match() {
	rmmod "${MODULES[@]}"
	lab-emu cap 0 0x46 0xeb
	modprobe -a "${MODULES[@]}"
	equal "$(types)" 'ib, ib'
	not bash -c "echo eth >$CARD/mlx4_port1"
	equal "$(types)" 'ib, ib'
	echo eth >"$CARD/mlx4_port2"
	equal "$(types)" 'eth, eth'
	works 2 eth
	rebind 'cap 0 0x46 0xfb'
}

wrong_cable() {
	local out

	equal "$(<"$CARD/hermon_port2_supported") / $(<"$CARD/hermon_port2_cable")" 'ib eth auto / eth'
	out=$(hermonctl status "$PCI_A")
	contains "$out" 'port 2 is set to InfiniBand, and its cable leads to Ethernet'
	eval "$(grep -o 'devlink port set.*' <<<"$out")"
	equal "$(types)" 'ib, auto (eth)'
	contains "$(hermonctl status "$PCI_A")" 'port 2 runs Ethernet, and eth[0-9] is down'
	contains "$(hermonctl report "$PCI_A")" '^port_types +00 00000101 00000302 '
}

other_interface_stays() {
	local index

	works 2 eth
	index=$(<"/sys/class/net/$ETH/ifindex")
	port_up "$ETH"
	set_type 1 eth
	set_type 1 ib
	equal "$(<"/sys/class/net/$ETH/ifindex")" "$index"
	wait_carrier "$ETH"
	pings 56 $NIC_IP
	ip address flush dev "$ETH"
}

failed_change() {
	lab-emu fail 0 INIT_HCA 1
	not set_type 1 eth
	equal "$(types)" 'ib, auto (eth)'
	works 1 ib
}

impossible_type() {
	local before

	rebind 'port 0 1 ib' 'port 0 2 eth'
	before=$(rdma dev show)
	not set_type 1 eth
	not set_type 2 ib
	not set_type 2 auto
	equal "$(rdma dev show)" "$before"
	[[ $DRIVER == mlx4 ]] || contains "$(dmesg)" 'port 1 cannot be set to eth: it supports only InfiniBand'
	works 2 eth
}

only_ours() { SKIP=$([[ $DRIVER == hermon ]] || echo "mlx4 does not do this") check "$@"; }

nic_up
check "each port starts as the type of its cable" senses_at_the_start
check "a port follows its cable, and keeps its type without one" follows_the_cables
check "E7: devlink sets all four pairs of types" all_four_pairs
check "E7: a boot script that writes to mlx4_port2 works" boot_script
check "the module option port_type_array" module_option
check "on a card whose ports must match, the second request changes both" ports_must_match
only_ours "hermonctl explains a port with the wrong cable, and its advice works" wrong_cable
only_ours "an interface stays when the other port changes" other_interface_stays
only_ours "if the card does not start with a new type, it runs with the old" failed_change
check "a type that a port cannot have is refused, and nothing is interrupted" impossible_type
rebind 'port 0 1 auto' 'port 0 2 auto'
nic_down
