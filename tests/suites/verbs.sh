# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every verb and every advertised size, from user space.

guest "--driver mlx4" verbs
guest "--driver hermon" verbs
