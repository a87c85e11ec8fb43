# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# IPoIB between two hosts, in both modes. Needs the package iperf3.

# shellcheck source=tests/scenarios/lib/two-hosts.sh
. tests/scenarios/lib/two-hosts.sh

# iperf OPTION...
iperf() {
	local server

	there iperf3 --server --one-off &
	server=$!
	eventually 60 listens there 5201
	iperf3 --client "$IP_B" --bytes 40M "$@"
	wait $server
}

# iperf3 looks at no payload, and stops counting with some still in its socket.
streams() {
	travels port_bytes here there $((24 << 20)) iperf --parallel 2
	travels port_bytes there here $((24 << 20)) iperf --parallel 2 --reverse
	tcp_between here there 8
	tcp_between there here 8
}

hosts_up
check "iperf3 and checked TCP both ways, datagram mode" streams
check "ping at MTU 65520" travels_both_ways port_bytes $((20 * 65520)) pings_at_mtu_65520
check "iperf3 and checked TCP both ways, connected mode" streams
hosts_down
