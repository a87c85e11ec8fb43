# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every verb and advertised size from user space, on both drivers.

guest "--driver mlx4" verbs
guest "--driver hermon" verbs
