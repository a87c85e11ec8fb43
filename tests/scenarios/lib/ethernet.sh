# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For runs with --ethernet and --nic. "here" has ETH, the last Ethernet port of card A. "there" is
# the namespace "far", which has the virtio NIC. That NIC has no offloads, so Linux itself makes
# and checks every frame at that end.

# shellcheck source=tests/scenarios/lib/ip.sh
. tests/scenarios/lib/ip.sh

readonly ETH_IP=10.1.0.1 NIC_IP=10.1.0.2 ETH_IP6=fd00::1 NIC_IP6=fd00::2 NIC=nic
PORT=${LAB_ETHERNET##*,}
[[ $DRIVER != mlx4 ]] || MODULES=(mlx4_en "${MODULES[@]}")

# card_address NUMBER: from 0.
card_address() { lspci -D -d 15b3: | awk -v n="$1" 'NR == n + 1 { print $1 }'; }

# ethernet_of PCI_ADDRESS PORT
ethernet_of() {
	local net

	for net in "/sys/bus/pci/devices/$1/net"/*; do
		[[ -e $net && $(<"$net/type") == 1 && $(<"$net/dev_port") == $(($2 - 1)) ]] || continue
		echo "${net##*/}"
		return
	done
	return 1
}

nic_up() {
	local net=(/sys/bus/virtio/drivers/virtio_net/virtio*/net/*)

	ip netns add far
	ip link set "${net[0]##*/}" netns far name $NIC
	ip -n far -batch - <<-EOF
	address add $NIC_IP/24 dev $NIC
	address add $NIC_IP6/64 dev $NIC nodad
	link set $NIC mtu 9900 up
	link set $NIC mtu 1500
	link set lo up
	EOF
}

nic_down() {
	ip -n far link set $NIC netns 1
	ip netns delete far
}

# port_up INTERFACE
port_up() {
	echo 1 >"/proc/sys/net/ipv6/conf/$1/keep_addr_on_down"
	ip -batch - <<-EOF
	address replace $ETH_IP/24 dev $1
	address replace $ETH_IP6/64 dev $1 nodad
	link set $1 up
	EOF
	wait_carrier "$1"
}

# Sets PCI_A and ETH.
ethernet_up() {
	PCI_A=$(card_address 0)
	[[ $(readlink "/sys/bus/pci/devices/$PCI_A/driver") == */$PCI_DRIVER ]] ||
		fail "$PCI_A is not bound to $PCI_DRIVER"
	ETH=$(ethernet_of "$PCI_A" "$PORT")
	nic_up
	port_up "$ETH"
}

ethernet_down() {
	ip address flush dev "$ETH"
	ip link set "$ETH" down
	nic_down
}

has_carrier() { [[ $(<"/sys/class/net/$ETH/carrier") == 1 ]]; }

# The NIC sends one packet each of 64 UDP flows and 64 TCP flows.
many_flows() {
	far bash -c "for port in {6000..6063}; do
		echo >/dev/udp/$ETH_IP/\$port; : </dev/tcp/$ETH_IP/\$port; done" 2>/dev/null || :
}

# Sends 20 pings of SIZE bytes in each IP version.
answers() {
	pings "${SIZE:-56}" $NIC_IP
	pings "${SIZE:-56}" $NIC_IP6
}

# netdev_statistic NAME. mlx4_en refreshes some of them only four times a second.
netdev_statistic() { echo "$(<"/sys/class/net/$ETH/statistics/$1")"; }

# ethtool_statistic NAME
ethtool_statistic() { ethtool -S "$ETH" | awk -v name="$1:" '$1 == name { print $2 }'; }

# at_least NUMBER COMMAND...: COMMAND prints a number.

# grows METER NAME AMOUNT COMMAND...: METER is netdev_statistic or ethtool_statistic.
grows() {
	local before

	before=$("$1" "$2")
	"${@:4}"
	eventually 10 at_least $((before + $3)) "$1" "$2"
}

# checksum_errors PLACE
checksum_errors() { "$1" nstat -asz | awk '/CsumErrors|InHdrErrors/ { n += $2 } END { print n }'; }

# transfers MIB [ADDRESS HERE, ADDRESS THERE]: checksummed TCP in both directions. TCP would
# hide a bad segment by sending it again, so neither end may have seen one.
transfers() {
	local bytes=$(($1 << 20)) errors

	errors="$(checksum_errors there) $(checksum_errors here)"
	grows netdev_statistic tx_bytes $bytes copies_over_tcp "$1" here there "${3:-$NIC_IP}"
	grows netdev_statistic rx_bytes $bytes copies_over_tcp "$1" there here "${2:-$ETH_IP}"
	equal "$(checksum_errors there) $(checksum_errors here)" "$errors" "the count of bad checksums"
}

# set_mtu BYTES
set_mtu() {
	ip link set "$ETH" mtu "$1"
	far ip link set $NIC mtu "$1"
	wait_carrier "$ETH"
}

# with_features "ETHTOOL -K WORDS" COMMAND...: turns features off, and on again after COMMAND.
with_features() {
	local features

	read -ra features <<<"$1"
	ethtool -K "$ETH" "${features[@]}" >/dev/null
	wait_carrier "$ETH"
	"${@:2}"
	ethtool -K "$ETH" "${features[@]/#off/on}" >/dev/null
	wait_carrier "$ETH"
}

# vlan_up ID [PARENT]: gives the VLAN the addresses 10.2.0.1 here and 10.2.0.2 there.
vlan_up() {
	ip -batch - <<-EOF
	link add vlan link ${2:-$ETH} up type vlan id $1
	address add 10.2.0.1/24 dev vlan
	EOF
	far_vlan_up "$1"
}

far_vlan_up() {
	ip -n far -batch - <<-EOF
	link add vlan link $NIC up type vlan id $1
	address add 10.2.0.2/24 dev vlan
	EOF
}

vlan_down() {
	ip link delete vlan
	ip -n far link delete vlan
}

# arrivals DESTINATION_MAC [VLAN]: has the NIC send 20 frames, and prints how many ETH receives.
arrivals() { build/frames "$ETH" far $NIC "$@"; }

# delivers DESTINATION_MAC [VLAN], and its opposite. A driver may change its filters a while later.
delivers() { eventually 20 arrive 20 "$@"; }
filters_out() { eventually 20 arrive 0 "$@"; }
arrive() { [[ $(arrivals "${@:2}") == "$1" ]]; }
