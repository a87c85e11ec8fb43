# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# arm64 with both page sizes, and a machine that is big-endian and has 32 bits.

step "cross-compiling" tools/lab cross
