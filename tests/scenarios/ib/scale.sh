# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# As many objects as query_device advertises, and what each costs.

# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh

# libmlx4 makes a mapping for each queue's buffer.
echo 2000000 >/proc/sys/vm/max_map_count

# The multicast cases use the route of IPoIB's broadcast group. Without IPv6, IPoIB joins no
# further groups while they are being counted.
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
ipoib_up "$A" "$B"
export IF_B
cases multicast:'a member' counts:max_mcast_grp
ipoib_down

cases counts:max_{pd,srq,cq,qp,mr,mw}
cases costs usage:twice
