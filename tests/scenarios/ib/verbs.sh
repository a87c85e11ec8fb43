# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every verb from user space, between card A and card B.

# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh

echo 8 >/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages
cases transfers atomics srq xrc regions windows cq timestamps states errors events addresses sizes
echo 0 >/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages

cases loss
for fault in drop duplicate delay; do lab-emu $fault 0; done

ipoib_up "$A" "$B"
cases multicast
ipoib_down

cases cables
lab-emu cable 1 1 plug

# This leaves the SM with an LMC and partitions, until the reload below.
cases subnet

# In QUERY_DEV_CAP, byte 0x40 has the flags for 64-byte entries, and byte 0xc1 the flag that lets a
# process map the clock.
reload_driver 'cap '{0,1}' 0x40 0x8e' 'cap '{0,1}' 0xc1 0x80'
VARIANT="32-byte entries" cases variant transfers:events cq:arming events:overrun
reload_driver 'cap '{0,1}' 0x40 0xee' 'cap '{0,1}' 0xc1 0x00'
