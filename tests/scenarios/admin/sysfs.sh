# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The files in sysfs. The scenario "probe" checks them with other firmware.

# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh

readonly ABI=Documentation/ABI/sysfs-driver-ib_hermon

documented() { sed -n 's|^What:\s*/sys/class/infiniband/<device>/||p' $ABI | sort; }

present() {
	cd "/sys/class/infiniband/$A" || return
	{
		ls -d hca_type hw_rev board_id state {caps,limits,usage}/*
		printf '%s\n' icm/*/* | sed 's|/.*/|/<table>/|'
	} | sort -u
}

all_are_documented() {
	diff <(documented) <(present)
	equal "$(cd "/sys/class/infiniband/$A/icm" && echo *)" \
		'altc auxc cmpt cqc dmpt eqc mgm mtt qpc rdmarc srqc'
	equal "$(cd "/sys/class/infiniband/$A" && grep -Lxr '[0-9]\+' caps limits usage icm)" caps/flags
}

caps_are_the_real_cards() {
	shows "$A" hca_type=MT4103 hw_rev=0 board_id=MT_1090111019 fw_ver=2.42.5000 state=running \
		caps/{cqc,srqc,eqc}_entry_size=128 caps/{altc,dmpt,cmpt}_entry_size=64 \
		caps/{qpc_entry_size=256,auxc_entry_size=1,rdmarc_entry_size=32,mtt_entry_size=8} \
		caps/reserved_{qps=64,srqs=64,cqs=128,eqs=8,mtts=64,mrws=256,uars=2,pds=4,lkey=32768} \
		caps/max_{qps,srqs,cqs,mpts}=16777216 caps/max_{eqs=512,pds=131072,mcgs=8388608} \
		caps/max_{icm_size=$((1 << 52)),sq_desc_size=1008,rq_desc_size=512,commands=16} \
		caps/{num_ports=2,dpdp=1,core_clock_khz=427000,counter_bits=64,fw_pages=1542} \
		caps/{cmd_interface_rev=3,cqe_size=64,eqe_size=64}
	contains "$(value "$A" caps/flags)" '^rc uc ud xrc srq .* atomic .* fast_reg$'
}

limits_equal_verbs() {
	local file name verbs=0
	local -A limits

	while read -r name file _; do
		limits[${name%:}]=$file
	done < <(ibv_devinfo -v -d "$A" | grep -E '^\s(max|num)_')
	limits+=([max_send_sge]=${limits[max_sge]} [max_recv_sge]=${limits[max_sge]})
	for file in "/sys/class/infiniband/$A/limits"/*; do
		name=${file##*/}
		[[ ${limits[$name]:-} ]] || continue
		equal "$(<"$file")" $((limits[$name])) "$name"
		verbs=$((verbs + 1))
	done
	equal $verbs 24 "the number of limits that verbs have"
	shows "$A" limits/max_{eq=128,fast_reg_pages=511,inline_data=884,mtt=4194240}
}

# CQs and MTTs are left out, because ib_core keeps a pool of CQs as long as it has the device.
usage_now() { (cd "/sys/class/infiniband/$A/usage" && grep . cur_{qp,pd,mr,fast_reg_mr,mcast_grp}); }
usage_is() { diff <(echo "$1") <(usage_now); }

kernel_consumers_count() {
	local before ahs held kind

	before=$(usage_now) ahs=$(value "$A" usage/cur_ah) held=$(value "$A" usage/memory_bytes)
	ipoib_up "$A" "$B"
	nvme_target_up "$IP_B"
	nvme_connect "$IP_B" "$IP_A" --nr-io-queues 1 --queue-size 64
	for kind in qp cq pd mr; do
		shows "$A" "usage/cur_$kind=$(rdma resource show "$A" | grep -oP " $kind \K[0-9]+")"
	done
	(($(value "$A" usage/cur_fast_reg_mr) >= 64 && $(value "$A" usage/cur_ah) > ahs))
	(($(value "$A" usage/cur_mcast_grp) > 0 && $(value "$A" usage/memory_bytes) > held))
	contains "$(rdma -dd resource show mr dev "$A")" ' drv_mtts 512 .*drv_max_pages 257 '
	nvme_disconnect
	nvme_target_down
	ipoib_down
	modprobe -r nvme-rdma nvmet-rdma
	eventually 30 usage_is "$before"
}

held_after_load() {
	local held

	held=$(value "$B" usage/memory_bytes)
	echo "$held bytes"
	((held > 15 << 20 && held <= 18 << 20))
	# One EQ for commands, one for async events, and at most two for the two MAD CQs.
	(($(value "$B" usage/cur_eq) <= 4))
}

check "every file is documented, and holds one decimal number" all_are_documented
check "caps/ has the real card's values" caps_are_the_real_cards
check "limits/ agrees with ibv_query_device()" limits_equal_verbs
check "an idle card holds no more than 18 MiB" held_after_load
cases usage
check "usage/ follows kernel consumers, and agrees with rdma resource" kernel_consumers_count
