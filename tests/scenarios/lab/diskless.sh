# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# iPXE boots the second host over IPoIB, onto a root file system that this host serves by NVMe-oF.
# tests/suites/diskless.sh makes the images. Needs dnsmasq-base and e2fsprogs.

readonly WWW=/tmp/www

make_root() {
	rm -rf /tmp/root
	mkdir -p /tmp/root/{bin,sbin,etc,dev,proc,sys,run,tmp,mnt}
	cp /usr/bin/busybox build/ledger /tmp/root/bin
	# shellcheck disable=SC2046 # several files
	cp --parents -L $(ldd build/ledger | grep -o '/[^ ]*') /etc/os-release /tmp/root
	cp tests/helpers/diskless-init /tmp/root/sbin/init
	mkfs.ext4 -qF -L diskless -d /tmp/root /dev/ram0
}

# The server's commands and iPXE's script are those of the manual.
start_servers() {
	modprobe ib_ipoib
	ip address replace "$IP_A/24" dev ib0
	ip link set ib0 up
	wait_carrier ib0
	nvme_target_up "$IP_A"
	mkdir -p $WWW
	cp /lab/vmlinuz $WWW
	sed -n '/^  #!ipxe/,/^  boot/s/^  //p' Documentation/diskless.rst |
		sed '/^kernel/s/$/ console=ttyS0 loglevel=5 panic=-1 mitigations=off tsc=reliable mem=400M/' \
			>$WWW/boot.ipxe
	sed -n "/^  server# /,/^$/{s/server# //; s|/srv/boot|$WWW|; p}" Documentation/diskless.rst | bash -e
	busybox nc -ll -p 7000 -e lab-emu crash 1 &
	eventually 60 listening 80
}

# boots GENERATOR
boots() {
	local console

	make_root
	cp "build/diskless/$1.img" $WWW/initrd.img
	console=$(lab-ipxe 'ifopen net0' 'iflinkwait --timeout 120000 net0' 'autoboot net0' | tee /dev/stderr)
	contains "$console" 'diskless: it has survived crash 3'
	contains "$console" 'diskless: the status is 0'
	equal "$(awk -f tools/lab.d/trouble.awk <<<"$console")" '' "the kernel's complaint"
}

start_servers
for generator in ${GENERATORS:-initramfs-tools dracut}; do
	LIMIT=900 check "with $generator, the node survives crashes, also while it swaps to that disk" \
		boots "$generator"
done
