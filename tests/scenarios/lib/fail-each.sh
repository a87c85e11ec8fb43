# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Makes each of card B's commands or allocations fail in turn. With STRIDE, it tries only every
# STRIDE-th, from a start that SEED chooses. The loops start no process, because that takes a third
# of a second on the debug kernel.
#
# A scenario defines two functions. "arm NTH" makes the NTH command or allocation from now fail.
# "triggered" succeeds if that failure has happened.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh
# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh

readonly STRIDE=${STRIDE:-1} SYSFS_B=/sys/class/infiniband/$B
# fail-nth applies to one process, so the process that does the work sets it to this. 0 is none.
NTH_ALLOCATION=0

# in_turn WORK AFTERWARDS: repeats both with the failure later each time, until WORK ends before it.
in_turn() {
	local nth=$((1 + ${SEED:-7} % STRIDE)) tried=0

	for ((; ; nth += STRIDE)); do
		echo "number $nth"
		arm $nth
		if "$1"; then
			triggered || break
		else
			triggered || fail "$1 has failed without an injected fault"
		fi
		tally $((++tried))
		"$2"
	done
	((tried)) || fail "no fault was triggered"
}

arm_this_process() { ((NTH_ALLOCATION == 0)) || echo $NTH_ALLOCATION >/proc/self/fail-nth; }

bind_and_unbind() {
	arm_this_process
	echo "$PCI_B" >"/sys/bus/pci/drivers/$PCI_DRIVER/bind" && unbind_b
}

is_unbound() { [[ ! -e $SYSFS_B && ! -e /sys/bus/pci/devices/$PCI_B/driver ]]; }

# Each probe gets further than the one before, which shows that the failed one left the card usable.
through_probe_and_removal() {
	local spare

	# The SM's sweeps cause commands too, which would change the count.
	lab-sm stop
	unbind_b
	named_things >/tmp/things
	spare=$(spare_kib)
	in_turn bind_and_unbind is_unbound
	diff /tmp/things <(named_things)
	# A card's firmware area alone is 6 MiB. KASAN's own use of memory varies by more than 2 MiB.
	[[ $LAB_KERNEL == debug ]] || ((spare - $(spare_kib) < 2048))
	rebind_b
	lab-sm start --sweep 0
	b_works
}

# Sets HELD to card B's state and usage. MTTs are left out, because their number depends on how
# contiguous each buffer is, and EQs because the kernel keeps its own. A port's state comes from
# firmware, so a card that has just had a fatal error shows at once.
read_usage() {
	local file value

	HELD=''
	for file in "$SYSFS_B"/{state,ports/*/state,usage/{cur_*,registered_bytes}}; do
		[[ $file != *_mtt && $file != *_eq ]] || continue
		read -r value <"$file" || return
		HELD+="${file#"$SYSFS_B"/}=$value "
	done 2>/dev/null
}

# If firmware refuses to destroy an object, the driver restarts the card. After many restarts it
# gives up, and a reload is needed.
is_as_before() {
	local state

	read -r state <"/sys/bus/pci/devices/$PCI_B/hermon_state"
	[[ $state != failed ]] || devlink dev reload "pci/$PCI_B"
	read_usage || return
	[[ $HELD != "$HELD_BEFORE" ]] || return 0
	echo "$state: $HELD"
	# The SM sweeps only when told to, and may have missed a port that came back during a sweep.
	[[ $HELD != *INIT* ]] || lab-sm reload
	return 1
}

settles() { eventually 60 is_as_before; }

# through WORK
through() {
	local pinned

	read_usage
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
	arm_this_process
	kernel_case $KVERBS/limit/one_of_each_object
}

through_kernel_verbs() {
	load_kverbs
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
