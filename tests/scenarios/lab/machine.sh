# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The machine is what --kernel rt or --kernel arm64 promises.

case $LAB_KERNEL in
rt) check "the kernel is PREEMPT_RT" equal "$(</sys/kernel/realtime)" 1 ;;
arm64) check "it is arm64, with pages of 16 KiB" \
	equal "$(uname -m) $(getconf PAGESIZE)" "aarch64 16384" ;;
esac
