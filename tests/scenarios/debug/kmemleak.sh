# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Last on the debug kernel: with the driver gone, nothing that it allocated is left.

nothing_leaked() {
	local devices device dump leaks

	# kmemleak can name an allocation's caller only while its module is loaded.
	lab-sm stop
	# The dump names a mapping's current driver, which is "pci" once the card is unbound.
	# So search it for the cards' PCI addresses, and first see that this finds a running card.
	devices=$(grep -lx 0x15b3 /sys/bus/pci/devices/*/vendor | cut -d/ -f6)
	dump=$(</sys/kernel/debug/dma-api/dump)
	grep -qF "$devices" <<<"$dump" || fail "the DMA dump shows no mapping of a running card"
	for device in "/sys/bus/pci/drivers/$PCI_DRIVER"/0000:*; do
		echo "${device##*/}" >"/sys/bus/pci/drivers/$PCI_DRIVER/unbind"
	done
	dump=$(</sys/kernel/debug/dma-api/dump)
	! grep -F "$devices" <<<"$dump" || fail "DMA mappings are left"
	# kmemleak reports only what is five seconds old, and unchanged since an earlier scan.
	echo scan >/sys/kernel/debug/kmemleak
	sleep 5
	echo scan >/sys/kernel/debug/kmemleak
	leaks=$(</sys/kernel/debug/kmemleak)
	[[ -z $leaks ]] || fail "$leaks"
	# Lockdep and DMA debugging switch themselves off when they run out of room, and then find nothing.
	grep -q 'debug_locks: *1' /proc/lockdep_stats
	[[ $(</sys/kernel/debug/dma-api/disabled) == N ]]
}

check "no memory or DMA mapping is left" nothing_leaked
