# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What udev makes of each driver's Ethernet ports. Needs --systemd, --cards 1 and --ethernet 1,2.

readonly CARD=/sys/bus/pci/devices/0000:01:00.0

# interfaces MODULE TYPES: loads MODULE, and describes each Ethernet interface that udev has named.
interfaces() {
	local net module

	udevadm settle
	for module in mlx4_en mlx4_ib mlx4_core ib_hermon; do
		[[ ! -e /sys/module/$module ]] || rmmod $module
	done
	udevadm settle
	modprobe "$1" "port_type_array=$2"
	eventually 60 compgen -G "$CARD/net/en*" >/dev/null
	udevadm settle
	for net in "$CARD"/net/e*; do
		echo "${net##*/}" "$(cat "$net"/{dev_port,phys_port_name} 2>&1)" "$(ethtool -P "${net##*/}")"
	done
}

# same_names TYPES COUNT
same_names() {
	local theirs

	theirs=$(interfaces mlx4_core "$1")
	equal "$(grep -c ^enp <<<"$theirs")" "$2" "the number of interfaces in '$theirs'"
	equal "$(interfaces ib_hermon "$1")" "$theirs"
	not compgen -G '/sys/module/mlx4*'
}

# A port that senses its cable would not keep the type that it is given.
udevadm settle
echo "${CARD##*/}" >"$CARD/driver/unbind"
lab-emu port 0 1 both
lab-emu port 0 2 both
check "E2: Ethernet on port 1 has the name that mlx4_en gives it" same_names 2,1 1
check "E2: so has Ethernet on port 2" same_names 1,2 1
check "E2, E3: so have both ports, and no module of mlx4 gets loaded" same_names 2,2 2
