#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# dracut --add hermon-nvmf: gives every card to ib_hermon, for a root file system on NVMe over RDMA.
# dracut's own modules set the address and connect.

# Only on request.
check() { return 255; }

depends() { echo network nvmf; }

installkernel() { hostonly='' instmods -c ib_hermon ib_ipoib nvme_rdma; }

install() {
	mkdir -p "${initdir:?}"/etc/{modprobe.d,cmdline.d}
	echo 'blacklist mlx4_core' >"$initdir/etc/modprobe.d/hermon-nvmf.conf"
	# The nvmf module asks for the network only for TCP.
	echo 'rd.driver.pre=ib_hermon,ib_ipoib,nvme_rdma rd.neednet=1' \
		>"$initdir/etc/cmdline.d/95-hermon-nvmf.conf"
}
