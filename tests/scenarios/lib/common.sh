# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What every scenario uses. A scenario defines functions, and passes them to check.

# shellcheck source=tools/lab.d/recipes.sh
. tools/lab.d/recipes.sh

# With --driver none, DRIVER on the kernel's command line says which driver to load.
DRIVER=${DRIVER:-$LAB_DRIVER}
if [[ $DRIVER == mlx4 ]]; then
	MODULES=(mlx4_ib mlx4_core) PCI_DRIVER=mlx4_core
else
	MODULES=(ib_hermon) PCI_DRIVER=ib_hermon
fi
# The two cards.
A=${DRIVER}_0 B=${DRIVER}_1

fail() { echo "FAILED: $*" >&2; exit 1; }

# ask_emulator WORD...: as lab-emu, but starts no process, which is slow without KVM. Sets ANSWER.
# It does not wait for a lab-emu that runs at the same time.
ask_emulator() {
	local port name verdict

	for port in /sys/class/virtio-ports/*; do
		read -r name <"$port/name"
		[[ $name != emulator ]] || break
	done
	{ echo "$*" >&0 && read -r -t 30 verdict ANSWER; } <>"/dev/${port##*/}"
	[[ $verdict == ok ]]
}

# no_new_violation OLD_COUNTS
no_new_violation() {
	ask_emulator violations
	[[ $ANSWER == "$1" ]] || fail "violations: $(tail -n 20 /lab/emulator.log)"
}

# provoked VIOLATION: requires the emulator to have seen a violation that the test has caused on
# purpose, and clears its count.
provoked() { (($(lab-emu forgive "$1"))) || fail "the emulator saw no $1"; }

# check NAME COMMAND...
# Passes if no command in COMMAND fails within LIMIT seconds, and the emulator sees no new
# violation. Kills what COMMAND leaves running. If SKIP is set, it is the reason for a skip.
check() {
	local name=$1 log=$RUN_DIR/check.log start=$SECONDS job watchdog status=0
	shift

	[[ -z ${SKIP:-} ]] || { tap_skip "$name" "$SKIP"; return; }
	set -m
	(
		set -eE -o pipefail
		trap 'echo "FAILED: $BASH_COMMAND (${BASH_SOURCE[0]##*/}:$LINENO)" >&2' ERR
		ask_emulator violations
		VIOLATIONS_BEFORE=$ANSWER
		"$@"
		no_new_violation "$VIOLATIONS_BEFORE"
	) >"$log" 2>&1 </dev/null &
	job=$!
	(
		sleep $((${LIMIT:-240} * LAB_SLOWNESS))
		echo "FAILED: timed out" >>"$log"
		kill -KILL -- -$job
	) &>/dev/null &
	watchdog=$!
	set +m
	wait $job 2>/dev/null || status=$?
	{ kill -KILL -- -$watchdog -$job || :; wait $watchdog || :; } 2>/dev/null
	tap_result $status "$name # time=$((SECONDS - start))s" "$log"
}

# skip_rest REASON: reports each later check of the scenario as skipped, and does not run it.
skip_rest() { SKIP=$1; }

# eventually SECONDS COMMAND...
eventually() {
	local deadline=$((SECONDS + $1 * LAB_SLOWNESS))

	until "${@:2}"; do
		((SECONDS < deadline)) || fail "still false after $1 s: ${*:2}"
		sleep "$LAB_PAUSE"
	done
}

# contains TEXT REGEX
contains() { grep -qE -- "$2" <<<"$1" || { echo "$1" >&2; fail "no '$2' above"; }; }

assert_bound() {
	local device

	for device in "$A" "$B"; do
		[[ $device == "$A" || $LAB_CARDS != 1 ]] || continue
		[[ $(readlink "/sys/class/infiniband/$device/device/driver") == */$PCI_DRIVER ]] ||
			fail "$device is not bound to $PCI_DRIVER"
	done
}

# counter DEVICE PORT NAME
counter() { echo "$(<"/sys/class/infiniband/$1/ports/$2/counters/$3")"; }

# crosses FROM TO BYTES COMMAND...
# Runs COMMAND, and requires at least BYTES to leave port 1 of FROM and to reach port 1 of TO.
crosses() {
	local from=$1 to=$2 bytes=$3 sent received

	assert_bound
	sent=$(counter "$from" 1 port_xmit_data)
	received=$(counter "$to" 1 port_rcv_data)
	"${@:4}"
	sent=$((($(counter "$from" 1 port_xmit_data) - sent) * 4))
	received=$((($(counter "$to" 1 port_rcv_data) - received) * 4))
	((sent >= bytes && received >= bytes)) ||
		fail "$from sent $sent bytes and $to received $received, not $bytes"
}

pinned_pages() {
	# Add each CPU's pending changes to the global counts.
	echo >/proc/sys/vm/stat_refresh
	awk '/nr_foll_pin_acquired/ { n = $2 } /nr_foll_pin_released/ { print n - $2 }' /proc/vmstat
}

not() { ! "$@"; }

# equal GOT WANTED [WHAT]
equal() { [[ $1 == "$2" ]] || fail "${3:-the value} is '$1', not '$2'"; }

# refused REGEX COMMAND...: COMMAND must fail, with a message that matches REGEX.
refused() {
	local output

	! output=$("${@:2}" 2>&1) || fail "no refusal of: ${*:2}"
	contains "$output" "$1"
}

# value DEVICE FILE
value() { echo "$(<"/sys/class/infiniband/$1/$2")"; }

# at_least NUMBER COMMAND...: it prints a number.
at_least() { (($("${@:2}") >= $1)); }

# shows DEVICE FILE=VALUE...
shows() {
	local pair

	for pair in "${@:2}"; do
		equal "$(<"/sys/class/infiniband/$1/${pair%%=*}")" "${pair#*=}" "${pair%%=*}"
	done
}

pci_of() { basename "$(readlink "/sys/class/infiniband/$1/device")"; }

# statistic DEVICE/PORT NAME
statistic() { rdma statistic show link "$1" | grep -oP " $2 \K[0-9]+"; }

# is_logged TEXT: in the kernel's log.
is_logged() { [[ $(dmesg) == *"$1"* ]]; }

# far COMMAND...: runs COMMAND in the network namespace "far".
far() { ip netns exec far "$@"; }

listening() { [[ $(ss -Hltn "sport = :$1") ]]; }

load_driver() {
	modprobe "${MODULES[0]}"
	lab-wait devices
	assert_bound
}

unload_driver() {
	lab-sm stop
	rmmod "${MODULES[@]}"
}

# reload_driver [EMULATOR COMMAND]...: gives those commands while the driver is unloaded.
reload_driver() {
	local command

	unload_driver
	for command; do lab-emu "$command"; done
	load_driver
	lab-sm start
}
