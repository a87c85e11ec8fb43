# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# rdma-core's own tests, on both drivers.

guest "--driver mlx4" pyverbs
guest "--driver hermon" pyverbs
