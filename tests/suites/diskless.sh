# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A node boots by iPXE over IPoIB, with its root on NVMe-oF, and survives crashes of its card.

readonly DISKLESS=build/diskless

# The generators read only the system's own directories, so the parts go in by way of a package.
# shellcheck disable=SC2016 # the lab's shell expands it
make_images() {
	rm -rf $DISKLESS
	tools/lab run --driver none -- true && tools/lab exec -- sh -ec '
		make -s install DESTDIR=$0/parts PREFIX=/usr
		rm -r $0/parts/usr/src $0/parts/usr/share/hermon-lab
		install -D -t $0/parts/usr/lib/modules/$(ls /lib/modules)/updates \
			build/kernel-6.12/staged-yes/updates/ib_hermon.ko
		printf "#!/bin/sh\ndepmod \$(ls /lib/modules)\n" | install -D /dev/stdin $0/parts/DEBIAN/postinst
		printf "%s\n" "Package: parts" "Version: 1" "Architecture: all" "Maintainer: none" \
			"Description: for a test" >$0/parts/DEBIAN/control
		SOURCE_DATE_EPOCH=0 dpkg-deb --root-owner-group -b $0/parts $0/parts.deb' $DISKLESS &&
		tools/lab exec --packages "initramfs-tools-core dracut-core dracut-network jq zstd e2fsprogs
			systemd-sysv $DISKLESS/parts.deb" -- sh -ec '
			export TMPDIR=/tmp
			cp -r /etc/initramfs-tools /tmp/settings
			printf "%s\n" HERMON_NVMF=y MODULES=list >/tmp/settings/conf.d/diskless
			echo ext4 >>/tmp/settings/modules
			mkinitramfs -d /tmp/settings -o $0/initramfs-tools.img $(ls /lib/modules)
			dracut --no-hostonly --tmpdir /tmp --add hermon-nvmf --drivers "ext4 crc32c" \
				--omit "kernel-modules-extra qemu qemu-net i18n" \
				$0/dracut.img $(ls /lib/modules)' $DISKLESS
}

step "making the images" one_check "diskless: both generators make an initramfs" make_images
guest "--hosts 2 --cards 1 --driver hermon,ipxe --timeout 2000 --packages 'dnsmasq-base e2fsprogs'" \
	diskless
