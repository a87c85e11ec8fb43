# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The cards and the switch, as the diagnostic tools see them.

case $LAB_CARD in
cx) PART=26418 FIRMWARE=2.6.818 RATE=20 SPEED=DDR ;;
cx2) PART=26428 FIRMWARE=2.8.0 RATE=40 SPEED=QDR ;;
cx3) PART=4099 FIRMWARE=2.11.500 RATE=40 SPEED=FDR10 ;;
*) PART=4103 FIRMWARE=2.42.5000 RATE=56 SPEED=FDR ;;
esac

port_guid() { ibstat "$1" "$2" | awk '/Port GUID/ { print $3 }'; }
lid() { echo $(($(<"/sys/class/infiniband/$1/ports/$2/lid"))); }

ports_are_active() {
	local device port out

	assert_bound
	for device in "$A" "$B"; do
		contains "$(ibstat "$device")" "CA type: MT$PART"
		contains "$(ibstat "$device")" "Firmware version: $FIRMWARE"
		for port in 1 2; do
			out=$(ibstat "$device" $port)
			contains "$out" 'State: Active'
			contains "$out" 'Physical state: LinkUp'
			contains "$(value "$device" ports/$port/rate)" "^$RATE Gb/sec \(4X $SPEED\)"
			contains "$out" 'Base lid: [1-9]'
		done
	done
}

# Each of card B's replies passes through both cards' drivers.
topology_is_whole() {
	local out device port

	out=$(ibnetdiscover -C "$A" -P 1 --ports)
	for device in "$A" "$B"; do
		for port in 1 2; do
			contains "$out" "^CA +$(lid "$device" $port) +$port $(port_guid "$device" $port) 4x (${SPEED/FDR10/FDR10|QDR}) - SW"
		done
	done
}

remote_counter() {
	perfquery -C "$A" -P 1 "${@:2}" "$(lid "$B" 1)" 1 | awk -F '[.:]+' -v name="$1" '$1 == name { print $2 }'
}

perfquery_agrees_with_sysfs() {
	local before narrow wide after

	before=$(counter "$B" 1 port_rcv_packets)
	narrow=$(remote_counter PortRcvPkts)
	wide=$(remote_counter PortRcvPkts -x)
	after=$(counter "$B" 1 port_rcv_packets)
	((before < narrow && narrow < wide && wide <= after)) ||
		fail "packets received should rise: $before, $narrow, $wide, $after"

	perfquery -C "$A" -P 1 -x -R "$(lid "$B" 1)" 1
	(($(counter "$B" 1 port_rcv_packets) < before)) || fail "the counter was not cleared"
}

# What owners of these cards have posted from ibv_devinfo -v.
limits_are_a_real_cards() {
	local out limit limits=(
		vendor_id=0x02c9 "vendor_part_id=$PART" phys_port_cnt=2 max_qp_wr=16351 max_sge=32
		max_sge_rd=30 max_cq=65408 max_cqe=4194303 max_pd=32764 max_qp_rd_atom=16
		max_qp_init_rd_atom=128 atomic_cap=ATOMIC_HCA max_srq=65472
		max_srq_wr=16383 max_srq_sge=31 max_pkeys=128 local_ca_ack_delay=15
		max_ah=2147483647 max_mtu=4096 active_mtu=4096 page_size_cap=0xfffffe00
		max_msg_sz=0x40000000 pkey_tbl_len=128 gid_tbl_len=128 subnet_timeout=18)

	assert_bound
	case $LAB_CARD in
	cx) limits+=(hw_ver=0xA0 board_id=MT_0A50110002 max_mr=524272 port_cap_flags=0x0251086a) ;;
	cx2) limits+=(hw_ver=0xB0 board_id=MT_0D90110009 max_mr=524272 max_vl_num=4) ;;
	cx3) limits+=(board_id=MT_1090120019 max_mr=524032 max_vl_num=8 port_cap_flags=0x0251486a) ;;
	*) limits+=(board_id=MT_1090111019 max_mr=524032 max_vl_num=8 port_cap_flags=0x0251486a
		hw_ver=0x0 hca_core_clock=427000kHZ) ;;
	esac
	# Each driver chooses the sizes of the multicast table and the QP table.
	if [[ $DRIVER == hermon ]]; then
		limits+=(max_mcast_grp=2048 max_mcast_qp_attach=56 max_total_mcast_qp_attach=114688
			max_qp=262072)
	else
		limits+=(max_mcast_grp=8192 max_mcast_qp_attach=248 max_total_mcast_qp_attach=2031616)
	fi
	if [[ $DRIVER == mlx4 && $LAB_CARD == cx3pro ]]; then
		# The owners' older kernels also showed three flags (0x488000) that ib_core now hides.
		limits+=(max_mr_size=0xffffffffffffffff max_mw=0 device_cap_flags=0x05361c76
			max_qp=131000 max_res_rd_atom=2096000)
	fi
	out=$(ibv_devinfo -v -d "$A")
	for limit in "${limits[@]}"; do
		contains "$out" "^\s+${limit%=*}:\s+${limit#*=}\b"
	done
}

wide_counters() {
	local before

	before=$(counter "$B" 2 port_xmit_data)
	lab-emu age 1 2 $((1 << 40))
	equal $((($(counter "$B" 2 port_xmit_data) - before) >> 20)) $((1 << 20))
}

diagnostics_count() {
	local access overruns

	access=$(value "$B" hw_counters/rq_num_rae) overruns=$(value "$B" hw_counters/num_cqovf)
	build/verbs-test "$DRIVER" "$A" "$B" 'events:access error' events:overrun
	shows "$B" hw_counters/{rq_num_rae=$((access + 2)),num_cqovf=$((overruns + 2))}
	# Older firmware does not count by port, and mlx4 then shows nothing for one.
	if [[ $LAB_CARD == cx3pro ]]; then
		equal "$(statistic "$B/1" rq_num_rae),$(statistic "$B/2" rq_num_rae)" $((access + 2)),0
	elif [[ $DRIVER == hermon ]]; then
		equal "$(statistic "$B/2" rq_num_rae)" $((access + 2))
	fi
}

selftest_passes() {
	local out received

	received=$(counter "$A" 1 port_rcv_data)
	out=$(hermonctl selftest "$B")
	# The older cards have no memory windows.
	equal "$(grep -c ': ok$' <<<"$out")" "$([[ $LAB_CARD == cx3pro ]] && echo 42 || echo 34)"
	contains "$out" "^$B: passed$"
	# The self-test stays on card B, so card A may receive only the few packets of an SM sweep.
	(($(counter "$A" 1 port_rcv_data) - received < 4096))
}

check "ibstat shows four active ports" ports_are_active
check "ibnetdiscover finds every cable" crosses "$B" "$A" 256 topology_is_whole
check "perfquery reads and clears another card's counters" perfquery_agrees_with_sysfs
check "port counters have 64 bits" wide_counters
check "rdma statistic shows the card's diagnostic counters" diagnostics_count
check "hermonctl selftest passes" selftest_passes
check "ibv_devinfo shows a real card's limits" limits_are_a_real_cards
