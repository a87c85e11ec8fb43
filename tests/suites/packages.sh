# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Installing from the package and from a clone; reboots, upgrade, removal.

step "hermonctl on made-up machines" tools/lab exec -- tests/host/hermonctl-persist
for part in debian-12 debian-13 install unsupported clone; do
	step "packaging: $part" tests/host/packaging $part
done
deb=$(compgen -G 'build/packaging/hermon-dkms_*.deb')
for part in boot-12 boot-13; do
	beside "packaging: $part" tests/host/packaging $part
done
guest "--driver installed --packages $deb --systemd" reboots
guest "--driver installed --packages build/packaging/from-clone.deb --append MACHINE=clone" \
	installed
for kernel in 6.12 6.1 latest; do
	guest "--driver installed --packages $deb --kernel $kernel" installed
done
for part in upgrade removal initramfs; do
	beside "packaging: $part" tests/host/packaging $part
done
