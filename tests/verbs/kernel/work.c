// SPDX-License-Identifier: GPL-2.0-only
/* Posting work requests, and checking their completions and their data. */
#include "kverbs.h"

struct ib_sge kv_sge(const struct kv_card *card, u32 at, u32 len)
{
	return (struct ib_sge) { card->dma + at, len, card->pd->local_dma_lkey };
}

/* A signalled request to the peer. With a length of zero it has no SGE. */
void kv_prepare(struct kv_wr *w, struct kv_qp *q, enum ib_wr_opcode op, u64 id, u32 at, u32 len)
{
	const struct kv_card *far = q->peer->card;

	memset(w, 0, sizeof(*w));
	w->sge = kv_sge(q->card, at, len);
	w->wr.wr_id = id;
	w->wr.opcode = op;
	w->wr.send_flags = IB_SEND_SIGNALED;
	w->wr.sg_list = &w->sge;
	w->wr.num_sge = !!len;

	if (q->qp->qp_type == IB_QPT_UD) {
		w->ud.ah = q->ah;
		w->ud.remote_qpn = q->attr.dest_qp_num;
		w->ud.remote_qkey = KV_QKEY;
	} else if (op == IB_WR_RDMA_READ || op == IB_WR_RDMA_WRITE ||
		   op == IB_WR_RDMA_WRITE_WITH_IMM) {
		w->rdma.remote_addr = far->dma + at;
		w->rdma.rkey = far->rkey;
	} else {
		w->atomic.remote_addr = far->dma + at;
		w->atomic.rkey = far->rkey;
	}
}

void kv_submit(struct kv_qp *q, struct kv_wr *w)
{
	kv_ok(ib_post_send(q->qp, &w->wr, NULL));
}

void kv_post(struct kv_qp *q, enum ib_wr_opcode op, u64 id, u32 at, u32 len)
{
	struct kv_wr w;

	kv_prepare(&w, q, op, id, at, len);
	kv_submit(q, &w);
}

/* To the QP's SRQ, if it has one. */
void kv_recv_list(struct kv_qp *q, u64 id, struct ib_sge *sges, int count)
{
	struct ib_recv_wr wr = { .wr_id = id, .sg_list = sges, .num_sge = count };

	if (q->qp->srq)
		kv_ok(ib_post_srq_recv(q->qp->srq, &wr, NULL));
	else
		kv_ok(ib_post_recv(q->qp, &wr, NULL));
}

static u32 grh_size(const struct kv_qp *q)
{
	return q->qp->qp_type == IB_QPT_UD ? KV_GRH_SIZE : 0;
}

void kv_recv(struct kv_qp *q, u64 id, u32 at, u32 len)
{
	struct ib_sge sges[2];
	int count = 0;

	if (grh_size(q))
		sges[count++] = kv_sge(q->card, KV_GRH_AT, KV_GRH_SIZE);
	if (len)
		sges[count++] = kv_sge(q->card, at, len);
	kv_recv_list(q, id, sges, count);
}

struct ib_wc kv_next(struct ib_cq *cq)
{
	struct ib_wc wc;
	int polled;

	/* A field that the driver forgets must not pass for zero. */
	memset(&wc, 0x5a, sizeof(wc));
	kv_until((polled = ib_poll_cq(cq, 1, &wc)));
	kv_equal(polled, 1);
	return wc;
}

struct ib_wc kv_completes(struct kv_qp *q, struct ib_cq *cq, u64 id, enum ib_wc_status status)
{
	struct ib_wc wc = kv_next(cq);

	if (wc.wr_id != id || wc.status != status)
		kv_fail("request %llu ended in '%s', not request %llu in '%s'", wc.wr_id,
			ib_wc_status_msg(wc.status), id, ib_wc_status_msg(status));
	kv_assert(wc.qp == q->qp);
	return wc;
}

struct ib_wc kv_sent(struct kv_qp *q, u64 id, enum ib_wc_opcode op)
{
	struct ib_wc wc = kv_completes(q, q->qp->send_cq, id, IB_WC_SUCCESS);

	kv_equal(wc.opcode, op);
	return wc;
}

void kv_send_fails(struct kv_qp *q, u64 id, enum ib_wc_status status)
{
	kv_completes(q, q->qp->send_cq, id, status);
}

void kv_recv_fails(struct kv_qp *q, u64 id, enum ib_wc_status status)
{
	kv_completes(q, q->qp->recv_cq, id, status);
}

struct ib_wc kv_received(struct kv_qp *q, u64 id, u32 len)
{
	struct ib_wc wc = kv_completes(q, q->qp->recv_cq, id, IB_WC_SUCCESS);

	kv_equal(wc.opcode, IB_WC_RECV);
	kv_equal(wc.byte_len, grh_size(q) + len);
	return wc;
}

/* A send of @q's has completed at both ends under one @id, and its data is there. */
struct ib_wc kv_delivered(struct kv_qp *q, u64 id, u32 at, u32 len)
{
	struct ib_wc wc;

	kv_sent(q, id, IB_WC_SEND);
	wc = kv_received(q->peer, id, len);
	kv_arrived(q->peer, at, len);
	return wc;
}

bool kv_is_empty(struct ib_cq *cq)
{
	struct ib_wc wc;

	return !ib_poll_cq(cq, 1, &wc);
}

void kv_restore(struct kv_card *card, u32 at, u32 len)
{
	memcpy(card->buf + at, card->noise + at, len);
}

/* Requires the bytes to have been copied, and undoes that, so no copy is seen twice. */
void kv_copied(struct kv_card *to, u32 at, struct kv_card *from, u32 from_at, u32 len)
{
	if (memcmp(to->buf + at, from->noise + from_at, len))
		kv_fail("the %u bytes at %u are not those from %u", len, at, from_at);
	kv_restore(to, at, len);
	if (from == &kv_a && to == &kv_b)
		kv_crossed += len;
}

void kv_arrived(struct kv_qp *q, u32 at, u32 len)
{
	kv_copied(q->card, at, q->peer->card, at, len);
}

/* Sends one message from @q to its peer. Returns the receiver's completion. */
struct ib_wc kv_exchange(struct kv_qp *q, u32 len)
{
	const u64 id = 0xfedcba9876543210;

	kv_recv(q->peer, id, 1, len);
	kv_post(q, IB_WR_SEND, id, 1, len);
	return kv_delivered(q, id, 1, len);
}

/* The peer must refuse @w for its key, which breaks both QPs. */
void kv_refused(struct kv_qp *q, struct kv_wr *w)
{
	kv_submit(q, w);
	kv_send_fails(q, w->wr.wr_id, IB_WC_REM_ACCESS_ERR);
	kv_expect_event(IB_EVENT_QP_ACCESS_ERR, q->peer->qp);
}
