# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# tshark reads the packets of a ConnectX with INTx and an IOMMU.

capture_and_read() {
	local dir

	dir=$(mktemp -d build/capture.XXXXXX)
	tap_start
	tap_run "the guest" tools/lab run --card cx --iommu --share "$dir" \
		--append 'pci=nomsi MACHINE=cx+iommu+intx' --emu '--capture /share/fabric.pcap' -- \
		tests/guest/run tour
	tap_run tshark tools/lab exec --packages tshark -- \
		tests/host/dissect-capture "$dir/fabric.pcap"
	rm -r "$dir"
	tap_end
}

beside "a capture of IPoIB, the CM and NVMe-oF" capture_and_read
