# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Firmware refuses each command in turn.

# shellcheck source=tests/scenarios/lib/fail-each.sh
. tests/scenarios/lib/fail-each.sh

readonly INTERNAL_ERROR=1

arm() { ask_emulator fail 1 "any:$1" $INTERNAL_ERROR; }

triggered() {
	ask_emulator struck 1
	echo "$ANSWER"
	[[ $ANSWER != none ]]
}

each_in_turn "a refused command"
