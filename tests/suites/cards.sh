# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job on older cards, and with few ports, few vectors or INTx.

# tour DRIVER MACHINE "LAB OPTIONS"
tour() { guest "--driver $1 --append MACHINE=$2 $3" tour; }

for driver in mlx4 hermon; do
	for card in cx cx2 cx3; do
		guest "--driver $driver --card $card --append 'MACHINE=$card RELOADS=1'" \
			fabric pingpong ipoib nvme reload
	done
	guest "--driver $driver --card cx --append MACHINE=cx" narrow-counters
	tour $driver cx2+delays "--card cx2 --emu --delays"
	tour $driver one-port+vectors-2 "--emu '--ports 1 --vectors 2'"
	tour $driver ethernet "--emu '--ethernet 2'"
	tour $driver vectors-1 "--emu '--vectors 1'"
	tour $driver vectors-4 "--emu '--vectors 4' --cpus 4"
	tour $driver cx2+intx "--card cx2 --append pci=nomsi"
	tour $driver iommu --iommu
done
