// SPDX-License-Identifier: GPL-2.0-only
/* QP transitions, and what query_qp says about them. */
#include "fixture.h"

#define LEN	2000

static void expect_state(struct end *end, enum ibv_qp_state state)
{
	require_eq(query(end).qp_state, state);
}

static void fail_a_send(struct pair *p)
{
	struct ibv_send_wr *wr = request(p, IBV_WR_SEND, 0, LEN);

	wr->sg_list->lkey ^= 1;
	perform(p, wr, IBV_WC_LOC_PROT_ERR);
}

static void enter(struct pair *p, enum ibv_qp_state state)
{
	modify(&p->tx, IBV_QPS_RESET, 0);
	raise_to(&p->tx, MIN(state, IBV_QPS_RTS));
	if (state == IBV_QPS_SQE)
		fail_a_send(p);
	else if (state > IBV_QPS_RTS)
		modify(&p->tx, state, 0);
	wait_until(!query(&p->tx).sq_draining);
	expect_state(&p->tx, state);
}

static bool is_legal(enum ibv_qp_state from, enum ibv_qp_state to)
{
	switch (to) {
	case IBV_QPS_RESET:
		return true;
	case IBV_QPS_INIT:
		return from <= IBV_QPS_INIT;
	case IBV_QPS_RTR:
		return from == IBV_QPS_INIT;
	case IBV_QPS_RTS:
		return from >= IBV_QPS_RTR && from != IBV_QPS_ERR;
	case IBV_QPS_SQD:
		return from == IBV_QPS_RTS || from == IBV_QPS_SQD;
	default:
		return to == IBV_QPS_ERR && from != IBV_QPS_RESET;
	}
}

static int try_move(struct end *end, enum ibv_qp_state from, enum ibv_qp_state to)
{
	if (to > from && to <= IBV_QPS_RTS)
		return try_step(end, to);
	return ibv_modify_qp(end->qp, &(struct ibv_qp_attr) { .qp_state = to }, IBV_QP_STATE);
}

static void every_transition(long type)
{
	struct pair *p = joined(type);

	for (enum ibv_qp_state from = IBV_QPS_RESET; from <= IBV_QPS_ERR; from++) {
		if (from == IBV_QPS_SQE && type == IBV_QPT_RC)
			continue;
		for (enum ibv_qp_state to = IBV_QPS_RESET; to <= IBV_QPS_ERR; to++) {
			note("from state %d to %d", from, to);
			enter(p, from);
			require_eq(try_move(&p->tx, from, to), is_legal(from, to) ? 0 : EINVAL);
			expect_state(&p->tx, is_legal(from, to) ? to : from);
		}
	}
	enter(p, IBV_QPS_RTS);
	exchange(p, IBV_WR_SEND, LEN);
}

/* Such a QP has no port. */
static void reset_when_new(long type)
{
	struct pair *p = joined(type);
	struct ibv_qp *qp = ibv_create_qp_ex(a->ctx, &p->tx.init);

	require_eq(!qp, 0);
	require_eq(ibv_modify_qp(qp, &(struct ibv_qp_attr) {}, IBV_QP_STATE), 0);
	require_eq(ibv_destroy_qp(qp), 0);
}

static void expect_attributes(struct end *end)
{
	struct ibv_qp_attr got = query(end), *set = &end->attr;

	require_eq(got.port_num, set->port_num);
	require_eq(got.pkey_index, set->pkey_index);
	require_eq(got.sq_psn, set->sq_psn);
	require_eq(got.cap.max_recv_wr, end->init.cap.max_recv_wr);
	require_eq(got.cap.max_recv_sge, end->init.cap.max_recv_sge);
	if (end->ah) {
		require_eq(got.qkey, set->qkey);
		return;
	}
	require_eq(got.path_mtu, set->path_mtu);
	require_eq(got.rq_psn, set->rq_psn);
	require_eq(got.dest_qp_num, set->dest_qp_num);
	require_eq(got.ah_attr.dlid, set->ah_attr.dlid);
	require_eq(got.ah_attr.sl, set->ah_attr.sl);
	require_eq(got.ah_attr.port_num, set->ah_attr.port_num);
	require_eq(got.ah_attr.is_global, set->ah_attr.is_global);
	require_eq(got.ah_attr.grh.flow_label, set->ah_attr.grh.flow_label);
	require_eq(got.ah_attr.grh.sgid_index, set->ah_attr.grh.sgid_index);
	require_eq(got.ah_attr.grh.hop_limit,
		   roce_version ? ROUTE_HOP_LIMIT : set->ah_attr.grh.hop_limit);
	require_eq(got.ah_attr.grh.traffic_class, set->ah_attr.grh.traffic_class);
	expect_same(&got.ah_attr.grh.dgid, &set->ah_attr.grh.dgid, sizeof(union ibv_gid));
	require_eq(got.path_mig_state, IBV_MIG_MIGRATED);
	require_eq(got.qp_access_flags, set->qp_access_flags);
	if (end->qp->qp_type == IBV_QPT_UC)
		return;
	require_eq(got.max_rd_atomic, set->max_rd_atomic);
	require_eq(got.max_dest_rd_atomic, set->max_dest_rd_atomic);
	require_eq(got.min_rnr_timer, set->min_rnr_timer);
	require_eq(got.timeout, set->timeout);
	require_eq(got.retry_cnt, set->retry_cnt);
	require_eq(got.rnr_retry, set->rnr_retry);
}

static void query_tells_all(long type)
{
	struct pair *p = plan(type);
	struct ibv_qp_attr *attr = &p->tx.attr;

	add_grh(&p->tx, b);
	attr->ah_attr.sl = 5;
	attr->qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
	attr->max_rd_atomic = 2;
	attr->max_dest_rd_atomic = 8;
	attr->retry_cnt = 6;
	attr->rnr_retry = 3;
	expect_attributes(&join(p)->tx);

	exchange(p, IBV_WR_SEND, LEN);
	attr->sq_psn = (attr->sq_psn + (p->tx.ah ? 1 : 2)) & 0xffffff;
	p->rx.attr.rq_psn = attr->sq_psn;
	expect_attributes(&p->tx);
	if (type == IBV_QPT_RC)
		expect_attributes(&p->rx);
}

/* The first send is stuck for want of a receive, which keeps the queue draining. */
static void drain(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);

	scramble(a->buf, 2 * LEN);
	post(p, request(p, IBV_WR_SEND, 0, LEN));
	settle();
	p->tx.attr.en_sqd_async_notify = 1;
	modify(&p->tx, IBV_QPS_SQD, IBV_QP_EN_SQD_ASYNC_NOTIFY);
	post(p, request(p, IBV_WR_SEND, LEN, LEN));
	expect_no_wc(&p->tx);
	expect_no_event(a);
	require(query(&p->tx).sq_draining);

	post_receive(&p->rx, 0, LEN);
	post_receive(&p->rx, LEN, LEN);
	expect_event(a, IBV_EVENT_SQ_DRAINED, p->tx.qp);
	require(!query(&p->tx).sq_draining);
	expect_wc(&p->tx, 0, IBV_WC_SUCCESS);
	expect_wc(&p->rx, 0, IBV_WC_SUCCESS);
	expect_no_wc(&p->rx);

	modify(&p->tx, IBV_QPS_RTS, 0);
	expect_wc(&p->tx, LEN, IBV_WC_SUCCESS);
	expect_wc(&p->rx, LEN, IBV_WC_SUCCESS);
	expect_crossed(b->buf, a->buf, 2 * LEN);
}

static void change_while_drained(long unused)
{
	const int changed = IBV_QP_AV | IBV_QP_PORT | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
			    IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER |
			    IBV_QP_MAX_DEST_RD_ATOMIC;
	struct pair *p = joined(IBV_QPT_RC);

	for (struct end *end = &p->tx; end <= &p->rx; end++) {
		struct ibv_qp_attr *attr = &end->attr;

		modify(end, IBV_QPS_SQD, 0);
		wait_until(!query(end).sq_draining);
		attr->port_num = 2;
		aim(end, 2, end->side == a ? b : a, 2);
		attr->timeout = 17;
		attr->retry_cnt = 5;
		attr->rnr_retry = 4;
		attr->min_rnr_timer = 3;
		attr->max_rd_atomic = 8;
		attr->max_dest_rd_atomic = 16;
		modify(end, IBV_QPS_SQD, changed);
		expect_attributes(end);
	}
	/* A drained QP still answers. */
	modify(&p->tx, IBV_QPS_RTS, 0);
	exchange_all(p, LEN);
}

static void change_while_running(long unused)
{
	struct pair *rc = joined(IBV_QPT_RC), *ud = joined(IBV_QPT_UD);

	ud->rx.attr.qkey++;
	modify(&ud->rx, IBV_QPS_RTS, IBV_QP_QKEY);
	expect_attributes(&ud->rx);
	exchange(ud, IBV_WR_SEND, LEN);

	rc->rx.attr.qp_access_flags = IBV_ACCESS_REMOTE_READ;
	rc->rx.attr.min_rnr_timer = 20;
	modify(&rc->rx, IBV_QPS_RTS, IBV_QP_ACCESS_FLAGS | IBV_QP_MIN_RNR_TIMER);
	expect_attributes(&rc->rx);
	exchange(rc, IBV_WR_RDMA_READ, LEN);
}

static void change_port_in_init(long type)
{
	struct pair *p = plan(type);

	aim(&p->tx, 1, b, 2);
	aim(&p->rx, 2, a, 1);
	create_qps(p);
	raise_to(&p->rx, IBV_QPS_INIT);
	p->rx.attr.port_num = 2;
	modify(&p->rx, IBV_QPS_INIT, IBV_QP_PORT);
	require_eq(query(&p->rx).port_num, 2);
	exchange(join(p), IBV_WR_SEND, LEN);
	exchange(reversed(p), IBV_WR_SEND, LEN);
}

static void send_queue_error(long type)
{
	struct pair *p = joined(type);

	exchange(p, IBV_WR_SEND, LEN);
	fail_a_send(p);
	expect_state(&p->tx, IBV_QPS_SQE);
	perform(p, request(p, IBV_WR_SEND, 8, LEN), IBV_WC_WR_FLUSH_ERR);
	exchange(reversed(p), IBV_WR_SEND, LEN);

	p->tx.attr.cur_qp_state = IBV_QPS_SQE;
	modify(&p->tx, IBV_QPS_RTS, IBV_QP_CUR_STATE);
	exchange(p, IBV_WR_SEND, LEN);
}

static void flush_and_reuse(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);

	exchange_all(p, LEN);
	for (int n = 0; n < 10; n++) {
		struct ibv_send_wr *wr = request(p, IBV_WR_SEND, n, LEN);

		wr->send_flags = n % 2 ? IBV_SEND_SIGNALED : 0;
		post(p, wr);
	}
	modify(&p->tx, IBV_QPS_ERR, 0);
	for (int n = 0; n < 10; n++)
		expect_wc(&p->tx, n, IBV_WC_WR_FLUSH_ERR);
	perform(p, request(p, IBV_WR_SEND, 10, LEN), IBV_WC_WR_FLUSH_ERR);

	for (int n = 0; n < 10; n++) {
		post_receive(&p->rx, n, LEN);
		if (n == 5)
			modify(&p->rx, IBV_QPS_ERR, 0);
	}
	for (int n = 0; n < 10; n++)
		expect_wc(&p->rx, n, IBV_WC_WR_FLUSH_ERR);

	modify(&p->tx, IBV_QPS_RESET, 0);
	modify(&p->rx, IBV_QPS_RESET, 0);
	exchange_all(join(p), LEN);
}

const struct test_case state_cases[] = {
	{ "RC: from each state to each other", every_transition, IBV_QPT_RC },
	{ "UC: from each state to each other", every_transition, IBV_QPT_UC },
	{ "UD: from each state to each other", every_transition, IBV_QPT_UD },
	{ "a new QP can be moved to RESET", reset_when_new, IBV_QPT_RC },
	{ "RC: query_qp", query_tells_all, IBV_QPT_RC },
	{ "UC: query_qp", query_tells_all, IBV_QPT_UC },
	{ "UD: query_qp", query_tells_all, IBV_QPT_UD },
	{ "SQD finishes what has begun and holds the rest", drain },
	{ "SQD takes a new port and new limits", change_while_drained },
	{ "RTS takes a new Q_Key and new rights", change_while_running },
	{ "RC: INIT takes a new port", change_port_in_init, IBV_QPT_RC },
	{ "UD: INIT takes a new port", change_port_in_init, IBV_QPT_UD },
	{ "UC: SQE still receives, and recovers", send_queue_error, IBV_QPT_UC },
	{ "UD: SQE still receives, and recovers", send_queue_error, IBV_QPT_UD },
	{ "ERR flushes in order, and RESET starts afresh", flush_and_reuse },
	{}
};
