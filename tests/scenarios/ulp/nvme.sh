# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# NVMe over Fabrics: the host on card A, the target on card B.

disk_verifies() {
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A"
	crosses "$A" "$B" $((32 << 20)) crosses "$B" "$A" $((32 << 20)) fio_verify 32M
	crosses "$A" "$B" $((2 << 20)) fio_verify 2M --bsrange=4k-4k
	crosses "$A" "$B" $((8 << 20)) fio_verify 8M --bsrange=1M-1M
	# What the host sees is what the target holds.
	cmp -n 32M "$DISK" /dev/ram0
}

ipoib_up "$A" "$B"
check "fio verifies blocks of 4 KiB to 1 MiB" disk_verifies
nvme_disconnect >/dev/null
nvme_target_down
ipoib_down
