# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Firmware crashes under NVMe-oF writes, on the target's card and the host's by turns. Unlike
# "unattended", this needs nothing that the debug kernel lacks.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

has_written() { (($(build/ledger count "$DISK" /tmp/ledger) > $1)); }
no_writer() { ! pkill -P "$1" && exited "$1"; }

# crash_under_writes CARD DEVICE
crash_under_writes() {
	local writer recoveries

	nice -n 19 build/ledger write "$DISK" /tmp/ledger &
	writer=$!
	eventually 120 has_written $(($(build/ledger count "$DISK" /tmp/ledger || :) + 64))
	recoveries=$(value "$2" hw_counters/recoveries)
	lab-emu crash "$1"
	eventually 120 has_recovered "$2" $((recoveries + 1))
	# The host reconnects by itself, and the writers never notice.
	eventually 120 has_written $(($(build/ledger count "$DISK" /tmp/ledger) + 64))
	eventually 60 no_writer $writer
	build/ledger check "$DISK" /tmp/ledger
}

crashes_under_writes() {
	local devices=("$A" "$B") round start

	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A" --reconnect-delay 1
	for ((round = 1; round <= ${CRASHES:-50}; round++)); do
		start=$SECONDS
		tally $round
		crash_under_writes $((round % 2)) "${devices[round % 2]}"
		# The driver stops recovering a card that fails more often than this.
		while ((SECONDS < start + 6)); do sleep 1; done
	done
	nvme_disconnect
	# Once a connection's first command has overtaken the CM's last message, lockdep reports a
	# false cycle when the port is removed, because the listener's handler_mutex and the
	# connection's share a lock class. Among so many connections, that is sure to have happened.
	[[ -e /proc/lockdep_stats ]] || nvme_target_down
	ipoib_down
}

LIMIT=$((120 * ${CRASHES:-50})) fault \
	"${CRASHES:-50} crashes under NVMe-oF load lose no acknowledged write" crashes_under_writes
