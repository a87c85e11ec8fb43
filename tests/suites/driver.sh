# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Unusual firmware, fatal errors, and a sample of the suite "faults".

guest "--driver hermon" probe death aftermath
# A sample of the suite "faults".
sample="STRIDE=61 CRASHES=2 REMOVALS=surprise,flr RACE_SECONDS=5 FLOODS=overruns"
guest "--driver hermon --append '$sample'" \
	bad-firmware leftovers careless floods races removal recovery error-paths
