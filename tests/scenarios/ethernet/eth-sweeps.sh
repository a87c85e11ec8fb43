# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Each command fails in turn, and on the debug kernel each allocation, while card B's Ethernet port
# is probed, brought up, given new rings and used through verbs.
# Needs two cards and --ethernet 2.

# shellcheck source=tests/scenarios/lib/fail-each.sh
. tests/scenarios/lib/fail-each.sh
# shellcheck source=tests/scenarios/lib/fail-alloc.sh
. tests/scenarios/lib/fail-alloc.sh
# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh

readonly IFF_UP=1 INTERNAL_ERROR=1

arm() {
	if [[ $KIND == command ]]; then
		ask_emulator fail 1 "any:$1" $INTERNAL_ERROR
	else
		NTH_ALLOCATION=$1
		echo 1 >$SLAB/times
		echo 1 >$PAGES/times
	fi
}

triggered() {
	local slab pages

	if [[ $KIND == command ]]; then
		ask_emulator struck 1
		[[ $ANSWER != none ]]
		return
	fi
	echo 0 >/proc/self/fail-nth
	read -r slab <$SLAB/times
	read -r pages <$PAGES/times
	((slab + pages < 2))
}

# set_up 0|1: without a new process, to which the injection of failures would not apply.
set_up() {
	local flags

	read -r flags <"/sys/class/net/$ETH/flags"
	echo $((flags & ~IFF_UP | $1)) >"/sys/class/net/$ETH/flags"
}

up_and_down() {
	local status=0

	arm_this_process
	set_up 1 || status=1
	set_up 0
	return $status
}

new_mtu() {
	arm_this_process
	echo 4000 >"/sys/class/net/$ETH/mtu" && echo 1500 >"/sys/class/net/$ETH/mtu"
}

# If firmware refuses to destroy an object, the driver restarts the card.
holds_as_before() {
	local state

	read -r state <"/sys/bus/pci/devices/$PCI_B/hermon_state"
	[[ $state != failed ]] || devlink dev reload "pci/$PCI_B"
	[[ $state == running ]] && read -r state <"$SYSFS_B/usage/cur_cq" && [[ $state == "$CQS" ]]
}

back_to_1500() {
	eventually 60 holds_as_before
	echo 1500 >"/sys/class/net/$ETH/mtu"
}

# sweep WORK 0|1: with the interface down or up.
sweep() {
	ETH=$(ethernet_of "$PCI_B" "$PORT")
	ethtool -G "$ETH" rx 64 tx 64
	ethtool -C "$ETH" adaptive-rx off
	echo 1 >"/proc/sys/net/ipv6/conf/$ETH/disable_ipv6"
	ip address replace $ETH_IP/24 dev "$ETH"
	set_up "$2"
	CQS=$(value "$B" usage/cur_cq)
	in_turn "$1" back_to_1500
	set_up 1
	wait_carrier "$ETH"
	pings 1400 $NIC_IP
	set_up 0
}

probes() {
	unbind_b
	named_things >/tmp/things
	in_turn bind_and_unbind is_unbound
	diff /tmp/things <(named_things)
	rebind_b
}

# RoCE, raw packet QPs, RSS and flows.
verbs() {
	ETH=$(ethernet_of "$PCI_B" "$PORT")
	ip address replace $ETH_IP/24 dev "$ETH"
	set_up 1
	wait_carrier "$ETH"
	ip neighbour replace $NIC_IP lladdr "$(far cat /sys/class/net/$NIC/address)" dev "$ETH"
	coproc build/each-verb "$B" "$PORT" flows
	CQS=$(value "$B" usage/cur_cq)
	in_turn user_verbs has_its_gids
	pings 1400 $NIC_IP
	ip neighbour delete $NIC_IP dev "$ETH"
	set_up 0
}

has_its_gids() {
	eventually 60 holds_as_before
	eventually 60 grep -qs :ffff: "$SYSFS_B/ports/$PORT"/gids/[0-5]
}

set_steering() {
	devlink dev param set "pci/$PCI_B" name managed_steering value "$1" cmode driverinit
	devlink dev reload "pci/$PCI_B"
}

with_rules() {
	ETH=$(ethernet_of "$PCI_B" "$PORT")
	ethtool -N "$ETH" flow-type udp4 dst-port 7000 action 0 loc 1
	ethtool -N "$ETH" flow-type tcp4 dst-port 7000 action -1 loc 2
	dcb ets set dev "$ETH" tc-tsa all:strict
	"$@"
}

# sweeps command|allocation
sweeps() {
	local KIND=$1
	local -x LIMIT=$((240 + 3600 / STRIDE))

	fault "a failed $KIND in bringing the interface up or down leaves nothing" sweep up_and_down 0
	fault "a failed $KIND in replacing the rings leaves the interface working" sweep new_mtu 1
	fault "a failed $KIND in a probe or a removal leaves nothing" probes
	set_steering true
	fault "a failed $KIND in a verb on an Ethernet port leaves nothing" verbs
	fault "a failed $KIND in bringing up an interface with rules leaves nothing" \
		with_rules sweep up_and_down 0
	fault "a failed $KIND in replacing the rings leaves the rules' interface working" \
		with_rules sweep new_mtu 1
	set_steering false
}

# Every second buffer cannot be replaced, and those frames are dropped.
short_of_buffers() {
	ETH=$(ethernet_of "$PCI_B" "$PORT")
	port_up "$ETH"
	echo -1 | tee $SLAB/times >$PAGES/times
	echo 50 | tee $SLAB/probability >$PAGES/probability
	grows ethtool_statistic rx_alloc_failed 1 lab-emu frames 1 "$PORT" plain 1000
	echo 0 | tee $SLAB/probability >$PAGES/probability
	transfers 1
	set_up 0
}

# The SM's sweeps cause commands too, which would change the count.
lab-sm stop
nic_up
sweeps command
[[ $LAB_KERNEL == debug ]] || skip_rest "only the debug kernel can make allocations fail"
[[ ${SKIP:-} ]] || { aim_at_driver; echo 0 >$PAGES/min-order; }
sweeps allocation
fault "frames for which there is no memory are counted and dropped" short_of_buffers
nic_down
lab-sm start
