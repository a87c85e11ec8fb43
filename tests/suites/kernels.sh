# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job in full on the oldest and the newest kernel.

for kernel in 6.1 latest; do
	guest "--kernel $kernel --append RELOADS=1" fabric pingpong ipoib nvme reload
done
