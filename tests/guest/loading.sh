# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scenarios that load and unload the driver themselves.

# Memory that no driver holds: free, on the per-CPU lists, or in the usual uses.
spare_kib() {
	awk '/^(MemFree|Cached|AnonPages|PageTables|KernelStack|SReclaimable):/ { n += $2 }
	     $1 == "count:" { n += $2 * 4 }
	     END { print n }' /proc/meminfo /proc/zoneinfo
}

one_round_trip() {
	local server

	ibv_rc_pingpong -d "$B" -e -c -n 10 >/tmp/server.out &
	server=$!
	eventually 60 listening 18515
	ibv_rc_pingpong -d "$A" -e -c -n 10 127.0.0.1 | grep '^10 iters'
	wait $server
	! grep 'invalid data' /tmp/server.out || fail "the payload was damaged"
}
