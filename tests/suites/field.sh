# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Failures that owners have reported, on each generation of card.

for card in cx cx2 cx3 cx3pro; do
	guest "--card $card --append MACHINE=$card" field
done
guest "--iommu --append MACHINE=iommu" leftovers
for kernel in 6.1 latest; do
	guest "--kernel $kernel" probe
done
