# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The cases of tests/verbs/kernel, with CQEs and EQEs of 64 bytes and then of 32.

# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh

load_module() {
	assert_bound
	load_kverbs
}

check "the module loads" load_module
kernel_cases ""
# Byte 0x40 of QUERY_DEV_CAP has the flags for 64-byte CQEs and EQEs.
reload_driver 'cap '{0,1}' 0x40 0x8e'
# No kernel verb tells the size of a CQE. A process is told the size, and it is the same for both.
check "the driver uses 32-byte entries on cards that have no others" \
	build/verbs-test "$DRIVER" "$A" "$B" 'variant:CQ entries have 32 bytes'
kernel_cases " (32-byte entries)"
reload_driver 'cap '{0,1}' 0x40 0xee'
modprobe -r kverbs
