// SPDX-License-Identifier: GPL-2.0-only
/* A QP's states: the transitions, what works in each, and what a query tells. */
#include "kverbs.h"

#define LEN	100

static void in_state(struct kv_qp *q, enum ib_qp_state state)
{
	kv_equal(kv_query(q).qp_state, state);
}

static void drain_sends(struct kv_qp *q)
{
	q->attr.en_sqd_async_notify = 1;
	kv_move(q, IB_QPS_SQD, IB_QP_EN_SQD_ASYNC_NOTIFY);
	kv_expect_event(IB_EVENT_SQ_DRAINED, q->qp);
}

static void climb(struct kv_qp *q, enum ib_qp_state top)
{
	enum ib_qp_state state;

	for (state = IB_QPS_INIT; state <= top; state++) {
		if (state == IB_QPS_SQD)
			drain_sends(q);
		else
			kv_step(q, state);
		in_state(q, state);
	}
}

static void reset_and_error_from_each_state(enum ib_qp_type type)
{
	struct kv_qp *a = kv_idle_pair(type);
	enum ib_qp_state state;

	for (state = IB_QPS_RESET; state <= IB_QPS_SQD; state++) {
		climb(a, state);
		kv_move(a, IB_QPS_RESET, 0);
		in_state(a, IB_QPS_RESET);
		if (state == IB_QPS_RESET)
			continue;
		climb(a, state);
		kv_move(a, IB_QPS_ERR, 0);
		kv_move(a, IB_QPS_ERR, 0);
		in_state(a, IB_QPS_ERR);
		kv_move(a, IB_QPS_RESET, 0);
	}
	kv_exchange(kv_connect(a), LEN);
}

static void modify_is_invalid(struct kv_qp *q, struct ib_qp_attr attr, enum ib_qp_state state,
			      int mask)
{
	enum ib_qp_state before = kv_query(q).qp_state;

	attr.qp_state = state;
	kv_equal(ib_modify_qp(q->qp, &attr, IB_QP_STATE | mask), -EINVAL);
	in_state(q, before);
}

static void invalid_transitions(void)
{
	const int to_init = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS;
	struct kv_qp *a = kv_idle_pair(IB_QPT_RC);
	struct ib_qp_attr attr = a->attr;

	modify_is_invalid(a, attr, IB_QPS_RTS, 0);
	modify_is_invalid(a, attr, IB_QPS_INIT, to_init & ~IB_QP_ACCESS_FLAGS);
	modify_is_invalid(a, attr, IB_QPS_INIT, to_init | IB_QP_SQ_PSN);
	attr.pkey_index = kv_a.dev->attrs.max_pkeys;
	modify_is_invalid(a, attr, IB_QPS_INIT, to_init);
	kv_connect(a);
	modify_is_invalid(a, a->attr, IB_QPS_INIT, to_init);
	modify_is_invalid(a, a->attr, IB_QPS_SQE, 0);
	kv_exchange(a, LEN);
}

/* IPoIB and the connection manager post receives in INIT, and wait for the event in RTR. */
static void receive_before_rts(void)
{
	struct kv_qp *a = kv_idle_pair(IB_QPT_RC), *b = a->peer;

	kv_start(a);
	kv_step(b, IB_QPS_INIT);
	kv_recv(b, 1, 0, LEN);
	kv_step(b, IB_QPS_RTR);
	kv_post(a, IB_WR_SEND, 1, 0, LEN);
	kv_delivered(a, 1, 0, LEN);
	kv_expect_event(IB_EVENT_COMM_EST, b->qp);
	kv_exchange(a, LEN);
	kv_step(b, IB_QPS_RTS);
	kv_exchange(b, LEN);
}

static void init_to_init_changes_the_port(void)
{
	struct kv_qp *a = kv_idle_pair(IB_QPT_RC);

	a->attr.port_num = 2;
	kv_step(a, IB_QPS_INIT);
	kv_equal(kv_query(a).port_num, 2);
	a->attr.port_num = 1;
	kv_exchange(kv_connect(a), LEN);
	kv_equal(kv_query(a).port_num, 1);
}

static void rts_to_rts_changes_the_rights(void)
{
	struct kv_qp *a = kv_idle_pair(IB_QPT_RC), *b = a->peer;

	b->attr.qp_access_flags = IB_ACCESS_REMOTE_READ;
	kv_connect(a);
	kv_equal(kv_query(b).qp_access_flags & KV_REMOTE, IB_ACCESS_REMOTE_READ);
	b->attr.qp_access_flags = IB_ACCESS_REMOTE_WRITE;
	kv_move(b, IB_QPS_RTS, IB_QP_ACCESS_FLAGS);
	kv_equal(kv_query(b).qp_access_flags & KV_REMOTE, IB_ACCESS_REMOTE_WRITE);
	kv_post(a, IB_WR_RDMA_WRITE, 1, 0, LEN);
	kv_sent(a, 1, IB_WC_RDMA_WRITE);
	kv_arrived(b, 0, LEN);

	kv_post(a, IB_WR_RDMA_READ, 2, 0, LEN);
	kv_send_fails(a, 2, IB_WC_REM_INV_REQ_ERR);
	kv_expect_event(IB_EVENT_QP_REQ_ERR, b->qp);
}

static void sqd_holds_sends_back(enum ib_qp_type type)
{
	struct kv_qp *a = kv_pair(type), *b = a->peer;

	kv_exchange(a, LEN);
	drain_sends(a);
	kv_recv(b, 1, SZ_4K, LEN);
	kv_post(a, IB_WR_SEND, 1, SZ_4K, LEN);
	kv_exchange(b, LEN);
	kv_move(a, IB_QPS_SQD, IB_QP_PKEY_INDEX);
	kv_settle();
	kv_assert(kv_is_empty(a->qp->send_cq) && kv_is_empty(b->qp->recv_cq));
	kv_move(a, IB_QPS_RTS, 0);
	kv_delivered(a, 1, SZ_4K, LEN);
}

static void sqd_waits_for_a_send_under_way(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct kv_wr *w = kv_alloc(2, sizeof(*w));
	struct ib_qp_attr attr;

	/* The card starts both in one turn, and the second finds no receive. */
	kv_prepare(&w[0], a, IB_WR_RDMA_WRITE, 0, 0, 0);
	kv_prepare(&w[1], a, IB_WR_SEND, 1, 0, LEN);
	w[0].wr.next = &w[1].wr;
	kv_submit(a, w);
	kv_sent(a, 0, IB_WC_RDMA_WRITE);

	a->attr.en_sqd_async_notify = 1;
	kv_move(a, IB_QPS_SQD, IB_QP_EN_SQD_ASYNC_NOTIFY);
	kv_assert(kv_no_event() && kv_query(a).sq_draining);
	kv_recv(a->peer, 1, 0, LEN);
	kv_delivered(a, 1, 0, LEN);
	kv_expect_event(IB_EVENT_SQ_DRAINED, a->qp);

	a->attr.timeout = 20;
	a->attr.retry_cnt = 3;
	kv_move(a, IB_QPS_SQD, IB_QP_TIMEOUT | IB_QP_RETRY_CNT);
	attr = kv_query(a);
	kv_assert(attr.qp_state == IB_QPS_SQD && !attr.sq_draining);
	kv_assert(attr.timeout == 20 && attr.retry_cnt == 3);
}

static void sqd_without_its_event(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);

	kv_move(a, IB_QPS_SQD, 0);
	kv_until(!kv_query(a).sq_draining);
	kv_move(a, IB_QPS_RTS, 0);
	kv_exchange(a, LEN);
}

/* As IPoIB does, the case learns of SQE from a query. */
static void sqe_stops_only_sends(enum ib_qp_type type)
{
	struct kv_qp *a = kv_pair(type);
	struct kv_wr w;

	kv_prepare(&w, a, IB_WR_SEND, 1, 0, LEN);
	w.sge.lkey = KV_BAD_KEY;
	kv_submit(a, &w);
	kv_post(a, IB_WR_SEND, 2, 0, LEN);
	kv_send_fails(a, 1, IB_WC_LOC_PROT_ERR);
	kv_send_fails(a, 2, IB_WC_WR_FLUSH_ERR);
	in_state(a, IB_QPS_SQE);
	kv_exchange(a->peer, LEN);
	kv_move(a, IB_QPS_RTS, 0);
	kv_exchange(a, LEN);
}

static void error_flushes_both_queues(enum ib_qp_type type)
{
	struct kv_qp *a = kv_pair(type);
	struct kv_wr w;
	int i;

	drain_sends(a);
	for (i = 0; i < 6; i++) {
		if (i == 4)
			kv_move(a, IB_QPS_ERR, 0);
		kv_recv(a, i, 0, LEN);
		kv_prepare(&w, a, IB_WR_SEND, i, 0, LEN);
		w.wr.send_flags = i % 2 ? IB_SEND_SIGNALED : 0;
		kv_submit(a, &w);
	}
	for (i = 0; i < 6; i++) {
		kv_send_fails(a, i, IB_WC_WR_FLUSH_ERR);
		kv_recv_fails(a, i, IB_WC_WR_FLUSH_ERR);
	}
}

/* Two QPs share a CQ. Only the entries of the one that is reset may go, and order stays. */
static void reset_purges_completions(void)
{
	struct ib_cq *cq = kv_cq(&kv_b, 15);
	struct ib_qp_init_attr shared = KV_INIT(IB_QPT_RC, .send_cq = cq, .recv_cq = cq);
	struct kv_qp *resets = kv_pair_with(KV_INIT(IB_QPT_RC), shared);
	struct kv_qp *stays = kv_pair_with(KV_INIT(IB_QPT_RC), shared);
	int round, i;

	for (round = 0; round < 6; round++) {
		for (i = 0; i < 9; i++) {
			struct kv_qp *a = (i + round) % 3 ? resets : stays;

			kv_recv(a->peer, i, i * LEN, LEN);
			kv_post(a, IB_WR_SEND, i, i * LEN, LEN);
			kv_sent(a, i, IB_WC_SEND);
		}
		kv_arrived(stays->peer, 0, 9 * LEN);
		/* Requests that were posted before the reset must not be executed now. */
		kv_recv(resets->peer, 99, SZ_4K, LEN);
		kv_post(resets->peer, IB_WR_SEND, 99, SZ_4K, LEN);
		kv_move(resets->peer, IB_QPS_RESET, 0);
		kv_move(resets, IB_QPS_RESET, 0);

		for (i = 0; i < 9; i++)
			if ((i + round) % 3 == 0)
				kv_received(stays->peer, i, LEN);
		kv_assert(kv_is_empty(cq));
		kv_exchange(kv_connect(resets), LEN);
		kv_exchange(resets->peer, LEN);
	}
}

static void add_grh(struct kv_qp *q)
{
	rdma_ah_set_grh(&q->attr.ah_attr, &q->peer->card->gid, 0x54321, q->card->gid_index, 9,
			0x1c);
	rdma_ah_set_sl(&q->attr.ah_attr, 3);
}

static void query_tells_what_was_set(void)
{
	struct kv_qp *a = kv_idle_pair(IB_QPT_RC), *b = a->peer;
	const struct ib_global_route *grh;
	struct ib_qp_attr got;

	a->attr.sq_psn = 0x123456;
	b->attr.rq_psn = 0x123456;
	a->attr.max_rd_atomic = 2;
	a->attr.max_dest_rd_atomic = 8;
	a->attr.retry_cnt = 5;
	a->attr.rnr_retry = 6;
	add_grh(a);
	add_grh(b);
	got = kv_query(kv_connect(a));
	grh = rdma_ah_read_grh(&got.ah_attr);

	kv_equal(got.cur_qp_state, IB_QPS_RTS);
	kv_equal(got.dest_qp_num, b->qp->qp_num);
	kv_equal(got.sq_psn, a->attr.sq_psn);
	kv_equal(got.rq_psn, a->attr.rq_psn);
	kv_equal(got.max_rd_atomic, 2);
	kv_equal(got.max_dest_rd_atomic, 8);
	kv_equal(got.retry_cnt, 5);
	kv_equal(got.rnr_retry, 6);
	kv_equal(got.timeout, a->attr.timeout);
	kv_equal(got.min_rnr_timer, a->attr.min_rnr_timer);
	kv_equal(got.path_mig_state, IB_MIG_MIGRATED);
	kv_equal(rdma_ah_get_dlid(&got.ah_attr), kv_b.lid);
	kv_equal(rdma_ah_get_sl(&got.ah_attr), 3);
	kv_equal(rdma_ah_get_ah_flags(&got.ah_attr), IB_AH_GRH);
	kv_assert(grh->flow_label == 0x54321 && grh->hop_limit == 9 && grh->traffic_class == 0x1c);
	kv_ok(memcmp(&grh->dgid, &kv_b.gid, sizeof(kv_b.gid)));
	kv_exchange(a, 3 * KV_MTU);
	kv_equal(kv_query(b).rq_psn, a->attr.sq_psn + 3);
}

static void query_tells_the_granted_sizes(void)
{
	struct kv_qp *q = kv_qp(&kv_a, KV_INIT(IB_QPT_RC, .cap = { 10, 10, 3, 3 }));
	struct ib_qp_cap cap = kv_query(q).cap;

	kv_equal(cap.max_send_wr, q->cap.max_send_wr);
	kv_equal(cap.max_recv_wr, q->cap.max_recv_wr);
	kv_equal(cap.max_send_sge, q->cap.max_send_sge);
	kv_equal(cap.max_recv_sge, q->cap.max_recv_sge);
}

static void arm_port_2(struct kv_qp *q)
{
	q->attr.alt_ah_attr = kv_path(q->peer->card, 2);
	q->attr.alt_port_num = 2;
	q->attr.alt_timeout = 18;
	q->attr.path_mig_state = IB_MIG_REARM;
	kv_move(q, IB_QPS_RTS, IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE);
}

static void path_migration(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC), *b = a->peer;
	struct ib_qp_attr got;

	arm_port_2(a);
	arm_port_2(b);
	kv_exchange(a, LEN);
	kv_exchange(b, LEN);
	got = kv_query(a);
	kv_assert(got.path_mig_state == IB_MIG_ARMED && got.alt_port_num == 2);

	a->attr.path_mig_state = IB_MIG_MIGRATED;
	kv_move(a, IB_QPS_RTS, IB_QP_PATH_MIG_STATE);
	kv_exchange(a, LEN);
	kv_expect_event(IB_EVENT_PATH_MIG, a->qp);
	kv_expect_event(IB_EVENT_PATH_MIG, b->qp);
	got = kv_query(b);
	kv_assert(got.path_mig_state == IB_MIG_MIGRATED && got.port_num == 2 && got.timeout == 18);

	/* A new path that names no port must stay on the port that the QP has migrated to. */
	a->attr.ah_attr = a->attr.alt_ah_attr;
	kv_move(a, IB_QPS_SQD, 0);
	kv_move(a, IB_QPS_SQD, IB_QP_AV);
	kv_move(a, IB_QPS_RTS, 0);
	kv_equal(kv_query(a).port_num, 2);
	kv_exchange(a, LEN);
}

const struct kv_case kv_state_cases[] = {
	KV_CASE_ON(reset_and_error_from_each_state, RC),
	KV_CASE_ON(reset_and_error_from_each_state, UC),
	KV_CASE_ON(reset_and_error_from_each_state, UD),
	KV_CASE(invalid_transitions),
	KV_CASE(receive_before_rts),
	KV_CASE(init_to_init_changes_the_port),
	KV_CASE(rts_to_rts_changes_the_rights),
	KV_CASE_ON(sqd_holds_sends_back, RC),
	KV_CASE_ON(sqd_holds_sends_back, UC),
	KV_CASE_ON(sqd_holds_sends_back, UD),
	KV_CASE(sqd_waits_for_a_send_under_way),
	KV_CASE(sqd_without_its_event),
	KV_CASE_ON(sqe_stops_only_sends, UC),
	KV_CASE_ON(sqe_stops_only_sends, UD),
	KV_CASE_ON(error_flushes_both_queues, RC),
	KV_CASE_ON(error_flushes_both_queues, UD),
	KV_CASE(reset_purges_completions),
	KV_CASE(query_tells_what_was_set),
	KV_CASE(query_tells_the_granted_sizes),
	KV_CASE(path_migration),
	{}
};
