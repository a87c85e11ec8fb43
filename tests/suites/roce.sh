# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# RoCE on both drivers: against rdma_rxe, on bonds, and storage and MPI between two hosts.

readonly ROCE_HOSTS='--hosts 2 --no-ip --cards 1 --ethernet 2 --no-sm'
readonly ROCE_PACKAGES='netpipe-openmpi nfs-kernel-server open-iscsi openmpi-bin'

guest "--driver mlx4 --ethernet 2 --nic" roce-ports
for driver in mlx4 hermon; do
	guest "--driver none,$driver $ROCE_HOSTS --nic" roce-rxe
	guest "--driver $driver --card cx3 --ethernet 2 --nic --append MACHINE=cx3" roce-ports
	guest "--driver $driver --ethernet 1,2" roce-ports-bond
	guest "--driver $driver,mlx4 $ROCE_HOSTS --packages '$ROCE_PACKAGES' \
		--append MACHINE=roce" recipes roce-hosts hosts-mpi roce-hosts-versions
done
for kernel in 6.1 latest; do guest "--kernel $kernel --ethernet 2 --nic" roce-ports; done
