# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Each thing that XDP can do, once, with every byte checked. Needs --ethernet and --nic.

# shellcheck source=tests/helpers/xdp.sh
. tests/helpers/xdp.sh

drops() {
	attach return=$DROP
	grows ethtool_statistic rx_xdp_drop 200 arrives lost
}

passes() {
	attach return=$PASS
	arrives
}

# More frames than a ring has entries, so every buffer is used again.
transmits() {
	attach reply return=$TX
	grows ethtool_statistic rx_xdp_tx 2500 returns count=2500 burst=32
}

copies_to_sockets() {
	attach sockets=$SOCKETS
	open_sockets copy
	grows ethtool_statistic rx_xdp_redirect 200 returns
	close_sockets
}

redirects_to_itself() {
	attach reply redirect="$ETH"
	grows ethtool_statistic tx_xdp_xmit 200 returns
}

jumbo_frames() {
	attach frags return=$PASS
	arrives max=9014 count=100
	attach frags reply return=$TX
	returns max=9014 count=100
}

zero_copy() {
	attach sockets=$SOCKETS
	open_sockets
	grows ethtool_statistic tx_xsk 5000 returns count=5000 burst=32 max=300
	returns
	close_sockets
	equal $RECEIVED 5200
	detach
	arrives
}

xdp_up
check "XDP_DROP" drops
check "XDP_PASS" passes
check "XDP_TX" transmits
check "XDP_REDIRECT to sockets that copy" copies_to_sockets
[[ $DRIVER == hermon ]] || skip_rest "mlx4_en is no target, and has no fragments and no zero copy"
check "XDP_REDIRECT to the interface itself" redirects_to_itself
check "frames of several buffers at MTU 9000" keeps_link with_mtu 9000 jumbo_frames
check "AF_XDP with zero copy, and the link stays up" keeps_link zero_copy
xdp_down
