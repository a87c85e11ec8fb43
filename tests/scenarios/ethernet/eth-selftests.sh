# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Linux's selftests for network drivers. Needs --ethernet 1,2, --nic, and the copy of them that
# the suite "ethernet" unpacks. Of hw/rss_ctx.py and hw/ethtool_rmon.sh, mlx4_en passes no case, and
# they are left out: one needs an indirection table, and the other runs for a very long time.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

readonly TESTS=build/selftests/tools/testing/selftests/drivers/net

# passes "PROGRAM [ARGUMENT...]" COUNT_ON_MLX4 COUNT_ON_HERMON: exactly that many cases pass.
# On ib_hermon none may fail, but one may be skipped for a feature that the card lacks.
passes() {
	local output wanted=$3

	[[ $DRIVER == hermon ]] || wanted=$2
	# shellcheck disable=SC2086 # several words
	output=$(NETIF=$ETH LOCAL_V4=$ETH_IP LOCAL_V6=$ETH_IP6 REMOTE_V4=$NIC_IP REMOTE_V6=$NIC_IP6 \
		REMOTE_TYPE=netns REMOTE_ARGS=far $TESTS/$1 2>&1) || :
	echo "$output"
	[[ $DRIVER == mlx4 ]] || not grep -E '^not ok|\[FAIL\]' <<<"$output"
	equal "$(grep -cE '^ok [^#]*$|\[ OK \]' <<<"$output")" "$wanted" "the number of cases passed"
	ip link set "$ETH" up
	wait_carrier "$ETH"
}

ethernet_up
check "ping.py" passes ping.py 3 3
check "queues.py" passes queues.py 2 2
# mlx4_en has no statistics of its queues while it is down.
check "stats.py" passes stats.py 3 4
check "hw/csum.py" passes hw/csum.py 12 12
ip address flush dev "$ETH"
check "hw/loopback.sh" passes "hw/loopback.sh $(ethernet_of "$PCI_A" 1) $ETH" 1 1
ethernet_down
