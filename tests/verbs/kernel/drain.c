// SPDX-License-Identifier: GPL-2.0-only
/* ib_drain_qp() on the CQs that ib_core polls for its consumers. */
#include "kverbs.h"

#define REQUESTS	10
#define LEN		100

struct tally {
	struct ib_cqe cqe;
	atomic_t succeeded, flushed;
};

static void count(struct ib_cq *cq, struct ib_wc *wc)
{
	struct tally *tally = container_of(wc->wr_cqe, struct tally, cqe);

	if (wc->status == IB_WC_SUCCESS)
		atomic_inc(&tally->succeeded);
	else if (wc->status == IB_WC_WR_FLUSH_ERR)
		atomic_inc(&tally->flushed);
}

static int free_cq(void *cq)
{
	ib_free_cq(cq);
	return 0;
}

/* B has taken half of its receives, and its sends wait for a peer that has posted none. */
static void drain(enum ib_poll_context context, struct ib_srq *srq)
{
	struct tally *sends = kv_alloc(2, sizeof(*sends)), *receives = sends + 1;
	struct ib_cq *cq = kv_own(ib_alloc_cq(kv_b.dev, NULL, 4 * REQUESTS, 0, context), free_cq);
	struct ib_qp_init_attr on_b = KV_INIT(IB_QPT_RC, .send_cq = cq, .recv_cq = cq, .srq = srq);
	struct kv_qp *a = kv_pair_with(KV_INIT(IB_QPT_RC), on_b);
	int i;

	sends->cqe.done = count;
	receives->cqe.done = count;
	for (i = 0; i < 2 * REQUESTS; i++)
		kv_recv(a->peer, (uintptr_t)&receives->cqe, i * LEN, LEN);
	for (i = 0; i < REQUESTS; i++) {
		kv_post(a->peer, IB_WR_SEND, (uintptr_t)&sends->cqe, 0, LEN);
		kv_post(a, IB_WR_SEND, i, i * LEN, LEN);
		kv_sent(a, i, IB_WC_SEND);
	}

	ib_drain_qp(a->peer->qp);
	kv_equal(atomic_read(&sends->flushed), REQUESTS);
	kv_equal(atomic_read(&receives->succeeded), REQUESTS);
	kv_equal(atomic_read(&receives->flushed), srq ? 0 : REQUESTS);
	kv_arrived(a->peer, 0, REQUESTS * LEN);
	if (srq)
		kv_expect_event(IB_EVENT_QP_LAST_WQE_REACHED, a->peer->qp);
}

static void polled_in_softirq(void)
{
	drain(IB_POLL_SOFTIRQ, NULL);
}

static void polled_in_a_workqueue(void)
{
	drain(IB_POLL_WORKQUEUE, NULL);
}

static void polled_directly(void)
{
	drain(IB_POLL_DIRECT, NULL);
}

static void with_an_srq(void)
{
	drain(IB_POLL_WORKQUEUE, kv_srq(&kv_b, 2 * REQUESTS, 1));
}

/* A connection that failed early is drained too. The drain's own request must complete. */
static void before_it_was_connected(void)
{
	struct tally *receives = kv_alloc(1, sizeof(*receives));
	struct ib_cq *cq = kv_own(ib_alloc_cq(kv_b.dev, NULL, 4, 0, IB_POLL_SOFTIRQ), free_cq);
	struct kv_qp *q = kv_qp(&kv_b, KV_INIT(IB_QPT_RC, .send_cq = cq, .recv_cq = cq));

	receives->cqe.done = count;
	kv_step(q, IB_QPS_INIT);
	kv_recv(q, (uintptr_t)&receives->cqe, 0, LEN);
	ib_drain_qp(q->qp);
	kv_equal(atomic_read(&receives->flushed), 1);
}

const struct kv_case kv_drain_cases[] = {
	KV_CASE(polled_in_softirq),
	KV_CASE(polled_in_a_workqueue),
	KV_CASE(polled_directly),
	KV_CASE(with_an_srq),
	KV_CASE(before_it_was_connected),
	{}
};
