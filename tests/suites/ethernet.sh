# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Ethernet on mlx4_en, iPXE and ib_hermon: every generation and kernel, and what is stacked on it.

readonly NIC_OPTIONS='--cards 1 --nic --no-sm'

# Linux's selftests come from Debian's source package. In 6.12, csum.py uses a name for the far
# interface that its library does not define, so that name is filled in.
unpack_selftests() {
	local tests=tools/testing/selftests

	[[ ! -x build/selftests/$tests/net/lib/csum ]] || return 0
	mkdir -p build/selftests
	tools/lab exec -- sh -ec "cd build/selftests
		tar -xf /usr/src/linux-source-6.12.tar.xz --strip-components=1 --no-same-owner \
			$(echo linux-source-6.12/{Documentation/netlink,tools/net/ynl}) \
			$(echo linux-source-6.12/$tests/{drivers/net,net,kselftest.h})
		sed -i 's/{cfg.remote_ifname}/nic/' $tests/drivers/net/hw/csum.py
		gcc -I $tests -o $tests/net/lib/csum $tests/net/lib/csum.c"
}

step "unpacking the selftests" one_check "ethernet: Linux's selftests are unpacked" unpack_selftests
for driver in mlx4 hermon; do
	guest "--driver $driver $NIC_OPTIONS --ethernet 1,2 \
		--packages 'python3-yaml python3-jsonschema socat iperf3 jq netsniff-ng'" eth-selftests
done
guest "--driver mlx4 $NIC_OPTIONS --ethernet 2" eth-traffic eth-settings eth-faults port-types eth-use
guest "--driver hermon --ethernet 2 --nic --append STRIDE=3" eth-sweeps eth-stack
guest "--driver mlx4 --ethernet 2 --nic" eth-stack
for driver in mlx4 hermon; do
	# The ConnectX has only A0 steering, and its ports must have the same type.
	for card in cx cx2 cx3en; do
		guest "--driver $driver $NIC_OPTIONS --card $card --ethernet 1,2 --append MACHINE=$card" \
			eth-traffic
	done
done
for kernel in 6.1 latest; do
	guest "--kernel $kernel $NIC_OPTIONS --ethernet 2" eth-traffic eth-settings eth-faults port-types
done
for drivers in mlx4,mlx4 hermon,mlx4; do
	guest "--hosts 2 --no-ip --driver $drivers $NIC_OPTIONS --ethernet 2 --packages 'iperf3 linuxptp'" \
		eth-judges
done
guest "--hosts 2 --driver none,ipxe $NIC_OPTIONS --ethernet 1 --packages dnsmasq-base" ipxe
guest "--systemd --cards 1 --ethernet 1,2" eth-names
# A made-up card with the PCI id of a ConnectX-2 EN.
sed 's/^\(pci_config *00\) .*/\1 675015b3 sum=any/' emu/tests/odd.report >build/en.report
guest "$NIC_OPTIONS --card build/en.report --ethernet 1,2 --append MACHINE=6750" eth-traffic
guest "--cards 1 --ethernet 2 --nic --no-sm --suspend --append MACHINE=suspend" eth-faults
