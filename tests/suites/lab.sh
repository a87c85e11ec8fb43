# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# tools/lab does what Documentation/lab.rst says.

step "the lab's tests" tests/host/lab
step "the lab of other projects" tests/host/lab-users
