# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# rdma-core's own suite, on card A. tests/verbs/pyverbs/pinned lists the cases that pass on mlx4.

# shellcheck source=tests/verbs/pyverbs/suite.sh
. tests/verbs/pyverbs/suite.sh

# The rdma_cm cases skip on a port that has no address.
ipoib_up "$A" "$B"
rdma_core_suite pinned 0
ipoib_down
