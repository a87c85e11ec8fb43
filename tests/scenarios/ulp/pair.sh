# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Two hosts, in short: IPoIB, and NVMe-oF on a fabric that loses packets.

# shellcheck source=tests/scenarios/lib/two-hosts.sh
. tests/scenarios/lib/two-hosts.sh

hosts_up
check "ping" travels_both_ways port_bytes $((20 * 2000)) pings 2000
check "TCP to the second host" tcp_between here there 2
check "TCP to the first host" tcp_between there here 2
disk_checks here there 8 1
hosts_down
