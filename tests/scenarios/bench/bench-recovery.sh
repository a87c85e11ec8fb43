# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What depends on firmware's speed, and so needs --delays: the time to make a large CQ, and from a
# crash to IB_EVENT_DEVICE_FATAL and until the device works again.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh

crashes() {
	local times line

	times=$(tests/helpers/time-recovery.py "$A")
	while read -r line; do figure "recovery/$LAB_CARD/$line"; done <<<"$times"
}

check "the time to make a large CQ" user_figure "large_cq/$LAB_CARD" large_cq
LIMIT=600 check "the time to recover from a crash" crashes
