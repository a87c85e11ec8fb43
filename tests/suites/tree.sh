# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The driver inside a kernel's source, built in, under kunit.py.

step "kunit.py in a kernel tree" tests/host/packaging tree
