# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every kernel verb, from a test module, on both drivers.

guest "--driver mlx4" kverbs
guest "--driver hermon" kverbs
