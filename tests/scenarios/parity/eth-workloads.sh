# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What "make parity" records of Ethernet. Needs --driver none, --cards 1, --ethernet 2 and --nic.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

# workload NAME COMMAND...: both drivers set filters from a work item, which gets a second.
workload() {
	lab-emu mark "$1"
	check "$@"
	sleep 1
}

# turned "IP LINK WORDS": sets that on, and off again.
turned() {
	ip link set "$ETH" "$1" on
	sleep 1
	ip link set "$ETH" "$1" off
}

# listed "IP COMMAND" ADDRESS: adds ADDRESS to one of the interface's lists, and deletes it again.
listed() {
	# shellcheck disable=SC2086 # several words
	$1 add "$2" dev "$ETH"
	sleep 1
	# shellcheck disable=SC2086
	$1 delete "$2" dev "$ETH"
}

# With a fixed key and no adaptive moderation, both drivers are asked for the same.
bring_up() {
	ethtool -C "$ETH" adaptive-rx off
	ethtool -X "$ETH" hkey "$(printf '%02x:' {1..39})28"
	ip address add $ETH_IP/24 dev "$ETH"
	ip link set "$ETH" up
	wait_carrier "$ETH"
}

tagged() {
	vlan_up 100
	transfers 1 10.2.0.1 10.2.0.2
	vlan_down
}

timestamps() {
	vlan_up 100
	sleep 1
	build/timestamps "$ETH" far $NIC
	vlan_down
}

reconfigured() {
	"$@"
	wait_carrier "$ETH"
	pings 56 $NIC_IP
}

inquiries() {
	ethtool "$ETH"
	ethtool -S "$ETH"
	ethtool -m "$ETH"
	ethtool -p "$ETH" 1
	reconfigured ethtool -s "$ETH" speed 40000 autoneg off
}

nic_up
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
workload eth/probe modprobe -a "${MODULES[@]}"
ETH=$(ethernet_of "$(card_address 0)" "$PORT")
workload eth/up bring_up
workload eth/ping pings 1400 $NIC_IP
workload eth/tcp transfers 1
workload eth/vlan tagged
workload eth/unicast listed 'bridge fdb' 02:11:22:33:44:55
workload eth/multicast listed 'ip maddress' 01:00:5e:01:02:03
workload eth/promiscuous turned promisc
workload eth/all-multicast turned allmulticast
workload eth/moderation ethtool -C "$ETH" rx-usecs 50 rx-frames 20
workload eth/pause ethtool -A "$ETH" rx off
workload eth/mtu reconfigured set_mtu 9000
workload eth/tags reconfigured ethtool -K "$ETH" rxvlan off
if [[ $LAB_CARD == cx3pro ]]; then
	workload eth/timestamps timestamps
	workload eth/inquiries inquiries
fi
workload eth/down ip link set "$ETH" down
workload eth/unload rmmod "${MODULES[@]}"
lab-emu mark end
