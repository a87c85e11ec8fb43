# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# iproute2's rdma. fabric.sh has the card's counters, which mlx4 shows too.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

devices_and_links() {
	contains "$(rdma dev show "$A")" "$A: node_type ca .*fw 2\.42\.5000 node_guid "
	equal "$(rdma link | grep -c 'state ACTIVE physical_state LINK_UP')" 4
}

# The tool puts "drv_" before each name of ours, and breaks long lines.
resource() { rdma -dd resource show "$@" | sed s/drv_//g | xargs; }

details() {
	local qp cq

	ibv_rc_pingpong -d "$B" -r 100 -s 5000 &
	eventually 60 listening 18515
	qp=$(resource qp link "$B/1" pid $!)
	cq=$(resource cq dev "$B" pid $!)
	contains "$cq" ' entries 128 entry_size 64 comp_vector 0 events 0 *$'
	cq=$(grep -oP 'hw_cqn \K[0-9]+' <<<"$cq")
	contains "$qp" "hw_qpn $(grep -oP 'lqpn \K[0-9]+' <<<"$qp") send_cqn $cq recv_cqn $cq uar "
	contains "$qp" ' sq_wqes 64 sq_stride 64 '
	contains "$qp" ' rq_wqes 128 rq_stride 16 *$'
	contains "$(resource mr dev "$B" pid $!)" ' mtts [12] page_size [0-9]+ access 1 *$'
	# The kernel's QP0, which has answered the SM.
	contains "$(resource qp link "$B/1" type SMI)" \
		'hw_qpn 64 .* sq_posted [1-9][0-9]* sq_completed [1-9].* rq_posted [1-9]'
}

b_statistic() { statistic "$B/1" "$1"; }
interrupts() { awk -v card="$(pci_of "$B")" '$NF ~ card { n += $2 + $3 } END { print n }' /proc/interrupts; }

own_counters() {
	local commands failed events counted seen

	commands=$(b_statistic commands) failed=$(b_statistic failed_commands) events=$(b_statistic events)
	counted=$(b_statistic interrupts) seen=$(interrupts)
	one_round_trip
	lab-emu fail 1 SW2HW_SRQ 8
	not ibv_srq_pingpong -d "$B"
	commands=$(($(b_statistic commands) - commands))
	((commands >= 10))
	equal "$(b_statistic failed_commands)" $((failed + 1))
	# Each command ends in an event, and completions add more.
	(($(b_statistic events) - events > commands))
	counted=$(($(b_statistic interrupts) - counted)) seen=$(($(interrupts) - seen))
	((counted > seen / 2 && counted <= seen + 8)) || fail "$counted of $seen interrupts"
	equal "$(b_statistic recoveries)" 0
}

renaming() {
	local old=$B

	rdma dev set "$old" name second
	B=second
	shows second caps/num_ports=2 icm/qpc/entry_size=256
	contains "$(hermonctl status second)" '^second: ConnectX-3 Pro'
	b_works
	rdma dev set second name "$old"
}

far_is_active() { [[ $(far rdma link) == *"$B/1 "*ACTIVE* ]]; }
sm_knows() { [[ $(saquery -C "$A" -N) == *"$1"* ]]; }

namespaces() {
	eventually 30 rdma system set netns exclusive
	ip netns add far
	rdma dev set "$B" netns far
	equal "$(ls /sys/class/infiniband)" "$A"
	eventually 60 far_is_active
	equal "$(far cat "/sys/class/infiniband/$B"/{caps/num_ports,icm/qpc/entry_size} | xargs)" '2 256'
	contains "$(far hermonctl selftest "$B")" "^$B: passed"
	# Only a trap tells the SM of this, so the MAD agents for traps must work here too.
	far sh -c "echo -n moved away >/sys/class/infiniband/$B/node_desc"
	eventually 60 sm_knows 'moved away'
	ip netns delete far
	eventually 60 test -e "/sys/class/infiniband/$B/usage"
	eventually 30 rdma system set netns shared
	b_works
}

check "rdma dev and rdma link" devices_and_links
check "rdma resource -dd shows details of QPs, CQs and MRs" details
check "rdma statistic shows the driver's own counters" own_counters
check "a renamed device works" renaming
check "a device moves to a network namespace, works there, and returns" namespaces
