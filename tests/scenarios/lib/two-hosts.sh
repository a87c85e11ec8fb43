# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2153
# For runs with --hosts 2. "here" is the first host, with IP_A, and "there" the second.

# shellcheck source=tests/scenarios/lib/ip.sh
. tests/scenarios/lib/ip.sh

# shellcheck disable=SC2016 # the second host expands it
there() {
	lab-peer bash -eo pipefail -c '. tests/scenarios/lib/common.sh
		. tests/scenarios/lib/two-hosts.sh
		"$@"' there "$@"
}

address_of() { if [[ $1 == here ]]; then echo "$IP_A"; else echo "$IP_B"; fi; }

# interface_up ADDRESS: prints the interface's name.
interface_up() {
	local netdev

	modprobe ib_ipoib
	netdev=$(netdev_of "$A")
	ip address add "$1/24" dev "$netdev"
	ip link set "$netdev" up
	wait_carrier "$netdev"
	echo "$netdev"
}

hosts_up() {
	IF_A=$(here interface_up "$IP_A")
	IF_B=$(there interface_up "$IP_B")
}

hosts_down() {
	here ipoib_down
	there ipoib_down
}

# port_bytes xmit|rcv: since the card was reset.
port_bytes() {
	assert_bound
	echo $(($(counter "$A" 1 "port_$1_data") * 4))
}

# rdma_bytes xmit|rcv: the same without IPoIB's traffic, which is doubled to cover its headers.
rdma_bytes() {
	local statistics direction=rx

	[[ $1 == rcv ]] || direction=tx
	statistics=/sys/class/net/$(netdev_of "$A")/statistics
	echo $(($(port_bytes "$1") - 2 * $(<"$statistics/${direction}_bytes")))
}

# travels METER FROM TO BYTES COMMAND...
# Runs COMMAND, and requires at least BYTES to leave the host FROM and to reach the host TO.
# METER is port_bytes or rdma_bytes. Sets SENT.
travels() {
	local meter=$1 from=$2 to=$3 bytes=$4 sent received

	sent=$("$from" "$meter" xmit)
	received=$("$to" "$meter" rcv)
	"${@:5}"
	SENT=$(($("$from" "$meter" xmit) - sent))
	received=$(($("$to" "$meter" rcv) - received))
	((SENT >= bytes && received >= bytes)) ||
		fail "$meter: $SENT left $from and $received arrived $to, not $bytes"
}

# travels_both_ways METER BYTES COMMAND...
travels_both_ways() { travels "$1" here there "$2" travels "$1" there here "$2" "${@:3}"; }

# tcp_between FROM TO MIB
tcp_between() {
	travels port_bytes "$1" "$2" $(($3 << 20)) copies_over_tcp "$3" "$1" "$2" "$(address_of "$2")"
}

verify_disk() {
	nvme_find_disk
	fio_verify "$@"
}

disk_sum() {
	nvme_find_disk
	dd if="$DISK" iflag=direct bs=1M count="$1" status=none | cksum
}

ram_sum() { head -c "$1M" /dev/ram0 | cksum; }

# disk_verifies HOST TARGET MIB SEED: sets SENT to what the host's port sent.
# Each SEED writes other data, so that a write that got lost shows.
disk_verifies() {
	local bytes=$(($3 << 20))

	travels rdma_bytes "$1" "$2" $bytes travels rdma_bytes "$2" "$1" $bytes \
		"$1" verify_disk "$3M" --randseed="$4"
}

# disk_connects HOST TARGET MIB
disk_connects() {
	"$2" nvme_target_up "$(address_of "$2")"
	"$1" nvme_connect "$(address_of "$2")" "$(address_of "$1")" --keep-alive-tmo=120
	disk_verifies "$@" 0
	echo "$SENT" >/tmp/sent-without-faults
	[[ $("$1" disk_sum "$3") == "$("$2" ram_sum "$3")" ]] || fail "the target holds other data"
}

# set_link_faults DROP DUPLICATE DELAY: in percent.
set_link_faults() {
	lab-emu drop "$1"
	lab-emu duplicate "$2"
	lab-emu delay "$3"
}

# disk_survives_faults HOST TARGET MIB SEED: after disk_connects with the same size.
disk_survives_faults() {
	local before after kind clean log

	read -ra before < <(lab-emu faults)
	lab-emu seed "$4"
	set_link_faults 1 1 1
	disk_verifies "$@"
	read -ra after < <(lab-emu faults)
	for kind in 0 1 2; do
		((after[kind] - before[kind] >= $3)) || fail "too few faults: ${before[*]}, ${after[*]}"
	done
	# The switch makes the duplicates, so any extra bytes that a port sends are retransmissions.
	clean=$(</tmp/sent-without-faults)
	((SENT > clean + clean / 100)) || fail "nothing was sent again: $SENT bytes against $clean"
	log=$("$1" dmesg)
	[[ $log != *'error recovery'* ]] || fail "NVMe had to recover, so RC did not hide the faults"
}

# disk_checks HOST TARGET MIB SEED...
disk_checks() {
	local where="from the first host to the second" seed

	[[ $1 == here ]] || where="from the second host to the first"
	check "NVMe-oF $where: fio verifies" disk_connects "${@:1:3}"
	for seed in "${@:4}"; do
		check "NVMe-oF $where: fio verifies with 1% lost, duplicated and delayed, seed $seed" \
			disk_survives_faults "${@:1:3}" "$seed"
		set_link_faults 0 0 0
	done
	"$1" nvme_disconnect >/dev/null
	"$2" nvme_target_down
}
