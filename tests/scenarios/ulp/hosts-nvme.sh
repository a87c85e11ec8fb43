# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# NVMe over Fabrics between two hosts, each as the target in turn.

# shellcheck source=tests/scenarios/lib/two-hosts.sh
. tests/scenarios/lib/two-hosts.sh

hosts_up
disk_checks here there 32 2 3
disk_checks there here 32 4
hosts_down
