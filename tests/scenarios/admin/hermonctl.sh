# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# hermonctl. Its other advice is checked by the scenarios that cause the problem:
# probe, death, devlink, mlx4.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

as_nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }

# json EXPRESSION [CARD]: prints a Python expression, in which s is the output of status --json.
json() {
	hermonctl status --json "${@:2}" |
		python3 -c "import json, sys; s = json.load(sys.stdin); print($1)"
}

problems() { hermonctl status --json | grep -oP '"id": "\K\w+' | xargs; }
problems_are() { [[ $(problems) == "$1" ]]; }

all_is_well() {
	local out line

	cp "$(command -v hermonctl)" /tmp
	out=$(as_nobody /tmp/hermonctl status)
	for line in "^$A: ConnectX-3 Pro at $(pci_of "$A"), running$" \
		'MT4103 revision 0, board MT_1090111019, firmware 2.42.5000$' 'PCIe +8 GT/s x8$' \
		"Port 2 +ACTIVE, 56 Gb/sec \(4X FDR\), LID $(($(value "$B" ports/2/lid))), " \
		"QPs $(value "$A" usage/cur_qp)/262072, " ' [12][0-9]\.[0-9] MiB held' '^No problems found'; do
		contains "$out" "$line"
	done
	(($(wc -l <<<"$out") <= 24 && $(wc -L <<<"$out") <= 80))
	equal "$(json '*(s["cards"][0][k] for k in ("device", "firmware")), s["cards"][0]["usage"]["cq"]["limit"], s["cards"][0]["memory"]["held_bytes"], s["problems"]' "$B")" \
		"$B 2.42.5000 65408 $(value "$B" usage/memory_bytes) []"
}

# Not a devlink reload, after which the driver still has firmware's earlier answers.
probe_again() {
	echo "$1" >/sys/bus/pci/drivers/ib_hermon/unbind
	echo "$1" >/sys/bus/pci/drivers/ib_hermon/bind
	lab-wait active
}

memory_adds_up() {
	local line parts

	# ib_core keeps the CQs of an earlier scenario's NVMe-oF target until the device is removed.
	probe_again "$(pci_of "$B")"
	line=$(hermonctl status "$B" | grep 'MiB held')
	[[ ${line//./} =~ ([0-9]+)\ MiB\ held:\ firmware\ ([0-9]+),\ tables\ ([0-9]+),\ queues\ ([0-9]+)$ ]]
	parts=("${BASH_REMATCH[@]/#/10#}")
	equal $((parts[2] + parts[3] + parts[4])) $((parts[1])) "the sum in '$line'"
	# An idle card's queues are small, so they cannot be hiding one of firmware's areas.
	((parts[4] < 20)) || fail "$line"
	equal "$(json 'sum(s["cards"][0]["memory"][k + "_bytes"] for k in ("firmware", "aux", "table", "queue"))' "$B")" \
		"$(value "$B" usage/memory_bytes)"
}

report_without_query_hca() {
	local address

	address=$(pci_of "$B")
	lab-emu fail 1 QUERY_HCA 1
	probe_again "$address"
	hermonctl report -o /tmp/report "$address"
	contains "$(</tmp/report)" '^query_hca +none$'
	contains "$(</tmp/report)" '^# Self-test result: passed$'
	# The emulator opens its sockets only when it has accepted the report.
	/lab/hermon-emu --card /tmp/report --socket /tmp/played &
	eventually 60 test -S /tmp/played
	probe_again "$address"
}

cable_down() {
	lab-emu cable 1 2 pull
	eventually 60 problems_are cable_down
	contains "$(hermonctl status)" "^! $B: port 2 has no link"
	contains "$(hermonctl selftest "$B")" '^  port 2: not tested: it is not active'
}

no_sm() {
	lab-sm stop
	lab-emu cable 1 1 pull
	lab-emu cable 1 1 plug
	lab-emu cable 1 2 plug
	eventually 60 problems_are 'no_sm no_sm'
	contains "$(hermonctl status)" '^  Start opensm'
	refused "^$B: NOT PASSED" hermonctl selftest "$B"
	lab-sm start
}

low_memlock() {
	ulimit -l 64
	equal "$(problems)" low_memlock
	contains "$(hermonctl status)" 'register only 64 KiB'
}

strings_stay_text() {
	local shown='a\x1b[2J"\x5c\x0a\xff\xc2\x9bz'

	printf 'a\033[2J"\\\n\xff\xc2\x9bz' >/tmp/description
	cat /tmp/description >"/sys/class/infiniband/$B/node_desc"
	rdma dev set "$B" name $'b\033c'
	hermonctl status >/tmp/out
	hermonctl selftest $'b\033c' >>/tmp/out
	json 's["cards"][1]["description"], s["cards"][1]["device"]' >/tmp/json
	rdma dev set $'b\033c' name "$B"
	LC_ALL=C not grep '[^ -~]' /tmp/out
	grep -F "$shown" /tmp/out
	equal "$(</tmp/json)" "$shown"' b\x1bc'
}

selftest_notices() {
	lab-emu fail 1 SW2HW_SRQ 1
	refused '^  port 1: shared receive queue: FAILED: ibv_create_srq_ex: Input/output error' \
		hermonctl selftest "$B"
}

selftest_disturbs_nothing() {
	local server client before

	before=$(grep -r . "/sys/class/infiniband/$B/usage"/cur_{qp,cq,srq,pd,mr,mw})
	ibv_rc_pingpong -d "$B" -e -c -n 1000 >/tmp/server.out &
	server=$!
	eventually 60 listening 18515
	ibv_rc_pingpong -d "$A" -e -c -n 1000 127.0.0.1 &
	client=$!
	# As an unprivileged user with a low memlock limit.
	(ulimit -l 128 && chmod a+rw /dev/infiniband/uverbs* && as_nobody /tmp/hermonctl selftest "$B")
	wait $client
	wait $server
	not grep 'invalid data' /tmp/server.out
	equal "$(grep -r . "/sys/class/infiniband/$B/usage"/cur_{qp,cq,srq,pd,mr,mw})" "$before"
}

bad_requests() {
	refused "no command 'dance'" hermonctl dance
	refused "no ConnectX card is called 'mlx5_0'" hermonctl status mlx5_0
	refused "unexpected argument" hermonctl status "$A" "$B"
	refused 'only status takes --json' hermonctl report --json
	refused 'cannot write /none/report' hermonctl report -o /none/report "$A"
	refused 'cannot write the output' sh -c 'hermonctl status >/dev/full'
	echo precious >/tmp/old && chmod a+w /tmp/old
	refused 'only root' as_nobody /tmp/hermonctl report -o /tmp/old "$A"
	equal "$(</tmp/old)" precious
}

check "status shows two healthy cards on one screen, to anyone, and as JSON" all_is_well
check "the parts of the memory that is held add up" memory_adds_up
check "a report can be made and emulated if firmware refuses QUERY_HCA" report_without_query_hca
check "status says that a cable is down" cable_down
check "status says that there is no subnet manager" no_sm
check "status says that the memlock limit is low" low_memlock
check "control characters in names are escaped, in the terminal and in JSON" strings_stay_text
check "selftest notices a verb that fails" selftest_notices
check "selftest runs beside live traffic, without privilege, and leaves nothing" \
	selftest_disturbs_nothing
check "bad requests are refused with the reason" bad_requests
