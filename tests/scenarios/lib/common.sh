# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What every scenario uses. A scenario defines functions, and passes them to check.

# shellcheck source=tools/lab.d/recipes.sh
. tools/lab.d/recipes.sh

# With --driver none, the caller says in DRIVER which one the scenario is to load.
DRIVER=${DRIVER:-$LAB_DRIVER}
LABEL=$DRIVER
[[ -z ${LAB_PEER_DRIVER:-} ]] || LABEL+=,$LAB_PEER_DRIVER
[[ $LAB_KERNEL == 6.12 ]] || LABEL+=-$LAB_KERNEL
# A suite that varies the machine names the variant on the kernel's command line.
LABEL+=${MACHINE:+-$MACHINE}
if [[ $DRIVER == mlx4 ]]; then
	MODULES=(mlx4_ib mlx4_core) PCI_DRIVER=mlx4_core
else
	MODULES=(ib_hermon) PCI_DRIVER=ib_hermon
fi
# The two cards.
A=${DRIVER}_0 B=${DRIVER}_1
checks=0 failures=0

fail() { echo "FAILED: $*" >&2; exit 1; }

# report STATUS NAME [LOG]
report() {
	checks=$((checks + 1))
	if (($1 == 0)); then
		echo "ok - $LABEL/$SCENARIO: $2"
		return
	fi
	failures=$((failures + 1))
	echo "not ok - $LABEL/$SCENARIO: $2"
	[[ -z ${3:-} ]] || tail -n 40 "$3" | sed 's/^/#   /'
}

# The ERR trap of a scenario's own shell. The checks that follow a failed command would run without
# what it was to set up, and might pass for that reason. A subshell answers through its status.
# failed_outside_check STATUS COMMAND PLACE
failed_outside_check() {
	((BASHPID != SCENARIO_PID)) || report 1 "$3: '$2' failed with status $1" >&2
}

# no_new_violation OLD_ONES
no_new_violation() {
	[[ $(lab-emu violations) == "$1" ]] || fail "violations: $(tail -n 20 /lab/emulator.log)"
}

# provoked VIOLATION: a test has caused it on purpose, so it must have been seen, and is forgiven.
provoked() { (($(lab-emu forgive "$1"))) || fail "the emulator saw no $1"; }

# check NAME COMMAND...
# Passes if no command in COMMAND fails within LIMIT seconds, and the emulator
# sees no new violation. Kills what it leaves running.
check() {
	local name=$1 log=/tmp/check.log job watchdog status=0
	shift

	set -m
	(
		set -eE -o pipefail
		trap 'echo "FAILED: $BASH_COMMAND (${BASH_SOURCE[0]##*/}:$LINENO)" >&2' ERR
		before=$(lab-emu violations)
		"$@"
		no_new_violation "$before"
	) >$log 2>&1 </dev/null &
	job=$!
	(sleep $((${LIMIT:-240} * LAB_SLOWNESS)); echo "FAILED: timed out" >>$log; kill -KILL -- -$job) &>/dev/null &
	watchdog=$!
	set +m
	wait $job 2>/dev/null || status=$?
	{ kill -KILL -- -$watchdog -$job || :; wait $watchdog || :; } 2>/dev/null
	report $status "$name" $log
}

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
# Runs COMMAND, and requires that much to leave port 1 of one card and reach the other's.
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
	# Each CPU keeps a part of the counts to itself until asked.
	echo >/proc/sys/vm/stat_refresh
	awk '/nr_foll_pin_acquired/ { n = $2 } /nr_foll_pin_released/ { print n - $2 }' /proc/vmstat
}

not() { ! "$@"; }

# equal GOT WANTED [WHAT]
equal() { [[ $1 == "$2" ]] || fail "${3:-it} is '$1', not '$2'"; }

# refused REGEX COMMAND...: COMMAND must fail, and say that.
refused() {
	local output

	! output=$("${@:2}" 2>&1) || fail "no refusal of: ${*:2}"
	contains "$output" "$1"
}

# value DEVICE FILE
value() { echo "$(<"/sys/class/infiniband/$1/$2")"; }

# shows DEVICE FILE=VALUE...
shows() {
	local pair

	for pair in "${@:2}"; do
		equal "$(<"/sys/class/infiniband/$1/${pair%%=*}")" "${pair#*=}" "${pair%%=*}"
	done
}

pci_of() { basename "$(readlink "/sys/class/infiniband/$1/device")"; }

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
