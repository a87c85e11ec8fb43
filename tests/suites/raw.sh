# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Raw Ethernet on both drivers: DPDK, flow rules and managed steering; PFC and ETS.

for driver in mlx4 hermon; do
	guest "--driver $driver --ethernet 2 --nic --append MACHINE=managed" raw-rules eth-traffic
	guest "--driver $driver --cards 1 --ethernet 2 --nic --no-sm" dcb
	for ports in 1,2 2; do
		guest "--driver $driver --cards 1 --ethernet $ports --nic --no-sm \
			--append MACHINE=ports${ports/,/+} --packages 'dpdk-dev librte-net-mlx4-25'" raw-dpdk
	done
done
