# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Many threads at once, while events come late.

# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh

lab-emu interrupts 1 3000
FAULTS=1 cases races
lab-emu interrupts 1 0
