# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The kernel's other storage protocols: SRP, and NFS over RDMA.

guest "--driver mlx4 --packages nfs-kernel-server" srp nfs
guest "--driver hermon --packages nfs-kernel-server" srp nfs
