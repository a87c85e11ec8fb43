# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# An SRP target on card B, and its disk on card A.

readonly TARGET=/sys/kernel/config/target
readonly BACKSTORE=$TARGET/core/iblock_0/ram SERVICE=0000000000005e71

gid_of() { echo "$(<"/sys/class/infiniband/$1/ports/1/gids/0")"; }
srp_name_of() { gid_of "$1" | cut -d: -f5-; }

TPG=$TARGET/srpt/$(srp_name_of "$B")/tpgt_1
ACL=$TPG/acls/$(srp_name_of "$A")

# srp_target_up USE_SRQ: exports the block device SRP_RAM, or else a RAM disk.
srp_target_up() {
	[[ -e /dev/ram0 ]] || modprobe brd rd_nr=1 rd_size=65536
	modprobe target_core_iblock
	modprobe ib_srpt srpt_service_guid=0x$SERVICE
	mkdir -p $BACKSTORE
	echo "udev_path=${SRP_RAM:-/dev/ram0}" >$BACKSTORE/control
	echo 1 >$BACKSTORE/enable
	mkdir -p "$TPG/lun/lun_0"
	ln -s $BACKSTORE "$TPG/lun/lun_0/ram"
	mkdir -p "$ACL/lun_0"
	ln -s "$TPG/lun/lun_0" "$ACL/lun_0/lun"
	echo "$1" >"$TPG/attrib/use_srq"
	echo 1 >"$TPG/enable"
}

# shellcheck disable=SC2034 # the scenario reads it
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
