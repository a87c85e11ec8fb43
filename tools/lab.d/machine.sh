# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # job.sh has the options
# QEMU's command line for a host. Each function adds to the array qemu.

# Self-tests and devices that a guest has no use for, and that are slow to set up without KVM.
readonly QUICK_BOOT='cryptomgr.notests no_timer_check initcall_blacklist=init_encrypted,jent_mod_init'

# add_virtio NAME DEVICE
# Linux's 9p transport cannot set its device up again after a suspend, so the device must keep
# its state. QEMU offers that only behind a PCIe port. Those come after the cards' ports, so that
# the cards keep their addresses.
add_virtio() {
	if [[ $suspend == no ]]; then
		qemu+=(-device "$2")
		return
	fi
	qemu+=(-device "pcie-root-port,id=port-$1,chassis=$virtio_slot,addr=$(printf %x "$virtio_slot")"
		-device "$2,bus=port-$1,x-pcie-pm-no-soft-reset=on")
	virtio_slot=$((virtio_slot + 1))
}

# export_dir TAG DIR [OPTIONS]
export_dir() {
	qemu+=(-fsdev "local,id=$1,path=$2,security_model=none,multidevs=remap${3:+,$3}")
	add_virtio "$1" "virtio-9p-pci,fsdev=$1,mount_tag=$1"
}

# add_port NAME BACKEND PATH
# QEMU announces all ports of a controller at once, and loses what the guest has no room for.
add_port() {
	local bus=serial$((num_ports / 8))

	((num_ports++ % 8)) || add_virtio "$bus" "virtio-serial-pci,id=$bus"
	qemu+=(-chardev "$2,id=$1,path=$3" -device "virtserialport,bus=$bus.0,chardev=$1,name=$1")
}

# add_cards HOST
add_cards() {
	local i

	for ((i = 0; i < cards; i++)); do
		qemu+=(-device "pcie-root-port,id=slot$i,chassis=$((i + 1))" -device
			"{'driver': 'vfio-user-pci', 'bus': 'slot$i', 'rombar': 0, 'x-msg-timeout': 60000,
			  'socket': {'type': 'unix', 'path': '/tmp/card$((($1 - 1) * cards + i))'}}")
	done
}

# With no offloads on its backend, the guest's own stack makes and checks every checksum.
# The NIC must not keep its state over a suspend: Linux would then go on sending while the NIC is
# powered down, and after one lost notification its queue never runs again. Linux does not restore
# the NIC's VLAN filter when it wakes, so the NIC has none.
add_nic() {
	qemu+=(-netdev "stream,id=nic,server=off,addr.type=unix,addr.path=/tmp/nic"
		-device "virtio-net-pci,netdev=nic,romfile=,ctrl_vlan=off,mac=02:00:00:00:00:01")
}

# The firmware trusts Debian's shim, and the shim is told to trust a key that signs the modules.
enrol_key() {
	local module

	openssl req -new -x509 -newkey rsa:2048 -nodes -subj /CN=hermon-lab -keyout /tmp/key.pem \
		-outform der -out /tmp/key.der
	virt-fw-vars --input /usr/share/OVMF/OVMF_VARS_4M.ms.fd --output /tmp/variables \
		--add-mok "$(</proc/sys/kernel/random/uuid)" /tmp/key.der
	for module in /lab/updates/*.ko; do
		[[ ! -f $module ]] ||
			"/lib/modules/$release/build/scripts/sign-file" sha256 /tmp/{key.pem,key.der} "$module"
	done
}

# Begins the array.
# start_qemu [MACHINE OPTIONS]
start_qemu() {
	local program=x86_64 machine=q35,sata=off,smbus=off cpu=(-accel tcg -cpu Nehalem)

	if [[ $kernel == arm64 ]]; then
		program=aarch64 machine=virt,gic-version=3 cpu=(-accel tcg -cpu neoverse-n1)
	elif [[ -e /dev/kvm && $icount == no ]]; then
		cpu=(-accel kvm -cpu host)
	fi
	qemu=("qemu-system-$program" -nodefaults -nic none -display none -no-reboot "${cpu[@]}"
		-M "$machine,memory-backend=ram${1:+,$1}" -m "$memory"
		-object "memory-backend-memfd,id=ram,size=${memory}M,share=on")
}

# add_uefi DIRECTORY KERNEL_ARGS: the firmware starts the shim, the shim GRUB, and GRUB the kernel.
add_uefi() {
	local words

	read -ra words <<<"$2"
	mkdir -p "$1"/disk/EFI/{BOOT,debian}
	cp /tmp/variables "$1"
	cp /usr/lib/shim/shimx64.efi.signed "$1/disk/EFI/BOOT/BOOTX64.EFI"
	cp /usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed "$1/disk/EFI/BOOT/grubx64.efi"
	cp /lab/{vmlinuz,initramfs.cpio} "$1/disk"
	printf '%s\n' "linux /vmlinuz ${words[*]@Q}" 'initrd /initramfs.cpio' boot \
		>"$1/disk/EFI/debian/grub.cfg"
	qemu+=(-M smm=on -global "driver=cfi.pflash01,property=secure,value=on"
		-drive "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.ms.fd"
		-drive "if=pflash,format=raw,file=$1/variables"
		-drive "if=none,id=disk,format=raw,readonly=on,file=fat:$1/disk"
		-device "virtio-blk-pci,drive=disk,addr=f,bootindex=0")
}

# add_kernel HOST
add_kernel() {
	local args="loglevel=5 panic=-1 oops=panic mitigations=off" image=/lab/vmlinuz
	local initrd=/lab/initramfs.cpio

	if [[ $kernel == arm64 ]]; then
		start_qemu
		args+=" console=ttyAMA0"
	else
		start_qemu i8042=off
		args+=" console=ttyS0 tsc=reliable"
	fi
	args+=" $QUICK_BOOT"
	((hosts == 1)) || args+=" LAB_HOST=$1"
	# nvme_rdma and nvmet_rdma map 16-byte buffers, and DMA debugging objects to two in a
	# cache line. Tracking their owners spreads them out.
	[[ $kernel != debug ]] || args+=" slub_debug=U,kmalloc-16"
	[[ $systemd == no ]] || args+=" systemd.mask=opensm.service systemd.getty_auto=0"
	[[ $iommu == no ]] || args+=" intel_iommu=on iommu.strict=1"
	if [[ $secure_boot == yes ]]; then
		add_uefi "/tmp/uefi$1" "$args$append"
		return
	fi
	# When a guest wakes from a suspend, QEMU would load vmlinux again, over the running kernel.
	[[ ! -f /lab/vmlinux || $suspend == yes ]] || image=/lab/vmlinux
	# The initramfs can load the driver sooner, but knows none of modprobe's settings.
	if [[ $driver == hermon && $systemd == no && ! $append =~ ib_|modprobe ]] &&
		! grep -rqs '^options ib_\|^blacklist ib_' /mnt/{etc,usr/lib}/modprobe.d; then
		initrd=/tmp/initramfs$1
		cat /lab/{initramfs,driver}.cpio >"$initrd"
	fi
	qemu+=(-kernel "$image" -initrd "$initrd" -append "$args$append")
}

# The first host has a pair of pipes to each other host, for lab-peer.
# add_peers HOST
add_peers() {
	local n

	if (($1 == 1)); then
		for ((n = 2; n <= hosts; n++)); do add_port "lab$n" pipe "/tmp/to$n"; done
	else
		add_port lab pipe "/tmp/from$1"
		add_port stop pipe "/tmp/stop$1"
	fi
}

# describe_machine HOST
describe_machine() {
	add_kernel "$1"
	qemu+=(-smp "$cpus" -chardev "file,id=console,path=${RESULTS[$1]}/console.log,append=on"
		-serial chardev:console)
	virtio_slot=16 num_ports=0
	# In caching mode the guest reports each mapping, which QEMU passes on to the emulator.
	[[ $iommu == no ]] || qemu+=(-device "intel-iommu,caching-mode=on,intremap=off")
	[[ $icount == no ]] || qemu+=(-icount shift=0)
	if (($1 == 1)); then
		add_port emulator socket /tmp/control
		((${#command[@]})) || qemu+=(-chardev "stdio,id=shell,signal=off" -serial chardev:shell)
	fi
	add_peers "$1"
	[[ $suspend == no ]] ||
		qemu+=(-qmp "pipe:/tmp/qmp$1")

	export_dir root /mnt readonly=on
	export_dir hermon /hermon readonly=on
	export_dir lab /lab
	[[ $KERNEL_ROOT == "$GUEST_ROOT" ]] || export_dir modules "$KERNEL_ROOT/lib/modules" readonly=on
	[[ -z $share ]] || export_dir share /share
	[[ $workdir == /hermon ]] || export_dir project /project
	add_cards "$1"
	[[ $1 != 1 || $nic == no ]] || add_nic
}

# When iPXE's script ends, the BIOS finds nothing else to boot and restarts, which ends QEMU.
describe_ipxe_machine() {
	start_qemu graphics=off
	qemu+=(-boot reboot-timeout=0 -kernel /usr/lib/ipxe/ipxe.lkrn -initrd /lab/ipxe/script
		-serial file:/lab/ipxe/console)
	add_cards 2
}
