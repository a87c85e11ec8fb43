# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Discovering and routing a fat tree, on the emulator and on ibsim. Needs --topology, --no-sm and
# ibsim-utils. Up to 648 nodes it runs both. Beyond that it runs only the emulator's discovery.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh

NODES=$(grep -c '^Ca' /lab/topology)

now_ms() { echo $((${EPOCHREALTIME/./} / 1000)); }

# discovers [COMMAND...]
discovers() { equal "$("$@" ibnetdiscover --timeout 20000 | grep -c '^Ca')" "$NODES"; }

# routes [COMMAND...]
routes() {
	rm -rf /tmp/opensm.log /var/cache/opensm/*
	printf '%s\n' 'force_log_flush TRUE' 'transaction_timeout 20000' >/tmp/opensm.conf
	"$@" opensm --config /tmp/opensm.conf --routing_engine ftree,no_fallback \
		--log_file /tmp/opensm.log >/dev/null &
	LAB_PAUSE=0.5 eventually 600 grep -qs 'SUBNET UP' /tmp/opensm.log
	grep -q 'ftree tables configured on all switches' /tmp/opensm.log
	kill -KILL $!
}

# timed NAME [COMMAND...]
timed() {
	local start

	start=$(now_ms)
	discovers "${@:2}"
	routes "${@:2}"
	figure "$1" $(($(now_ms) - start))
}

emulator_costs() {
	discovers
	figure "fabric_cost/$NODES" "$(lab-emu cpu)" "$(lab-emu memory)"
}

on_ibsim() {
	# It reads a byte at a time, which would take minutes over 9p.
	cp /lab/topology /tmp
	ibsim -s -n -N 1000 -S 100 -P 5000 /tmp/topology >/tmp/ibsim.log &
	eventually 120 grep -q 'sim:ctl' /proc/net/unix
	timed fat_tree/ibsim env LD_PRELOAD="$(dpkg -L libumad2sim0 | grep '\.so$')"
}

LIMIT=900 check "the emulator's time and memory, up to the end of a discovery" emulator_costs
if ((NODES <= 648)); then
	LIMIT=900 check "discovery and routing on the emulator" timed fat_tree/emulator
	LIMIT=900 check "the same on ibsim" on_ibsim
fi
