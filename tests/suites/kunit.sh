# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The driver's KUnit suites, on the debug kernel.

guest "--kernel debug --driver none --cpus 1 --cards 1 --append DRIVER=hermon" kunit
