# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The comparison of "make parity" must find faults in made-up records. No guest boots.

step "the comparison's own tests" tools/lab exec -- tests/compare/parity/selftest.py
