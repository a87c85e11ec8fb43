# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# RoCE between the two cards of one guest. Needs --ethernet 1,2.
#
# All four ports are in one subnet and one namespace. ib_core and libibverbs find a MAC through a
# route that is bound to the interface of the source GID. For IPv4, such a lookup passes over the
# local routes of other interfaces. For IPv6 it does not, so rules send it to other tables first.
# Linux would not answer its own addresses on the wire, so the neighbours are static.

readonly ROCE_SUBNET=10.3.0. ROCE_SUBNET6=fd03:: ROCE_VLAN=37
# The last parts of the ports' addresses: the card, from 1, and then the port.
readonly ROCE_HOSTS=(11 12 21 22)
# shellcheck disable=SC2034 # for the scenarios
readonly ROCE_IP_A=${ROCE_SUBNET}11 ROCE_IP_B=${ROCE_SUBNET}21

# The newest version that the card has.
ROCE_NEWEST=1
[[ $LAB_CARD != cx3pro ]] || ROCE_NEWEST=2

roce_device() { if (($1 < 20)); then echo "$A"; else echo "$B"; fi; }

# roce_gid_index DEVICE PORT: of the GID that the test programs choose.
roce_gid_index() {
	local port=/sys/class/infiniband/$1/ports/$2 index gid

	for index in {0..127}; do
		read -r gid <"$port/gids/$index"
		[[ $gid == @(fd03:*|*:ffff:0a03:*) ]] || continue
		[[ $(<"$port/gid_attrs/types/$index") == *"v$ROCE_VERSION" ]] || continue
		echo "$index"
		return
	done
	return 1
}

roce_is_ready() {
	local host device

	for host in "${ROCE_HOSTS[@]}"; do
		device=$(roce_device "$host")
		[[ $(<"/sys/class/infiniband/$device/ports/${host:1}/state") == *ACTIVE ]] || return
		roce_gid_index "$device" "${host:1}" >/dev/null || return
	done
}

# roce_commands ipv4|ipv6 [vlan]: prints the commands for "ip -batch".
roce_commands() {
	local subnet=$ROCE_SUBNET suffix=/24 host other netdev
	local -A macs netdevs

	[[ $1 == ipv4 ]] || subnet=$ROCE_SUBNET6 suffix='/64 nodad'
	for host in "${ROCE_HOSTS[@]}"; do
		netdev=${ROCE_NETDEVS[$host]}
		read -r "macs[$host]" <"/sys/class/net/$netdev/address"
		# The MTU allows packets of 4 KiB. Attaching a QP does not join its group's MAC.
		echo "link set $netdev mtu 4200 allmulticast on up"
		if [[ ${2:-} ]]; then
			echo "link add vlan$host link $netdev up type vlan id $ROCE_VLAN"
			netdev=vlan$host
		fi
		netdevs[$host]=$netdev
		echo "address add $subnet$host$suffix dev $netdev"
	done
	for host in "${ROCE_HOSTS[@]}"; do
		netdev=${netdevs[$host]}
		[[ $1 == ipv4 ]] || echo "rule add pref 1 oif $netdev table $host"
		for other in "${ROCE_HOSTS[@]}"; do
			[[ $other != "$host" ]] || continue
			echo "neighbour replace $subnet$other dev $netdev lladdr ${macs[$other]}"
			[[ $1 == ipv4 ]] || echo "route add $subnet$other dev $netdev table $host"
		done
	done
	[[ $1 == ipv4 ]] || printf '%s\n' 'rule add pref 2 table local' 'rule delete pref 0'
}

# roce_up VERSION ipv4|ipv6 [vlan]: gives every port one address, and sets ROCE_VERSION.
roce_up() {
	local host

	export ROCE_VERSION=$1
	ROCE_FAMILY=${2#ipv} ROCE_NETDEVS=()
	for host in "${ROCE_HOSTS[@]}"; do
		ROCE_NETDEVS[host]=$(netdev_of "$(roce_device "$host")" "${host:1}")
	done
	roce_commands "${@:2}" | ip "-$ROCE_FAMILY" -batch -
	eventually 60 roce_is_ready
}

roce_down() {
	local host

	for host in "${ROCE_HOSTS[@]}"; do
		if ((ROCE_FAMILY == 6)); then
			echo "rule delete table $host"
			echo "route flush table $host"
		fi
		[[ ! -e /sys/class/net/vlan$host ]] || echo "link delete vlan$host"
		echo "address flush dev ${ROCE_NETDEVS[host]} scope global"
		echo "neighbour flush dev ${ROCE_NETDEVS[host]} nud permanent"
	done | ip "-$ROCE_FAMILY" -batch -
	((ROCE_FAMILY == 4)) ||
		printf '%s\n' 'rule add pref 0 table local' 'rule delete pref 2' | ip -6 -batch -
	unset ROCE_VERSION
}

# each_other_roce COMMAND...: runs COMMAND for each way to address a port but the one that gets the
# full run, which is ROCE_NEWEST over IPv4. VARIANT names the way.
each_other_roce() {
	local way ways=('1 ipv6' '1 ipv4 vlan')

	((ROCE_NEWEST == 1)) || ways=('1 ipv4' '2 ipv6' '2 ipv4 vlan' '1 ipv6 vlan')
	for way in "${ways[@]}"; do
		# shellcheck disable=SC2086 # it has several words
		roce_up $way
		VARIANT=v$way "$@"
		roce_down
	done
}

# Restarts both cards with managed steering.
use_managed_steering() {
	local card cards

	if [[ $DRIVER == mlx4 ]]; then
		rmmod mlx4_en mlx4_ib mlx4_core
		modprobe mlx4_core log_num_mgm_entry_size=-1
		modprobe -a mlx4_en mlx4_ib
	else
		cards=("$(pci_of "$A")" "$(pci_of "$B")")
		for card in "${cards[@]}"; do
			devlink dev param set "pci/$card" name managed_steering value true \
				cmode driverinit
			devlink dev reload "pci/$card"
		done
	fi
	eventually 60 test -e "/sys/class/infiniband/$A" -a -e "/sys/class/infiniband/$B"
}
