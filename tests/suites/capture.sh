# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Wireshark must understand the fabric's packets. The run doubles as a sample of the suite "cards".

capture_and_read() {
	local dir status

	dir=$(mktemp -d build/capture.XXXXXX)
	tools/lab run --card cx --iommu --append 'pci=nomsi MACHINE=cx+iommu+intx' --share "$dir" \
		--emu '--capture /share/fabric.pcap' -- tests/guest/run tour &&
		tools/lab exec --packages tshark -- tests/host/dissect-capture "$dir/fabric.pcap"
	status=$?
	rm -r "$dir"
	return $status
}

beside "a capture of IPoIB, the CM and NVMe-oF" capture_and_read
