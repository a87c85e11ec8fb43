# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What "make parity" records, from load to unload. It starts with no driver.

# shellcheck source=tests/guest/loading.sh
. tests/guest/loading.sh

# Each case marks the record with its name. Those that only one driver runs are not compared.
user_verbs() {
	MARK=1 build/verbs-test "$DRIVER" "$A" "$B" "$@" >/tmp/verbs.out || fail "$(grep -v ^passed /tmp/verbs.out)"
}

kernel_verbs() {
	local cases=/sys/kernel/debug/kverbs file name

	lab-emu mark kverbs-load
	modprobe kverbs a="$A" b="$B"
	for file in "$cases"/*/*; do
		name=${file#"$cases"/}
		# What mlx4 cannot do, and what depends on timing.
		[[ ! $name =~ resize_while_polling|empty_send_sges|query_tells_the_granted ]] || continue
		lab-emu mark "kverbs/$name"
		[[ $(<"$file") == pass* ]] || fail "$name"
		[[ $name != cq/overrun ]] || provoked queue-full
	done
	lab-emu mark kverbs-unload
	modprobe -r kverbs
}

# step NAME COMMAND...
step() {
	lab-emu mark "$1"
	check "$@"
}

with_ipoib() {
	ipoib_up "$A" "$B"
	"$@"
	lab-emu mark ipoib-down
	ipoib_down
}

modprobe -a ib_umad ib_uverbs
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
echo 8 >/proc/sys/vm/nr_hugepages
step probe load_driver
step port-up lab-sm start
# check has killed the SM, so no sweep disturbs what follows.
LIMIT=1000 step user-verbs user_verbs transfers atomics srq xrc regions windows cq timestamps states addresses
LIMIT=1000 step kernel-verbs kernel_verbs
lab-emu mark port-up
lab-sm start
step ipoib-up with_ipoib user_verbs multicast:member multicast:attach
step unload unload_driver
