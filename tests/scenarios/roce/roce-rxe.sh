# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# RoCE v2 against Linux's rdma_rxe, which drops any packet with a wrong ICRC. It runs here, and the
# card is there. Needs --hosts 2 --driver none,DRIVER --ethernet 2 --nic.

# shellcheck source=tests/scenarios/lib/roce.sh
. tests/scenarios/lib/roce.sh

# each_way COMMAND...: gives COMMAND two more words, the client's place and the server's.
each_way() {
	"$@" here there
	"$@" there here
}

# verbs_pair PROGRAM "OPTIONS" CLIENT SERVER
# The two meet over TCP, and choose no GID themselves. OPTIONS ends with the one that takes it.
# shellcheck disable=SC2086 # these are lists of words
verbs_pair() {
	local -A end=([here]='-d rxe -i 1' [there]="-d ${LAB_PEER_DRIVER}_0 -i $LAB_ETHERNET")
	local server

	"$4" "$1" ${end[$4]} ${EXTRA[$4]:-} $2 "${GID[$4]}" >/tmp/server.out &
	server=$!
	"$4" eventually 60 listening 18515
	"$3" "$1" ${end[$3]} ${EXTRA[$3]:-} $2 "${GID[$3]}" "$(over ipv4 address_of "$4")" |
		tee /tmp/client.out
	wait $server
}

declare -A GID EXTRA
find_gids() {
	GID[here]=$(here gid_index "$(address_of here)")
	GID[there]=$(there gid_index "$(address_of there)")
}

# perftest OPERATION CLIENT SERVER
# perftest checks no payload, but can map a file as its buffer and fill it with a pattern.
# Only the source is given the pattern, so the sink can only have got it over the wire.
perftest() {
	local size=16384 count=16 source=$2 sink=$3 words pattern
	local -A EXTRA=([here]=--mmap=/dev/shm/buffer [there]=--mmap=/dev/shm/buffer)

	[[ $1 != read ]] || source=$3 sink=$2
	words=$(od -An -N 16 -tx4 /dev/urandom)
	pattern=${words// /,0x}
	"$sink" sh -c "head -c $((2 * size)) /dev/zero >/dev/shm/buffer"
	"$source" sh -c "head -c $((2 * size)) /dev/zero >/dev/shm/buffer
		printf ${pattern#,} >/tmp/pattern"
	EXTRA[$source]+=' --payload_file_path=/tmp/pattern'
	carries "$source" "$sink" $((count * size)) \
		verbs_pair "ib_$1_bw" "-F -n $count -s $size -t 4 -x" "$2" "$3"
	contains "$(</tmp/client.out)" "^ $size +$count "
	(($("$sink" od -An -v -tx4 /dev/shm/buffer | grep -cxF "$words") >= size / 16)) ||
		fail "the pattern did not arrive"
}

datagram_latency() {
	travels_both_ways rdma_bytes $((20 * 1024)) \
		verbs_pair ib_send_lat '-F -c UD -n 20 -s 1024 -x' "$@"
	contains "$(</tmp/client.out)" '^ 1024 +20 '
}

# pingpong rc|uc|ud SIZE: -c makes the server compare each page with what the client put there.
pingpong() {
	find_gids
	travels_both_ways rdma_bytes $((20 * $2)) \
		verbs_pair "ibv_$1_pingpong" "-e -c -n 20 -s $2 -g" here there
	contains "$(</tmp/client.out)" '^20 iters'
	not grep 'invalid data' /tmp/server.out
}

# cm_pair PROGRAM "OPTIONS" CLIENT SERVER
# shellcheck disable=SC2086 # it is a list of words
cm_pair() {
	local server

	"$4" "$1" $2 -b "$(address_of "$4")" &
	server=$!
	"$4" eventually 60 cm_listens "$1"
	"$3" "$1" $2 -s "$(address_of "$4")" | tee /tmp/client.out
	wait $server
}

streams() {
	travels_both_ways rdma_bytes $((20 * 4096)) \
		cm_pair rstream '-T v -T b -I 2 -C 10 -S 4096' "$@"
	contains "$(</tmp/client.out)" '^custom +4k +10 +2 '
}

connections() {
	travels_both_ways rdma_bytes $((2 * 10 * 1000)) cm_pair ucmatose '-c 2 -C 10 -S 1000' "$@"
	contains "$(</tmp/client.out)" 'return status 0'
}

priority_in_tag() {
	count_on_nic 802.1q vlan_id $VLAN_ID vlan_prio 5 vlan_ethtype ipv4 \
		ip_proto udp dst_port 4791
	over vlan each_way rpings
	at_least $((2 * 20 * 8)) counted_on_nic ||
		fail "only $(counted_on_nic) packets had priority 5"
}

# The next address must not take the place of the old one in the card's table, while a QP uses it.
address_is_removed() {
	local netdev

	netdev=$(there interface)
	NET=vlan start_rping
	count_on_nic 802.1q vlan_ethtype ipv4 ip_proto udp dst_port 4791 src_ip 10.2.0.9
	there ip address delete 10.2.0.2/24 dev vlan-there
	there give_addresses vlan-there 10.2.0.9
	sleep 3
	equal "$(counted_on_nic)" 0 "the number of packets from the new address"
	not at_least $(($(rounds_so_far) + 1)) eval 'sleep 1; rounds_so_far'
	kill "$RPING" 2>/dev/null || :
}

# lossy COMMAND...
lossy() {
	local before after

	read -ra before <<<"$(lab-emu faults)"
	lab-emu drop 1
	"$@"
	read -ra after <<<"$(lab-emu faults)"
	((after[0] >= before[0] + 5)) || fail "the switch has lost too little"
}

# disk HOST TARGET
disk() {
	local -A host=([here]=rdma_rxe [there]="the card")
	local name="NVMe-oF from ${host[$1]} over $NET"

	check "$name: fio verifies" disk_connects "$1" "$2" 2
	if [[ $NET == ipv4 ]]; then
		check "$name: fio verifies with 1% loss" lossy disk_verifies "$1" "$2" 2 1
		lab-emu drop 0
	fi
	check "$name: no controller was reset" "$1" not is_logged 'error recovery'
	"$1" nvme_disconnect >/dev/null
	"$2" nvme_target_down
}

hosts_up
vlans_up 5
check "rping each way over IPv4" each_way rpings
check "rping each way over IPv6" over ipv6 each_way rpings
check "rping each way on a VLAN, whose priority is in the tag" priority_in_tag
check "rping each way on a VLAN over IPv6" over vlan6 each_way rpings
find_gids
for operation in send write read; do
	check "perftest $operation each way" each_way perftest $operation
done
check "perftest UD" datagram_latency there here
check "UC ping-pong" pingpong uc 4096
for NET in ipv4 ipv6 vlan; do check "UD ping-pong over $NET" pingpong ud 1024; done
NET=ipv6
find_gids
check "perftest write each way over IPv6" each_way perftest write
NET=ipv4
check "E10: rstream each way" each_way streams
check "E10: ucmatose each way" each_way connections
check "rping with 1% loss" lossy rpings there here 60
lab-emu drop 0
each_way disk
NET=ipv6 disk there here
NET=vlan disk here there
SKIP=$([[ $LAB_PEER_DRIVER != mlx4 ]] || echo "mlx4 gives the old address's entry to the new one") \
	check "a QP whose address is removed stops, and never uses another" address_is_removed
vlans_down
hosts_down
