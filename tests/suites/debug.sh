# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# ib_hermon under KASAN, UBSAN, lockdep, kmemleak and DMA debugging.

debug_guest "" fabric pingpong ipoib nvme reload
debug_guest "" kunit kverbs
debug_guest "" verbs
debug_guest "" sysfs trace hermonctl rdma-tool devlink probe
debug_guest "--cards 1 --ethernet 2 --nic --no-sm --cpus 2" eth-traffic eth-faults port-types
debug_guest "--append REPLAY_SAMPLE=40" replay
debug_guest "--ethernet 2 --nic" roce-ports
debug_guest "--ethernet 2 --nic --cpus 2 --append MACHINE=managed" raw-rules
