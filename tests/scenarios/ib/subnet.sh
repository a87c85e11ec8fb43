# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the subnet manager and the cables do to a port, and what the port tells the SM.
# The SM is on card A, so all that it does to card B crosses the fabric.

# shellcheck source=tests/scenarios/lib/opensm.sh
. tests/scenarios/lib/opensm.sh

readonly EVENTS=/tmp/events

# raises EVENT PORT COMMAND...: COMMAND must bring that event to a user of card B.
raises() {
	local watcher

	assert_bound
	: >$EVENTS
	ibv_asyncwatch -d "$B" >$EVENTS &
	watcher=$!
	eventually 60 grep -q 'async event FD' $EVENTS
	"${@:3}"
	eventually 60 grep -q "IBV_EVENT_$1 .*, port $2$" $EVENTS
	kill $watcher
}

# exchange PORT: RC traffic between port 1 of card A and that port of card B, by their GIDs.
exchange() {
	local server before

	before=$(counter "$B" "$1" port_rcv_data)
	ibv_rc_pingpong -d "$B" -i "$1" -g "${GID:-0}" -e -c -n 4 >/tmp/server.out &
	server=$!
	eventually 60 listening 18515
	ibv_rc_pingpong -d "$A" -g 0 -e -c -n 4 127.0.0.1 | grep '^4 iters'
	wait $server
	not grep 'invalid data' /tmp/server.out
	(($(counter "$B" "$1" port_rcv_data) - before >= 4096))
}

# cable_returns PORT
cable_returns() {
	raises PORT_ERR "$1" lab-emu cable 1 "$1" pull
	eventually 60 port_shows "$B" "$1" state '*DOWN'
	port_shows "$B" "$1" phys_state '*Polling'
	port_shows "$B" $((3 - $1)) state '*ACTIVE'
	raises PORT_ACTIVE "$1" lab-emu cable 1 "$1" plug
	eventually 60 port_shows "$B" "$1" state '*ACTIVE'
	exchange "$1"
}

sm_restarts() {
	local lid

	lid=$(port_value "$B" 1 lid)
	raises CLIENT_REREGISTER 1 restart_sm
	not grep -E 'LID_CHANGE|PORT_ERR' $EVENTS
	port_shows "$B" 1 lid "$lid"
	exchange 1
}

lid_changes() {
	local lid

	printf -v lid '%#x' $(($(port_value "$B" 2 lid) + 0x100))
	lab-sm stop
	sed -i "/^$(guid_of "$B" 2) /d" /var/cache/opensm/guid2lid
	echo "$(guid_of "$B" 2) $lid $lid" >>/var/cache/opensm/guid2lid
	raises LID_CHANGE 2 restart_sm
	port_shows "$B" 2 lid "$lid"
	exchange 2
}

pkeys_change() {
	not has_pkey "$B" 2 0x8123
	raises PKEY_CHANGE 2 repartition "Test=0x123: $(guid_of "$B" 2)=full"
	eventually 60 has_pkey "$B" 2 0x8123
	not has_pkey "$B" 1 0x8123
	raises PKEY_CHANGE 2 repartition
	eventually 60 not has_pkey "$B" 2 0x8123
}

# set_second_guid HEX
set_second_guid() {
	tests/helpers/smp-set "$A" $(($(port_value "$B" 1 lid))) 0x14 0 "0000000000000000$1"
}

# ib_core passes this event to no user. But sysfs shows ib_core's cache, which only the event renews.
gids_change() {
	assert_bound
	set_second_guid 02c0ffee00000001
	eventually 60 port_shows "$B" 1 gids/1 fe80:0000:0000:0000:02c0:ffee:0000:0001
	GID=1 exchange 1
	set_second_guid 0000000000000000
	eventually 60 port_shows "$B" 1 gids/1 '*:0000:0000:0000:0000'
}

prefix_changes() {
	restart_sm 'subnet_prefix 0xfec0000000000042'
	eventually 60 port_shows "$B" 1 gids/0 'fec0:0000:0000:0042:*'
	eventually 60 port_shows "$A" 1 gids/0 'fec0:0000:0000:0042:*'
	exchange 1
}

sm_knows_description() { [[ $(saquery -C "$A" NodeRecord) == *"$1"* ]]; }
traps_from() { grep -c "num:144 .* from LID:$1 " $SM_LOG || true; }

# The card repeats a trap each second, ten times, until the driver hands it the SM's answer.
trap_is_repressed() {
	local count

	count=$(traps_from "$1")
	sleep 2
	((count > 0 && count < 8 && $(traps_from "$1") == count))
}

# describes_itself TEXT
describes_itself() {
	local lid=$(($(port_value "$B" 1 lid)))

	assert_bound
	echo -n "$1" >"/sys/class/infiniband/$B/node_desc"
	contains "$(smpquery -C "$A" nodedesc $lid)" "\.$1\$"
	eventually 60 sm_knows_description "$1"
	eventually 30 trap_is_repressed $lid
}

traps_follow_the_sm() {
	restart_sm "guid $(guid_of "$A" 2)"
	port_shows "$B" 1 sm_lid "$(port_value "$A" 2 lid)"
	describes_itself "moved $RANDOM"
}

# subnet_checks SUFFIX
subnet_checks() {
	partitions
	check "an SM restart asks clients to register again$1" sm_restarts
	check "a cable is pulled and returns$1" cable_returns 1
	check "the P_Key table changes$1" pkeys_change
	check "the GID table changes$1" gids_change
	check "a new node description reaches the SM by a trap$1" describes_itself "card $RANDOM"
	check "a port gets a new LID$1" lid_changes
	check "the subnet prefix changes$1" prefix_changes
	check "traps follow the SM to another LID$1" traps_follow_the_sm
}

subnet_checks ''
# In byte 0x40 of QUERY_DEV_CAP, 0x08 is the flag for port management events.
reload_driver 'cap '{0,1}' 0x40 0xe6'
subnet_checks ', on a card without port management events'
reload_driver 'cap '{0,1}' 0x40 0xee'
