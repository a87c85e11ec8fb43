# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Firmware refuses each command in turn.

# shellcheck source=tests/scenarios/lib/fail-each.sh
. tests/scenarios/lib/fail-each.sh

readonly INTERNAL_ERROR=1

port=$(grep -lx emulator /sys/class/virtio-ports/*/name)
port=${port%/name}

# As lab-emu, without a process. Sets ANSWER.
emu() { { echo "$*" >&0 && read -r _ ANSWER; } <>"/dev/${port##*/}"; }

arm() { emu fail 1 "any:$1" $INTERNAL_ERROR; }

struck() {
	emu struck 1
	echo "$ANSWER"
	[[ $ANSWER != none ]]
}

each_in_turn "a refusal"
