# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Needs --card emu/tests/odd.report. "hermonctl report" of such a card must give that file again.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

# odd.report is as release 1.0 wrote it. Of query_hca, only the upper half describes the card: it is
# the clock's rate. The lower half was that release's emulator echoing the driver's INIT_HCA.
rows() { grep -vE '^(#|$|hermon-report|port_types)' "$1" | sed -E 's/^(query_hca +0c .{4}).*/\1/'; }

plays_the_card() {
	shows "$A" hca_type=MT4099 hw_rev=1 board_id=MT_1090120019 fw_ver=2.36.5150
	contains "$(ibv_devinfo -v -d "$A")" 'max_srq:\s+65280$'
	contains "$(lspci -vv -s "$(pci_of "$A")")" 'Region 2: .*size=32M'
	b_works
}

reports_it_again() {
	hermonctl report -o /tmp/report "$A"
	diff <(rows emu/tests/odd.report) <(rows /tmp/report)
	contains "$(</tmp/report)" '^port_types +00 00000101 00000101 '
	grep -Fx "# Written by $(hermonctl --version)" /tmp/report
	contains "$(</tmp/report)" '^#   port 2: RDMA read: ok$'
	contains "$(</tmp/report)" '^# Self-test result: passed$'
	(($(wc -L </tmp/report) <= 72))
}

# The serial number in config space is the node's GUID, and every other GUID begins like it.
tells_no_secret() {
	local guid

	guid=$(value "$A" node_guid | tr -d :)
	contains "$(lspci -vv -s "$(pci_of "$A")" | tr -d -)" "Serial Number $guid"
	hostname secret-host
	echo -n secret-node >"/sys/class/infiniband/$A/node_desc"
	rdma dev set "$A" name secret-name
	hermonctl report secret-name | tr -d ' :' >/tmp/report
	rdma dev set secret-name name "$A"
	not grep -i -e secret -e "${guid:0:8}" /tmp/report
}

slow_slot() {
	contains "$(hermonctl status "$A")" \
		"^! $A: the PCIe link is 5 GT/s x4, and the card can do 8 GT/s x8"
}

check "the emulator acts as the card that a report describes" plays_the_card
check "hermonctl says that the PCIe slot is slow" slow_slot
[[ $DRIVER == hermon ]] || skip_rest "only ib_hermon can report a card"
check "the card's report equals the report that it was made from" reports_it_again
check "a report has no GUID, serial number or name" tells_no_secret
