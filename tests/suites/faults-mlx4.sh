# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# mlx4's column in Documentation/faults.rst. It fails where mlx4 does.

guest "--driver mlx4 --timeout 900 --append CRASHES=4" recovery
for way in unbind remove surprise flr aer aer_fatal; do
	guest "--driver mlx4 --timeout 400 --append REMOVALS=$way" removal
done
guest "--driver mlx4 --timeout 400" kexec
for card in 0 1; do
	guest "--driver mlx4 --packages 'e2fsprogs nfs-kernel-server' --append CARD=$card" unattended
done
