# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Last on the debug kernel: with the driver gone, nothing that it allocated is left.

nothing_leaked() {
	local leaks

	# kmemleak can name an allocation's caller only while its module is loaded.
	lab-sm stop
	for device in "/sys/bus/pci/drivers/$PCI_DRIVER"/0000:*; do
		echo "${device##*/}" >"/sys/bus/pci/drivers/$PCI_DRIVER/unbind"
	done
	! grep -F "$PCI_DRIVER" /sys/kernel/debug/dma-api/dump || fail "DMA mappings are left"
	# It reports only what is five seconds old, and unchanged since an earlier scan.
	echo scan >/sys/kernel/debug/kmemleak
	sleep 5
	echo scan >/sys/kernel/debug/kmemleak
	leaks=$(</sys/kernel/debug/kmemleak)
	[[ -z $leaks ]] || fail "$leaks"
	# A checker that has given up would have found nothing either.
	grep -q 'debug_locks: *1' /proc/lockdep_stats
	[[ $(</sys/kernel/debug/dma-api/disabled) == N ]]
}

check "no memory or DMA mapping is left" nothing_leaked
