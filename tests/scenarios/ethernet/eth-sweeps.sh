# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Each command fails in turn, and on the debug kernel each allocation, while card B's Ethernet port
# is probed, brought up and given new rings. Needs two cards and --ethernet 2.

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

# sweeps command|allocation
sweeps() {
	local KIND=$1
	local -x LIMIT=$((240 + 3600 / STRIDE))

	fault "a failed $KIND in bringing the interface up or down leaves nothing" sweep up_and_down 0
	fault "a failed $KIND in replacing the rings leaves the interface working" sweep new_mtu 1
	fault "a failed $KIND in a probe or a removal leaves nothing" probes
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
