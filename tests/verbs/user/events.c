// SPDX-License-Identifier: GPL-2.0-only
/* Each event of a QP, CQ or SRQ goes to the context that owns it, and to no other. */
#include <infiniband/mlx4dv.h>

#include "fixture.h"

#define LEN	100

/* Each of these gets an RC pair that is not yet connected, and causes an event at p->rx. */
static void established(struct pair *p)
{
	create_qps(p);
	raise_to(&p->tx, IBV_QPS_RTS);
	raise_to(&p->rx, IBV_QPS_RTR);
	exchange_all(p, LEN);
	expect_event(p->rx.side, IBV_EVENT_COMM_EST, p->rx.qp);
}

static void drained(struct pair *p)
{
	exchange(join(p), IBV_WR_SEND, LEN);
	p->rx.attr.en_sqd_async_notify = 1;
	modify(&p->rx, IBV_QPS_SQD, IBV_QP_EN_SQD_ASYNC_NOTIFY);
	expect_event(p->rx.side, IBV_EVENT_SQ_DRAINED, p->rx.qp);
}

static void access_error(struct pair *p)
{
	perform(p, request(join(p), IBV_WR_RDMA_READ, 0, BUF_SIZE + 1), IBV_WC_REM_ACCESS_ERR);
	expect_event(p->rx.side, IBV_EVENT_QP_ACCESS_ERR, p->rx.qp);
}

static void invalid_request(struct pair *p)
{
	p->rx.attr.qp_access_flags = 0;
	perform(p, request(join(p), IBV_WR_RDMA_READ, 0, LEN), IBV_WC_REM_INV_REQ_ERR);
	expect_event(p->rx.side, IBV_EVENT_QP_REQ_ERR, p->rx.qp);
}

static void migrated(struct pair *p)
{
	arm_migration(join(p), port_of(a, 2).lid);
	migrate(&p->tx);
	exchange_all(p, LEN);
	expect_event(p->rx.side, IBV_EVENT_PATH_MIG, p->rx.qp);
	expect_on_alternate(p);
}

static void migration_failed(struct pair *p)
{
	/* One packet, and so one event. */
	p->tx.attr.retry_cnt = 0;
	arm_migration(join(p), port_of(a, 1).lid);
	migrate(&p->tx);
	perform(p, request(p, IBV_WR_RDMA_WRITE, 0, LEN), IBV_WC_RETRY_EXC_ERR);
	expect_event(p->rx.side, IBV_EVENT_PATH_MIG_ERR, p->rx.qp);
	require_eq(query(&p->rx).port_num, 1);
}

static void join_with_srq(struct pair *p)
{
	share_receives(&p->rx, new_srq(p->rx.side, 7, 1));
	join(p);
}

static void last_wqe(struct pair *p)
{
	join_with_srq(p);
	modify(&p->rx, IBV_QPS_ERR, 0);
	expect_event(p->rx.side, IBV_EVENT_QP_LAST_WQE_REACHED, p->rx.qp);
}

static void srq_limit(struct pair *p)
{
	join_with_srq(p);
	succeeds(ibv_modify_srq(p->rx.srq, &(struct ibv_srq_attr) { .srq_limit = 1 },
				IBV_SRQ_LIMIT));
	exchange(p, IBV_WR_SEND, LEN);
	expect_event(p->rx.side, IBV_EVENT_SRQ_LIMIT_REACHED, p->rx.srq);
}

/* The first WQE gets a link that points outside the SRQ's buffer. */
static void srq_error(struct pair *p)
{
	struct mlx4dv_srq srq = {};
	struct mlx4dv_obj object = { .srq.out = &srq };

	join_with_srq(p);
	object.srq.in = p->rx.srq;
	succeeds(mlx4dv_init_obj(&object, MLX4DV_OBJ_SRQ));
	post_receive(&p->rx, 0, LEN);
	((struct mlx4_wqe_srq_next_seg *)srq.buf.buf)->next_wqe_index = htobe16(1000);
	post(p, request(p, IBV_WR_SEND, 0, LEN));
	expect_event(p->rx.side, IBV_EVENT_SRQ_ERR, p->rx.srq);
	next_wc(a->cq);
}

static void overrun(struct pair *p)
{
	struct ibv_cq *cq = new_cq(p->rx.side, 3);

	p->rx.init.recv_cq = cq;
	p->tx.attr.timeout = 10;
	join(p);
	/* The CQ's buffer has one entry more than cq->cqe says. */
	for (int n = 0; n < cq->cqe + 2; n++) {
		expect_no_event(p->rx.side);
		post_receive(&p->rx, n, LEN);
		post(p, request(p, IBV_WR_SEND, n, LEN));
		next_wc(a->cq);
	}
	expect_event(p->rx.side, IBV_EVENT_CQ_ERR, cq);
	provoked("queue-full");
	expect_event(p->rx.side, IBV_EVENT_QP_FATAL, p->rx.qp);
	require_eq(query(&p->rx).qp_state, IBV_QPS_ERR);
	for (int n = 0; n < cq->cqe; n++)
		require_eq(next_wc(cq).wr_id, n);
	succeeds(ibv_destroy_qp(p->rx.qp));
	succeeds(ibv_destroy_cq(cq));
}

static void to_its_owner(long arg)
{
	void (*provoke)(struct pair *p) = (void *)arg;
	struct side *owners[] = { b, second_context(b) };

	for (int i = 0; i < ARRAY_SIZE(owners); i++) {
		provoke(plan_between(a, owners[i], IBV_QPT_RC));
		settle();
		expect_no_event(owners[0]);
		expect_no_event(owners[1]);
	}
}

/* An event may be on its way to a QP that is being destroyed. */
static void races_with_destroy(long unused)
{
	for (int n = 0; n < 40; n++) {
		struct pair *p = plan(IBV_QPT_UD);

		join_with_srq(p);
		modify(&p->rx, IBV_QPS_ERR, 0);
		succeeds(ibv_destroy_qp(p->rx.qp));
	}
	last_wqe(plan(IBV_QPT_UD));
}

const struct test_case event_cases[] = {
	{ "communication established", to_its_owner, (long)established },
	{ "send queue drained", to_its_owner, (long)drained },
	{ "access error", to_its_owner, (long)access_error },
	{ "invalid request", to_its_owner, (long)invalid_request },
	{ "path migrated", to_its_owner, (long)migrated, NEEDS_MIGRATION },
	{ "path migration failed", to_its_owner, (long)migration_failed, NEEDS_MIGRATION },
	{ "last WQE reached", to_its_owner, (long)last_wqe },
	{ "SRQ limit reached", to_its_owner, (long)srq_limit },
	{ "SRQ error", to_its_owner, (long)srq_error },
	{ "CQ overrun, and the fatal error of its QP", to_its_owner, (long)overrun },
	{ "no event outlives its QP", races_with_destroy },
	{}
};
