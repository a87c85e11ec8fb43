# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A program without privileges, which gets everything wrong.

# shellcheck source=tests/guest/verbs-lib.sh
. tests/guest/verbs-lib.sh

# As rdma-core's udev rules have it.
chmod 666 /dev/infiniband/uverbs*
FAULTS=1 cases careless
