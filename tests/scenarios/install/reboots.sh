# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The package under systemd and udev. Each boot runs this again, from the top.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

readonly PCI_A=0000:01:00.0 PCI_B=0000:02:00.0

drivers() { basename -a "$(readlink /sys/bus/pci/devices/$PCI_A/driver)" \
	"$(readlink /sys/bus/pci/devices/$PCI_B/driver)" | xargs; }
names() { ls /sys/class/{infiniband,net}; }
interfaces_are_there() { (($(compgen -G '/sys/class/net/ib*' | wc -l) == 4)); }

# booted_with DRIVER_OF_A DRIVER_OF_B
booted_with() {
	eventually 120 interfaces_are_there
	eventually 60 test -e /dev/infiniband/umad3
	udevadm settle
	equal "$(drivers)" "$*"
}

installing_changes_nothing() {
	booted_with mlx4_core mlx4_core
	[[ ! -e /sys/module/ib_hermon ]]
	names >/lab/names
	hermonctl use hermon --persist
}

choice_survives() {
	booted_with ib_hermon ib_hermon
	diff /lab/names <(names)
	A=$(ls /sys/bus/pci/devices/$PCI_A/infiniband) B=$(ls /sys/bus/pci/devices/$PCI_B/infiniband)
	lab-sm start
	disk_works 4
	lab-sm stop
	hermonctl use mlx4 $PCI_B --persist
}

# It then stores the choice as release 1.0 did, so that the next boot has to migrate it.
one_card_each() {
	booted_with ib_hermon mlx4_core
	ls /etc/hermon/cards >/lab/choices
	rm /etc/hermon/cards/*
	touch /etc/hermon/cards/$PCI_A
	lab-emu fail 0 QUERY_DEV_CAP 1
}

falls_back() {
	booted_with mlx4_core mlx4_core
	contains "$(dmesg)" "$PCI_A stays with mlx4_core: ib_hermon failed to probe it"
	diff /lab/choices <(ls /etc/hermon/cards)
}

touch /lab/reboots
boots=$(wc -l </lab/reboots)
# Each earlier boot has printed one result.
tap_resume "$boots"
case $boots in
0) check "installing changes nothing" installing_changes_nothing ;;
1) check "the choice survives a reboot, and umad and IPoIB come by their old names" choice_survives ;;
2) check "each card can have its own driver" one_card_each ;;
3) check "mlx4 gets a card that ib_hermon declines at boot, and an old choice is migrated" falls_back ;;
esac
((boots == 3)) || lab-reboot
