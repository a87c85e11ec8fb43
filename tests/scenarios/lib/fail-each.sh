# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Makes each of card B's commands or allocations fail in turn. With STRIDE, only a sample that
# SEED chooses. The loops start no process, which takes the debug kernel a third of a second.
#
# A scenario defines "arm NTH", and "struck", which fails if there were not that many.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

readonly STRIDE=${STRIDE:-1} SYSFS_B=/sys/class/infiniband/$B
# For whoever makes the call to fail it, if it is an allocation.
NTH_ALLOCATION=0

# in_turn WORK AFTERWARDS: until WORK does too little to reach the one that fails.
in_turn() {
	local nth=$((1 + ${SEED:-7} % STRIDE)) tried=0

	for ((; ; nth += STRIDE)); do
		echo "number $nth"
		arm $nth
		if "$1"; then struck || break; else struck || fail "it fails without a fault"; fi
		tally $((++tried))
		"$2"
	done
	((tried)) || fail "nothing was struck"
}

in_this_process() { ((NTH_ALLOCATION == 0)) || echo $NTH_ALLOCATION >/proc/self/fail-nth; }
unbind_b() { echo "$PCI_B" >"/sys/bus/pci/drivers/$PCI_DRIVER/unbind"; }

bind_and_unbind() {
	in_this_process
	echo "$PCI_B" >"/sys/bus/pci/drivers/$PCI_DRIVER/bind" && unbind_b
}

is_unbound() { [[ ! -e $SYSFS_B && ! -e /sys/bus/pci/devices/$PCI_B/driver ]]; }

# Each probe that gets further than the last shows that the card was left fit for it.
through_probe_and_removal() {
	local spare

	# Its sweeps would give commands too, and so change the count.
	lab-sm stop
	unbind_b
	named_things >/tmp/things
	spare=$(spare_kib)
	in_turn bind_and_unbind is_unbound
	diff /tmp/things <(named_things)
	# A card's firmware area alone is 6 MiB. KASAN's own books move by more than this.
	[[ $LAB_KERNEL == debug ]] || ((spare - $(spare_kib) < 2048))
	rebind_b
	lab-sm start --sweep 0
	b_works
}

# Sets HELD. Not MTTs and EQs: the kernel's rings may lie in other pieces, and its EQs stay.
# A port's state comes from firmware, so a card that has just died shows at once.
read_holdings() {
	local file value

	HELD=''
	for file in "$SYSFS_B"/{state,ports/*/state,usage/{cur_*,registered_bytes}}; do
		[[ $file != *_mtt && $file != *_eq ]] || continue
		read -r value <"$file" || return
		HELD+="${file#"$SYSFS_B"/}=$value "
	done 2>/dev/null
}

# A card that will not give an object back is restarted, and one that keeps dying is given up.
rests() {
	local state

	read -r state <"/sys/bus/pci/devices/$PCI_B/hermon_state"
	[[ $state != failed ]] || devlink dev reload "pci/$PCI_B"
	read_holdings || return
	[[ $HELD != "$HELD_BEFORE" ]] || return 0
	echo "$state: $HELD"
	# The SM sweeps only when told to, and may have missed a port that came back during a sweep.
	[[ $HELD != *INIT* ]] || lab-sm reload
	return 1
}

settles() { eventually 60 rests; }

# through WORK
through() {
	local pinned

	read_holdings
	HELD_BEFORE=$HELD pinned=$(pinned_pages)
	in_turn "$1" settles
	equal "$(pinned_pages)" "$pinned" "the number of pinned pages"
	b_works
}

user_verbs() {
	local failed

	echo $NTH_ALLOCATION >&"${COPROC[1]}"
	read -r failed <&"${COPROC[0]}" || fail "each-verb has died"
	((failed == 0))
}

through_user_verbs() {
	coproc build/each-verb "$B"
	through user_verbs
}

kernel_verbs() {
	local verdict

	in_this_process
	read -r verdict _ </sys/kernel/debug/kverbs/limit/one_of_each_object
	[[ $verdict == pass ]]
}

through_kernel_verbs() {
	modprobe kverbs a="$A" b="$B"
	through kernel_verbs
	rmmod kverbs
}

# each_in_turn WHAT
each_in_turn() {
	local -x LIMIT=$((240 + 3600 / STRIDE))

	fault "$1 anywhere in probe or removal leaves nothing behind" through_probe_and_removal
	fault "$1 in any user verb leaves nothing behind" through_user_verbs
	fault "$1 in any kernel verb leaves nothing behind" through_kernel_verbs
}
