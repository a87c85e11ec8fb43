// SPDX-License-Identifier: GPL-2.0-only
/* Path migration, and what a pulled cable does. The SM is on A, so the cable is B's. */
#include "fixture.h"

#define LEN	5000

static void load_alternate(struct end *end, u16 dlid)
{
	end->attr.alt_port_num = 2;
	end->attr.alt_timeout = 15;
	end->attr.alt_ah_attr = (struct ibv_ah_attr) { .dlid = dlid, .sl = 3, .port_num = 2 };
	end->attr.path_mig_state = IBV_MIG_REARM;
	modify(end, IBV_QPS_RTS, IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE);
}

/* The alternate path joins the second ports. The receiver expects it to come from @lid. */
void arm_migration(struct pair *p, u16 lid)
{
	load_alternate(&p->tx, port_of(b, 2).lid);
	load_alternate(&p->rx, lid);
	/* Each end is armed by a packet from the other. */
	exchange(p, IBV_WR_SEND, LEN);
	exchange(reversed(p), IBV_WR_SEND, LEN);
	for (struct end *end = &p->tx; end <= &p->rx; end++) {
		struct ibv_qp_attr attr = query(end);

		require_eq(attr.path_mig_state, IBV_MIG_ARMED);
		require_eq(attr.alt_port_num, 2);
		require_eq(attr.alt_timeout, end->attr.alt_timeout);
		require_eq(attr.alt_ah_attr.dlid, end->attr.alt_ah_attr.dlid);
	}
}

void migrate(struct end *end)
{
	end->attr.path_mig_state = IBV_MIG_MIGRATED;
	modify(end, IBV_QPS_RTS, IBV_QP_PATH_MIG_STATE);
	expect_event(end->side, IBV_EVENT_PATH_MIG, end->qp);
}

void expect_on_alternate(struct pair *p)
{
	u64 before = device_number(b, "ports/2/counters/port_rcv_data");

	exchange(p, IBV_WR_SEND, LEN);
	require(device_number(b, "ports/2/counters/port_rcv_data") - before >= LEN / 4);
	for (struct end *end = &p->tx; end <= &p->rx; end++) {
		struct ibv_qp_attr attr = query(end);

		require_eq(attr.path_mig_state, IBV_MIG_MIGRATED);
		require_eq(attr.port_num, 2);
		require_eq(attr.ah_attr.dlid, end->attr.alt_ah_attr.dlid);
		require_eq(attr.ah_attr.sl, end->attr.alt_ah_attr.sl);
	}
}

static struct pair *impatient_pair(void)
{
	struct pair *p = plan(IBV_QPT_RC);

	p->tx.attr.timeout = 12;
	return join(p);
}

static void pull_and_return(long unused)
{
	struct pair *armed = impatient_pair(), *plain = impatient_pair();
	struct side *twin = second_context(b);

	arm_migration(armed, port_of(a, 2).lid);
	shell("lab-emu cable 1 1 pull");
	expect_port_events(b, 1, 1 << IBV_EVENT_PORT_ERR);
	expect_port_events(twin, 1, 1 << IBV_EVENT_PORT_ERR);
	require_eq(port_of(b, 1).state, IBV_PORT_DOWN);

	exchange_all(armed, LEN);
	expect_event(a, IBV_EVENT_PATH_MIG, armed->tx.qp);
	expect_event(b, IBV_EVENT_PATH_MIG, armed->rx.qp);
	expect_on_alternate(armed);
	perform(plain, request(plain, IBV_WR_RDMA_WRITE, 0, LEN), IBV_WC_RETRY_EXC_ERR);

	shell("lab-emu cable 1 1 plug");
	expect_port_events(b, 1, 1 << IBV_EVENT_PORT_ACTIVE);
	expect_port_events(twin, 1, 1 << IBV_EVENT_PORT_ACTIVE);
	expect_no_event(twin);
	exchange_all(joined(IBV_QPT_RC), LEN);
}

static void uc_follows(long unused)
{
	struct pair *p = joined(IBV_QPT_UC);

	arm_migration(p, port_of(a, 2).lid);
	migrate(&p->tx);
	expect_on_alternate(p);
	expect_event(b, IBV_EVENT_PATH_MIG, p->rx.qp);
}

const struct test_case cable_cases[] = {
	{ "a UC receiver follows its sender to the other port", uc_follows, NEEDS_MIGRATION },
	{ "when a cable goes, an armed QP migrates and another gives up", pull_and_return,
	  NEEDS_MIGRATION },
	{}
};
