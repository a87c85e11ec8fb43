# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# mlx4 must handle the emulator's faults as it does a real card's. The last check leaves card B
# with ib_hermon.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

ordered_failure() {
	lab-emu fail 1 SW2HW_SRQ 8
	not ibv_srq_pingpong -d "$B"
	is_logged 'command 0x35 failed: fw status = 0x8'
}

crash() {
	lab-emu crash 1
	eventually 60 is_logged 'mlx4_restart_one was ended, ret=0'
	is_logged 'buf[09]: 00000804'
	b_works
}

switches_by_the_advice() {
	local out pci

	pci=$(pci_of "$B")
	contains "$(hermonctl status --json "$B")" '"id": "mlx4"'
	out=$(hermonctl status "$B")
	contains "$out" "^! $B: the card is bound to mlx4_core"
	contains "$out" 'firmware 2\.42\.5000'
	eval "$(grep -o 'hermonctl use .*' <<<"$out")"
	contains "$(hermonctl status "$pci")" "^hermon_0: .* running$"
	lab-wait active
	B=hermon_0 one_round_trip
}

check "mlx4 logs a command that the emulator was told to fail" ordered_failure
check "mlx4 finds a firmware crash, and restarts the card" crash
check "hermonctl says that mlx4 holds the card, and its advice switches it" switches_by_the_advice
