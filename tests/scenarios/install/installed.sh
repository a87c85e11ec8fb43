# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# With --driver installed: what DKMS has built carries NVMe-oF, away from the checkout.

# shellcheck source=tests/scenarios/lib/loading.sh
. tests/scenarios/lib/loading.sh

is_installed() {
	contains "$(modinfo -n ib_hermon)" '/updates/dkms/ib_hermon.ko'
	equal "$(modinfo -F alias ib_hermon)" '' "what udev would load it for"
	contains "$(command -v hermonctl)" '^/usr/'
	hermonctl selftest
}

cd /root || exit
check "the module and hermonctl are the installed ones" is_installed
check "fio verifies an NVMe-oF disk" disk_works 4
