// SPDX-License-Identifier: GPL-2.0-only
/* The workloads of "make bench". Requests carry one SGE and are signalled, as storage's are. */
#include <linux/delay.h>
#include <linux/scatterlist.h>

#include "meter.h"

/* Whole laps of every ring. */
#define REQUESTS	512
#define BATCH		16
#define LEN		64
#define LIFE_CYCLES	2000

static const int batches[] = { 1, BATCH };

#define for_each_batch(n) \
	for (const int *at_ = batches; at_ < batches + 2 && ((n) = *at_); at_++)

struct request {
	struct kv_wr w;
	struct ib_reg_wr reg;
};

static void drain(struct ib_cq *cq, int count)
{
	while (count--)
		kv_equal(kv_next(cq).status, IB_WC_SUCCESS);
}

static void give_buffers(struct kv_qp *q, int count)
{
	while (count--)
		kv_recv(q, 0, 0, LEN);
}

static struct ib_mr *mapped_region(void)
{
	struct ib_mr *mr = kv_fast_mr(&kv_a, 1);
	struct scatterlist sg;

	sg_init_table(&sg, 1);
	sg_dma_address(&sg) = kv_a.dma;
	sg_dma_len(&sg) = SZ_4K;
	kv_equal(ib_map_mr_sg(mr, &sg, 1, NULL, SZ_4K), 1);
	return mr;
}

/* @count requests, each behind a fast registration if @with_reg. Returns the first of all. */
static struct ib_send_wr *chain(struct request *r, struct kv_qp *q, enum ib_wr_opcode op, int count,
				bool with_reg)
{
	struct ib_send_wr *first = NULL;

	for (r += count; count--;) {
		kv_prepare(&(--r)->w, q, op, 0, 0, LEN);
		r->w.wr.next = first;
		first = &r->w.wr;
		if (!with_reg)
			continue;
		r->reg = (struct ib_reg_wr) {
			.wr = { .next = first, .opcode = IB_WR_REG_MR },
			.mr = mapped_region(),
			.access = KV_ALL_ACCESS,
		};
		r->reg.key = r->reg.mr->rkey;
		first = &r->reg.wr;
	}
	return first;
}

static void invalidate(struct kv_qp *q, struct request *r, int count)
{
	for (int i = 0; i < count; i++) {
		struct kv_wr w;

		kv_prepare(&w, q, IB_WR_LOCAL_INV, 0, 0, 0);
		w.wr.ex.invalidate_rkey = r[i].reg.key;
		kv_submit(q, &w);
	}
	drain(q->qp->send_cq, count);
}

static void posting(const char *name, enum ib_qp_type type, enum ib_wr_opcode op, bool with_reg)
{
	struct request *r = kv_alloc(BATCH, sizeof(*r));
	struct kv_qp *q = kv_pair(type);
	int n, err;

	for_each_batch(n) {
		const struct ib_send_wr *wr = chain(r, q, op, n, with_reg), *bad;
		int receives = op == IB_WR_SEND ? n : 0;
		struct ib_qp *qp = q->qp;
		struct kv_cost cost = {};

		while (cost.items < REQUESTS) {
			give_buffers(q->peer, receives);
			KV_MEASURE(&cost, n << with_reg, err = ib_post_send(qp, wr, &bad));
			kv_ok(err);
			drain(qp->send_cq, n);
			drain(q->peer->qp->recv_cq, receives);
			invalidate(q, r, with_reg ? n : 0);
		}
		kv_report(&cost, "post_send", name, n);
	}
	kv_arrived(q->peer, 0, LEN);
}

static void post_send(void)
{
	posting("rc_send", IB_QPT_RC, IB_WR_SEND, false);
	posting("rdma_write", IB_QPT_RC, IB_WR_RDMA_WRITE, false);
	posting("ud_send", IB_QPT_UD, IB_WR_SEND, false);
	posting("reg_and_send", IB_QPT_RC, IB_WR_SEND, true);
}

static void receiving(const char *name, struct ib_srq *srq)
{
	struct kv_qp *q = kv_pair_with(KV_INIT(IB_QPT_RC), KV_INIT(IB_QPT_RC, .srq = srq));
	struct ib_sge sge = kv_sge(&kv_b, 0, LEN);
	const struct ib_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;
	struct ib_qp *qp = q->peer->qp;
	struct kv_cost cost = {};
	int err;

	while (cost.items < REQUESTS) {
		if (srq)
			KV_MEASURE(&cost, 1, err = ib_post_srq_recv(srq, &wr, &bad));
		else
			KV_MEASURE(&cost, 1, err = ib_post_recv(qp, &wr, &bad));
		kv_ok(err);
		kv_post(q, IB_WR_SEND, 0, 0, LEN);
		kv_delivered(q, 0, 0, LEN);
	}
	kv_report(&cost, "post_recv", name, 1);
}

static void post_recv(void)
{
	receiving("rq", NULL);
	receiving("srq", kv_srq(&kv_b, KV_DEPTH, 2));
}

/* Counts the poll only if all @n completions were there. */
static void timed_poll(struct kv_cost *cost, struct ib_cq *cq, int n, struct ib_wc *wc)
{
	struct kv_cost before = *cost;
	int got;

	KV_MEASURE(cost, n, got = ib_poll_cq(cq, n, wc));
	if (got < n)
		*cost = before;
	for (int i = 0; i < got; i++)
		kv_equal(wc[i].status, IB_WC_SUCCESS);
	drain(cq, n - got);
}

static void poll_cq(void)
{
	struct request *r = kv_alloc(BATCH, sizeof(*r));
	struct ib_wc *wc = kv_alloc(BATCH, sizeof(*wc));
	struct kv_qp *q = kv_pair(IB_QPT_RC);
	int n;

	for_each_batch(n) {
		const struct ib_send_wr *wr = chain(r, q, IB_WR_SEND, n, false);
		struct kv_cost sends = {}, receives = {};

		while (sends.items < REQUESTS || receives.items < REQUESTS) {
			give_buffers(q->peer, n);
			kv_ok(ib_post_send(q->qp, wr, NULL));
			fsleep(2000);
			timed_poll(&sends, q->qp->send_cq, n, wc);
			timed_poll(&receives, q->peer->qp->recv_cq, n, wc);
		}
		kv_report(&sends, __func__, "send", n);
		kv_report(&receives, __func__, "receive", n);
	}
	kv_arrived(q->peer, 0, LEN);
}

/* No two completions in a row are of one QP. The datagrams find no buffer, and are dropped. */
static void polling_among(const char *name, int count)
{
	struct kv_qp **qps = kv_alloc(count, sizeof(*qps)), *first = kv_pair(IB_QPT_UD);
	struct ib_wc *wc = kv_alloc(BATCH, sizeof(*wc));
	struct ib_cq *cq = first->qp->send_cq;
	struct kv_cost cost = {};
	struct kv_wr w;
	int i, next = 0;

	for (i = 0; i < count; i++) {
		qps[i] = kv_qp(&kv_a, KV_INIT(IB_QPT_UD, .send_cq = cq, .recv_cq = cq,
					      .cap = { 4, 1, 1, 1 }));
		kv_start(qps[i]);
	}
	kv_prepare(&w, first, IB_WR_SEND, 0, 0, LEN);
	while (cost.items < REQUESTS) {
		for (i = 0; i < BATCH; i++, next += 37)
			kv_submit(qps[next % count], &w);
		fsleep(2000);
		timed_poll(&cost, cq, BATCH, wc);
	}
	kv_report(&cost, "poll_among", name, BATCH);
}

static void many_qps(void)
{
	polling_among("10_qps", 10);
	polling_among("10000_qps", 10000);
}

static void ignore_completion(struct ib_cq *cq, void *context)
{
}

static void interrupt(void)
{
	struct kv_qp *q = kv_pair(IB_QPT_RC);
	struct ib_cq *cq = q->qp->send_cq;
	u32 n;

	cq->comp_handler = ignore_completion;
	kv_time_interrupts(&kv_a);
	for (n = 1; n <= REQUESTS; n++) {
		kv_ok(ib_req_notify_cq(cq, IB_CQ_NEXT_COMP));
		kv_post(q, IB_WR_RDMA_WRITE, 0, 0, 0);
		kv_until(READ_ONCE(kv_interrupts.calls) >= n);
		drain(cq, 1);
	}
	/* A MAD may have come in between. */
	kv_assert(kv_interrupts.calls <= REQUESTS + 2);
	kv_report(&kv_interrupts, "irq_to_handler", "event", 1);
}

/* The emulator's record has the commands of these. */
static void qp_lives(void)
{
	struct kv_qp *model = kv_idle_pair(IB_QPT_RC);
	struct ib_cq *cq = model->qp->send_cq;

	for (int i = 0; i < LIFE_CYCLES; i++) {
		struct kv_qp *q = kv_qp(&kv_a, KV_INIT(IB_QPT_RC, .send_cq = cq, .recv_cq = cq));

		q->attr = model->attr;
		kv_start(q);
		kv_destroy(q->qp);
	}
}

static void cq_lives(void)
{
	for (int i = 0; i < LIFE_CYCLES; i++)
		kv_destroy(kv_cq(&kv_a, KV_DEPTH));
}

static void mr_lives(void)
{
	for (int i = 0; i < LIFE_CYCLES; i++)
		kv_destroy(kv_fast_mr(&kv_a, 32));
}

const struct kv_case kv_bench_cases[] = {
	KV_CASE(post_send),
	KV_CASE(post_recv),
	KV_CASE(poll_cq),
	KV_CASE(many_qps),
	KV_CASE(interrupt),
	KV_CASE(qp_lives),
	KV_CASE(cq_lives),
	KV_CASE(mr_lives),
	{}
};
