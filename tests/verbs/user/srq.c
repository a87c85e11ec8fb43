// SPDX-License-Identifier: GPL-2.0-only
/* Shared receive queues. */
#include "fixture.h"

#define LEN	512

static struct pair *sharing(enum ibv_qp_type type, struct ibv_srq *srq)
{
	struct pair *p = plan(type);

	share_receives(&p->rx, srq);
	return join(p);
}

static void send_into(struct pair *p, size_t offset)
{
	scramble(a->buf + offset, LEN);
	perform(p, request(p, IBV_WR_SEND, offset, LEN), IBV_WC_SUCCESS);
	expect_wc(&p->rx, offset, IBV_WC_SUCCESS);
	expect_crossed(b->buf + offset, a->buf + offset, LEN);
}

static void three_transports(long unused)
{
	struct ibv_srq *srq = new_srq(b, 7, 3);
	struct pair *pairs[] = {
		sharing(IBV_QPT_RC, srq), sharing(IBV_QPT_UC, srq), sharing(IBV_QPT_UD, srq),
	};

	for (int i = 0; i < 40; i++)
		exchange_list(pairs[i % 3], IBV_WR_SEND_WITH_IMM, 100 * i, 1 + i / 3 % 3, 0);
	exchange(pairs[0], IBV_WR_RDMA_WRITE_WITH_IMM, 5000);

	require_eq(ibv_destroy_srq(srq), EBUSY);
	for (int i = 0; i < ARRAY_SIZE(pairs); i++)
		succeeds(ibv_destroy_qp(pairs[i]->rx.qp));
	succeeds(ibv_destroy_srq(srq));
}

static u32 limit_of(struct ibv_srq *srq)
{
	struct ibv_srq_attr attr;

	succeeds(ibv_query_srq(srq, &attr));
	require(attr.max_wr >= 15 && attr.max_sge >= 1);
	return attr.srq_limit;
}

static void limit(long unused)
{
	struct ibv_srq *srq = new_srq(b, 15, 1);
	struct pair *p = sharing(IBV_QPT_RC, srq);
	int used = 0;

	for (int i = 0; i < 10; i++)
		post_receive(&p->rx, i * LEN, LEN);
	for (int level = 7; level >= 3; level -= 4) {
		succeeds(ibv_modify_srq(srq, &(struct ibv_srq_attr) { .srq_limit = level },
					IBV_SRQ_LIMIT));
		while (10 - used > level)
			send_into(p, used++ * LEN);
		settle();
		expect_no_event(b);
		require_eq(limit_of(srq), level);

		send_into(p, used++ * LEN);
		expect_event(b, IBV_EVENT_SRQ_LIMIT_REACHED, srq);
		require_eq(limit_of(srq), 0);
	}
	require_eq(ibv_modify_srq(srq, &(struct ibv_srq_attr) { .srq_limit = 16 }, IBV_SRQ_LIMIT),
		   EINVAL);
}

static void last_wqe(long unused)
{
	struct ibv_srq *srq = new_srq(b, 15, 1);
	struct pair *dying = sharing(IBV_QPT_RC, srq), *living = sharing(IBV_QPT_RC, srq);

	post_receive(&dying->rx, 0, LEN);
	post_receive(&dying->rx, LEN, LEN);
	send_into(dying, 0);
	modify(&dying->rx, IBV_QPS_ERR, 0);
	expect_event(b, IBV_EVENT_QP_LAST_WQE_REACHED, dying->rx.qp);
	expect_no_wc(&dying->rx);
	send_into(living, LEN);
}

/* A receive's keys belong to the SRQ's PD, whichever QP takes it. */
static void own_pd(long unused)
{
	struct pair *p = plan(IBV_QPT_RC);

	share_receives(&p->rx, new_srq(b, 15, 1));
	p->rx.init.pd = made(ibv_alloc_pd(b->ctx));
	exchange(join(p), IBV_WR_SEND, 3000);
}

const struct test_case srq_cases[] = {
	{ "RC, UC and UD share an SRQ while it wraps around", three_transports },
	{ "the limit fires once, just below its level", limit },
	{ "a failed QP reports its last WQE and leaves the rest", last_wqe },
	{ "receives use the SRQ's PD", own_pd },
	{}
};
