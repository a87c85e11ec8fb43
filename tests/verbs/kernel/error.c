// SPDX-License-Identifier: GPL-2.0-only
/* Error completions, and what else an error brings down. */
#include "kverbs.h"

#define LEN	100

/* After a send has failed, an RC QP is in error and flushes whatever it gets. */
static void ends_in(struct kv_qp *q, struct kv_wr *w, enum ib_wc_status status)
{
	kv_recv(q, 7, SZ_1M, LEN);
	/* An error is reported whether or not a completion was asked for. */
	w->wr.send_flags = 0;
	kv_submit(q, w);
	kv_post(q, IB_WR_RDMA_WRITE, 8, SZ_1M, LEN);
	kv_send_fails(q, w->wr.wr_id, status);
	kv_send_fails(q, 8, IB_WC_WR_FLUSH_ERR);
	kv_recv_fails(q, 7, IB_WC_WR_FLUSH_ERR);
	kv_equal(kv_query(q).qp_state, IB_QPS_ERR);
}

static void send_ends_in(struct kv_qp *q, u32 len, enum ib_wc_status status)
{
	struct kv_wr w;

	kv_prepare(&w, q, IB_WR_SEND, 1, 0, len);
	ends_in(q, &w, status);
}

static void bad_local_key(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct kv_wr w;

	kv_exchange(a, LEN);
	kv_prepare(&w, a, IB_WR_SEND, 1, 0, LEN);
	w.sge.lkey = KV_BAD_KEY;
	ends_in(a, &w, IB_WC_LOC_PROT_ERR);
	kv_equal(kv_query(a->peer).qp_state, IB_QPS_RTS);
}

static void message_above_the_largest(void)
{
	struct ib_port_attr port;

	kv_ok(ib_query_port(kv_a.dev, 1, &port));
	send_ends_in(kv_pair(IB_QPT_RC), port.max_msg_sz + 1, IB_WC_LOC_LEN_ERR);
}

static void datagram_above_the_mtu(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_UD);

	kv_post(a, IB_WR_SEND, 1, 0, SZ_16K);
	kv_send_fails(a, 1, IB_WC_LOC_LEN_ERR);
	kv_equal(kv_query(a).qp_state, IB_QPS_SQE);
}

static void short_receive(enum ib_qp_type type)
{
	struct kv_qp *a = kv_pair(type), *b = a->peer;

	kv_recv(b, 1, 0, LEN - 1);
	kv_recv(b, 2, 0, LEN);
	if (type == IB_QPT_RC) {
		send_ends_in(a, LEN, IB_WC_REM_INV_REQ_ERR);
	} else {
		kv_post(a, IB_WR_SEND, 1, 0, LEN);
		kv_sent(a, 1, IB_WC_SEND);
	}
	kv_recv_fails(b, 1, IB_WC_LOC_LEN_ERR);
	kv_recv_fails(b, 2, IB_WC_WR_FLUSH_ERR);
	/* What fitted may have been written, but not the byte behind it. */
	kv_restore(&kv_b, 0, LEN - 1);
}

/* Of several QPs on both cards, only the responder gets an event, and the others keep working. */
static void bad_remote_key(void)
{
	struct kv_qp *before = kv_pair(IB_QPT_RC), *a = kv_pair(IB_QPT_RC);
	struct kv_qp *after = kv_pair(IB_QPT_RC);
	struct kv_wr w;

	kv_prepare(&w, a, IB_WR_RDMA_WRITE, 1, 0, LEN);
	w.rdma.rkey = KV_BAD_KEY;
	ends_in(a, &w, IB_WC_REM_ACCESS_ERR);
	kv_expect_event(IB_EVENT_QP_ACCESS_ERR, a->peer->qp);
	kv_equal(kv_query(a->peer).qp_state, IB_QPS_ERR);
	kv_exchange(before, LEN);
	kv_exchange(after, LEN);
}

static void misaligned_atomic(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct kv_wr w;

	kv_prepare(&w, a, IB_WR_ATOMIC_FETCH_AND_ADD, 1, 0, sizeof(u64));
	w.atomic.remote_addr += 4;
	w.atomic.compare_add = 1;
	ends_in(a, &w, IB_WC_REM_INV_REQ_ERR);
	kv_expect_event(IB_EVENT_QP_REQ_ERR, a->peer->qp);
}

static void receiver_never_ready(void)
{
	struct kv_qp *a = kv_idle_pair(IB_QPT_RC);

	a->attr.rnr_retry = 2;
	send_ends_in(kv_connect(a), LEN, IB_WC_RNR_RETRY_EXC_ERR);
}

static void receiver_ready_late(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);

	kv_post(a, IB_WR_SEND, 1, 0, LEN);
	kv_settle();
	kv_assert(kv_is_empty(a->qp->send_cq));
	kv_recv(a->peer, 1, 0, LEN);
	kv_delivered(a, 1, 0, LEN);
}

/* Three attempts of 4.096 us << 12 each come to 50 ms. */
static void dead_peer(void)
{
	struct kv_qp *a = kv_idle_pair(IB_QPT_RC);
	ktime_t start;

	a->attr.timeout = 12;
	a->attr.retry_cnt = 2;
	kv_connect(a);
	kv_destroy(a->peer->qp);
	start = ktime_get();
	send_ends_in(a, LEN, IB_WC_RETRY_EXC_ERR);
	kv_assert(ktime_ms_delta(ktime_get(), start) >= 45);
}

/* An event may be pending when its QP is destroyed. It must not be delivered afterwards. */
static void destroy_with_an_event_pending(void)
{
	struct ib_srq *srq = kv_srq(&kv_b, 1, 1);
	int i;

	for (i = 0; i < 20; i++) {
		struct kv_qp *q = kv_qp(&kv_b, KV_INIT(IB_QPT_UD, .srq = srq));
		const void *gone = q->qp;

		kv_start(q);
		kv_move(q, IB_QPS_ERR, 0);
		kv_destroy(q->qp);
		kv_take_event(IB_EVENT_QP_LAST_WQE_REACHED, gone);
	}
}

const struct kv_case kv_error_cases[] = {
	KV_CASE(bad_local_key),
	KV_CASE(message_above_the_largest),
	KV_CASE(datagram_above_the_mtu),
	KV_CASE_ON(short_receive, RC),
	KV_CASE_ON(short_receive, UC),
	KV_CASE_ON(short_receive, UD),
	KV_CASE(bad_remote_key),
	KV_CASE(misaligned_atomic),
	KV_CASE(receiver_never_ready),
	KV_CASE(receiver_ready_late),
	KV_CASE(dead_peer),
	KV_CASE(destroy_with_an_event_pending),
	{}
};
