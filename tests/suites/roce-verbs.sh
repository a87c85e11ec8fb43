# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Our verbs suites and rdma-core's on RoCE ports, on both drivers.

for driver in mlx4 hermon; do
	options="--driver $driver --ethernet 1,2 --no-sm --timeout 1800"
	guest "$options" roce-verbs
	guest "$options" roce-kverbs roce-pyverbs
	# This card has only version 1.
	guest "$options --card cx3 --append MACHINE=cx3" roce-kverbs roce-verbs
done
