# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every verb from user space, between card A and card B.

# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh

# reload_with ENTRY_SIZES CLOCK: sets the two bytes of QUERY_DEV_CAP that hold these flags.
reload_with() {
	local card

	unload_driver
	for card in 0 1; do
		lab-emu cap $card 0x40 "$1"
		lab-emu cap $card 0xc1 "$2"
	done
	load_driver
	lab-sm start
}

echo 8 >/proc/sys/vm/nr_hugepages
cases transfers atomics srq xrc regions windows cq timestamps states errors events addresses sizes
echo 0 >/proc/sys/vm/nr_hugepages

cases loss
for fault in drop duplicate delay; do lab-emu $fault 0; done

ipoib_up "$A" "$B"
cases multicast
ipoib_down

cases cables
lab-emu cable 1 1 plug

# This leaves the SM with an LMC and partitions, until the reload below.
cases subnet

reload_with 0x8e 0x80
VARIANT="32-byte entries" cases variant transfers:events cq:arming events:overrun
reload_with 0xee 0x00
