# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# IPoIB and NVMe-oF between two cards of one guest, for the demo and the tests.

readonly IP_A=10.0.0.1 IP_B=10.0.0.2
readonly NVMET=/sys/kernel/config/nvmet NQN=nqn.2014-08.org.nvmexpress:hermon-lab

# netdev_of DEVICE [PORT]
netdev_of() {
	local net

	for net in "/sys/class/infiniband/$1/device/net"/*; do
		[[ -e $net/dev_port && $(<"$net/dev_port") == $((${2:-1} - 1)) && ! -e $net/parent ]] ||
			continue
		echo "${net##*/}"
		return
	done
	return 1
}

# wait_carrier NETDEV [NAMESPACE]
wait_carrier() {
	local deadline=$((SECONDS + 60 * LAB_SLOWNESS))

	until [[ $(ip ${2:+-n "$2"} link show "$1") == *LOWER_UP* ]]; do
		((SECONDS < deadline)) || { echo "$1 has no carrier" >&2; return 1; }
		sleep "$LAB_PAUSE"
	done
}

# ipoib_up DEVICE_A DEVICE_B [NAMESPACE]: sets IF_A and IF_B.
# Between two local addresses IP never leaves the host, so B goes in a namespace.
# NVMe-oF works only in the first namespace; there the host must bind to IP_A.
ipoib_up() {
	local namespace=${3:-}

	modprobe ib_ipoib
	IF_A=$(netdev_of "$1")
	IF_B=$(netdev_of "$2")
	if [[ $namespace ]]; then
		ip netns add "$namespace"
		ip link set "$IF_B" netns "$namespace"
	else
		echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
		echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore
	fi
	ip address add $IP_A/24 dev "$IF_A"
	ip link set "$IF_A" up
	ip ${namespace:+-n "$namespace"} address add $IP_B/24 dev "$IF_B"
	ip ${namespace:+-n "$namespace"} link set "$IF_B" up
	wait_carrier "$IF_A"
	wait_carrier "$IF_B" "$namespace"
}

ipoib_down() {
	modprobe -r ib_ipoib
	ip -all netns delete
}

# nvme_target_up ADDRESS: exports a RAM disk of 128 MiB. TRANSPORT=tcp makes it NVMe/TCP.
nvme_target_up() {
	local subsystem=$NVMET/subsystems/$NQN port=$NVMET/ports/1

	modprobe brd rd_nr=1 rd_size=131072
	modprobe "nvmet-${TRANSPORT:-rdma}"
	mkdir $subsystem $subsystem/namespaces/1 $port
	echo 1 >$subsystem/attr_allow_any_host
	echo -n /dev/ram0 >$subsystem/namespaces/1/device_path
	echo 1 >$subsystem/namespaces/1/enable
	echo "${TRANSPORT:-rdma}" >$port/addr_trtype
	if [[ $1 == *:* ]]; then echo ipv6; else echo ipv4; fi >$port/addr_adrfam
	echo "$1" >$port/addr_traddr
	echo 4420 >$port/addr_trsvcid
	ln -s $subsystem $port/subsystems/$NQN
}

nvme_target_down() {
	[[ -d $NVMET/ports/1 ]] || return 0
	rm -f $NVMET/ports/1/subsystems/$NQN
	rmdir $NVMET/ports/1 $NVMET/subsystems/$NQN/namespaces/1 $NVMET/subsystems/$NQN
	modprobe -r brd
}

# nvme_connect TARGET_ADDRESS HOST_ADDRESS [OPTION...]: sets DISK.
nvme_connect() {
	modprobe "nvme-${TRANSPORT:-rdma}"
	nvme connect -t "${TRANSPORT:-rdma}" -a "$1" -w "$2" -s 4420 -n $NQN "${@:3}"
	nvme_find_disk
}

# Sets DISK.
nvme_find_disk() {
	local deadline=$((SECONDS + 60 * LAB_SLOWNESS))

	until DISK=$(compgen -G '/dev/nvme[0-9]*n[0-9]'); do
		((SECONDS < deadline)) || { echo "no disk appeared" >&2; return 1; }
		sleep "$LAB_PAUSE"
	done
}

nvme_disconnect() { nvme disconnect -n $NQN; }

# fio_verify SIZE [OPTION...]: writes DISK in blocks of 4 KiB to 1 MiB, and reads it back.
# Without allow_file_create=0, fio would make a plain file in place of a missing disk.
fio_verify() {
	fio --name=verify --filename="$DISK" --allow_file_create=0 --direct=1 --ioengine=libaio \
		--iodepth=16 --rw=randwrite --bsrange=4k-1M --size="$1" --verify=crc32c \
		--verify_fatal=1 --verify_state_save=0 "${@:2}"
}
