# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# From a firmware crash to IB_EVENT_DEVICE_FATAL, and to the next device. Needs --delays.

# shellcheck source=tests/guest/bench-lib.sh
. tests/guest/bench-lib.sh

crashes() {
	local times line

	times=$(tests/bench/crash.py "$A")
	while read -r line; do figure "recovery/$LAB_CARD/$line"; done <<<"$times"
}

LIMIT=600 check "crashes" crashes
