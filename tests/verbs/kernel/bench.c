// SPDX-License-Identifier: GPL-2.0-only
/* The workloads of "make bench". Every request is signalled, as storage's are. */
#include <linux/delay.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/scatterlist.h>
#include <linux/tcp.h>

#include "meter.h"

/* A multiple of the size of every queue. */
#define REQUESTS	512
#define BATCH		16
#define LEN		64
#define MAX_SGES	16
#define LIFE_CYCLES	2000

static const int batches[] = { 1, BATCH };

#define for_each_batch(n) \
	for (const int *at_ = batches; at_ < batches + 2 && ((n) = *at_); at_++)

/* A kind of request, and the QP that it is posted to. */
struct shape {
	const char *name;
	enum ib_qp_type type;
	enum ib_wr_opcode op;
	int sges;
	bool with_reg;	/* each request is chained behind a fast registration */
	bool srq;	/* the receiver takes its buffers from an SRQ */
};

struct request {
	struct kv_wr w;
	struct ib_sge sges[MAX_SGES];
	struct ib_reg_wr reg;
};

/* What IPoIB puts before each segment of a TCP stream that has timestamps. */
static const struct {
	__be16 protocol, reserved;
	struct iphdr ip;
	struct tcphdr tcp;
	u8 options[12];
} lso_header = {
	.protocol = cpu_to_be16(ETH_P_IP),
	.ip = { .version = 4, .ihl = 5, .protocol = IPPROTO_TCP },
	.tcp = { .doff = 8 },
};

static struct kv_qp *pair_for(const struct shape *shape)
{
	u32 flags = shape->op == IB_WR_LSO ? IB_QP_CREATE_IPOIB_UD_LSO : 0;
	u32 sges = max(shape->sges, 2);
	struct ib_srq *srq = shape->srq ? kv_srq(&kv_b, KV_DEPTH, sges) : NULL;

	return kv_pair_with(KV_INIT(shape->type, .cap.max_send_sge = sges, .create_flags = flags),
			    KV_INIT(shape->type, .cap.max_recv_sge = srq ? 0 : sges, .srq = srq));
}

/* The first LEN bytes of the card's buffer, in @count equal pieces. */
static void split(struct ib_sge *sges, const struct kv_card *card, int count)
{
	for (int i = 0; i < count; i++)
		sges[i] = kv_sge(card, i * LEN / count, LEN / count);
}

/* How many of @count such requests take a receive buffer. None is given to LSO's segments. */
static int receives_for(const struct shape *shape, int count)
{
	return shape->op == IB_WR_SEND ? count : 0;
}

static void check_payload(const struct shape *shape, struct kv_qp *q)
{
	if (shape->op != IB_WR_LSO)
		kv_arrived(shape->op == IB_WR_RDMA_READ ? q : q->peer, 0, LEN);
}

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

static void prepare(struct request *r, struct kv_qp *q, const struct shape *shape)
{
	kv_prepare(&r->w, q, shape->op, 0, 0, LEN);
	split(r->sges, q->card, shape->sges);
	r->w.wr.sg_list = r->sges;
	r->w.wr.num_sge = shape->sges;
	if (shape->op != IB_WR_LSO)
		return;
	r->w.wr.send_flags |= IB_SEND_IP_CSUM;
	r->w.ud.header = (void *)&lso_header;
	r->w.ud.hlen = sizeof(lso_header);
	r->w.ud.mss = LEN / 2;
}

/* Links @count requests of that shape, and returns the first. */
static struct ib_send_wr *chain(struct request *r, struct kv_qp *q, const struct shape *shape,
				int count)
{
	struct ib_send_wr *first = NULL;

	for (r += count; count--;) {
		prepare(--r, q, shape);
		r->w.wr.next = first;
		first = &r->w.wr;
		if (!shape->with_reg)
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

static void posting(const struct shape *shape)
{
	struct request *r = kv_alloc(BATCH, sizeof(*r));
	struct kv_qp *q = pair_for(shape);
	int n, err;

	for_each_batch(n) {
		const struct ib_send_wr *wr = chain(r, q, shape, n), *bad;
		int receives = receives_for(shape, n);
		struct ib_qp *qp = q->qp;
		struct kv_cost cost = {};

		while (cost.items < REQUESTS) {
			give_buffers(q->peer, receives);
			KV_MEASURE(&cost, n << shape->with_reg, err = ib_post_send(qp, wr, &bad));
			kv_ok(err);
			drain(qp->send_cq, n);
			drain(q->peer->qp->recv_cq, receives);
			invalidate(q, r, shape->with_reg ? n : 0);
		}
		kv_report(&cost, "post_send", shape->name, n);
	}
	check_payload(shape, q);
}

static void post_send(void)
{
	static const struct shape shapes[] = {
		{ "rc_send", IB_QPT_RC, IB_WR_SEND, 1 },
		{ "rc_send_4_sges", IB_QPT_RC, IB_WR_SEND, 4 },
		{ "rdma_write", IB_QPT_RC, IB_WR_RDMA_WRITE, 1 },
		{ "rdma_write_16_sges", IB_QPT_RC, IB_WR_RDMA_WRITE, 16 },
		{ "rdma_read", IB_QPT_RC, IB_WR_RDMA_READ, 1 },
		{ "ud_send", IB_QPT_UD, IB_WR_SEND, 1 },
		{ "lso_2_sges", IB_QPT_UD, IB_WR_LSO, 2 },
		{ "reg_and_send", IB_QPT_RC, IB_WR_SEND, 1, .with_reg = true },
	};

	/* Only IPoIB uses LSO. */
	for (int i = 0; i < ARRAY_SIZE(shapes); i++)
		if (!kv_roce || shapes[i].op != IB_WR_LSO)
			posting(&shapes[i]);
}

static void receiving(const struct shape *shape)
{
	struct ib_sge *sges = kv_alloc(MAX_SGES, sizeof(*sges));
	const struct ib_recv_wr wr = { .sg_list = sges, .num_sge = shape->sges }, *bad;
	struct kv_qp *q = pair_for(shape);
	struct ib_qp *qp = q->peer->qp;
	struct ib_srq *srq = qp->srq;
	struct kv_cost cost = {};
	int err;

	if (shape->type == IB_QPT_UD) {
		sges[0] = kv_sge(&kv_b, KV_GRH_AT, KV_GRH_SIZE);
		split(sges + 1, &kv_b, shape->sges - 1);
	} else {
		split(sges, &kv_b, shape->sges);
	}
	while (cost.items < REQUESTS) {
		if (srq)
			KV_MEASURE(&cost, 1, err = ib_post_srq_recv(srq, &wr, &bad));
		else
			KV_MEASURE(&cost, 1, err = ib_post_recv(qp, &wr, &bad));
		kv_ok(err);
		kv_post(q, IB_WR_SEND, 0, 0, LEN);
		kv_delivered(q, 0, 0, LEN);
	}
	kv_report(&cost, "post_recv", shape->name, 1);
}

static void post_recv(void)
{
	static const struct shape shapes[] = {
		{ "rq", IB_QPT_RC, IB_WR_SEND, 1 },
		{ "ud_2_sges", IB_QPT_UD, IB_WR_SEND, 2 },
		{ "srq", IB_QPT_RC, IB_WR_SEND, 1, .srq = true },
		/* As in IPoIB's connected mode. */
		{ "srq_16_sges", IB_QPT_RC, IB_WR_SEND, 16, .srq = true },
	};

	for (int i = 0; i < ARRAY_SIZE(shapes); i++)
		receiving(&shapes[i]);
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

/* Reports the sender's completions as @sent, and the receiver's as @received, unless NULL. */
static void polling(const struct shape *shape, const char *sent, const char *received)
{
	struct request *r = kv_alloc(BATCH, sizeof(*r));
	struct ib_wc *wc = kv_alloc(BATCH, sizeof(*wc));
	struct kv_qp *q = pair_for(shape);
	int n;

	for_each_batch(n) {
		const struct ib_send_wr *wr = chain(r, q, shape, n);
		struct kv_cost sends = {}, receives = {};

		while (sends.items < REQUESTS || (received && receives.items < REQUESTS)) {
			give_buffers(q->peer, receives_for(shape, n));
			kv_ok(ib_post_send(q->qp, wr, NULL));
			fsleep(2000);
			timed_poll(&sends, q->qp->send_cq, n, wc);
			if (received)
				timed_poll(&receives, q->peer->qp->recv_cq, n, wc);
		}
		if (sent)
			kv_report(&sends, "poll_cq", sent, n);
		if (received)
			kv_report(&receives, "poll_cq", received, n);
	}
	check_payload(shape, q);
}

static void poll_cq(void)
{
	static const struct shape rc = { .type = IB_QPT_RC, .op = IB_WR_SEND, .sges = 1 };
	static const struct shape read = { .type = IB_QPT_RC, .op = IB_WR_RDMA_READ, .sges = 1 };
	static const struct shape ud = { .type = IB_QPT_UD, .op = IB_WR_SEND, .sges = 1 };

	polling(&rc, "send", "receive");
	polling(&read, "rdma_read", NULL);
	polling(&ud, NULL, "ud_receive");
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
	struct kv_cost arming = {};
	int err;
	u32 n;

	cq->comp_handler = ignore_completion;
	kv_time_interrupts(&kv_a);
	for (n = 1; n <= REQUESTS; n++) {
		KV_MEASURE(&arming, 1, err = ib_req_notify_cq(cq, IB_CQ_NEXT_COMP));
		kv_ok(err);
		kv_post(q, IB_WR_RDMA_WRITE, 0, 0, 0);
		kv_until(READ_ONCE(kv_interrupts.calls) >= n);
		drain(cq, 1);
	}
	/* A MAD may have come in between. */
	kv_assert(kv_interrupts.calls <= REQUESTS + 2);
	kv_report(&kv_interrupts, "irq_to_handler", "kernel_cq", 1);
	kv_report(&arming, "arm_cq", "next_completion", 1);
}

/* For these cases, the report counts the commands in the emulator's record. */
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
