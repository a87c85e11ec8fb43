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

roce_up "$ROCE_NEWEST" ipv4
echo 8 >/proc/sys/vm/nr_hugepages
cases transfers atomics srq xrc regions windows cq timestamps states errors events addresses sizes \
	multicast cables subnet roce
echo 0 >/proc/sys/vm/nr_hugepages
lab-emu cable 1 1 plug
((ROCE_NEWEST == 1)) || cases gids

cases loss
for fault in drop duplicate delay; do lab-emu $fault 0; done
roce_down

each_other_roce sample
