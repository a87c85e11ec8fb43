# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The own tests of the test runners and the layer checker, and that all files that tests name exist.

step "the runners' tests" tests/host/runners
step "the tests' references" tests/host/references
step "the checker of the driver's layers" tests/host/layers
