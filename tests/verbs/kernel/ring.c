// SPDX-License-Identifier: GPL-2.0-only
/* Work queues: chains, unsignalled requests, wrapping around and running full. */
#include "kverbs.h"

#define MAX_PIECES	12
#define PIECE		50
#define SLOT		(MAX_PIECES * PIECE)

/* A chain of sends, numbered from @id, each of @len bytes from a slot of its own. */
static struct kv_wr *chain_of_sends(struct kv_qp *q, int count, u64 id, u32 len)
{
	struct kv_wr *w = kv_alloc(count, sizeof(*w));
	int i;

	for (i = 0; i < count; i++) {
		kv_prepare(&w[i], q, IB_WR_SEND, id + i, i * SLOT, len);
		w[i].wr.next = i + 1 < count ? &w[i + 1].wr : NULL;
	}
	return w;
}

static void post_receives(struct kv_qp *q, int count, u32 len)
{
	int i;

	for (i = 0; i < count; i++)
		kv_recv(q, i, i * SLOT, len);
}

static void check_receives(struct kv_qp *q, int count, u32 len)
{
	int i;

	for (i = 0; i < count; i++) {
		kv_received(q, i, len);
		kv_arrived(q, i * SLOT, len);
	}
}

static void unsignalled_chain(enum ib_qp_type type)
{
	struct kv_qp *a = kv_pair(type);
	struct kv_wr *w = chain_of_sends(a, KV_DEPTH, 0, SLOT);
	int round, i;

	for (i = 0; i < KV_DEPTH; i++)
		if (i % 16 != 15)
			w[i].wr.send_flags = 0;
	/* A completion must free the slots of the unsignalled requests before it. */
	for (round = 0; round < 5; round++) {
		post_receives(a->peer, KV_DEPTH, SLOT);
		kv_submit(a, w);
		for (i = 15; i < KV_DEPTH; i += 16)
			kv_sent(a, i, IB_WC_SEND);
		check_receives(a->peer, KV_DEPTH, SLOT);
	}
}

static void qp_that_signals_all(void)
{
	struct ib_qp_init_attr init = { .qp_type = IB_QPT_RC, .sq_sig_type = IB_SIGNAL_ALL_WR };
	struct kv_qp *a = kv_pair_with(init, init);
	struct kv_wr *w = chain_of_sends(a, 3, 0, SLOT);
	int i;

	post_receives(a->peer, 3, SLOT);
	for (i = 0; i < 3; i++)
		w[i].wr.send_flags = 0;
	kv_submit(a, w);
	for (i = 0; i < 3; i++)
		kv_delivered(a, i, i * SLOT, SLOT);
}

/* Short WQEs overwrite long ones. The card must not use what remains of the long ones. */
static void wrap_with_mixed_sizes(enum ib_qp_type type)
{
	const int longest_chain = 7;
	struct ib_qp_init_attr init = KV_INIT(type, .cap = { 8, 8, MAX_PIECES, 2 });
	struct ib_sge *sges = kv_alloc(longest_chain * MAX_PIECES, sizeof(*sges));
	struct kv_qp *a = kv_pair_with(init, init);
	struct kv_wr *w = chain_of_sends(a, longest_chain, 0, 0);
	int round, posted = 0, i;

	for (i = 0; i < longest_chain * MAX_PIECES; i++)
		sges[i] = kv_sge(&kv_a, i * PIECE, PIECE);
	for (round = 0; round < 150; round++) {
		int count = round % longest_chain + 1;

		for (i = 0; i < count; i++) {
			w[i].wr.sg_list = &sges[i * MAX_PIECES];
			w[i].wr.num_sge = posted++ * 5 % (MAX_PIECES + 1);
			w[i].wr.next = i + 1 < count ? &w[i + 1].wr : NULL;
		}
		post_receives(a->peer, count, SLOT);
		kv_submit(a, w);
		for (i = 0; i < count; i++)
			kv_delivered(a, i, i * SLOT, w[i].wr.num_sge * PIECE);
	}
}

/* Cards count WQEs in 16 bits. The batch does not divide that, so one straddles the end. */
static void wrap_the_counters(struct ib_srq *srq)
{
	const int batch = 1000;
	struct kv_qp *a = kv_pair_with(KV_INIT(IB_QPT_RC, .cap.max_send_wr = batch),
				       KV_INIT(IB_QPT_RC, .cap.max_recv_wr = srq ? 0 : batch,
					       .recv_cq = kv_cq(&kv_b, batch), .srq = srq));
	struct kv_wr *w = chain_of_sends(a, batch, 0, 0);
	int done, i;

	for (i = 0; i < batch - 1; i++)
		w[i].wr.send_flags = 0;
	for (done = 0; done <= U16_MAX + batch; done += batch) {
		post_receives(a->peer, batch, 0);
		kv_submit(a, w);
		kv_sent(a, batch - 1, IB_WC_SEND);
		check_receives(a->peer, batch, 0);
	}
	kv_exchange(a, 100);
}

static void more_than_65536_requests(void)
{
	wrap_the_counters(NULL);
}

static void more_than_65536_through_an_srq(void)
{
	wrap_the_counters(kv_srq(&kv_b, 1000, 1));
}

static void full_send_queue(void)
{
	struct kv_qp *a = kv_pair_with(KV_INIT(IB_QPT_RC, .cap.max_send_wr = 10),
				       KV_INIT(IB_QPT_RC));
	int room = a->cap.max_send_wr, i;
	struct kv_wr *w = chain_of_sends(a, room + 2, 0, SLOT);
	const struct ib_send_wr *bad = NULL;

	kv_equal(ib_post_send(a->qp, &w->wr, &bad), -ENOMEM);
	kv_assert(bad == &w[room].wr);
	bad = NULL;
	kv_equal(ib_post_send(a->qp, &w[room + 1].wr, &bad), -ENOMEM);
	kv_assert(bad == &w[room + 1].wr);

	/* Those before the refused one were posted, and polling one makes room for one. */
	for (i = 0; i <= room; i++) {
		kv_recv(a->peer, i, i * SLOT, SLOT);
		kv_delivered(a, i, i * SLOT, SLOT);
		if (!i) {
			kv_equal(ib_post_send(a->qp, &w[room].wr, &bad), -ENOMEM);
			kv_assert(bad == &w[room + 1].wr);
		}
	}
}

static void overfill_receives(struct kv_qp *a, int room)
{
	struct ib_recv_wr *wr = kv_alloc(room + 2, sizeof(*wr));
	const struct ib_recv_wr *bad = NULL;
	struct ib_qp *qp = a->peer->qp;
	int i;

	for (i = 0; i <= room; i++)
		wr[i] = (struct ib_recv_wr) { .wr_id = i, .next = &wr[i + 1] };
	kv_equal(qp->srq ? ib_post_srq_recv(qp->srq, wr, &bad) : ib_post_recv(qp, wr, &bad),
		 -ENOMEM);
	kv_assert(bad == &wr[room]);
	for (i = 0; i < room; i++) {
		kv_post(a, IB_WR_SEND, i, 0, 0);
		kv_delivered(a, i, 0, 0);
	}
	kv_exchange(a, 100);
}

static void full_receive_queue(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);

	overfill_receives(a, a->peer->cap.max_recv_wr);
}

static void full_srq(void)
{
	struct ib_srq *srq = kv_srq(&kv_b, 20, 1);
	struct ib_srq_attr attr;

	kv_ok(ib_query_srq(srq, &attr));
	overfill_receives(kv_pair_with(KV_INIT(IB_QPT_RC), KV_INIT(IB_QPT_RC, .srq = srq)),
			  attr.max_wr);
}

static void too_many_sges(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC), *b = a->peer;
	struct ib_sge *sges = kv_alloc(max(a->cap.max_send_sge, b->cap.max_recv_sge) + 1,
				       sizeof(*sges));
	struct ib_recv_wr recv = { .sg_list = sges, .num_sge = b->cap.max_recv_sge + 1 };
	struct kv_wr *w = chain_of_sends(a, 3, 0, SLOT);
	const struct ib_recv_wr *bad_recv = NULL;
	const struct ib_send_wr *bad = NULL;

	kv_equal(ib_post_recv(b->qp, &recv, &bad_recv), -EINVAL);
	kv_assert(bad_recv == &recv);

	post_receives(b, 1, SLOT);
	w[1].wr.sg_list = sges;
	w[1].wr.num_sge = a->cap.max_send_sge + 1;
	kv_equal(ib_post_send(a->qp, &w->wr, &bad), -EINVAL);
	kv_assert(bad == &w[1].wr);
	kv_delivered(a, 0, 0, SLOT);
	kv_exchange(a, 100);
}

const struct kv_case kv_ring_cases[] = {
	KV_CASE_ON(unsignalled_chain, RC),
	KV_CASE_ON(unsignalled_chain, UC),
	KV_CASE_ON(unsignalled_chain, UD),
	KV_CASE(qp_that_signals_all),
	KV_CASE_ON(wrap_with_mixed_sizes, RC),
	KV_CASE_ON(wrap_with_mixed_sizes, UC),
	KV_CASE_ON(wrap_with_mixed_sizes, UD),
	KV_CASE(more_than_65536_requests),
	KV_CASE(more_than_65536_through_an_srq),
	KV_CASE(full_send_queue),
	KV_CASE(full_receive_queue),
	KV_CASE(full_srq),
	KV_CASE(too_many_sges),
	{}
};
