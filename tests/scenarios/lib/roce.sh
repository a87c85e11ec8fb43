# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# RoCE between two ends, "here" with IP_A and "there" with IP_B. An end is the last Ethernet port
# of a card: of cards A and B in one guest, or of each host's card with --hosts 2. A host without
# a driver has Linux's rdma_rxe on its virtio NIC instead. The functions of two-hosts.sh work too.

# shellcheck source=tests/scenarios/lib/ethernet.sh
. tests/scenarios/lib/ethernet.sh
# shellcheck source=tests/scenarios/lib/two-hosts.sh
. tests/scenarios/lib/two-hosts.sh

# shellcheck disable=SC2034 # for the scenarios
readonly V1='IB/RoCE v1' V2='RoCE v2' VLAN_ID=100
# The RDMA device of the end at which a function runs, and its port.
RDMA=$A
[[ $DRIVER != none ]] || RDMA=rxe PORT=1

# shellcheck disable=SC2016 # the second host expands it
there() {
	if ((LAB_HOSTS == 1)); then
		RDMA=$B "$@"
	else
		lab-peer bash -eo pipefail -c '. tests/scenarios/lib/common.sh
			. tests/scenarios/lib/roce.sh
			"$@"' there "$@"
	fi
}

# address_of PLACE: on the network that NET names, which is ipv4, ipv6, vlan or vlan6.
address_of() {
	local -A prefix=([ipv4]=10.0.0. [ipv6]=fd00:: [vlan]=10.2.0. [vlan6]=fd02::)
	local -A number=([here]=1 [there]=2)

	echo "${prefix[${NET:-ipv4}]}${number[$1]}"
}

# over NET COMMAND...
over() { NET=$1 "${@:2}"; }

interface() { if [[ $RDMA == rxe ]]; then echo $NIC; else netdev_of "$RDMA" "$PORT"; fi; }

# port_value FILE
port_value() { value "$RDMA" "ports/$PORT/$1"; }

# port_shows FILE PATTERN
# shellcheck disable=SC2053 # it is a pattern
port_shows() { [[ $(port_value "$1" 2>/dev/null) == $2 ]]; }

# Prints "INDEX GID VERSION INTERFACE" for each entry of the port's table. An entry that is not in
# use has no type.
gids() {
	local port=/sys/class/infiniband/$RDMA/ports/$PORT index gid type netdev

	for index in {0..127}; do
		read -r type <"$port/gid_attrs/types/$index" || continue
		read -r gid <"$port/gids/$index" || continue
		read -r netdev <"$port/gid_attrs/ndevs/$index" || continue
		echo "$index $gid ${type##* } $netdev"
	done 2>/dev/null
}

# gid_of ADDRESS: an IPv6 address must have the form PREFIX::NUMBER.
gid_of() {
	# shellcheck disable=SC2086 # each byte is a word
	case $1 in
	*.*) printf '0000:0000:0000:0000:0000:ffff:%02x%02x:%02x%02x\n' ${1//./ } ;;
	*) printf '%s:0000:0000:0000:0000:0000:0000:%04x\n' "${1%%:*}" "0x${1##*:}" ;;
	esac
}

has_gid() { [[ $(gids) == *" $(gid_of "$1") "* ]]; }

# gid_index ADDRESS: of the highest version.
gid_index() { gids | grep " $(gid_of "$1") " | sort -k 3 | tail -n 1 | cut -d ' ' -f 1; }

# give_addresses INTERFACE ADDRESS...
give_addresses() {
	local address

	for address in "${@:2}"; do
		case $address in
		*.*) echo "address replace $address/24 dev $1" ;;
		*) echo "address replace $address/64 dev $1 nodad" ;;
		esac
	done | ip -batch -
	eventually 30 has_gid "${*: -1}"
}

rxe_up() {
	local net=(/sys/bus/virtio/drivers/virtio_net/virtio*/net/*)

	modprobe -a rdma_rxe ib_uverbs rdma_ucm
	ip link set "${net[0]##*/}" name $NIC up
	rdma link add rxe type rxe netdev $NIC
}

# end_up PLACE, at that place.
end_up() {
	local netdev

	[[ $RDMA != rxe ]] || rxe_up
	netdev=$(eventually 60 interface)
	echo 1 >"/proc/sys/net/ipv6/conf/$netdev/keep_addr_on_down"
	ip link set "$netdev" up
	give_addresses "$netdev" "$(over ipv4 address_of "$1")" "$(over ipv6 address_of "$1")"
	eventually 60 port_shows state '*ACTIVE'
}

end_down() {
	local netdev

	netdev=$(interface)
	[[ $RDMA != rxe ]] || rdma link delete rxe
	ip address flush dev "$netdev"
	ip link set "$netdev" down
}

# In one guest, a client that binds to its own address reaches the other card through the switch.
# The cards stay in one namespace, since mlx4_ib loses sight of an interface that leaves it.
hosts_up() {
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore
	here end_up here
	there end_up there
}

hosts_down() {
	here end_down
	there end_down
}

# end_vlan_up PLACE PRIORITY [PARENT], at that place. The VLAN's interface is called vlan-PLACE.
end_vlan_up() {
	ip link add "vlan-$1" link "${3:-$(interface)}" up type vlan id $VLAN_ID \
		egress-qos-map "0:$2"
	give_addresses "vlan-$1" "$(over vlan address_of "$1")" "$(over vlan6 address_of "$1")"
}

# vlans_up PRIORITY
vlans_up() {
	here end_vlan_up here "$1"
	there end_vlan_up there "$1"
}

vlans_down() {
	here ip link delete vlan-here
	there ip link delete vlan-there
}

# rdma_bytes xmit|rcv: an Ethernet port counts RoCE alone there. rdma_rxe counts no bytes.
rdma_bytes() {
	local -A direction=([xmit]=tx [rcv]=rx)

	if [[ $RDMA == rxe ]]; then
		ETH=$NIC netdev_statistic "${direction[$1]}_bytes"
	else
		assert_bound
		echo $(($(port_value "counters/port_$1_data") * 4))
	fi
}

# carries FROM TO BYTES COMMAND...
carries() { travels rdma_bytes "$@"; }

# use_version VERSION: for the connections that the connection manager starts at this end.
use_version() {
	mkdir -p "/sys/kernel/config/rdma_cm/$RDMA"
	echo "$1" >"/sys/kernel/config/rdma_cm/$RDMA/ports/$PORT/default_roce_mode"
}

# cm_listens PROGRAM
cm_listens() { [[ $(rdma resource show cm_id) =~ LISTEN[^$'\n']*comm\ $1 ]]; }

# rping_rounds CLIENT SERVER ROUNDS
rping_rounds() {
	local server options=(-a "$(address_of "$2")" -C "$3" -S 8192 -V) rounds

	"$2" rping -s "${options[@]}" &
	server=$!
	"$2" eventually 60 cm_listens rping
	# The client exits 0 even if its server dies, so count what it validated.
	rounds=$("$1" bash -c 'rping "$@" | grep -c "^ping data"' - -c -v -I "$(address_of "$1")" \
		"${options[@]}")
	equal "$rounds" "$3" "the number of rounds"
	wait $server
}

# rpings CLIENT SERVER [ROUNDS]: in each round the server reads a buffer, and writes it back.
rpings() { travels_both_ways rdma_bytes $((${3:-20} * 8192)) rping_rounds "$1" "$2" "${3:-20}"; }

# Starts an rping from here that has no end, and sets RPING. It yields to the test.
start_rping() {
	there nice rping -s -a "$(address_of there)" -V &>/dev/null &
	there eventually 60 cm_listens rping
	nice stdbuf -oL rping -c -I "$(address_of here)" -a "$(address_of there)" -V -v \
		&>/tmp/rping &
	RPING=$!
	rping_goes_on
}

rounds_so_far() { grep -c '^ping data' /tmp/rping || :; }

rping_goes_on() {
	(eventually 30 at_least $(($(rounds_so_far) + 10)) rounds_so_far) ||
		fail "$(tail /tmp/rping)"
	kill -0 "$RPING"
}

# watch_events: writes those of this end's device to /tmp/events.
watch_events() {
	stdbuf -oL ibv_asyncwatch -d "$RDMA" >/tmp/events &
	eventually 30 grep -q 'async event FD' /tmp/events
}

# raises EVENT COMMAND...: after watch_events.
raises() {
	local event="IBV_EVENT_$1 .* port $PORT" before

	before=$(grep -c "$event" /tmp/events || :)
	"${@:2}"
	eventually 20 at_least $((before + 1)) grep -c "$event" /tmp/events
}

# rebind_end [EMULATOR COMMAND]...: gives those commands while this end's card has no driver.
rebind_end() {
	local address command

	address=$(pci_of "$RDMA")
	echo "$address" >"/sys/bus/pci/drivers/$PCI_DRIVER/unbind"
	for command; do lab-emu "$command"; done
	echo "$address" >"/sys/bus/pci/drivers/$PCI_DRIVER/bind"
}

# only_ours REASON NAME COMMAND...: a check that is skipped on mlx4.
only_ours() { SKIP=$([[ $DRIVER != mlx4 ]] || echo "$1") check "${@:2}"; }

# raw_qp PORT [flow]: takes a raw packet QP of card A to INIT, and may give it a rule for one MAC
# address. The words of AS go before the program.
raw_qp() {
	${AS:-} python3 - "$A" "$@" <<-'EOF'
	import sys
	from pyverbs import cq, device, enums, flow, pd, qp, spec

	context = device.Context(name=sys.argv[1])
	port = int(sys.argv[2])
	queue = cq.CQ(context, 16)
	raw = qp.QP(pd.PD(context), qp.QPInitAttr(enums.IBV_QPT_RAW_PACKET, scq=queue, rcq=queue))
	raw.modify(qp.QPAttr(enums.IBV_QPS_INIT, port_num=port),
	           enums.IBV_QP_STATE | enums.IBV_QP_PORT)
	if sys.argv[3:]:
	    rule = flow.FlowAttr(num_of_specs=1, port=port)
	    rule.specs.append(spec.EthSpec(dst_mac="02:00:00:00:00:77",
	                                    dst_mac_mask="ff:ff:ff:ff:ff:ff"))
	    flow.Flow(raw, rule).close()
	EOF
}

# Restarts every card with managed steering, unless that is on already. No SM may be running.
steering_on() {
	local address

	if [[ $DRIVER == mlx4 ]]; then
		[[ $(</sys/module/mlx4_core/parameters/log_num_mgm_entry_size) != -1 ]] || return 0
		rmmod "${MODULES[@]}"
		modprobe mlx4_core log_num_mgm_entry_size=-1
		modprobe -a mlx4_ib mlx4_en
	else
		for address in $(lspci -D -d 15b3: | cut -d ' ' -f 1); do
			[[ $(devlink dev param show "pci/$address" name managed_steering) != \
				*true* ]] || continue
			devlink dev param set "pci/$address" name managed_steering \
				value true cmode driverinit
			devlink dev reload "pci/$address"
		done
	fi
	lab-wait devices
	eventually 60 interface >/dev/null
}

# ip_statistic PLACE NAME: a counter of that place's IP stack.
ip_statistic() { "$1" nstat -asz "$2" | awk 'NR == 2 { print $2 }'; }

# Changes with each restart. mlx4 and a reload register a device with a new index.
incarnation() {
	rdma dev show "$RDMA" | cut -d : -f 1
	cat "/sys/class/infiniband/$RDMA/hw_counters/recoveries" || :
} 2>/dev/null

has_restarted() { [[ -e /sys/class/infiniband/$RDMA/ports && $(incarnation) != "$1" ]]; }

# restarts COMMAND...: runs it, and waits until this end's card has restarted.
restarts() {
	local old

	old=$(incarnation)
	"$@"
	eventually 90 has_restarted "$old"
}

# at_nic COMMAND...: in the namespace that has the NIC.
at_nic() { if [[ -e /run/netns/far ]]; then far "$@"; else "$@"; fi; }

# count_on_nic PROTOCOL FLOWER_MATCH...: says which of the NIC's frames counted_on_nic counts.
count_on_nic() {
	at_nic tc -batch - <<-EOF
	qdisc replace dev $NIC clsact
	filter delete dev $NIC ingress
	filter add dev $NIC ingress protocol $1 flower ${*:2} action pass
	EOF
}

counted_on_nic() { at_nic tc -s filter show dev $NIC ingress | awk '$1 == "Sent" { print $4 }'; }
