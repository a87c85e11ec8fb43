# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Unusual firmware, fatal errors, and a sample of the suite "faults".

guest "--driver hermon" probe death aftermath
# The sample. FLOODS is a part of the name of a case in tests/verbs/user/floods.c.
sample="STRIDE=61 CRASHES=2 REMOVALS=surprise RACE_SECONDS=5 FLOODS=turn REPLAY_SAMPLE=80"
guest "--driver hermon --append '$sample'" \
	bad-firmware leftovers careless floods races removal recovery replay error-paths
