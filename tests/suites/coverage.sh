# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The suites "debug" and "faults", and how many lines they reach.

rm -rf build/coverage
# shellcheck source=tests/suites/debug.sh
. tests/suites/debug.sh
# shellcheck source=tests/suites/faults.sh
. tests/suites/faults.sh
wait
step "counting lines" tools/lab exec -- \
	tests/compare/coverage.py build/coverage build/kernel-debug/src
