# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What ib_hermon makes of other firmware answers.

# shellcheck source=tests/guest/loading.sh
. tests/guest/loading.sh

icm() { echo "$(<"/sys/class/infiniband/$A/icm/$1")"; }

# with_cap OFFSET BYTE ORIGINAL COMMAND...: while card A's QUERY_DEV_CAP has that byte.
with_cap() {
	lab-emu cap 0 "$1" "$2"
	"${@:4}"
	lab-sm stop
	rmmod ib_hermon
	lab-emu cap 0 "$1" "$3"
}

refused_by_name() {
	dmesg --clear
	modprobe ib_hermon
	contains "$(dmesg)" "0000:01:00.0: QUERY_DEV_CAP reports an impossible or unsupported $1: "
	# The other card is unharmed.
	[[ $(ls /sys/class/infiniband) == "$A" ]]
	[[ $(readlink "/sys/class/infiniband/$A/device") == */0000:02:00.0 ]]
}

works_with() {
	load_driver
	(($(icm "$1") == $2)) || fail "$1 is $(icm "$1"), not $2"
	lab-sm start
	crosses "$A" "$B" 40960 one_round_trip
}

unload_driver
check "an entry size of 0 fails the probe by name" with_cap 0x82 0 1 refused_by_name qpc_entry_size
check "three ports fail the probe by name" with_cap 0x37 3 2 refused_by_name num_ports
check "a QPC of 512 bytes sizes its table" with_cap 0x82 2 1 works_with qpc/entry_size 512
check "4096 reserved QPs are left alone" with_cap 0x12 12 6 works_with qpc/reserved 4096
load_driver && lab-sm start
