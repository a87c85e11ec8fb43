# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Firmware refuses each of card B's commands in turn. With STRIDE, a sample that SEED chooses.

# shellcheck source=tests/guest/fault-lib.sh
. tests/guest/fault-lib.sh

readonly STRIDE=${STRIDE:-1} INTERNAL_ERROR=1

# in_turn WORK AFTERWARDS: until WORK gives too few commands to reach the one that fails.
in_turn() {
	local nth=$((1 + ${SEED:-7} % STRIDE)) tried=0 command

	for ((; ; nth += STRIDE)); do
		lab-emu fail 1 "any:$nth" $INTERNAL_ERROR
		"$1" || :
		command=$(lab-emu struck 1)
		[[ $command != none ]] || break
		tally $((++tried))
		echo "command $nth is $command"
		"$2"
	done
	((tried)) || fail "no command was struck"
}

unbind_b() { echo "$PCI_B" >"/sys/bus/pci/drivers/$PCI_DRIVER/unbind"; }
bind_and_unbind() { rebind_b && unbind_b; }
nothing_is_left() { diff /tmp/things <(named_things); }

through_probe_and_removal() {
	local spare

	# Its sweeps would give commands too, and so change the count.
	lab-sm stop
	unbind_b
	named_things >/tmp/things
	spare=$(spare_kib)
	in_turn bind_and_unbind nothing_is_left
	# A card's firmware area alone is 6 MiB. KASAN's own books move by more than this.
	[[ $LAB_KERNEL == debug ]] || ((spare - $(spare_kib) < 2048))
	rebind_b
	lab-sm start
	b_works
}

selftest_b() { hermonctl selftest "$B" >/dev/null; }

# Not MTTs: after a restart, the kernel's rings may lie in other pieces.
holdings_of_b() {
	(cd "/sys/class/infiniband/$B" && grep . state usage/cur_* | grep -v cur_mtt) 2>&1
	pinned_pages
}

holds_as_before() { diff /tmp/things <(holdings_of_b); }

# A card that will not give an object back is restarted, and one that keeps dying is given up.
settles() {
	eventually 60 rests
	lab-wait active
}

rests() {
	! in_state "$PCI_B" failed || devlink dev reload "pci/$PCI_B"
	holds_as_before
}

through_each_verb() {
	holdings_of_b >/tmp/things
	in_turn selftest_b settles
	selftest_b
	holds_as_before
}

LIMIT=$((240 + 3600 / STRIDE)) fault "a refusal anywhere in probe or removal leaves nothing behind" \
	through_probe_and_removal
LIMIT=$((240 + 3600 / STRIDE)) fault "a refusal in any verb leaves nothing behind" through_each_verb
