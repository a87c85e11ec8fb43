# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Changing drivers under Ethernet ports. It starts and ends with mlx4. Needs --ethernet 2 and --nic.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

PCI_A=$(card_address 0)
readonly CARD=/sys/bus/pci/devices/$PCI_A

ports() { cat "$CARD"/mlx4_port[12] "$CARD"/net/storage/{address,dev_port}; }

# keeps_the_ports DRIVER
keeps_the_ports() {
	local before

	before=$(ports)
	hermonctl use "$1" "$PCI_A"
	contains "$(readlink "$CARD/driver")" "$1"
	equal "$(ports)" "$before"
	ETH=storage
	port_up $ETH
	pings 56 $NIC_IP
	refused 'the network interface storage' hermonctl use "$2" "$PCI_A"
	ip address flush dev $ETH
	ip link set $ETH down
}

# Firmware's default for these ports is InfiniBand, so only the owner's choice makes one Ethernet.
choose_under_mlx4() {
	echo "$PCI_A" >"$CARD/driver/unbind"
	lab-emu port 0 1 both
	lab-emu port 0 2 both
	echo "$PCI_A" >/sys/bus/pci/drivers/mlx4_core/bind
	echo auto >"$CARD/mlx4_port1"
	echo eth >"$CARD/mlx4_port2"
	ip link set "$(ethernet_of "$PCI_A" 2)" name storage address 02:00:00:00:77:01
}

lab-sm stop
nic_up
choose_under_mlx4
check "hermonctl use hermon keeps the types, the name and the address" keeps_the_ports hermon mlx4
check "hermonctl use mlx4 keeps them too" keeps_the_ports mlx4 hermon
nic_down
