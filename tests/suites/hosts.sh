# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# iperf3, NVMe-oF and Open MPI between two hosts, with each mix of drivers.

for drivers in mlx4,mlx4 hermon,hermon hermon,mlx4 mlx4,hermon; do
	guest "--hosts 2 --no-ip --cards 1 --driver $drivers --packages 'iperf3 netpipe-openmpi openmpi-bin'" \
		hosts-ipoib hosts-nvme hosts-mpi
done
