# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The emulator's unit tests, under ASan and UBSan.

# A sanitizer can find a leak after the last test. That shows in the exit status.
emulator_tests() {
	tap_start
	if tools/lab exec -- make -s -j"$(nproc)" build/emu-tests; then
		tap_run "emu-tests" tools/lab exec -- build/emu-tests
		tap_run "the command line" tools/lab exec -- emu/tests/command-line
	else
		tap_result 1 "emulator: the tests build"
	fi
	tap_end
}

beside "the emulator's tests" emulator_tests
