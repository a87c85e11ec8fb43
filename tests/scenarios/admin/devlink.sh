# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# devlink: information, table sizes and the minimal profile.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh
# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh

LINK_A=pci/$(pci_of "$A") LINK_B=pci/$(pci_of "$B")

# choose LINK NAME=VALUE...
choose() {
	local pair

	for pair in "${@:2}"; do
		devlink dev param set "$1" name "${pair%=*}" value "${pair#*=}" cmode driverinit || return
	done
}

reload_b() {
	choose "$LINK_B" "$@"
	devlink dev reload "$LINK_B"
	lab-wait active
}

information() {
	local out

	out=$(devlink dev info "$LINK_A" | xargs)
	contains "$out" 'driver ib_hermon .*asic.id MT4103 asic.rev 0 fw.psid MT_1090111019 running: fw 2.42.5000'
	equal "$(devlink dev param show | grep -cE 'cmode driverinit value (0|false)$')" 18
}

sizes_apply() {
	choose "$LINK_B" qpc_entries=1048576 cqc_entries=1024 srqc_entries=512 mgm_entries=32
	shows "$B" icm/qpc/entries=262144
	shows "$B" icm/mgm/{entries=4096,entry_size=256,mapped_bytes=1048576} limits/max_mcast_qp_attach=56
	reload_b dmpt_entries=1024 mtt_entries=16384 mgm_entry_size=1024
	shows "$B" icm/{qpc,altc,auxc,rdmarc}/entries=1048576 \
		icm/{cqc/entries=1024,srqc/entries=512,dmpt/entries=1024,mtt/entries=16384,mgm/entries=32} \
		limits/max_{qp=1048504,cq=896,srq=448,mr=768,mtt=16320,mcast_grp=16,mcast_qp_attach=248}
	b_works
}

# Each resource must agree with sysfs, also after a reload has changed the sizes.
resources_match_sysfs() {
	local resources table file

	resources=$(devlink resource show "$LINK_B")
	# The verbs limit leaves out QP0 and QP1 of the two ports.
	contains "$resources" "name qpc size $(($(value "$B" limits/max_qp) + 4)) occ $(value "$B" usage/cur_qp) "
	for table in cqc=cq srqc=srq eqc=eq dmpt=mr mtt=mtt mgm=mcast_grp; do
		file=${table#*=}
		contains "$resources" "name ${table%=*} size $(value "$B" "limits/max_$file") occ $(value "$B" "usage/cur_$file") "
	done
	refused 'Size larger than maximum' devlink resource set "$LINK_B" path /cqc size 4096
}

near_the_limit() {
	python3 - "$B" <<-'EOF'
	import subprocess, sys
	from pyverbs.device import Context
	from pyverbs.mr import MR
	from pyverbs.pd import PD
	pd = PD(Context(name=sys.argv[1]))
	regions = [MR(pd, 64, 0) for _ in range(700)]
	said = subprocess.check_output(['hermonctl', 'status', sys.argv[1]], text=True)
	assert '700 of 768 memory regions are in use' in said and 'dmpt_entries' in said, said
	EOF
}

sizes_are_refused() {
	ibv_rc_pingpong -d "$B" -p 2000 &
	eventually 60 listening 2000
	refused 'power of two' choose "$LINK_B" qpc_entries=1000
	refused 'power of two from 128 to 4096' choose "$LINK_B" mgm_entry_size=64
	refused 'on this card the table has 256 to 8388608 entries' choose "$LINK_B" qpc_entries=16777216
	refused 'on this card the table has 512 to 16777216 entries' choose "$LINK_B" dmpt_entries=256
	contains "$(devlink dev param show "$LINK_B" name qpc_entries)" 'value 1048576$'
	# The server has been waiting on the same device all along.
	ibv_rc_pingpong -d "$A" -p 2000 127.0.0.1
	wait $!
}

firmware_refuses() {
	choose "$LINK_B" qpc_entries=4096
	lab-emu fail 1 INIT_HCA 8
	refused 'the card refused .*running with the old sizes' devlink dev reload "$LINK_B"
	contains "$(dmesg)" 'refused INIT_HCA for 0x0: OVER_LIMIT, over a limit'
	shows "$B" state=running icm/qpc/entries=1048576
	b_works
}

minimal_on_request() {
	local usual

	usual=$(value "$A" usage/memory_bytes)
	lab-sm stop
	choose "$LINK_A" minimal_profile=true
	choose "$LINK_B" minimal_profile=true {qpc,cqc,srqc,dmpt,mtt,mgm}_entries=0 mgm_entry_size=0
	devlink dev reload "$LINK_A"
	devlink dev reload "$LINK_B"
	shows "$A" limits/num_comp_vectors=1 usage/cur_eq=3 icm/{qpc,cqc}/entries=256
	shows "$B" limits/num_comp_vectors=1 icm/qpc/entries=256
	equal "$(grep -c hermon-comp /proc/interrupts)" 2
	(($(value "$A" usage/memory_bytes) < usual - (1 << 20)))
	lab-sm start
	ping_works
	disk_works 4
}

back_to_the_defaults() {
	reload_b minimal_profile=false
	shows "$B" icm/qpc/entries=262144 "limits/num_comp_vectors=$(nproc)"
	b_works
}

check "dev info names the card, and every parameter has a default" information
check "a reload applies the table sizes" sizes_apply
check "devlink resources show the size and use of each table" resources_match_sysfs
cases pressure
check "hermonctl says which table is nearly full" near_the_limit
check "a size that the card cannot meet is refused with the reason" sizes_are_refused
check "when firmware refuses a reload, the device runs with its old sizes" firmware_refuses
check "the minimal profile carries IPoIB and NVMe-oF" minimal_on_request
check "the defaults come back" back_to_the_defaults
