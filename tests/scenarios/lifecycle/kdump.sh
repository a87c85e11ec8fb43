# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A real crash, with traffic running. The capture kernel runs this scenario again, from the top.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

# The lab's initramfs loads all that is in /modules, before there is any root.
make_initramfs() {
	local order=900 file

	mkdir -p /tmp/extra/modules
	modprobe --show-depends ib_hermon | while read -r _ file _; do
		xzcat -f "$file" >/tmp/extra/modules/$order.ko
		order=$((order + 1))
	done
	cp /lab/initramfs.cpio /tmp/initramfs
	(cd /tmp/extra && find modules | cpio --quiet -o -H newc) >>/tmp/initramfs
}

crash() {
	shows "$A" "limits/num_comp_vectors=$(nproc)"
	make_initramfs
	kexec --load-panic --kexec-syscall /lab/vmlinuz --initrd /tmp/initramfs \
		--append "$(sed 's/crashkernel=[^ ]*//' /proc/cmdline) nr_cpus=1 irqpoll reset_devices"
	ib_write_bw -d "$B" --run_infinitely &
	eventually 60 listening 18515
	ib_write_bw -d "$A" --run_infinitely 127.0.0.1 &
	eventually 60 has_sent
	# This panic is intended, so the lab must not see it on the console.
	echo 0 >/proc/sys/kernel/printk
	echo c >/proc/sysrq-trigger
}

has_sent() { (($(counter "$A" 1 port_xmit_data) > 1 << 20)); }

chose_minimal() {
	local log

	log=$(dmesg)
	equal "$(grep -c 'taking the card over from the kernel that crashed' <<<"$log")" 2
	contains "$log" "$B: .* 1 completion vectors, minimal profile"
	# EVM logs this when the root is mounted, so the driver was loaded before that.
	contains "${log//$'\n'/ }" 'minimal profile.*evm: overlay'
	shows "$A" icm/qpc/entries=256 limits/num_comp_vectors=1
	contains "$(devlink dev param show "pci/$(pci_of "$A")" name minimal_profile)" 'value true'
}

if [[ ! -e /proc/vmcore ]]; then
	# This returns only if the kernel has not crashed.
	check "the kernel crashes into a capture kernel" crash
	tap_result 1 "the capture kernel runs"
	skip_rest "there is no capture kernel"
fi
check "from the initramfs, the driver takes the cards over with the minimal profile" chose_minimal
check "IPoIB works in the capture kernel" ping_works
check "NVMe-oF works in the capture kernel" disk_works 4
