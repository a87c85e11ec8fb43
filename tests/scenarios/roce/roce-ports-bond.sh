# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# E9: RoCE on a VLAN on a bond of card A's ports, against card B. Needs --ethernet 1,2.

# shellcheck source=tests/scenarios/lib/roce.sh
. tests/scenarios/lib/roce.sh

NET=vlan

# bond_up MODE
bond_up() {
	local port

	ip link add bond type bond mode "$1" miimon 100
	for port in 1 2; do
		ip link set "$(netdev_of "$A" $port)" down
		ip link set "$(netdev_of "$A" $port)" master bond
	done
	ip link set bond up
	wait_carrier bond
	PORT=1 end_vlan_up here 0 bond
}

# on_port NUMBER COMMAND...: card B stays on its port 2.
on_port() { PORT=$1 "${@:2}"; }
there() { RDMA=$B PORT=2 "$@"; }

connects() {
	eventually 30 has_gid "$(address_of here)"
	eventually 30 reachable "$(address_of there)" -I vlan-here
	rpings here there
	rpings there here
}

raw_qps() {
	raw_qp 1
	raw_qp 2
}

# fails_over FROM TO
fails_over() {
	lab-emu cable 0 "$1" pull
	on_port "$1" eventually 30 not has_gid "$(address_of here)"
	on_port "$2" connects
	lab-emu cable 0 "$1" plug
	on_port "$1" eventually 30 port_shows state '*ACTIVE'
}

# With bit 24 of the BMME flags, mlx4 would join the ports in firmware, which is not emulated.
[[ $DRIVER != mlx4 ]] || rebind_end 'cap 0 0x94 0x3c'
hosts_up
end_down
there end_vlan_up there 0
check "the bond's VLAN has GIDs on the active port" bond_up active-backup
check "rping on the bond's VLAN" on_port 1 connects
check "a raw QP reaches INIT on each port" raw_qps
check "new connections work after a failover" fails_over 1 2
check "new connections work after a second failover" fails_over 2 1
ip link delete bond
ip link delete vlan-there
there end_down
[[ $DRIVER != mlx4 ]] || rebind_end 'cap 0 0x94 0x3d'
