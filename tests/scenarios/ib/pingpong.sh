# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# rdma-core's and perftest's programs, from card A to card B.

# pair SERVER_ARGS CLIENT_ARGS COMMAND...: prints the client's output.
# shellcheck disable=SC2086 # the first two are lists of words
pair() {
	local server

	"${@:3}" -d "$B" $1 &
	server=$!
	eventually 60 listening 18515
	"${@:3}" -d "$A" $2 127.0.0.1 | tee /tmp/client.out
	wait $server
}

# -c makes the server compare a byte of each page with what the client put there.
pingpong() {
	pair '' '' "$1" -e -c -n 200 -s "$2" | tee /tmp/pingpong.out
	contains "$(</tmp/client.out)" '^200 iters'
	! grep 'invalid data' /tmp/pingpong.out || fail "the payload was damaged"
}

# perftest PROGRAM SOURCE SINK
# perftest checks no payload, but can map a file as its buffer and fill it with a pattern.
# Only the source is given the pattern, so the sink can only have got it over the fabric.
perftest() {
	local size=65536 words
	local -A options=([A]=--mmap=/dev/shm/A [B]=--mmap=/dev/shm/B)

	head -c $((2 * size)) /dev/zero | tee /dev/shm/A >/dev/shm/B
	words=$(od -An -N 16 -tx4 /dev/urandom)
	# shellcheck disable=SC2086
	printf '0x%s,' $words | sed 's/,$//' >/tmp/pattern
	options[$2]+=" --payload_file_path=/tmp/pattern"
	pair "${options[B]}" "${options[A]}" "$1" -F -n 100 -s $size -t 16
	contains "$(</tmp/client.out)" "^ $size +100 "
	(($(od -An -v -tx4 "/dev/shm/$3" | grep -cxF "$words") >= size / 16)) ||
		fail "the pattern did not arrive"
}

rping_validates() {
	local server

	rping -s -a "$IP_B" -C 100 -S 8192 -V &
	server=$!
	eventually 60 bash -c 'rdma resource show cm_id | grep -q LISTEN'
	# The client exits 0 even if its server dies, so count what it validated.
	rping -c -I "$IP_A" -a "$IP_B" -C 100 -S 8192 -V -v | cut -c1-30 >/tmp/rping.out
	wait $server
	(($(grep -c '^ping data' /tmp/rping.out) == 100)) || fail "not 100 rounds: $(</tmp/rping.out)"
}

check "RC ping-pong with events" crosses "$A" "$B" $((200 * 16384)) pingpong ibv_rc_pingpong 16384
check "UD ping-pong with events" crosses "$A" "$B" $((200 * 2048)) pingpong ibv_ud_pingpong 2048
check "perftest send" crosses "$A" "$B" $((100 * 65536)) perftest ib_send_bw A B
check "perftest write" crosses "$A" "$B" $((100 * 65536)) perftest ib_write_bw A B
check "perftest read" crosses "$B" "$A" $((100 * 65536)) perftest ib_read_bw B A
ipoib_up "$A" "$B"
check "rping -V" crosses "$A" "$B" $((100 * 8192)) rping_validates
ipoib_down
