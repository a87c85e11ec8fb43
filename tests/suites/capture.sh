# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# tshark reads the packets of a ConnectX with INTx and an IOMMU, Ethernet frames and RoCE.

capture_and_read() {
	local dir

	dir=$(mktemp -d build/capture.XXXXXX)
	tap_start
	tap_run "the guest" tools/lab run --card cx --iommu --share "$dir" \
		--append 'pci=nomsi MACHINE=cx+iommu+intx' --emu '--capture /share/fabric.pcap' -- \
		tests/guest/run tour
	tap_run tshark tools/lab exec --packages tshark -- \
		tests/host/dissect-capture "$dir/fabric.pcap" 'SubnSet\(PortInfo' MCMemberRecord \
		:arp :icmp 'CM: ConnectRequest' 'CM: ReadyToUse' ':nvme-rdma.*NVMe '{Write,Read}
	rm -r "$dir"
	tap_end
}

capture_ethernet() {
	local dir

	dir=$(mktemp -d build/capture.XXXXXX)
	tap_start
	tap_run "the guest" tools/lab run --cards 1 --ethernet 2 --nic --no-sm --iommu --share "$dir" \
		--append MACHINE=iommu --emu '--capture /share/frames.pcap' -- tests/guest/run eth-traffic
	tap_run tshark tools/lab exec --packages tshark -- \
		tests/host/dissect-capture "$dir/frames.pcap" eth:ethertype:{arp,ip:icmp,ipv6:tcp,vlan}
	rm -r "$dir"
	tap_end
}

capture_roce() {
	local dir

	dir=$(mktemp -d build/capture.XXXXXX)
	tap_start
	tap_run "the guest" tools/lab run --ethernet 2 --nic --iommu --share "$dir" \
		--append MACHINE=iommu --emu '--capture /share/roce.pcap' -- tests/guest/run roce-ports
	tap_run tshark tools/lab exec --packages tshark -- tests/host/dissect-capture "$dir/roce.pcap" \
		eth:ethertype:{,ip:udp:}infiniband'.*'{'CM: ConnectRequest','RDMA Read Response','RDMA Write'} \
		vlan:ethertype:ip:udp:infiniband
	rm -r "$dir"
	tap_end
}

beside "a capture of RoCE" capture_roce
beside "a capture of Ethernet" capture_ethernet
beside "a capture of IPoIB, the CM and NVMe-oF" capture_and_read
