# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The lab's own promises.

step "the lab's promises" tests/host/lab
