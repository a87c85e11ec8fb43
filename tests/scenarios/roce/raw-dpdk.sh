# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# E12: Debian's dpdk-testpmd on card A's Ethernet ports. Needs --ethernet, --nic, --no-sm, and the
# packages dpdk-dev and librte-net-mlx4-25. It leaves managed steering on.

# shellcheck source=tests/scenarios/lib/roce.sh
. tests/scenarios/lib/roce.sh

readonly FRAMES=64
IFS=, read -ra PORTS <<<"$LAB_ETHERNET"
# DPDK numbers the Ethernet ports from 0. ETH is the last of them.
readonly LAST=$((${#PORTS[@]} - 1))

# Sets TESTPMD. It stops reading at the end of its input, so this shell keeps the pipe open.
start_testpmd() {
	local device=$PCI_A

	# DPDK gives up on a card with an InfiniBand port, unless it is told which port to take.
	((LAST)) || device+=,port=$((PORT - 1))
	mkfifo /tmp/testpmd.in
	exec {COMMANDS}<>/tmp/testpmd.in
	stdbuf -oL dpdk-testpmd --no-huge -m 192 --no-telemetry -l 0-1 -a "$device" -- -i \
		--total-num-mbufs=4096 --rxq=2 --txq=2 --rxd=128 --txd=128 --rss-udp \
		--eth-peer=0,"$NIC_MAC" --eth-peer=1,"$NIC_MAC" <&$COMMANDS &>/tmp/testpmd.out &
	TESTPMD=$!
}

has_echoed() {
	kill -0 "$TESTPMD" || fail "testpmd has ended"
	grep -q "#$1" /tmp/testpmd.out
}

# tell COMMAND...: prints the answers. The echo of one more command marks their end.
tell() {
	local from mark=$RANDOM$RANDOM

	from=$(wc -c </tmp/testpmd.out)
	printf '%s\n' "$@" "#$mark" >&"$COMMANDS"
	(eventually 120 has_echoed "$mark") || fail "$(tail -n 30 /tmp/testpmd.out)"
	tail -c +$((from + 1)) /tmp/testpmd.out | tr -d '\r'
}

mac_of() { echo "$(<"/sys/class/net/$(netdev_of "$A" "$1")/address")"; }

# inject PORT KIND: the NIC sends FRAMES flows to that port's MAC address and to its own IP address.
# So its stack judges whatever comes back. KIND is udp, or bad-udp or bad-tcp for wrong checksums.
inject() {
	far python3 -IS - $NIC "$NIC_MAC" "$(mac_of "$1")" $NIC_IP $FRAMES "$2" <<-'EOF'
	import socket, struct, sys, time

	nic, source, destination, address, frames, kind = sys.argv[1:]
	sock = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
	sock.bind((nic, 0))
	for flow in range(6000, 6000 + int(frames)):
	    if kind == "bad-tcp":
	        protocol, data = 6, struct.pack("!HHIIBBHHH",
	                                        flow, 9, 1, 1, 0x50, 0x14, 0, 0xbad, 0)
	    else:
	        protocol, data = 17, struct.pack("!4H", flow, 9, 1208,
	                                         0 if kind == "udp" else 0xbad)
	    data += bytes(range(200)) * 6
	    ip = bytearray(struct.pack("!BBHIBBH", 0x45, 0, 20 + len(data), 0, 64, protocol, 0))
	    ip += socket.inet_aton("10.1.0.9") + socket.inet_aton(address)
	    if kind == "udp":
	        ip[10:12] = (-int.from_bytes(ip) % 0xffff).to_bytes(2)
	    sock.send(bytes.fromhex((destination + source).replace(":", ""))
	              + b"\x08\x00" + ip + data)
	    time.sleep(0.005)
	EOF
}

far_statistic() { ip_statistic far "$1"; }

finds_the_ports() {
	local summary number

	summary=$(tell 'set promisc all off' 'show port summary all')
	contains "$summary" "Number of available ports: ${#PORTS[@]}$"
	for number in "${!PORTS[@]}"; do
		contains "${summary,,}" "^$number +$(mac_of "${PORTS[number]}") .* net_mlx4 +up"
	done
}

# With two ports, what arrives on one leaves by the other.
forwards() {
	local statistics number queue

	tell 'set fwd mac' start
	for number in "${!PORTS[@]}"; do
		grows far_statistic UdpNoPorts $FRAMES inject "${PORTS[number]}" udp
	done
	statistics=$(tell stop | xargs)
	for number in "${!PORTS[@]}"; do
		for queue in 0 1; do
			contains "$statistics" "RX Port= $number/Queue= $queue -> \
TX Port= $((LAST - number))/Queue= $queue -+ RX-packets: [1-9][0-9]+ TX-packets: [1-9][0-9]+ "
		done
	done
}

# offloaded COMMAND...: with frames that leave by DPDK's port 0.
offloaded() {
	local errors

	errors=$(checksum_errors far)
	tell start
	"$@"
	tell stop
	equal "$(checksum_errors far)" "$errors" "the count of bad checksums"
}

checksums() {
	tell 'port stop all' 'csum set '{ip,udp,tcp}' hw 0' 'port start all' 'set fwd csum'
	offloaded grows far_statistic UdpNoPorts $FRAMES inject "$PORT" bad-udp
	offloaded grows far_statistic TcpInSegs $FRAMES inject "$PORT" bad-tcp
}

# GRO would join the segments again.
segments() {
	far ethtool -K $NIC gro off
	tell 'port stop all' 'tso set 400 0' 'port start all'
	offloaded grows far_statistic TcpInSegs $((3 * FRAMES)) inject "$PORT" bad-tcp
	far ethtool -K $NIC gro on
}

traffic_returns() {
	not reachable $NIC_IP
	kill -KILL "$TESTPMD"
	answers
	not grep RAW_PACKET <<<"$(rdma resource show qp)"
}

steering_on
ethernet_up
NIC_MAC=$(far cat /sys/class/net/$NIC/address)
# The NIC's answers to the made-up sender must not ask for its address.
far ip route add blackhole 10.1.0.9
pings 56 $NIC_IP
start_testpmd
check "testpmd finds each Ethernet port, and its interface's address" finds_the_ports
check "it forwards, and RSS spreads the flows over two queues" forwards
check "the card computes checksums" checksums
check "the card segments TCP" segments
check "when testpmd is killed, the interface gets its traffic again" traffic_returns
{ kill -KILL $TESTPMD || :; wait $TESTPMD || :; } 2>/dev/null
rm /tmp/testpmd.in
ethernet_down
