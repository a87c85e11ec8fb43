# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Linux's selftests for a driver's XDP. Needs --kernel latest, --ethernet, --nic, and the copy of
# them that the suite "xdp" unpacks. Each case of xdp.py comes for IPv4 and IPv6, which are the same
# to the driver. The slow ones are run only for IPv4.
# Also needs --icount, since the tests allow a new process only two seconds.

# shellcheck source=tests/helpers/xdp.sh
. tests/helpers/xdp.sh

readonly TESTS=build/xdp-selftests/tools/testing/selftests/drivers/net

# passes COUNT PROGRAM [ARGUMENT...]: exactly that many cases pass, and none fails or is skipped.
# A case that adjusts frames passes if its first size works, and only mentions a later failure.
# That is allowed only for a head that grows by 256 bytes, which is more than the usual headroom.
passes() {
	local output

	output=$(NETIF=$ETH LOCAL_V4=$ETH_IP LOCAL_V6=$ETH_IP6 REMOTE_V4=$NIC_IP \
		REMOTE_V6=$NIC_IP6 REMOTE_TYPE=netns REMOTE_ARGS=far \
		python3 "$TESTS/$2" "${@:3}" 2>&1) || :
	echo "$output"
	output=$(grep -v 'offset -256\. .*Adjustment failed' <<<"$output")
	not grep -E '^not ok|SKIP|Failed run.*Reason' <<<"$output"
	equal "$(grep -cE '^ok [^#]*$' <<<"$output")" "$1" "the number of cases passed"
	wait_carrier "$ETH"
}

xdp_up
export LIMIT=900
check "xdp.py, frames of one buffer" passes 6 xdp.py -T '*update*' -t '*_sb*'
[[ $DRIVER == hermon ]] || skip_rest "mlx4_en lacks what these cases need"
check "xdp.py, frames of several buffers" passes 7 xdp.py -t '*_mb*'
check "xdp.py, statistics" passes 3 xdp.py -t '*qstats*ipv4'
check "xdp.py, heads" passes 2 xdp.py -t '*adjst_head*ipv4'
check "xdp.py, tails" passes 2 xdp.py -t '*adjst_tail*ipv4'
check "hw/xdp_metadata.py" passes 2 hw/xdp_metadata.py
check "hw/xsk_reconfig.py" passes 2 hw/xsk_reconfig.py
xdp_down
