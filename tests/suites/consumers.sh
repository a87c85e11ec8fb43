# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# IPoIB, NVMe-oF and subnet management in depth, on one host.

for driver in mlx4 hermon; do
	guest "--driver $driver --cpus 3" ipoib-features nvme-queues subnet
done
