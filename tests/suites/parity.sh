# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The same workloads under both drivers, and every bit in which they treat the card differently.

mkdir -p build/parity
for driver in mlx4 hermon; do
	guest "--driver none --append DRIVER=$driver --share build/parity --emu '--record /share/$driver'" \
		workloads
done
wait
step "comparing the records" \
	tools/lab exec -- tests/parity/compare.py build/parity/{mlx4,hermon} tests/parity/differences
