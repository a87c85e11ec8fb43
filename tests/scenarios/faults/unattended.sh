# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Firmware crashes on each card by turns, under every kind of consumer at once, and nobody helps.
# Card A has OpenSM and the initiators, and card B the targets. With --ethernet 1,2 it is RoCE.
# USE_SRQ=Y gives the NVMe-oF target an SRQ. Needs e2fsprogs and nfs-kernel-server.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh
# shellcheck source=tests/scenarios/lib/ip.sh
. tests/scenarios/lib/ip.sh
# shellcheck source=tests/scenarios/lib/opensm.sh
. tests/scenarios/lib/opensm.sh
# shellcheck source=tests/scenarios/lib/srp.sh
. tests/scenarios/lib/srp.sh

readonly CRASHES=${CRASHES:-50} CHILD_B=10.1.0.2 BONDED_B=10.2.0.2 ROUTED_B=10.3.0.2
# For each workload, what the ledger writes to.
declare -A DISKS
is_infiniband() { [[ $(value "$A" ports/1/link_layer) == InfiniBand ]]; }

# On the second ports: a P_Key child in connected mode, a bond, and a route through that bond.
far_networks_up() {
	local a b

	a=$(netdev_of "$A" 2) b=$(netdev_of "$B" 2)
	modprobe bonding max_bonds=0
	ip netns add far
	ip link set "$b" netns far
	ip -batch - <<-EOF
	link add link $a name child type ipoib pkey 0x8042 mode connected
	link add bond type bond mode active-backup miimon 100
	link set $a master bond
	address add 10.2.0.1/24 dev bond
	address add 10.1.0.1/24 dev child
	link set bond up
	link set child up mtu 65520
	route add $ROUTED_B via $BONDED_B
	EOF
	ip -n far -batch - <<-EOF
	link add link $b name child type ipoib pkey 0x8042 mode connected
	address add $BONDED_B/24 dev $b
	address add $ROUTED_B/32 dev lo
	address add $CHILD_B/24 dev child
	link set lo up
	link set $b up
	link set child up mtu 65520
	EOF
}

far_networks_work() {
	eventually 120 reachable $ROUTED_B -s 2000
	eventually 120 reachable $CHILD_B -s 60000 -M 'do'
}

nvme_up() {
	modprobe nvmet-rdma use_srq="${USE_SRQ:-N}"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A" --reconnect-delay 1 --nr-io-queues 1 --queue-size 16
	mkfs.ext4 -q "$DISK" 16M
	mkdir /tmp/nvme
	mount "$DISK" /tmp/nvme
	DISKS[nvme]=/tmp/nvme/file
}

srp_up() {
	modprobe loop
	truncate -s 4M /tmp/srp
	SRP_RAM=$(losetup --find --show /tmp/srp) srp_target_up 0
	# reconnect_delay stays at its default: Documentation/recovery.rst says why.
	modprobe ib_srp fast_io_fail_tmo=off ch_count=1
	srp_connect
	DISKS[srp]=$DISK
}

# The client is in the server's namespace, so its connection is looped back in card B.
nfs_up() {
	modprobe -a nfsd rpcrdma
	mkdir /tmp/export /tmp/nfs
	mount -t tmpfs export /tmp/export
	mount -t nfsd nfsd /proc/fs/nfsd
	exportfs -o rw,fsid=0,insecure,no_root_squash,no_subtree_check '*:/tmp/export'
	rpc.mountd --no-nfs-version 3
	rpc.nfsd --no-nfs-version 3 --rdma=20049 4
	echo Y >/proc/fs/nfsd/v4_end_grace
	mount -t nfs -o vers=4.2,proto=rdma,port=20049 "$IP_B:/" /tmp/nfs
	DISKS[nfs]=/tmp/nfs/file
}

written() { build/ledger count "${DISKS[$1]}" "/tmp/ledger.$1" || :; }

# The ledger's writers end at the first error, so one that goes on has seen none. It then rests
# until just before the next crash, and leaves the CPU to the others.
all_go_on() {
	local -A goals
	local name deadline=$((SECONDS + 180 * LAB_SLOWNESS))

	for name in "${!DISKS[@]}"; do goals[$name]=$(($(written "$name") + 16)); done
	while ((${#goals[@]})); do
		((SECONDS < deadline)) || fail "these do not go on: ${!goals[*]}"
		sleep 1
		for name in "${!goals[@]}"; do
			true <"${DISKS[$name]}" || fail "$name's disk does not open"
			at_least "${goals[$name]}" written "$name" || continue
			equal "$(pkill -c -STOP -f "ledger.$name\$")" 5 "the number of $name's processes"
			unset "goals[$name]"
		done
	done
	! is_infiniband || far_networks_work
}

identities() {
	rdma dev show | cut -d ' ' -f 1,2
	ip -o link | cut -d ' ' -f 1,2
	pgrep opensm || :
}

start() {
	local name

	if is_infiniband; then
		partitions 'Test=0x42, ipoib: ALL=full'
		restart_sm 'sweep_interval 2'
	fi
	ipoib_up "$A" "$B"
	nvme_up
	nfs_up
	if is_infiniband; then
		far_networks_up
		srp_up
	fi
	truncate -s 2M /tmp/{nvme,nfs}/file
	for name in "${!DISKS[@]}"; do
		nice -n 19 build/ledger write "${DISKS[$name]}" "/tmp/ledger.$name" &
	done
	all_go_on
}

crashes() {
	local devices=("$A" "$B") before name round

	start
	before=$(identities)
	for ((round = 1; round <= CRASHES; round++)); do
		tally $round
		pkill -CONT -x ledger
		sleep 0.$((RANDOM % 5))
		ask_emulator crash $((round % 2))
		eventually 120 has_recovered "${devices[round % 2]}" $(((round + 1) / 2))
		all_go_on
		# The driver also stops recovering a card that keeps failing within ten seconds.
		let_traps_age
	done
	equal "$(identities)" "$before"
	pkill -KILL -x ledger
	eventually 60 not pgrep -x ledger
	for name in "${!DISKS[@]}"; do build/ledger check "${DISKS[$name]}" "/tmp/ledger.$name"; done
	umount /tmp/nvme /tmp/nfs
	e2fsck -fn /dev/ram0
	nvme_disconnect
}

# outcome NAME COMMAND...
outcome() {
	if "${@:2}" &>/dev/null; then echo "$1: goes on"; else echo "$1: is lost"; fi
}

writes() {
	local before

	before=$(written "$1")
	sleep 10
	at_least $((before + 1)) written "$1" && (($(pgrep -cf "ledger.$1\$") == 5))
}

# mlx4 does not get past the first crash, so this shows what is left of each consumer after one.
one_crash() {
	local name

	start
	pkill -CONT -x ledger
	lab-emu crash "$1"
	sleep 90
	{
		for name in "${!DISKS[@]}"; do outcome "$name" writes "$name"; done
		outcome IPoIB reachable "$IP_B" -I "$IF_A"
		outcome "its bond and route" reachable $ROUTED_B
		outcome "its child" reachable $CHILD_B
		outcome "the subnet" test "$(rdma link | grep -c ACTIVE)" = 4
	} >/tmp/outcomes
	sed 's/^/# /' /tmp/outcomes >&"$TAP_OUTPUT"
	not grep lost /tmp/outcomes
}

if [[ $DRIVER == mlx4 ]]; then
	LIMIT=600 check "a crash of card ${CARD:=0} needs no help" one_crash "$CARD"
	skip_rest "mlx4 cannot say when it has recovered"
fi
LIMIT=$((300 + 120 * CRASHES)) fault "$CRASHES crashes need no help, and lose no write" crashes
