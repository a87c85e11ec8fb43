# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Suspend to RAM, in which the cards lose their firmware. Needs the lab's --suspend.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

wakes_up() {
	lab-suspend
	lab-wait devices
	assert_bound
	# The SM had opened a port of the device that the suspend has removed.
	lab-sm stop
	lab-sm start
	b_works
}

with_consumers() {
	ipoib_up "$A" "$B"
	stdbuf -oL ibv_asyncwatch -d "$B" >/tmp/events &
	eventually 60 grep -q 'async event FD' /tmp/events
	wakes_up
	eventually 60 grep -q IBV_EVENT_DEVICE_FATAL /tmp/events
	ipoib_down
	disk_works 4
}

is_no_failure() {
	shows "$B" state=running hw_counters/recoveries=0
	not grep 'stopping the card' <(dmesg)
}

check "the cards work after a suspend" wakes_up
check "a suspend waits for neither IPoIB nor a program, and NVMe-oF works after it" with_consumers
[[ $DRIVER == hermon ]] || skip_rest "only ib_hermon counts its recoveries"
check "a suspend does not count as a failure" is_no_failure
