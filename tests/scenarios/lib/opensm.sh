# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Configuring OpenSM, and reading the ports' attributes that it sets.

readonly PARTITIONS=/tmp/partitions.conf SM_CONFIG=/tmp/opensm.conf SM_LOG=/var/log/opensm.log

# port_value DEVICE PORT FILE
port_value() { echo "$(<"/sys/class/infiniband/$1/ports/$2/$3")"; }

# port_shows DEVICE PORT FILE PATTERN
# shellcheck disable=SC2053 # it is a pattern
port_shows() { [[ $(port_value "$1" "$2" "$3") == $4 ]]; }

# guid_of DEVICE PORT
guid_of() {
	local gid

	gid=$(port_value "$1" "$2" gids/0)
	gid=${gid:20}
	echo "0x${gid//:/}"
}

# partitions [RULE...]: writes these rules, and one for the default partition.
partitions() { printf '%s;\n' 'Default=0x7fff, ipoib: ALL=full' "$@" >$PARTITIONS; }

# restart_sm [SETTING...]: without periodic sweeps, so that only a trap tells the SM of a change.
# shellcheck disable=SC2120 # not every scenario has a setting
restart_sm() {
	lab-sm stop
	printf '%s\n' 'sweep_interval 0' 'force_log_flush TRUE' 'accum_log_file FALSE' \
		"partition_config_file $PARTITIONS" "$@" >$SM_CONFIG
	rm -f $SM_LOG
	lab-sm start --config $SM_CONFIG
	eventually 60 grep -qs 'SUBNET UP' $SM_LOG
}

# repartition [RULE...]
repartition() {
	partitions "$@"
	lab-sm reload
}

# Leaves the fabric as the lab set it up.
restore_sm() {
	lab-sm stop
	lab-sm start
}

# OpenSM ignores a switch's traps once ten have come with less than five seconds between them. It can
# then miss a link that comes up during a sweep, for good.
let_traps_age() { sleep 5; }

# has_pkey DEVICE PORT PKEY
has_pkey() { grep -qx "$3" "/sys/class/infiniband/$1/ports/$2"/pkeys/[0-3]; }
