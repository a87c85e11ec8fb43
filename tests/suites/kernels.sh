# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The core scenarios on the oldest and the newest kernel. A compiler's warning fails the build.

for kernel in 6.1 latest; do
	guest "--kernel $kernel --append RELOADS=1" fabric pingpong ipoib nvme reload
done
