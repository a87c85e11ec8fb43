# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# 50 crashes under every kind of consumer with nobody helping, and a crash in each replayed command.

for srq in N Y; do
	common="--packages 'e2fsprogs nfs-kernel-server' --timeout 7200"
	guest "$common --append 'USE_SRQ=$srq MACHINE=srq-$srq CRASHES=${CRASHES:-50}'" unattended
	guest "$common --append 'USE_SRQ=$srq MACHINE=roce-srq-$srq CRASHES=${CRASHES:-50}' \
		--ethernet 1,2 --no-sm" unattended
done
guest "--timeout 10000 --append REPLAY_LIMIT=9000" replay
