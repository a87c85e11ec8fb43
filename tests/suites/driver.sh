# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What only ib_hermon promises: odd firmware, removal under load, and a card that dies.

guest "--driver hermon" probe death aftermath
# A sample of the suite "faults".
guest "--driver hermon --append 'STRIDE=61 CRASHES=2 REMOVALS=surprise,flr RACE_SECONDS=5 FLOODS=overruns'" \
	bad-firmware leftovers careless floods races removal recovery error-paths
