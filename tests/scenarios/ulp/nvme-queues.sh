# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# NVMe over Fabrics with a queue for each CPU, through resets and a cable pull.
# The host is on card A and the target on card B, first without and then with SRQs.

CPUS=$(nproc)
readonly CPUS READS=200

controller() { compgen -G '/sys/class/nvme/nvme[0-9]*'; }
controller_is() { [[ $(<"$(controller)/state") == "$1" ]]; }

# connects USE_SRQ
connects() {
	local srqs

	((CPUS > 1)) || fail "several queues need several CPUs"
	modprobe nvmet-rdma "use_srq=$1"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A" --reconnect-delay=1 --queue-size=32
	srqs=$(rdma resource show srq dev "$B" | grep -c nvmet_rdma || true)
	(($1 ? srqs > 1 : srqs == 0)) || fail "the target has $srqs SRQs"
	(($(<"$(controller)/queue_count") == CPUS + 1))
	fio_verify 2M --bsrange=4k-256k --numjobs="$CPUS" --offset_increment=2M --thread \
		--cpus_allowed="0-$((CPUS - 1))" --cpus_allowed_policy=split --randseed="$1"
	cmp -n $((CPUS * 2))M "$DISK" /dev/ram0
}

# interrupts DEVICE: prints "IRQ COUNT" for each of its vectors.
interrupts() {
	local irq

	for irq in "/sys/class/infiniband/$1/device/msi_irqs"/*; do
		echo "${irq##*/} $(($(tr , + <"/sys/kernel/irq/${irq##*/}/per_cpu_count")))"
	done
}

# Reads on one CPU, and prints each vector of either card that was busy meanwhile.
busy_vectors() {
	local before

	before=$(interrupts "$A"; interrupts "$B")
	taskset -c "$1" dd if="$DISK" of=/dev/null iflag=direct bs=4k count=$READS status=none
	{ echo "$before"; interrupts "$A"; interrupts "$B"; } |
		awk -v least=$((READS / 4)) '$1 in was && $2 - was[$1] >= least { print $1 }
			{ was[$1] = $2 }'
}

each_queue_has_its_vectors() {
	local cpu busy all=()

	nvme_find_disk
	for ((cpu = 0; cpu < CPUS; cpu++)); do
		mapfile -t busy < <(busy_vectors $cpu)
		((${#busy[@]} == 2)) || fail "CPU $cpu's queue used the vectors '${busy[*]}'"
		all+=("${busy[@]}")
	done
	[[ -z $(printf '%s\n' "${all[@]}" | sort | uniq -d) ]] || fail "shared vectors: ${all[*]}"
}

sent_more_than() { (($(counter "$A" 1 port_xmit_data) * 4 > $1)); }
wait_for_writes() { eventually 120 sent_more_than $(($(counter "$A" 1 port_xmit_data) * 4 + 500000)); }

# under_load COMMAND...: fio must see no error and no wrong byte, whatever COMMAND does.
under_load() {
	local load

	nvme_find_disk
	rm -f /tmp/stop
	until [[ -e /tmp/stop ]]; do fio_verify 16M --bsrange=4k-64k --randseed=$RANDOM; done &
	load=$!
	"$@"
	touch /tmp/stop
	wait $load
}

resets() {
	for _ in 1 2 3; do
		wait_for_writes
		echo 1 >"$(controller)/reset_controller"
		eventually 120 controller_is live
	done
	wait_for_writes
}

cable_pull() {
	wait_for_writes
	lab-emu cable 1 1 pull
	eventually 120 controller_is connecting
	lab-emu cable 1 1 plug
	eventually 120 controller_is live
	wait_for_writes
}

ipoib_up "$A" "$B"
# An earlier scenario may have left it loaded, with its own use_srq.
modprobe -r nvmet-rdma
for srq in 0 1; do
	if ((srq)); then kind="with SRQs"; else kind="without SRQs"; fi
	check "$kind, fio verifies on every queue" crosses "$A" "$B" $((CPUS << 21)) connects $srq
	check "$kind, each queue interrupts on vectors of its own" \
		crosses "$B" "$A" $((CPUS * READS * 4096)) each_queue_has_its_vectors
	check "$kind, fio verifies through controller resets" \
		crosses "$B" "$A" $((16 << 20)) under_load resets
	check "$kind, fio verifies through a cable pull" \
		crosses "$B" "$A" $((16 << 20)) under_load cable_pull
	lab-emu cable 1 1 plug
	nvme_disconnect >/dev/null
	nvme_target_down
	modprobe -r nvmet-rdma
done
ipoib_down
