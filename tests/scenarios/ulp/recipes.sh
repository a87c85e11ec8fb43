# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the commands of Documentation/recipes.rst as they stand there. Needs --hosts 2.
# With --ethernet 2 it runs those for RoCE, and otherwise those for InfiniBand.

if [[ $LAB_ETHERNET ]]; then
	# shellcheck source=tests/scenarios/lib/roce.sh
	. tests/scenarios/lib/roce.sh
else
	# shellcheck source=tests/scenarios/lib/two-hosts.sh
	. tests/scenarios/lib/two-hosts.sh
fi

# follow SECTION: the first host is the client, and the second the server.
follow() {
	local prompt command ran=0

	while read -r prompt command; do
		echo "$prompt $command"
		case "$prompt $command" in
		server*) there bash -ec "$command" ;;
		# A reader types more slowly than links and disks appear.
		'client# ping'* | 'client# dd'*) eventually 60 bash -ec "$command" ;;
		*) bash -ec "$command" ;;
		esac </dev/null
		ran=$((ran + 1))
	done < <(awk -v title="$1" '/^===/ && last { inside = last == title } { last = $0 }
				    inside && /^  (client|server)# /' Documentation/recipes.rst)
	((ran))
}

# Stands in for the disk that the reader exports.
there modprobe brd rd_nr=1 rd_size=131072
if [[ $LAB_ETHERNET ]]; then
	check "RoCE" follow RoCE
else
	check "IPoIB" travels_both_ways port_bytes 168 follow IPoIB
	check "connected mode" travels_both_ways port_bytes $((3 * 65000)) follow "Connected mode"
fi
check "NVMe-oF" travels rdma_bytes there here $((16 << 20)) follow "NVMe over Fabrics"
check "taking it down" follow "Taking it down"
[[ -z $LAB_ETHERNET ]] || hosts_down
