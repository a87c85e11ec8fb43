# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# rdma-core's own suite on a RoCE port of card A, with the managed steering that its flow rules
# need. tests/verbs/pyverbs/pinned-roce lists the cases that pass on mlx4. Needs --ethernet 1,2.

# shellcheck source=tests/verbs/pyverbs/suite.sh
. tests/verbs/pyverbs/suite.sh
# shellcheck source=tests/scenarios/lib/roce-cards.sh
. tests/scenarios/lib/roce-cards.sh

use_managed_steering
roce_up 2 ipv4
rdma_core_suite pinned-roce "$(roce_gid_index "$A" 1)"
roce_down
