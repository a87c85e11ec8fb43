# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Tracepoints, and what the log says.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh
# shellcheck source=tests/scenarios/lib/kverbs.sh
. tests/scenarios/lib/kverbs.sh

readonly TRACING=/sys/kernel/debug/tracing
PCI_A=$(pci_of "$A") PCI_B=$(pci_of "$B")

# traced COMMAND...: sets TRACE.
traced() {
	echo >$TRACING/trace
	echo 1 >$TRACING/events/hermon/enable
	"$@"
	echo 0 >$TRACING/events/hermon/enable
	TRACE=$(<$TRACING/trace)
}

a_connection() {
	local qpn step

	traced one_round_trip
	qpn=$(grep -oP "hermon_qp_transition: $PCI_B qpn=\K[0-9]+(?= from=RESET)" <<<"$TRACE")
	for step in RESET,INIT INIT,RTR RTR,RTS RTS,RESET; do
		contains "$TRACE" "hermon_qp_transition: $PCI_B qpn=$qpn from=${step%,*} to=${step#*,} err=0$"
	done
	contains "$TRACE" \
		"hermon_cmd: $PCI_B INIT2RTR_QP op_mod=0 in_mod=$(printf %#x "$qpn") status=OK latency_ns=[1-9][0-9]{3,9}$"
	contains "$TRACE" "hermon_event: $PCI_A COMPLETION subtype=0 number=[1-9]"
	contains "$TRACE" "hermon_event: $PCI_A COMMAND "
}

port_is_down() { [[ $(value "$B" ports/2/state) == *DOWN ]]; }

pull_and_plug() {
	lab-emu cable 1 2 pull
	eventually 60 port_is_down
	lab-emu cable 1 2 plug
	lab-wait active
}

a_port_event() {
	traced pull_and_plug
	contains "$TRACE" "hermon_event: $PCI_B PORT subtype=1 number=2 "
}

a_refused_command() {
	lab-emu fail 1 SW2HW_SRQ 8
	traced not ibv_srq_pingpong -d "$B"
	contains "$TRACE" "hermon_cmd: $PCI_B SW2HW_SRQ .* status=OVER_LIMIT "
	contains "$(dmesg)" \
		"$PCI_B: firmware 2.42.5000 refused SW2HW_SRQ for 0x[0-9a-f]+: OVER_LIMIT, over a limit \(0x8\)"
}

error_completions() {
	load_kverbs
	traced cat $KVERBS/error/*
	modprobe -r kverbs
	contains "$TRACE" "hermon_error_completion: $PCI_A cqn=[0-9]+ qpn=[0-9]+ send status=REM_ACCESS_ERR "
	contains "$TRACE" "hermon_error_completion: .* recv status=WR_FLUSH_ERR "
}

overrun_names_the_owner() {
	local name=$'/tmp/care\033less'

	cp build/verbs-test "$name"
	"$name" hermon "$A" "$B" events:overrun
	contains "$(dmesg --raw)" "$PCI_B: CQ 0x[0-9a-f]+ of care.(x5c)?eless\[[1-9][0-9]*\] has overrun"
}

check "commands with their latency, events and QP transitions are traced" a_connection
check "a port's event is traced" a_port_event
check "a refused command is named in words, in the trace and the log" a_refused_command
check "error completions are traced" error_completions
check "a CQ overrun names the owning process" overrun_names_the_owner
