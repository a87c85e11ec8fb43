# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# XDP and AF_XDP on mlx4_en and ib_hermon, on every kernel, and before xdp-tools and Linux's tests.

readonly XDP_OPTIONS='--cards 1 --ethernet 2 --nic --no-sm'
# The debug kernel has no bpf(2). With these, the card or the driver cannot use freed memory unseen.
readonly XDP_CHECKS="--iommu --append 'slub_debug=FZP STRIDE=3'"
XDP_PACKAGES='linux-source-7.3 clang libbpf-dev bpftool python3-yaml python3-jsonschema socat'

# Linux 6.12 has no selftests for a driver's XDP, so these come from the newest kernel's source.
unpack_xdp_selftests() {
	local tests=tools/testing/selftests

	[[ ! -x build/xdp-selftests/$tests/net/lib/xdp_helper ]] || return 0
	mkdir -p build/xdp-selftests
	tools/lab exec --kernel latest --packages "$XDP_PACKAGES" -- sh -ec "cd build/xdp-selftests
		tar -xf /usr/src/linux-source-7.3.tar.xz --strip-components=1 --no-same-owner \
			$(echo linux-source-7.3/{Documentation/netlink,tools/net/ynl}) \
			$(echo linux-source-7.3/$tests/{drivers/net,net/lib})
		cd $tests/net/lib
		for name in xdp_dummy xdp_metadata xdp_native; do
			clang -O2 -g --target=bpf -I /usr/include/x86_64-linux-gnu -c \$name.bpf.c
		done
		gcc -o xdp_helper xdp_helper.c"
}

step "unpacking the selftests" one_check "xdp: Linux's selftests are unpacked" unpack_xdp_selftests
guest "--driver mlx4 $XDP_OPTIONS" xdp xdp-programs xdp-faults
guest "$XDP_OPTIONS $XDP_CHECKS" xdp xdp-programs xdp-sockets
guest "$XDP_OPTIONS $XDP_CHECKS" xdp-faults
for driver in mlx4 hermon; do
	guest "--driver $driver $XDP_OPTIONS --packages xdp-tools" xdp-tools
	guest "--driver $driver --kernel latest --icount $XDP_OPTIONS --packages '$XDP_PACKAGES'" \
		xdp-selftests
done
for kernel in 6.1 latest; do
	guest "--kernel $kernel $XDP_OPTIONS --iommu --append STRIDE=11" \
		xdp xdp-programs xdp-sockets xdp-faults
done
# Every DMA goes through a bounce buffer, so a missing sync shows as wrong bytes.
guest "$XDP_OPTIONS --append 'swiotlb=131072,force MACHINE=swiotlb'" xdp
