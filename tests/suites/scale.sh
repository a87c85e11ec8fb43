# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every advertised count of objects, and what each object costs.
# mlx4 does not reach all of its own counts, so this is for ib_hermon alone.

guest "--driver hermon --memory 6G --timeout 7200" scale
