# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Topologies on both drivers: what monitoring sees of faults, and routing a fat tree.

mkdir -p build
tests/helpers/fat-tree 648 >build/fat-tree
for driver in mlx4 hermon; do
	guest "--driver $driver --topology emu/tests/mixed.topology --packages prometheus-node-exporter" \
		topology
	guest "--driver $driver --topology build/fat-tree --cards 2 --attach 'node1 node648' --no-sm" \
		fat-tree
done
