# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# ib_hermon against mlx4 on two hosts. The suite "hosts" is the long form.

guest "--hosts 2 --cards 1 --driver hermon,mlx4" pair recipes
