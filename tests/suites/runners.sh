# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The test runners' own tests, and that all files that tests name exist.

step "the runners' tests" tests/host/runners
step "the tests' references" tests/host/references
