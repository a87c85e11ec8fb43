# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# IP traffic between two places, "here" and "there". Each is a function that runs a command.

here() { "$@"; }
# A scenario with two hosts replaces this one.
there() { far "$@"; }

# reachable ADDRESS [PING OPTION...]
reachable() { ping -c 1 -W 1 "${@:2}" "$1" >/dev/null; }

# pings SIZE [ADDRESS [PING OPTION...]]
# Sends 20 pings. ping compares each echo with what it sent, and says so if they differ.
pings() {
	local size=$1 address=${2:-$IP_B} count=20 sent out

	# IPoIB keeps only three packets while it waits for a path.
	eventually 60 reachable "$address" "${@:3}"
	# On a busy host the echoes come in bursts, and large ones would overflow ping's socket.
	((size <= 2048)) || count=1
	for ((sent = 0; sent < 20; sent += count)); do
		out=$(ping -c $count -i 0.02 -W 20 -s "$size" -p c0ffee "${@:3}" "$address")
		[[ $out == *" $count received, 0% packet loss"* ]] || fail "$out"
		[[ $out != *wrong* && $out != *BAD* ]] || fail "$out"
	done
}

# listens PLACE PORT
listens() { [[ $("$1" ss -Hltn "sport = :$2") ]]; }

# copies_over_tcp MIB [FROM TO ADDRESS]
copies_over_tcp() {
	local from=${2:-here} to=${3:-there} server sent received

	"$to" busybox nc -l -p 5000 -e sh -c 'cksum >/tmp/received' &
	server=$!
	eventually 60 listens "$to" 5000
	sent=$("$from" bash -ec "head -c $1M /dev/urandom >/tmp/sent
		cat /tmp/sent >/dev/tcp/${4:-$IP_B}/5000; cksum </tmp/sent")
	wait $server
	received=$("$to" cat /tmp/received)
	[[ $sent == "$received" ]] || fail "sent '$sent', but '$received' arrived"
}

# ipoib_mode datagram|connected MTU: for IF_A here and IF_B there.
ipoib_mode() {
	here ip link set "$IF_A" type ipoib mode "$1"
	there ip link set "$IF_B" type ipoib mode "$1"
	here ip link set "$IF_A" mtu "$2"
	there ip link set "$IF_B" mtu "$2"
	here ip neighbour flush dev "$IF_A"
	there ip neighbour flush dev "$IF_B"
	eventually 60 reachable "$IP_B"
}

# A packet this large that may not be fragmented can only have gone by RC.
pings_at_mtu_65520() {
	ipoib_mode connected 65520
	pings $((65520 - 28)) "$IP_B" -M 'do'
	contains "$(rdma resource show qp)" 'type RC state RTS.*ib_ipoib'
}
