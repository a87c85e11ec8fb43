# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# All that runs on the debug kernel, and the share of the driver's lines that it reaches.

rm -rf build/coverage
# shellcheck source=tests/suites/debug.sh
. tests/suites/debug.sh
# shellcheck source=tests/suites/faults.sh
. tests/suites/faults.sh
wait
step "counting lines" tools/lab exec -- tests/compare/coverage.py build/coverage build/kernel-debug/src
