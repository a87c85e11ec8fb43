# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A kernel that UEFI Secure Boot has locked down. Needs --secure-boot and --driver none.

is_locked_down() {
	contains "$(dmesg)" 'Secure boot enabled'
	mount -t securityfs security /sys/kernel/security
	contains "$(</sys/kernel/security/lockdown)" '\[integrity\]'
}

needs_the_signature() {
	modprobe ib_uverbs
	objcopy /lab/updates/ib_hermon.ko /tmp/unsigned.ko
	refused 'Key was rejected by service' insmod /tmp/unsigned.ko
	equal "$(modinfo -F signer ib_hermon)" hermon-lab
}

check "the kernel is locked down" is_locked_down
check "it refuses the module without its signature" needs_the_signature
