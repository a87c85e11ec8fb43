# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A short tour of the main job, on a machine that differs from the usual one. MACHINE says how.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

ports() { rdma link | grep -c "$B/.* state $1 "; }
msix_vectors() { find "/sys/class/infiniband/$B/device/msi_irqs" -type f 2>/dev/null | wc -l; }

# mlx4 uses INTx when it cannot have two MSI-X vectors.
has_vectors() {
	if [[ $DRIVER == mlx4 && $1 == 1 ]]; then set -- 0; fi
	equal "$(msix_vectors || true)" "$1" "the number of MSI-X vectors"
}

is_as_described() {
	local trait

	for trait in ${MACHINE//+/ }; do
		case $trait in
		one-port) equal "$(ports ACTIVE),$(ports DOWN || true)" 1,0 ;;
		ethernet) equal "$(ports ACTIVE),$(value "$B" ports/2/link_layer)" 1,Ethernet ;;
		vectors-*) has_vectors "${trait#*-}" ;;
		intx) has_vectors 0 ;;
		iommu) shows "$B" device/iommu_group/type=DMA ;;
		delays) ;;
		*) equal "$LAB_CARD" "$trait" ;;
		esac
	done
}

reloads() {
	reload_driver
	b_works
}

check "the machine is as described" is_as_described
check "events arrive on every completion vector" \
	build/verbs-test "$DRIVER" "$A" "$B" 'cq:each completion vector'
check "IPoIB carries a ping" ping_works
check "fio verifies an NVMe-oF disk" disk_works 4
check "the cards work after an unload and a load" reloads
