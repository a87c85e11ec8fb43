# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Open MPI between two hosts. Needs the packages openmpi-bin and netpipe-openmpi. With --ethernet,
# it runs over RoCE.

if [[ $LAB_ETHERNET ]]; then
	# shellcheck source=tests/scenarios/lib/roce.sh
	. tests/scenarios/lib/roce.sh
else
	# shellcheck source=tests/scenarios/lib/two-hosts.sh
	. tests/scenarios/lib/two-hosts.sh
	PORT=1
fi

readonly LARGEST=$((1 << 20)) REPEATS=5

# netpipe MPIRUN OPTION...
netpipe() {
	local out

	out=$(mpirun --allow-run-as-root --mca plm_rsh_agent lab-peer --host lab,lab2 -n 2 \
		--bind-to none "$@" NPopenmpi -i -n $REPEATS -u $LARGEST -o /tmp/netpipe.out 2>&1) ||
		fail "$out"
	contains "$out" '^1: lab2'
	contains "$out" " $((LARGEST * 3 / 4 + 1)) bytes .*Integrity check passed"
	[[ $out != *failed* && $out != *regist* ]] || fail "$out"
}

# The default queues of these providers take more memory than a guest has.
over_libfabric() {
	netpipe --mca pml cm --mca mtl ofi --mca btl self \
		--mca mtl_ofi_provider_include 'verbs;ofi_rxm' -x FI_UNIVERSE_SIZE=2 \
		-x FI_OFI_RXM_MSG_RX_SIZE=64 -x FI_OFI_RXM_MSG_TX_SIZE=64
}

# Left alone, Open MPI uses UCX only on mlx5 cards. Given both ports of a card,
# UCX 1.18 tells its peer the LID of port 2 with the QP of port 1, and times out.
# Over RoCE v2 it looks for the IP version in a completion's SL, which only newer cards put there,
# and so drops every IPv4 datagram. GID 0 is of version 1.
over_ucx() {
	netpipe --mca pml ucx --mca btl self --mca pml_ucx_tls any --mca pml_ucx_devices any \
		-x "UCX_TLS=$1,self" -x "UCX_NET_DEVICES=hermon_0:$PORT,mlx4_0:$PORT" \
		-x UCX_IB_GID_INDEX=0 -x UCX_WARN_INVALID_CONFIG=n
}

hosts_up
check "NetPIPE's integrity check over libfabric verbs" \
	travels_both_ways rdma_bytes $((REPEATS * LARGEST)) over_libfabric
check "NetPIPE's integrity check over UCX, RC" \
	travels_both_ways rdma_bytes $((REPEATS * LARGEST)) over_ucx rc_verbs,ud_verbs:aux
check "NetPIPE's integrity check over UCX, UD" \
	travels_both_ways rdma_bytes $((REPEATS * LARGEST)) over_ucx ud_verbs
hosts_down
