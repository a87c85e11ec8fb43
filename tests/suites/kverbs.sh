# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Verbs as kernel consumers use them.

guest "--driver mlx4" kverbs
guest "--driver hermon" kverbs
