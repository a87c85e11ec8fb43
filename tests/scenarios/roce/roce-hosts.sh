# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Storage over RoCE between two hosts: NVMe-oF, NFS and iSER. Needs --hosts 2, --ethernet 2, and
# the packages nfs-kernel-server and open-iscsi.

# shellcheck source=tests/scenarios/lib/roce.sh
. tests/scenarios/lib/roce.sh

readonly MIB=2 BYTES=$((2 << 20))
IQN=iqn.2003-01.org.linux-iscsi.lab:ram TARGET=/sys/kernel/config/target

# deep_queue HOST TARGET SRQ: each lost packet must be sent again by RC, and unseen by NVMe.
deep_queue() {
	local before after srqs clean

	"$2" modprobe nvmet-rdma use_srq="$3" srq_size=256
	"$2" nvme_target_up "$(address_of "$2")"
	"$1" nvme_connect "$(address_of "$2")" "$(address_of "$1")" --keep-alive-tmo=120 \
		--queue-size=128
	srqs=$("$2" rdma resource show srq)
	equal "$([[ $srqs == *nvmet_rdma* ]] && echo 1 || echo 0)" "$3" \
		"whether the target has an SRQ"
	travels_both_ways rdma_bytes $BYTES "$1" verify_disk ${MIB}M --iodepth=128 --bsrange=4k-16k
	clean=$SENT

	read -ra before <<<"$(lab-emu faults)"
	lab-emu drop 1
	travels_both_ways rdma_bytes $BYTES "$1" verify_disk ${MIB}M --iodepth=128 \
		--bsrange=4k-16k --randseed=1
	read -ra after <<<"$(lab-emu faults)"
	((after[0] >= before[0] + 10)) || fail "the switch has lost too little"
	((SENT > clean + clean / 100)) || fail "nothing was sent again: $SENT bytes against $clean"
	lab-emu drop 0
	equal "$("$1" disk_sum $MIB)" "$("$2" ram_sum $MIB)" "the disk's checksum"
	"$1" not is_logged 'error recovery'
}

# nvme_checks HOST TARGET
nvme_checks() {
	local -A host=([here]=first [there]=second)
	local with=(without with) srq

	for srq in 0 1; do
		check "E11: NVMe-oF from the ${host[$1]} host, deep and lossy, ${with[srq]} an SRQ" \
			deep_queue "$1" "$2" $srq
		lab-emu drop 0
		"$1" nvme_disconnect >/dev/null
		"$2" nvme_target_down
		"$2" eventually 30 modprobe -r nvmet-rdma
	done
}

# run_at PLACE FUNCTION ARGUMENT...: for a function of this file, which the second host lacks.
run_at() { "$1" eval "$(declare -p IQN TARGET; declare -f "$2"); $2 ${*:3}"; }

# nfs_serve CLIENT_ADDRESS
nfs_serve() {
	modprobe -a nfsd rpcrdma
	mkdir /tmp/export
	mount -t tmpfs export /tmp/export
	mount -t nfsd nfsd /proc/fs/nfsd
	truncate -s 2M /tmp/export/file
	exportfs -o rw,fsid=0,insecure,no_root_squash,no_subtree_check "$1:/tmp/export"
	rpc.mountd --no-nfs-version 3 &>/dev/null
	rpc.nfsd --no-nfs-version 3 --rdma=20049 2
	echo Y >/proc/fs/nfsd/v4_end_grace
}

# nfs_verifies CLIENT SERVER
nfs_verifies() {
	run_at "$2" nfs_serve "$(address_of "$1")"
	"$1" mount --mkdir -t nfs -o vers=4.2,proto=rdma,port=20049 "$(address_of "$2"):/" /tmp/nfs
	travels_both_ways rdma_bytes $BYTES "$1" eval "DISK=/tmp/nfs/file fio_verify ${MIB}M"
	equal "$("$1" sh -c 'cksum </tmp/nfs/file')" "$("$2" sh -c 'cksum </tmp/export/file')"
	"$1" umount /tmp/nfs
	"$2" rpc.nfsd 0
	"$2" exportfs -ua
}

# iser_serve ADDRESS
iser_serve() {
	local store=$TARGET/core/iblock_0/ram group=$TARGET/iscsi/$IQN/tpgt_1

	modprobe brd rd_nr=1 rd_size=8192
	modprobe -a target_core_iblock ib_isert
	mkdir -p $store $group/lun/lun_0 "$group/np/$1:3260"
	echo udev_path=/dev/ram0 >$store/control
	echo 1 >$store/enable
	ln -s $store $group/lun/lun_0/ram
	echo 1 >"$group/np/$1:3260/iser"
	echo 0 | tee $group/attrib/{authentication,demo_mode_write_protect}
	echo 1 | tee $group/attrib/generate_node_acls $group/enable
}

# iser_stop ADDRESS
iser_stop() {
	local store=$TARGET/core/iblock_0/ram group=$TARGET/iscsi/$IQN/tpgt_1

	rm $group/lun/lun_0/ram
	rmdir "$group/np/$1:3260" $group/lun/lun_0 $group ${group%/*} $store ${store%/*}
	modprobe -r brd
}

# iser_verify TARGET_ADDRESS
iser_verify() {
	local node=(iscsiadm -m node -T "$IQN" -p "$1" -I iser) daemon

	modprobe -a sd_mod ib_iser
	mkdir -p /run/lock/iscsi
	echo InitiatorName=iqn.1993-08.org.debian:lab >/etc/iscsi/initiatorname.iscsi
	# When it ends, it kills its process group.
	setsid iscsid --foreground &>/tmp/iscsid.log &
	daemon=$!
	eventually 30 grep -q ISCSIADM /proc/net/unix
	"${node[@]}" -o new
	"${node[@]}" -o update -n 'node.conn[0].timeo.noop_out_interval' -v 0
	"${node[@]}" --login
	DISK=$(eventually 60 compgen -G '/dev/sd[a-z]')
	fio_verify 2M
	dd if="$DISK" iflag=direct bs=1M count=2 status=none | cksum >/tmp/iser.sum
	"${node[@]}" --logout
	kill $daemon
	wait $daemon || :
}

# iser_verifies INITIATOR TARGET
iser_verifies() {
	run_at "$2" iser_serve "$(address_of "$2")"
	travels_both_ways rdma_bytes $BYTES run_at "$1" iser_verify "$(address_of "$2")"
	equal "$("$1" cat /tmp/iser.sum)" "$("$2" ram_sum $MIB)" "the disk's checksum"
	run_at "$2" iser_stop "$(address_of "$2")"
}

hosts_up
nvme_checks here there
nvme_checks there here
check "NFS from the first host: fio verifies" nfs_verifies here there
check "NFS from the second host: fio verifies" nfs_verifies there here
check "iSER from the first host: fio verifies" iser_verifies here there
check "iSER from the second host: fio verifies" iser_verifies there here
hosts_down
