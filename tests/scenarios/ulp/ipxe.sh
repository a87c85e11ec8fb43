# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Debian's iPXE boots from the network on the second host, and this host is its server.

readonly WWW=/tmp/www FILE_BYTES=$((1 << 20))

# With --ethernet the server is on the virtio NIC, and otherwise on this host's card.
start_servers() {
	local netdev=eth0

	if [[ -z $LAB_ETHERNET ]]; then
		assert_bound
		modprobe ib_ipoib
		netdev=$(netdev_of "$A")
	fi
	ip address replace "$IP_A/24" dev "$netdev"
	ip link set "$netdev" up
	wait_carrier "$netdev"
	mkdir -p $WWW
	cp build/ipxe/cksum $WWW
	head -c $FILE_BYTES /dev/urandom >$WWW/file
	busybox httpd -f -h $WWW &
	dnsmasq --no-daemon --conf-file=/dev/null --port=0 --no-ping --interface="$netdev" \
		--dhcp-range="$IP_B,$IP_B" --dhcp-leasefile=/tmp/leases --dhcp-broadcast &
	eventually 60 listening 80
}

# By itself iPXE waits 15 s for a link, and a busy subnet manager can take longer than that.
boots_from_the_network() {
	local console

	start_servers
	console=$(lab-ipxe 'ifopen net0' 'iflinkwait --timeout 120000 net0' 'dhcp net0' \
		route "kernel http://$IP_A/cksum" "module http://$IP_A/file" boot)
	contains "$console" "^net0: $IP_B/255.255.255.0"
	contains "$(</tmp/leases)" " $IP_B "
	contains "$console" "^$(cksum <$WWW/file)$"
}

# This model is a card with SR-IOV switched on. Its firmware keeps 7 UARs, so iPXE asks for
# EQ 28, in a table that it has sized for 16.
is_refused_its_eq() {
	contains "$(lab-ipxe 'ifopen net0')" 'net0.*: no such network device'
	contains "$(</lab/emulator.log)" 'SW2HW_EQ .* index 28 is past the 16 entries of the EQC table'
	provoked bad-command
}

if [[ $LAB_CARD == cx3 || $LAB_CARD == cx3en ]]; then
	check "iPXE cannot start a ConnectX-3 that has SR-IOV switched on" is_refused_its_eq
	# Without SR-IOV, real firmware keeps 2 UARs.
	lab-emu cap "$LAB_CARDS" 0x48 0x20
fi
link=${LAB_ETHERNET:+Ethernet}
check "iPXE on $LAB_CARD gets a DHCP lease over ${link:-IPoIB}, and fetches 1 MiB unharmed" \
	boots_from_the_network
