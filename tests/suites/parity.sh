# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# All in which the drivers treat the card differently. This is "make parity".

# record CARD all|few
record() {
	local driver

	for driver in mlx4 hermon; do
		guest "--driver none --card $1 --append 'DRIVER=$driver MACHINE=$1 WORKLOADS=$2' \
			--share build/parity --emu '--record /share/$1.$driver'" workloads
	done
}

# record_ethernet CARD PORTS eth|rules [WORD]
record_ethernet() {
	local driver

	for driver in mlx4 hermon; do
		guest "--driver none --card $1 --cards 1 --ethernet $2 --nic --share build/parity \
			--append 'DRIVER=$driver MACHINE=$1 ${4:-}' --emu '--record /share/$1-$3.$driver'" \
			eth-workloads
	done
}

rm -rf build/parity
mkdir -p build/parity
record cx3pro all
record cx3 few
record cx2 few
record cx few
record_ethernet cx3pro 2 eth
record_ethernet cx3pro 2 rules STEERING=1
record_ethernet cx2 1,2 eth
record_ethernet cx 1,2 eth
wait
# Two records in which TCP has not used LSO would be equal too.
step "looking for LSO" one_check "parity: TCP has used LSO" \
	grep -q ' send UD/0xe ' build/parity/cx3pro.hermon
step "comparing the records" tools/lab exec -- tests/compare/parity/compare.py \
	tests/compare/parity/differences build/parity/{cx3pro,cx3,cx2,cx} \
	build/parity/{cx3pro-eth,cx3pro-rules,cx2-eth,cx-eth}
