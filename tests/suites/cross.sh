# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The driver compiles for arm64 and for 32-bit, big-endian PowerPC.

step "cross-compiling" tools/lab cross
