# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What is stacked on an Ethernet port. Needs two cards and --ethernet 2. InfiniBand on their first
# ports carries verified NVMe-oF all the while.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

# under MASTER_OPTION...: makes "upper", enslaves ETH to it and gives it the addresses.
under() {
	ip address flush dev "$ETH"
	ip link set "$ETH" down
	ip link add upper type "$@"
	ip link set "$ETH" master upper
	ip link set "$ETH" up
	port_up upper
	far ip neighbour flush dev $NIC
}

take_upper_away() {
	ip link delete upper
	far ip neighbour flush dev $NIC
	port_up "$ETH"
}

bridge_forwards() {
	under bridge
	ip link set upper address 02:aa:00:00:00:01
	answers
	transfers 1
	take_upper_away
}

passes_vlan() {
	bridge vlan add dev upper vid "$1" self
	vlan_up "$1" upper
	pings 56 10.2.0.2
	vlan_down
}

every_vlan() {
	local start id mac lines

	mac=$(<"/sys/class/net/$ETH/address")
	under bridge vlan_filtering 1
	lines=$(dmesg | wc -l) start=$SECONDS
	bridge vlan add dev "$ETH" vid 2-4094
	((SECONDS - start <= 5 * LAB_SLOWNESS)) || fail "that took $((SECONDS - start)) s"
	(($(dmesg | wc -l) <= lines + 1)) || fail "$(dmesg | tail)"
	for id in 2 126 127 129 4094; do passes_vlan $id; done
	bridge vlan delete dev "$ETH" vid 2-4094
	filters_out "$mac" 129
	with_features "rx-vlan-filter off" delivers "$mac" 129
	take_upper_away
}

active_slave_is() { [[ $(</sys/class/net/upper/bonding/active_slave) == "$1" ]]; }

bond_fails_over() {
	local second

	second=$(ethernet_of "$(card_address 1)" "$PORT")
	under bond mode active-backup miimon 100
	ip link set "$second" master upper
	eventually 10 active_slave_is "$ETH"
	transfers 1
	lab-emu cable 0 "$PORT" pull
	eventually 10 active_slave_is "$second"
	answers
	lab-emu cable 0 "$PORT" plug
	take_upper_away
}

inside() { ip netns exec inside "$@"; }

# in_namespace INTERFACE: moves it there, and sends TCP both ways.
in_namespace() {
	ip netns add inside
	ip link set "$1" netns inside up
	inside ip address add 10.1.0.3/24 dev "$1"
	wait_carrier "$1" inside
	eventually 60 inside ping -c 1 -W 1 $NIC_IP
	copies_over_tcp 1 inside there $NIC_IP
	copies_over_tcp 1 there inside 10.1.0.3
	inside ip link set "$1" netns 1
	ip netns delete inside
}

macvlan_in_namespace() {
	ip link add macvlan link "$ETH" type macvlan
	in_namespace macvlan
	ip link delete macvlan
}

port_in_namespace() {
	in_namespace "$ETH"
	port_up "$ETH"
}

service_tags() {
	ip -batch - <<-EOF
	link add outer link $ETH up type vlan protocol 802.1ad id 7
	address add 10.3.0.1/24 dev outer
	EOF
	far ip -batch - <<-EOF
	link add outer link $NIC up type vlan protocol 802.1ad id 7
	address add 10.3.0.2/24 dev outer
	EOF
	pings 1400 10.3.0.2
	transfers 1 10.3.0.1 10.3.0.2
	ip link delete outer
	far ip link delete outer
}

many_groups() {
	local last=01:00:5e:10:01:2c

	for ((n = 1; n <= 300; n++)); do
		printf 'fdb add 01:00:5e:10:%02x:%02x dev %s\n' $((n / 256)) $((n % 256)) "$ETH"
	done >/tmp/groups
	bridge -batch /tmp/groups
	delivers $last
	delivers 01:00:5e:10:00:07
	sed s/\ add/\ delete/ /tmp/groups | bridge -batch -
	filters_out $last
}

bmc_frames() { lab-emu bmc 0 "$PORT" frames; }

# bmc_gets COUNT: of 20 frames for the management controller's group, which the host gets too.
bmc_gets() {
	local before

	before=$(bmc_frames)
	arrive 20 33:33:ff:00:00:99 && (($(bmc_frames) == before + $1))
}

# With B0 steering, a management controller gets frames only if the driver serves its request.
firmware_request() {
	ip link set "$ETH" allmulticast on
	lab-emu bmc 0 "$PORT" join
	eventually 20 bmc_gets 20
	answers
	eventually 10 lab-emu bmc 0 "$PORT" leave
	eventually 20 bmc_gets 0
	ip link set "$ETH" allmulticast off
}

start_nvme() {
	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A" --keep-alive-tmo=120
	(while [[ ! -e /tmp/enough ]]; do
		fio_verify 2M --nice=19 --rate_iops=20 --randseed=$RANDOM || exit
		echo >>/tmp/rounds
	done) >/tmp/fio.log 2>&1 &
	FIO=$!
}

nvme_has_verified() {
	[[ $FIO_STATUS == 0 && -s /tmp/rounds ]] || fail "$(</tmp/fio.log)"
	not is_logged 'error recovery'
}

start_nvme >/dev/null
ethernet_up
check "a bridge" bridge_forwards
SKIP=$([[ $DRIVER != mlx4 ]] || echo "mlx4_en has room for 126 VLANs") \
	check "E1: a bridge with every VLAN" every_vlan
check "a bond fails over" bond_fails_over
check "a macvlan in another namespace" macvlan_in_namespace
check "the interface in another namespace" port_in_namespace
check "802.1ad tags" service_tags
check "300 multicast addresses" many_groups
check "firmware's request to edit a group is served" firmware_request
ethernet_down
touch /tmp/enough
FIO_STATUS=0
wait "$FIO" || FIO_STATUS=$?
check "NVMe-oF on the InfiniBand ports has verified its data meanwhile" nvme_has_verified
nvme_disconnect >/dev/null
nvme_target_down
ipoib_down
