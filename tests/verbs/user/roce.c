// SPDX-License-Identifier: GPL-2.0-only
/* What only a RoCE port does. */
#include "fixture.h"

#define LEN		3000
#define PRIORITIES	8

static void within_a_port(long type)
{
	struct pair *p = join(plan_between(a, second_context(a), type));

	exchange(p, IBV_WR_SEND, LEN);
	exchange(reversed(p), IBV_WR_SEND_WITH_IMM, LEN);
	if (type == IBV_QPT_RC)
		exchange_all(p, 100 * KIB);
}

static void no_alternate_path(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);
	struct end other = p->tx;

	aim(&other, 2, b, 2);
	p->tx.attr.alt_ah_attr = other.attr.ah_attr;
	p->tx.attr.alt_port_num = 2;
	p->tx.attr.path_mig_state = IBV_MIG_REARM;
	require_eq(ibv_modify_qp(p->tx.qp, &p->tx.attr,
				 IBV_QP_STATE | IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE), EINVAL);
	require_eq(query(&p->tx).path_mig_state, IBV_MIG_MIGRATED);
	exchange_all(p, LEN);
}

static void path_needs_a_source(long unused)
{
	struct pair *p = plan(IBV_QPT_RC);
	struct ibv_ah_attr *path = &p->tx.attr.ah_attr, good = *path;

	create_qps(p);
	raise_to(&p->tx, IBV_QPS_INIT);
	path->is_global = 0;
	require_eq(try_step(&p->tx, IBV_QPS_RTR), EINVAL);
	*path = good;
	path->grh.sgid_index = port_of(a, 1).gid_tbl_len - 1;
	require(try_step(&p->tx, IBV_QPS_RTR));
	*path = good;
	exchange_all(join(p), LEN);
}

static void pull_and_return(long unused)
{
	struct pair *p = plan(IBV_QPT_RC), *idle = joined(IBV_QPT_RC);

	p->tx.attr.timeout = 12;
	join(p);
	shell("lab-emu cable 1 1 pull");
	expect_port_events(b, 1, 1 << IBV_EVENT_PORT_ERR);
	wait_until(port_of(b, 1).state == IBV_PORT_DOWN);
	perform(p, request(p, IBV_WR_RDMA_WRITE, 0, LEN), IBV_WC_RETRY_EXC_ERR);

	shell("lab-emu cable 1 1 plug");
	expect_port_events(b, 1, 1 << IBV_EVENT_PORT_ACTIVE);
	wait_until(port_of(b, 1).state == IBV_PORT_ACTIVE);
	exchange_all(idle, LEN);
}

const struct test_case roce_cases[] = {
	{ "RC: loopback between QPs of one port", within_a_port, IBV_QPT_RC },
	{ "UC: loopback between QPs of one port", within_a_port, IBV_QPT_UC },
	{ "UD: loopback between QPs of one port", within_a_port, IBV_QPT_UD },
	{ "an alternate path is refused", no_alternate_path },
	{ "a path without a source GID is refused", path_needs_a_source },
	{ "when a cable goes, a busy QP gives up and an idle one lives on", pull_and_return },
	{}
};

static void priorities(long type)
{
	for (u8 priority = 0; priority < PRIORITIES; priority++) {
		struct pair *p = plan(type);

		p->tx.attr.ah_attr.sl = priority;
		require_eq(exchange(join(p), IBV_WR_SEND, LEN).sl, priority);
	}
}

/* For addresses on a VLAN, since only a tag can carry a priority. */
const struct test_case vlan_cases[] = {
	{ "UD: completions tell the priority", priorities, IBV_QPT_UD },
	{}
};
