# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Counters for QPs, adaptive moderation, and what hermonctl says of cables and heat.

# shellcheck source=tests/scenarios/lib/faults.sh
. tests/scenarios/lib/faults.sh

readonly TRACING=/sys/kernel/debug/tracing

qp_count() { rdma statistic qp show link "$B/1" | xargs | grep -oP " qp_$1 \K[0-9]+"; }
has_no_counter() { [[ ! $(rdma statistic qp show link "$B/1") ]]; }

# The port keeps the sums of the counters that have gone.
counts_a_process() {
	local packets bytes

	packets=$(statistic "$B/1" qp_rx_packets) bytes=$(statistic "$B/1" qp_tx_bytes)
	rdma statistic qp set link "$B/1" auto pid on
	ibv_rc_pingpong -d "$B" -s 1000 -n 100 &
	eventually 60 listening 18515
	contains "$(rdma statistic qp show link "$B/1" | xargs)" " pid $! .* qp_rx_packets 0 "
	ibv_rc_pingpong -d "$A" -s 1000 -n 100 localhost
	wait $!
	rdma statistic qp set link "$B/1" auto off
	has_no_counter
	# Each way go 100 messages, and up to as many acknowledgements.
	packets=$(($(statistic "$B/1" qp_rx_packets) - packets))
	bytes=$(($(statistic "$B/1" qp_tx_bytes) - bytes))
	((packets > 100 && packets <= 220 && bytes > 100000 && bytes < 120000)) ||
		fail "$packets packets, $bytes bytes"
}

binds_only_before_rtr() {
	local qpn

	ibv_rc_pingpong -d "$B" -n 100000000 &
	eventually 60 listening 18515
	qpn=$(rdma resource show qp link "$B/1" pid $! | grep -oP 'lqpn \K[0-9]+')
	rdma statistic qp bind link "$B/1" lqpn "$qpn"
	ibv_rc_pingpong -d "$A" -n 100000000 localhost &
	eventually 60 at_least 10 qp_count tx_packets
	not rdma statistic qp bind link "$B/1" lqpn 1
	pkill ibv_rc_pingpong
	eventually 60 has_no_counter
}

# Prints how many interrupts card A takes for 20,000 reads.
interrupts_with_moderation() {
	local before

	# The setting is for CQs that are made later, and ib_core keeps its CQs as long as the device.
	devlink dev reload "pci/$PCI_A"
	rdma dev set "$A" adaptive-moderation "$1"
	lab-sm stop
	lab-sm start
	lab-wait active
	{
		ipoib_up "$A" "$B"
		nvme_target_up "$IP_B"
		nvme_connect "$IP_B" "$IP_A" --nr-io-queues 1
		before=$(statistic "$A/1" interrupts)
		fio --name=reads --filename="$DISK" --direct=1 --ioengine=libaio --iodepth=64 \
			--rw=randread --bs=512 --number_ios=20000
	} >&2
	echo $(($(statistic "$A/1" interrupts) - before))
	{
		fio_verify 8M >/dev/null
		nvme_disconnect
		nvme_target_down
		ipoib_down
	} >&2
}

adaptive_moderation() {
	local off on

	off=$(interrupts_with_moderation off)
	echo 1 >$TRACING/events/rdma_core/cq_modify/enable
	on=$(interrupts_with_moderation on)
	echo 0 >$TRACING/events/rdma_core/cq_modify/enable
	echo "# interrupts: $off with moderation off, $on with it on" >&"$TAP_OUTPUT"
	contains "$(<$TRACING/trace)" 'cq_modify: .*comps=([2-9]|[0-9]{2,}) '
}

cables() {
	contains "$(hermonctl status "$B")" '^ +hermon-emu COPPER-2M, 2 m$'
	lab-emu cable 1 2 optical
	contains "$(hermonctl status "$B" | xargs)" \
		'Port 2 .*OPTICAL-30M, 30 m, 41.5 C light in dBm: received -3.0 -3.0 -3.0 -10.0, sent 0.0 '
	lab-emu cable 1 2 pull
	equal "$(hermonctl status "$B" | grep -c hermon-emu)" 1
	lab-emu cable 1 2 copper
	lab-emu cable 1 2 plug
	lab-wait active
}

warnings() {
	lab-emu warn 1 temperature
	lab-emu warn 1 bad-cable
	lab-emu warn 1 unsupported-cable
	eventually 30 at_least 2 statistic "$B/1" cable_faults
	shows "$B" hw_counters/{overheatings=1,cable_faults=2}
	contains "$(hermonctl status "$B" | tr '\n' ' ')" 'overheated .*faulty or unsupported cable'
	rebind_b
	shows "$B" hw_counters/{overheatings=0,cable_faults=0}
}

check "rdma statistic qp counts for a process" counts_a_process
check "a QP is bound to a counter only before RTR" binds_only_before_rtr
check "hermonctl shows a cable's vendor, length, temperature and light" cables
check "overheating and cable faults are counted, and hermonctl shows them" warnings
LIMIT=600 check "adaptive moderation sets the moderation of kernel CQs" adaptive_moderation
