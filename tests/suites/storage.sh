# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The kernel's other storage protocols: SRP, and NFS over RDMA.

guest "--driver mlx4 --packages nfs-kernel-server" nfs srp
guest "--driver hermon --packages nfs-kernel-server" nfs srp
# Not on mlx4: without mlx4_en its Ethernet port has no GID, and ib_srpt refuses the card.
guest "--driver hermon --emu '--ethernet 2' --append MACHINE=ethernet" srp
