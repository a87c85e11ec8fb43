# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The emulator's own speed, beside the kernel's software RDMA device, and its cost at rest.

# shellcheck source=tests/scenarios/lib/bench.sh
. tests/scenarios/lib/bench.sh

readonly RXE_ADDRESS=10.0.9.1

idle_cpu() {
	local before

	before=$(lab-emu cpu)
	sleep 10
	figure emulator_idle $(($(lab-emu cpu) - before)) 10
}

# speed NAME TARGET_ADDRESS HOST_ADDRESS
speed() {
	local size terse

	nvme_target_up "$2"
	nvme_connect "$2" "$3"
	for size in 4k 128k; do
		terse=$(fio --name=speed --filename="$DISK" --allow_file_create=0 --direct=1 --minimal \
			--ioengine=libaio --iodepth=16 --rw=randrw --bs=$size --time_based \
			--ramp_time=1 --runtime=5)
		figure "speed/$1/$size" "$(awk -F ';' '{ print $7 + $48 }' <<<"$terse")"
	done
	nvme_disconnect
	nvme_target_down
}

through_the_cards() {
	ipoib_up "$A" "$B"
	crosses "$A" "$B" $((1 << 20)) speed emulator "$IP_B" "$IP_A"
	ipoib_down
}

through_rxe() {
	modprobe rdma_rxe
	# The connection manager takes RoCE only on Ethernet. This interface leads nowhere.
	ip link add nowhere up type dummy
	ip address add $RXE_ADDRESS/24 dev nowhere
	rdma link add rxe0 type rxe netdev nowhere
	speed rxe $RXE_ADDRESS $RXE_ADDRESS
	rdma link delete rxe0
	ip link delete nowhere
}

check "the emulator at rest" idle_cpu
check "NVMe-oF through the emulator" through_the_cards
check "NVMe-oF through rdma_rxe" through_rxe
