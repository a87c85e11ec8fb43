// SPDX-License-Identifier: GPL-2.0-only
/* Shared receive queues. */
#include "kverbs.h"

#define SLOT	256

static struct kv_qp *pair_on(struct ib_srq *srq, enum ib_qp_type type)
{
	return kv_pair_with(KV_INIT(type), KV_INIT(type, .srq = srq));
}

static struct ib_srq_attr query(struct ib_srq *srq)
{
	struct ib_srq_attr attr = {};

	kv_ok(ib_query_srq(srq, &attr));
	return attr;
}

/* Returns how many it took. Request n has slot n. */
static u32 fill(struct kv_qp *b)
{
	u32 room = query(b->qp->srq).max_wr, i;

	for (i = 0; i < room; i++)
		kv_recv(b, i, i * SLOT, SLOT);
	return room;
}

/* Each QP has a CQ of its own, so polling the last first frees WQEs out of order. */
static void reuse_out_of_order(enum ib_qp_type type)
{
	struct ib_srq *srq = kv_srq(&kv_b, 7, 2);
	struct kv_qp *a[5];
	int round, i;

	for (i = 0; i < ARRAY_SIZE(a); i++)
		a[i] = pair_on(srq, type);
	fill(a[0]->peer);
	for (round = 0; round < 40; round++) {
		int count = round % ARRAY_SIZE(a) + 1;

		for (i = 0; i < count; i++) {
			kv_post(a[i], IB_WR_SEND, i, round * 10 + i, SLOT - i);
			kv_sent(a[i], i, IB_WC_SEND);
		}
		while (i--) {
			struct kv_qp *b = a[i]->peer;
			struct ib_wc wc = kv_next(b->qp->recv_cq);

			kv_equal(wc.status, IB_WC_SUCCESS);
			kv_assert(wc.qp == b->qp && wc.wr_id < KV_GRH_AT / SLOT);
			kv_copied(&kv_b, wc.wr_id * SLOT, &kv_a, round * 10 + i, SLOT - i);
			kv_recv(b, wc.wr_id, wc.wr_id * SLOT, SLOT);
		}
	}
}

static void longest_scatter_list(void)
{
	int most = kv_b.dev->attrs.max_srq_sge, count, i;
	struct kv_qp *a = pair_on(kv_srq(&kv_b, 1, most), IB_QPT_RC);
	struct ib_sge *sges = kv_alloc(most + 1, sizeof(*sges));
	struct ib_recv_wr wr = { .sg_list = sges, .num_sge = most + 1 };
	const struct ib_recv_wr *bad = NULL;

	for (i = 0; i <= most; i++)
		sges[i] = kv_sge(&kv_b, 2 * i * SLOT, SLOT);
	kv_equal(ib_post_srq_recv(a->peer->qp->srq, &wr, &bad), -EINVAL);
	kv_assert(bad == &wr);

	for (count = most; count; count--) {
		kv_recv_list(a->peer, count, sges, count);
		kv_post(a, IB_WR_SEND, count, 0, count * SLOT);
		kv_sent(a, count, IB_WC_SEND);
		kv_received(a->peer, count, count * SLOT);
		for (i = 0; i < count; i++)
			kv_copied(&kv_b, 2 * i * SLOT, &kv_a, i * SLOT, SLOT);
	}

	/* Every WQE has held a longer list, whose stale SGEs must not take the excess. */
	kv_recv(a->peer, 1, 0, 1);
	kv_post(a, IB_WR_SEND, 1, 0, 2);
	kv_send_fails(a, 1, IB_WC_REM_INV_REQ_ERR);
	kv_recv_fails(a->peer, 1, IB_WC_LOC_LEN_ERR);
	kv_restore(&kv_b, 0, 1);
	kv_expect_event(IB_EVENT_QP_LAST_WQE_REACHED, a->peer->qp);
}

static void consume(struct kv_qp *a, u32 slot)
{
	kv_post(a, IB_WR_SEND, slot, slot * SLOT, SLOT);
	kv_delivered(a, slot, slot * SLOT, SLOT);
}

static void limit_event(void)
{
	struct ib_srq *bystander = kv_srq(&kv_b, 15, 1), *srq = kv_srq(&kv_b, 15, 1);
	struct kv_qp *a = pair_on(srq, IB_QPT_RC);
	u32 room = fill(a->peer), used = 0;
	struct ib_srq_attr attr = { .srq_limit = room + 1 };

	kv_equal(ib_modify_srq(srq, &attr, IB_SRQ_LIMIT), -EINVAL);
	for (attr.srq_limit = 10; attr.srq_limit; attr.srq_limit -= 5) {
		kv_ok(ib_modify_srq(srq, &attr, IB_SRQ_LIMIT));
		kv_equal(query(srq).srq_limit, attr.srq_limit);
		kv_equal(query(bystander).srq_limit, 0);
		while (room - used > attr.srq_limit)
			consume(a, used++);
		kv_assert(kv_no_event());

		consume(a, used++);
		kv_expect_event(IB_EVENT_SRQ_LIMIT_REACHED, srq);
		kv_equal(query(srq).srq_limit, 0);
		/* The event has disarmed it. */
		consume(a, used++);
	}
}

static void last_wqe_event(void)
{
	struct ib_srq *srq = kv_srq(&kv_b, 7, 1);
	struct kv_qp *leaves = pair_on(srq, IB_QPT_RC), *stays = pair_on(srq, IB_QPT_RC);

	fill(leaves->peer);
	consume(leaves, 0);
	kv_move(leaves->peer, IB_QPS_ERR, 0);
	kv_expect_event(IB_EVENT_QP_LAST_WQE_REACHED, leaves->peer->qp);
	/* The WQEs are the SRQ's, so none was flushed. */
	consume(stays, 1);
}

/* A destroyed QP's unread completions vanish, and the SRQ must get their WQEs back. */
static void destroyed_qp_returns_wqes(void)
{
	struct ib_srq *srq = kv_srq(&kv_b, 7, 1);
	struct kv_qp *leaves = pair_on(srq, IB_QPT_RC), *stays = pair_on(srq, IB_QPT_RC);
	u32 room = fill(leaves->peer), i;

	for (i = 0; i < room; i++) {
		kv_post(leaves, IB_WR_SEND, i, 0, 0);
		kv_sent(leaves, i, IB_WC_SEND);
	}
	kv_destroy(leaves->peer->qp);
	fill(stays->peer);
	for (i = 0; i < room; i++)
		consume(stays, i);
}

const struct kv_case kv_srq_cases[] = {
	KV_CASE_ON(reuse_out_of_order, RC),
	KV_CASE_ON(reuse_out_of_order, UC),
	KV_CASE_ON(reuse_out_of_order, UD),
	KV_CASE(longest_scatter_list),
	KV_CASE(limit_event),
	KV_CASE(last_wqe_event),
	KV_CASE(destroyed_qp_returns_wqes),
	{}
};
