# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# E8: a ConnectX-3 Pro here, and there a card with RoCE version 1 alone. Needs --hosts 2, --cards 1
# and --ethernet 2.

# shellcheck source=tests/scenarios/lib/roce.sh
. tests/scenarios/lib/roce.sh

# versions PLACE
versions() { "$1" gids | cut -d ' ' -f 3 | sort -u | xargs; }

tables_differ() { equal "$(versions here), $(versions there)" 'v1 v2, v1'; }

with_version_1() {
	use_version "$V1"
	rpings here there
}

# The connection manager repeats its request for over a minute.
version_2_fails() {
	local output

	use_version "$V2"
	there rping -s -a "$IP_B" &
	there eventually 60 cm_listens rping
	output=$(timeout 150 rping -c -a "$IP_B" -C 1 2>&1) || :
	contains "$output" RDMA_CM_EVENT_UNREACHABLE
	not grep 'type RC' <<<"$(rdma resource show qp; there rdma resource show qp)"
}

# set_bmme BYTE: bit 19 of the BMME flags in QUERY_DEV_CAP says that the card has version 2.
set_bmme() {
	local address

	address=$(there pci_of "${LAB_PEER_DRIVER}_0")
	there eval "echo $address >/sys/bus/pci/drivers/\$PCI_DRIVER/unbind"
	lab-emu cap 1 0x95 "$1"
	there eval "echo $address >/sys/bus/pci/drivers/\$PCI_DRIVER/bind"
}

set_bmme 0x53
hosts_up
check "one card lists both versions, and the other version 1" tables_differ
check "the older card connects by default" rpings there here
check "the newer card connects when it is set to version 1" with_version_1
check "with version 2 it fails in time, and leaves no QP" version_2_fails
hosts_down
set_bmme 0x5b
