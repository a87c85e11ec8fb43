# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Made-up cards in the directory $SYS, with the files of sysfs that tell which card is which.

# poke FILE OFFSET DWORD...: writes the hexadecimal dwords in little-endian order.
poke() {
	local word

	for word in "${@:3}"; do
		printf '%b' "\\x${word:6:2}\\x${word:4:2}\\x${word:2:2}\\x${word:0:2}"
	done | dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none
}

# add_card BUS ROOT_PORT [SERIAL_NUMBER]: a ConnectX-3 Pro. Sets CARD to its directory.
add_card() {
	local path=devices/pci0000:00/0000:00:$2/0000:$1:00.0 file

	CARD=$SYS/$path
	mkdir -p "$CARD" "$SYS/bus/pci/devices"
	ln -s "../../../$path" "$SYS/bus/pci/devices"
	for file in vendor=15b3 device=1007 subsystem_vendor=15b3 subsystem_device=0003 revision=00; do
		echo "0x${file#*=}" >"$CARD/${file%=*}"
	done
	truncate -s 4096 "$CARD/config"
	[[ ${3:-} ]] || return 0
	# As on a real card, ARI comes first and points to the Device Serial Number.
	poke "$CARD/config" 0x100 1481000e
	poke "$CARD/config" 0x148 00010003 "${3:8}" "${3:0:8}"
}
