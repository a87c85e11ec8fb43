# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job on stock mlx4 and on ib_hermon.
# mlx4 passing it is what makes results from the emulator count as evidence.

guest "--driver mlx4 --append RELOADS=2" fabric pingpong ipoib nvme reload use mlx4
guest "--driver hermon --append RELOADS=3" fabric pingpong ipoib nvme reload
