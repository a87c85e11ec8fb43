# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# SCSI over RDMA: ib_srp on card A, ib_srpt on card B.

readonly TARGET=/sys/kernel/config/target
readonly BACKSTORE=$TARGET/core/iblock_0/ram SERVICE=0000000000005e71

gid_of() { echo "$(<"/sys/class/infiniband/$1/ports/1/gids/0")"; }
guid_of() { gid_of "$1" | cut -d: -f5-; }

TPG=$TARGET/srpt/$(guid_of "$B")/tpgt_1
ACL=$TPG/acls/$(guid_of "$A")

# srp_target_up USE_SRQ
srp_target_up() {
	modprobe brd rd_nr=1 rd_size=65536
	modprobe target_core_iblock
	modprobe ib_srpt srpt_service_guid=0x$SERVICE
	mkdir -p $BACKSTORE
	echo udev_path=/dev/ram0 >$BACKSTORE/control
	echo 1 >$BACKSTORE/enable
	mkdir -p "$TPG/lun/lun_0"
	ln -s $BACKSTORE "$TPG/lun/lun_0/ram"
	mkdir -p "$ACL/lun_0"
	ln -s "$TPG/lun/lun_0" "$ACL/lun_0/lun"
	echo "$1" >"$TPG/attrib/use_srq"
	echo 1 >"$TPG/enable"
}

find_disk() { DISK=$(compgen -G '/dev/sd[a-z]'); }

srp_connect() {
	local id=$SERVICE gid

	modprobe -a sd_mod ib_srp
	gid=$(gid_of "$B")
	echo "id_ext=$id,ioc_guid=$id,service_id=$id,dgid=${gid//:/},pkey=ffff,max_sect=2048" \
		>"/sys/class/infiniband_srp/srp-$A-1/add_target"
	eventually 60 find_disk
}

srp_down() {
	modprobe -r ib_srp
	echo 0 >"$TPG/enable"
	rm "$ACL/lun_0/lun"
	rmdir "$ACL/lun_0" "$ACL"
	rm "$TPG/lun/lun_0/ram"
	rmdir "$TPG/lun/lun_0" "$TPG" "${TPG%/*}" $TARGET/srpt $BACKSTORE "${BACKSTORE%/*}"
	modprobe -r ib_srpt brd
}

# disk_verifies USE_SRQ
disk_verifies() {
	srp_target_up "$1"
	# If it cannot make an SRQ, ib_srpt goes on without one and does not say so.
	equal "$(rdma resource show srq dev "$B" | grep -c ib_srpt || :)" "$1" "the number of SRQs"
	srp_connect
	crosses "$A" "$B" $((16 << 20)) crosses "$B" "$A" $((16 << 20)) fio_verify 16M
	crosses "$A" "$B" $((1 << 20)) fio_verify 1M --bsrange=512-4k
	cmp -n 16M "$DISK" /dev/ram0
}

without_srq() {
	disk_verifies 0
	srp_down
}

# The session stays up, so this scenario must be the guest's last. A channel that uses an SRQ has
# no cache of request buffers, yet on closing it ib_srpt of Linux 6.12 calls srpt_cache_put() for
# that cache. The kernel then warns, under mlx4 too, and the lab fails any run with a warning.
with_srq() { disk_verifies 1; }

# ib_srpt asks every port for its GID, and refuses the whole card if one port does not answer.
beside_ethernet() {
	shows "$B" ports/2/link_layer=Ethernet
	without_srq
}

if [[ ${MACHINE:-} == ethernet ]]; then
	check "a card with one Ethernet port serves a disk on its InfiniBand port" beside_ethernet
else
	check "fio verifies a disk" without_srq
	check "fio verifies a disk whose target uses an SRQ" with_srq
fi
