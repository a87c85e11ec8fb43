# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job in full, with ten reloads, on each of the three kernels.

for kernel in 6.1 6.12 latest; do
	guest "--kernel $kernel" fabric pingpong ipoib nvme reload
done
