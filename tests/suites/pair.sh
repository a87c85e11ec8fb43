# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Two hosts, one with each driver: IPoIB, lossy NVMe-oF, and the recipes.

guest "--hosts 2 --no-ip --cards 1 --driver hermon,mlx4" pair recipes
