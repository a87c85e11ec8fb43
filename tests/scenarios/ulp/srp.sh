# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# SCSI over RDMA: ib_srp on card A, ib_srpt on card B.

# shellcheck source=tests/scenarios/lib/srp.sh
. tests/scenarios/lib/srp.sh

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
