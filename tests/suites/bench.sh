# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What each driver costs its host. This is "make bench".
# Documentation/performance.rst has the method.

readonly BENCH=build/bench FENCES=tests/compare/bench/fences
readonly OUTAGE=(--emu --delays --packages e2fsprogs --share "$BENCH")

# mlx4 makes the kernel warn when its card dies under NVMe-oF, and the lab fails such a run.
time_outage_of_mlx4() {
	tools/lab run --driver mlx4 --timeout 600 "${OUTAGE[@]}" -- tests/guest/run bench-outage
	[[ -s $BENCH/mlx4.bench-outage.figures ]]
}

# shellcheck disable=SC2016 # the lab's shell expands it
list_fences() {
	# An empty run, which builds and links the module.
	tools/lab run --driver none -- true &&
		tools/lab exec -- $FENCES build/kernel-6.12/src/ib_hermon.ko >$BENCH/hermon.fences &&
		tools/lab exec -- sh -c '$0 $(find /lib/modules -name "mlx4_[ci]*.ko*")' $FENCES \
			>$BENCH/mlx4.fences
}

rm -rf $BENCH build/bench.json
mkdir -p $BENCH
step "listing fences" one_check "bench: the fences are listed" list_fences
for driver in mlx4 hermon; do
	guest "--driver $driver --icount --timeout 3600 --share $BENCH \
		--emu '--record /share/$driver.record'" bench-paths
done
for driver in mlx4 hermon; do
	guest "--driver $driver --icount --cards 1 --ethernet 1,2 --timeout 3600 --share $BENCH" \
		bench-frames
	guest "--driver $driver --icount --cards 1 --ethernet 1,2 --timeout 3600 --share $BENCH" \
		bench-xdp
	guest "--driver $driver --icount --ethernet 1,2 --no-sm --timeout 3600 --share $BENCH \
		--emu '--record /share/$driver.roce.record'" bench-roce
done
guest "--driver none --cards 1 --cpus 16 --memory 4G --ethernet 1,2 --share $BENCH \
	--append DRIVER=both --emu '--record /share/ethernet.record'" bench-interface
for cpus in 64 16 2; do
	guest "--driver none --cards 1 --cpus $cpus --memory 4G --share $BENCH \
		--append 'DRIVER=both MACHINE=$cpus' --emu '--record /share/probe-$cpus.record'" bench-probe
done
# The rest is timed by the clock, so each guest has the host to itself.
for driver in mlx4 hermon; do
	for card in cx3pro cx2; do
		wait
		guest "--driver $driver --card $card --cards 1 --no-sm --emu --delays --share $BENCH \
			--append MACHINE=$card" bench-recovery
	done
	wait
	guest "--driver $driver --share $BENCH" bench-emulator
done
wait
guest "${OUTAGE[*]}" bench-outage
wait
step "mlx4's outage" one_check "bench: mlx4's outage is measured" time_outage_of_mlx4
for nodes in 648 2268 6480; do
	wait
	tests/helpers/fat-tree $nodes >$BENCH/tree
	guest "--topology $BENCH/tree --no-sm --packages ibsim-utils --share $BENCH \
		--append MACHINE=$nodes" bench-fabric
done
wait
step "the lab's speed" one_check "bench: the lab is measured" tests/compare/bench/lab-speed $BENCH
step "the figures" tools/lab exec -- tests/compare/bench/report.py $BENCH build/bench.json
