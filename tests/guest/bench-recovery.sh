# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What depends on firmware's speed, and so needs --delays: the time to make a large CQ, and from a
# crash to IB_EVENT_DEVICE_FATAL and to the next device.

# shellcheck source=tests/guest/bench-lib.sh
. tests/guest/bench-lib.sh

crashes() {
	local times line

	times=$(tests/bench/crash.py "$A")
	while read -r line; do figure "recovery/$LAB_CARD/$line"; done <<<"$times"
}

check "a large CQ" user_figure "large_cq/$LAB_CARD" large_cq
LIMIT=600 check "crashes" crashes
