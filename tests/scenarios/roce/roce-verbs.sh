# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every verb from user space over RoCE, between card A and card B. Needs --ethernet 1,2.

# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh
# shellcheck source=tests/scenarios/lib/roce-cards.sh
. tests/scenarios/lib/roce-cards.sh

sample() {
	local more=()

	[[ $VARIANT != *vlan ]] || more=(vlan)
	cases 'transfers:each opcode' 'addresses:GRH arrives' 'multicast:attach and' \
		"multicast:sender's card" roce:loopback "${more[@]}"
}

everything() {
	echo 8 >/proc/sys/vm/nr_hugepages
	cases transfers atomics srq xrc regions windows cq timestamps states errors events \
		addresses sizes multicast cables subnet roce
	echo 0 >/proc/sys/vm/nr_hugepages
	lab-emu cable 1 1 plug
	cases gids

	cases loss
	for fault in drop duplicate delay; do lab-emu $fault 0; done
}

roce_up "$ROCE_NEWEST" ipv4
# The older cards also lack windows and timestamps.
if ((ROCE_NEWEST == 2)); then everything; else VARIANT='v1 ipv4' sample; fi
roce_down

each_other_roce sample
