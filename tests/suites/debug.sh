# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# ib_hermon under KASAN, UBSAN, lockdep, kmemleak and DMA debugging. Any report fails the run.

guest "--kernel debug --cpus 1 --timeout 5400" fabric pingpong ipoib nvme reload kmemleak
