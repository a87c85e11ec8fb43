# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What "make parity" records of Ethernet. Needs --driver none, --cards 1, --ethernet 2 and --nic.
# With STEERING, the card has managed steering.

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

# From an untagged address and from a tagged one, in each version of RoCE.
each_verb() {
	vlan_up 100
	eventually 30 reachable 10.2.0.2
	eventually 30 reachable $NIC_IP
	equal "$(echo 0 | build/each-verb "$A" "$PORT" "$@")" 0 "the number of failed verbs"
	vlan_down
}

# The connection manager's MADs go through QP1.
connects() {
	rping -s -a $ETH_IP -C 1 &
	eventually 30 rping -c -a $ETH_IP -C 1
	wait $!
}

bridging() {
	dcb pfc set dev "$ETH" prio-pfc 3:on
	dcb ets set dev "$ETH" tc-tsa all:strict 0:ets 1:ets 2:ets tc-bw all:0 0:30 1:70 \
		prio-tc all:0 3:1 7:5
}

rules() {
	local add=(ethtool -N "$ETH" flow-type) location

	"${add[@]}" udp4 src-ip 10.9.8.7 dst-port 7000 action 1 loc 1
	"${add[@]}" tcp4 dst-ip 239.1.2.3 src-port 7001 vlan 100 m 0xf000 action -1 loc 2
	"${add[@]}" ip4 dst-ip 10.9.8.7 action 0 loc 3
	"${add[@]}" ether dst 02:11:22:33:44:55 proto 0x88b5 action 0 loc 4
	for location in 1 2 3 4; do ethtool -N "$ETH" delete $location; done
}

# A datagram that is too long to be inline and needs a checksum. TCP does not always send one.
long_datagram() { head -c 1000 /dev/zero >/dev/udp/$NIC_IP/9; }

# ib_hermon has been loaded before the first mark, and what comes before that is not compared.
start_with_steering() {
	if [[ $DRIVER == mlx4 ]]; then
		modprobe mlx4_core log_num_mgm_entry_size=-1
		modprobe -a "${MODULES[@]}"
	else
		devlink dev param set "pci/$(card_address 0)" name managed_steering value true \
			cmode driverinit
		devlink dev reload "pci/$(card_address 0)"
	fi
}

nic_up
modprobe -a ib_uverbs rdma_ucm
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
if [[ ${STEERING:-} ]]; then
	[[ $DRIVER == mlx4 ]] || modprobe ib_hermon
	workload eth/probe start_with_steering
else
	workload eth/probe modprobe -a "${MODULES[@]}"
fi
ETH=$(ethernet_of "$(card_address 0)" "$PORT")
workload eth/up bring_up
workload eth/ping pings 1400 $NIC_IP
workload eth/udp long_datagram
workload eth/tcp transfers 1
workload eth/vlan tagged
if [[ $LAB_CARD != cx ]]; then
	workload eth/verbs each_verb ${STEERING:+flows}
	workload eth/connection connects
fi
[[ ! ${STEERING:-} ]] || workload eth/rules rules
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
	workload eth/dcb bridging
fi
workload eth/down ip link set "$ETH" down
workload eth/unload rmmod "${MODULES[@]}"
lab-emu mark end
