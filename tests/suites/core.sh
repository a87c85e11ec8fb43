# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job. Stock mlx4 goes first: it is what makes the emulator evidence.

guest "--driver mlx4 --append RELOADS=2" fabric pingpong ipoib nvme reload use mlx4
guest "--driver hermon" fabric pingpong ipoib nvme reload
