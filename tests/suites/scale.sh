# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every advertised count. mlx4 does not reach all of its own, so this is for ib_hermon alone.

guest "--driver hermon --memory 6G --timeout 7200" scale
