# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What a RoCE port shows and follows, between the two cards of one guest. Needs --ethernet 2
# and --nic.

# shellcheck source=tests/scenarios/lib/roce.sh
. tests/scenarios/lib/roce.sh

VERSIONS=(v1)
[[ $LAB_CARD != cx3pro ]] || VERSIONS+=(v2)

# entries ADDRESS: prints the version and the interface of each, on one line.
entries() { gids | grep " $(gid_of "$1") " | cut -d ' ' -f 3- | sort | xargs; }

# listed ADDRESS INTERFACE: once for each version.
listed() { [[ $(entries "$1") == "${VERSIONS[*]/%/ $2}" ]]; }

gids_follow_addresses() {
	local address

	watch_events
	listed "$IP_A" "$ETH"
	contains "$(gids)" "^0 fe80:.* v1 $ETH$"
	for address in 10.3.0.1 fd03::1; do
		raises GID_CHANGE ip address add $address dev "$ETH" nodad
		eventually 10 listed $address "$ETH"
		raises GID_CHANGE ip address delete $address dev "$ETH"
		eventually 10 not has_gid $address
	done
}

each_version() {
	rpings here there
	[[ ${VERSIONS[1]:-} ]] || return 0
	use_version "$V1"
	rpings here there
	use_version "$V2"
}

vlan_has_gids() {
	vlans_up 5
	eventually 10 listed 10.2.0.1 vlan-here
	over vlan rpings here there
}

# tagged PRIORITY COMMAND...: runs COMMAND until the NIC has seen a frame of that priority from it.
tagged() {
	count_on_nic 802.1q dst_mac "$NIC_MAC" vlan_id $VLAN_ID vlan_prio "$1"
	"${@:2}" &
	eventually 30 at_least 1 counted_on_nic
	kill $! 2>/dev/null || :
}

# What is meant for card B goes to the NIC, which answers nothing. The connection manager takes its
# priority from the VLAN's map, and a program that connects by itself gives it as the SL.
priority_in_tag() {
	far ip link set $NIC promisc on
	ip neighbour replace 10.2.0.2 lladdr "$NIC_MAC" dev vlan-here
	tagged 5 rping -c -I 10.2.0.1 -a 10.2.0.2
	ibv_rc_pingpong -d "$B" -i "$PORT" -e -g "$(there gid_index 10.2.0.2)" &
	eventually 60 listening 18515
	tagged 3 ibv_rc_pingpong -d "$A" -i "$PORT" -e -g "$(gid_index 10.2.0.1)" -l 3 127.0.0.1
}

vlan_loses_gids() {
	vlans_down
	eventually 10 not has_gid 10.2.0.1
}

state_follows() {
	watch_events
	raises PORT_ERR lab-emu cable 0 "$PORT" pull
	eventually 10 port_shows state '*DOWN'
	raises PORT_ACTIVE lab-emu cable 0 "$PORT" plug
	eventually 10 port_shows state '*ACTIVE'
	ip link set "$ETH" down
	eventually 10 port_shows state '*DOWN'
	raises PORT_ACTIVE ip link set "$ETH" up
	eventually 10 port_shows state '*ACTIVE'
}

mtu_follows() {
	local pair

	for pair in 9000:4096 2200:2048 1500:1024; do
		ip link set "$ETH" mtu ${pair%:*}
		contains "$(ibv_devinfo -d "$A" -i "$PORT")" "active_mtu:\s+${pair#*:} "
	done
}

rate_follows() {
	eventually 10 port_shows rate '56 Gb/sec*'
	ethtool -s "$ETH" speed 40000 autoneg off
	eventually 10 port_shows rate '40 Gb/sec*'
	ethtool -s "$ETH" speed 56000 autoneg on
	eventually 10 port_shows rate '56 Gb/sec*'
}

infiniband_pingpong() {
	local server

	ibv_rc_pingpong -d "$B" -i 1 -e -c -n 50 &
	server=$!
	eventually 60 listening 18515
	ibv_rc_pingpong -d "$A" -i 1 -e -c -n 50 127.0.0.1
	wait $server
}

both_kinds() {
	shows "$A" ports/1/link_layer=InfiniBand ports/2/link_layer=Ethernet
	end_up here
	start_rping
	carries here there 1000 crosses "$A" "$B" $((50 * 4096)) infiniband_pingpong
	rping_goes_on
}

rings_change() {
	local change

	eventually 30 not cm_listens rping
	start_rping
	for change in '-L rx 1 tx 1' '-G rx 256 tx 64' '-L rx 2 tx 2' '-G rx 1024 tx 1024'; do
		# shellcheck disable=SC2086 # it is a list of words
		ethtool ${change%% *} "$ETH" ${change#* }
		rping_goes_on
	done
}

has_entries() { (($(gids | wc -l) == $1)); }

# ib_core logs each address that finds no room.
full_table() {
	local used

	eventually 30 not cm_listens rping
	used=$(gids | wc -l)
	seq -f "address add 10.3.0.%g/24 dev $ETH" $((128 / ${#VERSIONS[@]})) | ip -batch -
	eventually 30 has_entries 128
	ip address add 10.0.0.99/24 dev "$ETH"
	eventually 10 is_logged "unable to add gid $(gid_of 10.0.0.99) error=-28"
	refused 'No such device' rping -c -I 10.0.0.99 -a "$IP_B" -C 1
	rpings here there
	ip address delete 10.0.0.99/24 dev "$ETH"
	ip address flush dev "$ETH" to 10.3.0.0/24
	eventually 30 has_entries "$used"
}

lacks_version_2() {
	not grep -q ' v2 ' <<<"$(gids)"
	refused 'Invalid argument' use_version "$V2"
}

# Bit 19 of the BMME flags in QUERY_DEV_CAP says that the card has version 2.
without_version_2() {
	there rebind_end 'cap 1 0x95 0x53'
	there end_up there
	there lacks_version_2
	rpings there here
}

# mlx4 makes a new interface, which has no addresses.
works_after() {
	restarts "$@"
	[[ $DRIVER != mlx4 ]] || end_up here
	eventually 30 port_shows state '*ACTIVE'
	eventually 30 has_gid "$IP_A"
	rpings here there
}

hosts_up
nic_up
NIC_MAC=$(far cat /sys/class/net/$NIC/address)
ETH=$(interface)
check "the GID table follows the addresses, with ${VERSIONS[*]}" gids_follow_addresses
check "rping with each version" each_version
check "a VLAN has its GIDs, and carries rping" vlan_has_gids
SKIP=$([[ $LAB_KERNEL != debug ]] || echo "the debug kernel has no flower filter to count with") \
	check "the priority is in the tag" priority_in_tag
check "a VLAN's GIDs go with it" vlan_loses_gids
check "the port's state follows the cable and the interface, with events" state_follows
check "the active MTU follows the interface's" mtu_follows
SKIP=$([[ $LAB_CARD == cx3pro ]] || echo "this card's speed cannot be set") \
	check "E6: the rate follows the interface's speed" rate_follows
check "one device carries InfiniBand and RoCE at once" both_kinds
check "new rings and channels do not cut a connection" rings_change
check "a full GID table refuses one more address, and the others work" full_table
nic_down
lab-sm stop
check "RoCE works again after a crash" works_after lab-emu crash 0
check "RoCE works again after a reload" works_after devlink dev reload "pci/$(pci_of "$A")"
if [[ ${VERSIONS[1]:-} ]]; then
	check "a card without version 2 refuses it, and connects with version 1" without_version_2
	hosts_down
	there rebind_end 'cap 1 0x95 0x5b'
else
	check "E8: the card refuses version 2" lacks_version_2
	hosts_down
fi
lab-wait devices
lab-sm start
