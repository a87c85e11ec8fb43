# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The cases of tests/verbs/kernel over RoCE. Needs --ethernet 1,2.

# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh
# shellcheck source=tests/scenarios/lib/roce-cards.sh
. tests/scenarios/lib/roce-cards.sh

MLX4_SKIPS[roce/gid_of_the_other_port]="only ib_hermon promises this"

# load_and_run GLOB...
load_and_run() {
	assert_bound
	load_kverbs
	kernel_cases "${VARIANT:+ ($VARIANT)}" "$@"
	modprobe -r kverbs
}

sample() {
	local name reason=

	# No real card has shown whether it tags such a datagram. The emulator does not.
	[[ $VARIANT != *vlan ]] || reason="mlx4's kernel address vectors lack the bit for a tag"
	for name in datagram/answer_by_the_grh roce/completion_tells_mac_vlan_and_priority; do
		MLX4_SKIPS[$name]=$reason
	done
	load_and_run 'transfer/send_on_*' transfer/every_mtu datagram/answer_by_the_grh \
		'datagram/multicast_*' 'roce/completion_*' 'roce/loopback_*'
}

roce_up "$ROCE_NEWEST" ipv4
load_and_run '*/*'
roce_down

each_other_roce sample
