# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# IP between the two cards.

# ping compares each echo with what it sent, and says so if they differ.
pings() {
	local out

	out=$(ping -c 20 -i 0.02 -W 20 -s "$1" -p c0ffee "$IP_B")
	contains "$out" '20 received, 0% packet loss'
	[[ $out != *wrong* && $out != *BAD* ]] || fail "$out"
}

copies_over_tcp() {
	local server

	head -c 8M /dev/urandom >/tmp/sent
	ip netns exec far busybox nc -l -p 5000 -e sh -c 'cat >/tmp/received' &
	server=$!
	eventually 60 ip netns exec far bash -c 'ss -Hltn | grep -q :5000'
	cat /tmp/sent >"/dev/tcp/$IP_B/5000"
	wait $server
	cmp /tmp/sent /tmp/received
}

ipoib_up "$A" "$B" far
check "ping" crosses "$A" "$B" $((20 * 2000)) pings 2000
check "ping in fragments" crosses "$B" "$A" $((20 * 30000)) pings 30000
check "8 MiB over TCP" crosses "$A" "$B" $((8 << 20)) copies_over_tcp
ipoib_down
