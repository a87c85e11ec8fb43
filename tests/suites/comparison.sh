# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The comparison of "make parity" finds faults in made-up records.

step "the comparison's own tests" tools/lab exec -- tests/compare/parity/selftest.py
