# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bad frames, a stuck ring, and restarts of firmware under an interface that is in use.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

# counted KIND STATISTIC
counted() {
	local before

	before=$(netdev_statistic rx_packets)
	grows netdev_statistic "$2" 500 lab-emu frames 0 "$PORT" "$1" 500
	(($(netdev_statistic rx_packets) < before + 100)) || fail "they have been delivered"
	pings 56 $NIC_IP
}

crc_errors() {
	counted bad-fcs rx_crc_errors
	contains "$(hermonctl status "$PCI_A")" "port $PORT has received [0-9]+ frames with a bad CRC"
}

flood() {
	grows netdev_statistic rx_fifo_errors 1000 lab-emu frames 0 "$PORT" plain 20000
	transfers 1
}

# A connection that carries a checksummed stream from before COMMAND until after it.
# tcp_carries_on COMMAND...
tcp_carries_on() {
	local server

	there busybox nc -l -p 5000 -e sh -c 'cksum >/tmp/received' &
	server=$!
	eventually 60 listens there 5000
	head -c 300K /dev/urandom >/tmp/part
	exec 3>/dev/tcp/$NIC_IP/5000
	cat /tmp/part >&3
	"$@"
	cat /tmp/part >&3
	exec 3>&-
	wait $server
	equal "$(</tmp/received)" "$(cat /tmp/part /tmp/part | cksum)"
}

recoveries() {
	devlink health show "pci/$PCI_A" reporter eth_rings | grep -oP ' recover \K[0-9]+'
}

# One frame is far too little to fill the queue.
send_a_frame() { echo >/dev/udp/$NIC_IP/9; }

lose_a_doorbell() {
	local before

	before=$(recoveries)
	lab-emu stall 0 once
	send_a_frame
	eventually 10 at_least $((before + 1)) recoveries
}

lose_every_doorbell() {
	local before

	before=$(recoveries)
	dmesg --clear
	lab-emu stall 0 always
	ping -q -i 0.2 $NIC_IP &
	eventually 30 at_least $((before + 2)) recoveries
	contains "$(dmesg)" "$ETH: send ring [01] is stuck: producer index [1-9][0-9]*, consumer index 0"
	(($(dmesg | wc -l) < 10)) || fail "$(dmesg)"
	rmmod ib_hermon
	lab-emu stall 0 never
	modprobe ib_hermon
	ip link set "$(ethernet_of "$PCI_A" "$PORT")" name "$ETH"
	port_up "$ETH"
	answers
}

is_running() { [[ $(<"/sys/bus/pci/devices/$PCI_A/hermon_state") == running ]] && has_carrier; }

crash() {
	local changes

	changes=$(<"/sys/class/net/$ETH/carrier_down_count")
	lab-emu crash 0
	eventually 20 at_least $((changes + 1)) cat "/sys/class/net/$ETH/carrier_down_count"
}

configuration() { ip -o address show scope global; ip -o link show; }

bond_up() {
	ip address flush dev "$ETH"
	ip link set "$ETH" down
	ip link add bond type bond mode active-backup miimon 100
	ip link set "$ETH" master bond
	port_up bond
}

# outlives COMMAND...: with a multicast address, and a VLAN on a bond on the interface. The debug
# kernel has no bonding, so there the VLAN is on the interface itself.
outlives() {
	local before packets parent=$ETH

	[[ $LAB_KERNEL == debug ]] || { bond_up; parent=bond; }
	vlan_up 100 "$parent"
	ip maddress add 01:00:5e:01:02:03 dev "$ETH"
	pings 56 10.2.0.2
	before=$(configuration) packets=$(netdev_statistic tx_packets)

	tcp_carries_on "$@"
	eventually 60 is_running
	pings 56 10.2.0.2
	equal "$(configuration)" "$before"
	contains "$(devlink port show "pci/$PCI_A/$PORT")" "type eth.* netdev $ETH"
	delivers 01:00:5e:01:02:03
	(($(netdev_statistic tx_packets) > packets)) || fail "the counters have started again"
	ip maddress delete 01:00:5e:01:02:03 dev "$ETH"
	vlan_down
	[[ $parent != bond ]] || ip link delete bond
	port_up "$ETH"
}

# The NIC's kernel keeps asking for an address that nobody has, also while processes are frozen.
suspend_among_frames() {
	far sysctl -q "net.ipv4.neigh.$NIC."{retrans_time_ms=10,mcast_solicit=3000}
	far bash -c "echo >/dev/udp/${NIC_IP%.*}.99/9"
	lab-suspend
	far sysctl -q "net.ipv4.neigh.$NIC."{retrans_time_ms=1000,mcast_solicit=3}
}

function_reset() { echo 1 >"/sys/bus/pci/devices/$PCI_A/reset"; }

# With automatic recovery off, the card stays without firmware for as long as the test likes.
set_up_without_firmware() {
	devlink health set "pci/$PCI_A" reporter fw_fatal auto_recover false
	crash
	ip link set "$ETH" down
	ip link set "$ETH" mtu 9000 up
	ethtool -G "$ETH" rx 256
	vlan_up 200
	devlink health set "pci/$PCI_A" reporter fw_fatal auto_recover true
	devlink health recover "pci/$PCI_A" reporter fw_fatal
	set_mtu 9000
	pings 8000 $NIC_IP -M 'do'
	pings 56 10.2.0.2
	vlan_down
	set_mtu 1500
	ethtool -G "$ETH" rx 1024
}

rings_fail_at_a_restart() {
	lab-emu fail 0 SET_VLAN_FLTR 1
	devlink dev reload "pci/$PCI_A"
	contains "$(dmesg)" "$ETH: cannot make the rings"
	eventually 20 is_running
	answers
}

ethernet_up
check "runts are counted and dropped" counted runt rx_errors
check "frames that are too long are counted and dropped" counted giant rx_length_errors
check "E6: frames with a bad CRC are counted, and hermonctl points at them" crc_errors
check "a flood on an empty ring is counted, and stops nothing" flood
[[ $DRIVER == hermon ]] || skip_rest "mlx4_en has no reporter, and loses its interface with firmware"
check "E4: a lost doorbell is recovered from through the reporter" tcp_carries_on lose_a_doorbell
check "the interface outlives a crash" outlives crash
check "the interface outlives a reload" outlives devlink dev reload "pci/$PCI_A"
check "the interface outlives a function-level reset" outlives function_reset
SKIP=${SKIP:-$([[ $LAB_SUSPEND == yes ]] || echo "this run cannot suspend")} \
	check "the interface outlives a suspend" outlives suspend_among_frames
check "if the rings fail after a restart, the card runs, and they come later" rings_fail_at_a_restart
check "settings that are made without firmware reach the card later" set_up_without_firmware
check "E4: if every doorbell is lost, the log names the ring, and rmmod works" lose_every_doorbell
ethernet_down
