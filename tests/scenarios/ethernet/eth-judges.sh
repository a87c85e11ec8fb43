# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Other projects' programs, between the Ethernet ports of two hosts. Needs --hosts 2, --ethernet 2,
# --nic, and the packages iperf3 and linuxptp.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

readonly PEER_IP=10.1.0.3 PEER_IP6=fd00::3

# shellcheck disable=SC2016 # the second host expands it
peer() {
	lab-peer bash -eo pipefail -c '. tests/scenarios/lib/common.sh
		. tests/scenarios/lib/ethernet.sh
		ETH=$(ethernet_of "$(card_address 0)" "$PORT")
		eval "$1"' peer "${*@Q}"
}

peer_up() {
	PEER_ETH=$(peer eval "echo \$ETH")
	peer ip address add $PEER_IP/24 dev "$PEER_ETH"
	peer ip address add $PEER_IP6/64 dev "$PEER_ETH" nodad
	peer ip link set "$PEER_ETH" up
	peer wait_carrier "$PEER_ETH"
}

# iperf PLACE ADDRESS...
iperf() {
	local address

	"$1" timeout 120 iperf3 --server >/dev/null &
	eventually 60 listens "$1" 5201
	for address in "${@:2}"; do
		grows netdev_statistic tx_bytes $((4 << 20)) iperf3 -c "$address" -P 4 -n 8M
		grows netdev_statistic rx_bytes $((4 << 20)) iperf3 -c "$address" -P 4 -n 8M --reverse
	done
	"$1" pkill iperf3
}

peer_transfers() {
	local address

	for address in $PEER_IP $PEER_IP6; do copies_over_tcp 2 here peer "$address"; done
	for address in $ETH_IP $ETH_IP6; do copies_over_tcp 2 peer here "$address"; done
	equal "$(checksum_errors here) $(peer checksum_errors here)" '0 0'
}

nvme_tcp() {
	peer eval "TRANSPORT=tcp nvme_target_up $PEER_IP"
	TRANSPORT=tcp nvme_connect $PEER_IP $ETH_IP --keep-alive-tmo=120
	grows netdev_statistic tx_bytes $((8 << 20)) grows netdev_statistic rx_bytes $((8 << 20)) \
		fio_verify 8M
	nvme_disconnect
	peer nvme_target_down
}

has_synchronized() { awk '/master offset/ && /s2/ && $4 < 5e6 && $4 > -5e6 { n++ } END { exit n < 5 }' /tmp/ptp; }

# This host's clock starts 1,000 s ahead. The emulator delays frames by up to milliseconds.
ptp() {
	local options=(-2 -m --logSyncInterval=-2 --logAnnounceInterval=-2 --logMinDelayReqInterval=-2
		--announceReceiptTimeout=10 --summary_interval=-2 --tx_timestamp_timeout=2000)

	phc_ctl "$ETH" adj 1000
	peer timeout 200 ptp4l -i "$PEER_ETH" "${options[@]}" >/dev/null &
	ptp4l -i "$ETH" -s "${options[@]}" >/tmp/ptp &
	(eventually 90 has_synchronized) || fail "$(</tmp/ptp)"
	contains "$(</tmp/ptp)" 'master offset +(99[0-9]|100[0-9])[0-9]{9} s0'
	peer pkill ptp4l
}

ethernet_up
peer_up
check "iperf3 against the virtio NIC" iperf there $NIC_IP $NIC_IP6
check "iperf3 against the second host" iperf peer $PEER_IP $PEER_IP6
check "checksummed transfers with the second host" peer_transfers
check "NVMe/TCP: fio verifies" nvme_tcp
check "ptp4l brings the clock to that of the second host" ptp
ethernet_down
