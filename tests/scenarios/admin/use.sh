# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# "hermonctl use", on card B. It starts and ends with mlx4 on both cards.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

PCI_B=$(pci_of "$B")

driver_is() { [[ $(readlink "/sys/bus/pci/devices/$PCI_B/driver") == */$1 ]] || fail "not $1"; }

refuses_a_card_in_use() {
	local out

	ipoib_up "$A" "$B" far
	ibv_asyncwatch -d "$B" &
	refused 'opensm' hermonctl use hermon
	out=$(not hermonctl use hermon "$B" 2>&1)
	contains "$out" "^$PCI_B: switching to ib_hermon would interrupt:"
	contains "$out" "^  the process ibv_asyncwatch \($!\)"
	contains "$out" "^  the kernel's ib_ipoib"
	contains "$out" 'nothing has changed'
	[[ $out != *opensm* ]] || fail "$out"
	driver_is mlx4_core
	contains "$(hermonctl use hermon "$B" --force)" 'lasts until the next boot'
	driver_is ib_hermon
	lab-wait active
	B=hermon_0 one_round_trip
	ip netns delete far
}

# IPoIB is loaded, and its interfaces on this card are down.
goes_back() {
	contains "$(hermonctl use mlx4 "$PCI_B")" 'would interrupt nothing'
	ipoib_down
	b_works
}

undoes_a_failed_probe() {
	lab-emu fail 1 QUERY_DEV_CAP 1
	refused 'bound to mlx4_core again' hermonctl use hermon "$B" --persist
	not compgen -G '/etc/hermon/cards/*'
	b_works
}

needs_the_module() {
	echo 'install ib_hermon false' >/etc/modprobe.d/broken.conf
	rmmod ib_hermon
	refused 'nothing has changed: ib_hermon cannot be loaded' hermonctl use hermon "$B"
	rm /etc/modprobe.d/broken.conf
	driver_is mlx4_core
}

slot_name() {
	local path port

	path=$(realpath "/sys/bus/pci/devices/$PCI_B/..") port=${path##*:}
	printf 'slot-0000:00-%s-00.0-id' "$port"
	xargs printf -- -%04x < <(cat "$path/$PCI_B"/{device,subsystem_vendor,subsystem_device,revision})
}

keeps_a_choice() {
	local name

	# The older cards have no serial number.
	name=$(lspci -vv -s "$PCI_B" | sed -n 's/.*Device Serial Number /serial-/p')
	[[ $name ]] || name=$(slot_name)
	printf '#!/bin/sh\necho "$*" >>/tmp/updates\n' | install /dev/stdin /usr/local/bin/update-initramfs
	hermonctl use hermon "$B" --persist
	equal "$(ls /etc/hermon/cards)" "$name"
	hermonctl use mlx4 --persist
	equal "$(ls /etc/hermon/cards)" ''
	equal "$(wc -l </tmp/updates)" 2
	b_works
}

bad_requests() {
	refused 'use takes hermon or mlx4' hermonctl use
	refused 'use takes hermon or mlx4' hermonctl use mlx5
	refused 'no ConnectX card is called' hermonctl use hermon 0000:99:00.0
	refused 'only use takes' hermonctl status --persist
	refused 'only root' setpriv --reuid 65534 hermonctl use hermon
}

check "a card in use is switched only by force, and its users are named" refuses_a_card_in_use
check "one command gives the card back to mlx4" goes_back
check "if ib_hermon declines the card, mlx4 has it again" undoes_a_failed_probe
check "if ib_hermon cannot be loaded, nothing changes" needs_the_module
check "--persist keeps and drops the choice" keeps_a_choice
check "bad requests are refused with the reason" bad_requests
