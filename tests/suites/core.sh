# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job. Stock mlx4 goes first: it is what makes the emulator evidence.

guest "--driver mlx4" fabric pingpong ipoib nvme reload mlx4
guest "--driver hermon" fabric pingpong ipoib nvme reload
