# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# From a crash to the next write on a mounted NVMe-oF disk, with nobody helping. Needs --delays and
# e2fsprogs. Card A has OpenSM and the target, and card B, which crashes, the initiator.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh

readonly PATIENCE=90

now_ms() { echo $((${EPOCHREALTIME/./} / 1000)); }
writes() { dd if=/dev/zero of=/tmp/disk/file bs=4k count=1 oflag=direct conv=notrunc status=none; }
port_is() { [[ $(cat "/sys/class/infiniband/$B/ports/1/state" 2>/dev/null) == *$1 ]]; }

# Prints when the port has gone and is active again.
time_port() {
	while port_is ACTIVE; do sleep .05; done
	until port_is ACTIVE; do sleep .05; done
	now_ms
}

# An outage of 0 stands for a write that fails, or has not ended after PATIENCE seconds.
outage() {
	local start end port

	ipoib_up "$A" "$B"
	nvme_target_up "$IP_A"
	nvme_connect "$IP_A" "$IP_B" --reconnect-delay 1
	mkfs.ext4 -q "$DISK" 16M
	mkdir /tmp/disk
	mount "$DISK" /tmp/disk
	writes
	time_port >/tmp/port &
	port=$!
	start=$(now_ms)
	lab-emu crash 1
	{ if writes; then now_ms; else echo "$start"; fi >/tmp/end; } &>/dev/null &
	until [[ -s /tmp/end ]] || (($(now_ms) - start > PATIENCE * 1000)); do sleep .2; done
	end=$(</tmp/end)
	wait $port
	figure outage $((${end:-start} - start)) $(($(</tmp/port) - start))
	# This also fails a write that is still waiting.
	nvme_disconnect
	umount --lazy /tmp/disk
}

LIMIT=300 check "the outage of a mounted disk" outage
