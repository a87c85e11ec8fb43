# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The emulator alone, under ASan and UBSan. No guest boots.

# A sanitizer can end the run at any point, or find a leak after the last test.
emulator_unit_tests() {
	tools/lab exec -- make -s -j"$(nproc)" build/emu-tests || return
	tools/lab exec -- build/emu-tests || { echo "not ok - emu-tests: exit status $?"; return 1; }
}

step "the emulator's unit tests" emulator_unit_tests
step "the emulator's command line" tools/lab exec -- emu/tests/command-line
