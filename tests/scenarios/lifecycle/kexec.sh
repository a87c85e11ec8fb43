# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A shutdown under I/O, by kexec. The next kernel runs this scenario again, from the top.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

leave() {
	kexec --load --kexec-syscall /lab/vmlinuz --initrd /lab/initramfs.cpio \
		--append "$(</proc/cmdline) AFTER_KEXEC=1"
	start_consumers
	kexec --exec --no-ifdown
}

if [[ ${AFTER_KEXEC:-} ]]; then
	# If the first kernel had kept a card's ownership semaphore, this guest's set-up would have failed.
	fault "a shutdown waits for no consumer, and the next kernel has the cards" disk_works 4
else
	# This returns only if kexec has not worked.
	check "the kernel is replaced" leave
	tap_result 1 "the next kernel runs"
fi
