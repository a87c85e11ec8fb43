# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Loading and unloading the driver, with traffic in between.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

cycle() {
	load_driver
	lab-sm start
	crosses "$A" "$B" 40960 one_round_trip
	unload_driver
}

cycles() {
	local things spare lost round

	unload_driver
	cycle
	things=$(named_things)
	spare=$(spare_kib)
	for ((round = 0; round < ${RELOADS:-10}; round++)); do
		cycle
	done
	diff <(echo "$things") <(named_things)
	lost=$((spare - $(spare_kib)))
	echo "$lost KiB are unaccounted for"
	# Two cards hold over 30 MiB while loaded. KASAN's own use of memory varies by more than 2 MiB.
	[[ $LAB_KERNEL == debug ]] || ((lost < 2048))
}

LIMIT=900 check "${RELOADS:-10} load and unload cycles leave nothing behind" cycles
load_driver
lab-sm start
