# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A program without privileges, which passes bad arguments and is killed at any moment.

# shellcheck source=tests/scenarios/lib/verbs-test.sh
. tests/scenarios/lib/verbs-test.sh

# As rdma-core's udev rules have it.
chmod 666 /dev/infiniband/uverbs*
FAULTS=1 cases careless
