// SPDX-License-Identifier: GPL-2.0-only
/* The responder of connected QPs: checks requests, executes them, and responds in order. */
#include "emu/base/loop.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/sg.h"
#include "emu/card/mem/span.h"
#include "emu/card/port/wire.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/rq.h"
#include "emu/card/queue/wqe.h"
#include "emu/card/transport/atomic.h"
#include "emu/card/transport/responder.h"
#include "emu/ib/headers.h"
#include "emu/link/packet.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

#define HALF_PSN_CIRCLE	BIT(23)
#define MAX_RD_ATOMIC	128

/* A response that waits to be sent. Responses leave in the order of their requests. */
struct reply {
	unsigned int kind;		/* IS_ACK, IS_READ_RESP or IS_ATOMIC */
	u32 psn, msn;
	u8 syndrome;
	u64 value;			/* the next address to read, or an atomic's result */
	u32 rkey, left;			/* of a read: its key, and the bytes still to send */
	bool begun;			/* the first packet of a read response has been sent */
	bool repeat;			/* it answers a duplicate request */
	struct accessor who;

	STAILQ_ENTRY(reply) link;
};

/* Kept so that a duplicate atomic request is answered without being executed again. */
struct atomic_result {
	u32 psn;
	u64 value;
};

static const struct verdict accepted = { AETH_ACK };
static const struct verdict not_ready = { AETH_RNR };
static const struct verdict invalid = { AETH_NAK_INVALID, HERMON_SYN_REMOTE_INVALID };
static const struct verdict forbidden = { AETH_NAK_ACCESS, HERMON_SYN_LOCAL_ACCESS };
static const struct verdict too_long = { AETH_NAK_INVALID, HERMON_SYN_LOCAL_LENGTH };
static const struct verdict bad_buffer = { AETH_NAK_OPERATION, HERMON_SYN_LOCAL_PROT };

static u32 read_psns(const struct qp *qp, const struct headers *h)
{
	return MAX(DIV_ROUND_UP(h->dma_len, qp_mtu(qp)), 1);
}

static u32 max_reads(const struct qp *qp)
{
	return BIT(FIELD_GET(HERMON_QPC_LOG_RD, be32(qp->ctx.responder)));
}

/*
 * Whether all responder resources are in use. Responses to duplicates do not count, because the
 * requester may already have the first response and have sent a new request in its place.
 */
static bool is_full(const struct qp *qp)
{
	return qp->resp.queued_reads - qp->resp.queued_repeats >= max_reads(qp);
}

static struct reply *queue_reply(struct qp *qp, unsigned int kind, u32 psn, u8 syndrome)
{
	struct responder *resp = &qp->resp;
	struct reply *reply = resp->last_reply;

	/* ACKs are cumulative, so a new one replaces an ACK at the tail of the queue. */
	if (kind != IS_ACK || !reply || reply->kind != IS_ACK) {
		reply = xcalloc(1, sizeof(*reply));
		STAILQ_INSERT_TAIL(&resp->replies, reply, link);
		resp->last_reply = reply;
		resp->queued_reads += kind != IS_ACK;
	}
	reply->kind = kind;
	reply->psn = psn;
	reply->msn = resp->msn;
	reply->syndrome = syndrome;
	return reply;
}

static void drop_first_reply(struct qp *qp)
{
	struct responder *resp = &qp->resp;
	struct reply *reply = STAILQ_FIRST(&resp->replies);

	STAILQ_REMOVE_HEAD(&resp->replies, link);
	resp->queued_reads -= reply->kind != IS_ACK;
	resp->queued_repeats -= reply->repeat;
	if (reply == resp->last_reply)
		resp->last_reply = NULL;
	free(reply);
}

void responder_drop_replies(struct qp *qp)
{
	while (!STAILQ_EMPTY(&qp->resp.replies))
		drop_first_reply(qp);
}

static struct packet *reply_packet(struct qp *qp, const struct reply *reply, u8 op, u32 len,
				   u8 **payload)
{
	struct headers h;

	wire_headers(qp, &h);
	h.opcode |= op;
	h.psn = reply->psn;
	h.syndrome = reply->syndrome ?: AETH_ACK_NO_CREDITS;
	h.msn = reply->msn;
	h.original = reply->value;
	return wire_build(qp, &h, len, payload);
}

/*
 * Handles a fatal request: sends the NAK, moves the QP to the error state, and tells software
 * through the receive WQE in use or else by an event.
 */
static void reject(struct qp *qp, u32 psn, struct verdict verdict)
{
	struct reply nak = { .psn = psn, .msn = qp->resp.msn, .syndrome = verdict.syndrome };
	bool access = verdict.syndrome == AETH_NAK_ACCESS;
	u8 *payload;

	if (qp_is_reliable(qp))
		wire_send(qp, reply_packet(qp, &nak, OP_ACK, 0, &payload));
	if (verdict.syndrome != AETH_NAK_OPERATION)
		qp_count(qp, access ? HERMON_DIAG_RQ_REMOTE_ACCESS : HERMON_DIAG_RQ_REMOTE_INVALID);
	qp_fail(qp);
	if (qp->resp.wqe)
		rq_fail(qp, qp->resp.wqe, verdict.local);
	else
		event_for_queue(qp->card, access ? HERMON_EV_QP_ACCESS :
						   HERMON_EV_QP_INVALID_REQUEST, qp->qpn);
	qp->resp.wqe = NULL;
}

/* Sends the next packet of a read response. The R_Key is checked again for each packet. */
static void send_read_response(struct qp *qp, struct reply *reply)
{
	u32 len = MIN(reply->left, qp_mtu(qp));
	u8 op = operation_for(IS_READ_RESP | (reply->begun ? 0 : IS_FIRST) |
			      (len == reply->left ? IS_LAST : 0));
	struct packet *pkt;
	struct span span;
	u8 *payload;

	pkt = reply_packet(qp, reply, op, len, &payload);
	if (len && (!key_resolve(qp->card, &reply->who, reply->rkey, reply->value, len,
				 HERMON_MPT_REMOTE_READ, &span) ||
		    !span_read(qp->card, &span, 0, payload, len))) {
		free(pkt);
		reply->left = 0;
		if (!reply->repeat)
			reject(qp, reply->psn, forbidden);
		return;
	}
	wire_send(qp, pkt);
	reply->begun = true;
	reply->psn = psn_add(reply->psn, 1);
	reply->value += len;
	reply->left -= len;
}

bool responder_run(struct qp *qp)
{
	for (int budget = QP_BUDGET; budget; budget--) {
		struct reply *reply = STAILQ_FIRST(&qp->resp.replies);
		u8 *payload;

		if (!reply && qp->resp.pending_error.syndrome && qp->state != HERMON_QP_ERR)
			reject(qp, qp->resp.psn, qp->resp.pending_error);
		if (!reply || qp->state == HERMON_QP_ERR)
			return false;
		if (reply->kind == IS_READ_RESP)
			send_read_response(qp, reply);
		else
			wire_send(qp, reply_packet(qp, reply,
						   reply->kind == IS_ACK ? OP_ACK : OP_ATOMIC_ACK,
						   0, &payload));
		if (!reply->left)
			drop_first_reply(qp);
	}
	return true;
}

static bool permits(const struct qp *qp, u32 access)
{
	return be32(qp->ctx.responder) & access;
}

static void complete_receive(struct qp *qp, const struct headers *h, enum hermon_recv_op op)
{
	struct recv_wqe *wqe = qp->resp.wqe;
	struct hermon_cqe cqe = {
		.imm = to_be32(h->imm),
		.source = to_be32(be32(qp->ctx.remote_qpn) & HERMON_24BIT),
		.len = to_be32(qp->resp.offset),
		.owner_op = op,
	};

	qp->resp.wqe = NULL;
	wire_describe_source(qp, h, &cqe);
	rq_complete(qp, wqe, &cqe, h->solicited);
}

/* Takes a receive WQE, unless the QP has one. UC reuses the WQE of a message that was cut short. */
static bool have_wqe(struct qp *qp, const struct headers *h)
{
	if (!qp->resp.wqe)
		qp->resp.wqe = rq_take(qp, h->xrc_srq);
	return qp->resp.wqe;
}

/* The opcode of the CQE for a send whose last packet is @h. */
static enum hermon_recv_op send_recv_op(const struct headers *h)
{
	if (h->traits & HAS_IMM)
		return HERMON_RECV_SEND_IMM;
	return h->traits & HAS_INV ? HERMON_RECV_SEND_INV : HERMON_RECV_SEND;
}

static struct verdict take_send(struct qp *qp, const struct headers *h)
{
	struct responder *resp = &qp->resp;

	if (!have_wqe(qp, h))
		return not_ready;
	if (resp->offset + h->len > resp->wqe->data.len)
		return too_long;
	if (!sg_scatter(qp->card, &resp->wqe->who, &resp->wqe->data, resp->offset, h->payload,
			h->len))
		return bad_buffer;
	resp->offset += h->len;
	if ((h->traits & HAS_INV) && !key_invalidate(qp->card, &resp->wqe->who, h->imm))
		return forbidden;
	if (h->traits & IS_LAST)
		complete_receive(qp, h, send_recv_op(h));
	return accepted;
}

static struct verdict take_write(struct qp *qp, const struct headers *h,
				 const struct accessor *who)
{
	struct responder *resp = &qp->resp;
	struct span span;
	u64 left;

	if (h->traits & IS_FIRST) {
		resp->addr = h->addr;
		resp->rkey = h->rkey;
		resp->length = h->dma_len;
	}
	left = resp->length - resp->offset;
	if (!permits(qp, HERMON_QPC_REMOTE_WRITE) ||
	    (h->traits & IS_LAST ? h->len != left : h->len >= left))
		return invalid;
	if ((h->traits & HAS_IMM) && !have_wqe(qp, h))
		return not_ready;
	/*
	 * Check the whole rest of the message, so that a write that ends out of bounds writes
	 * nothing.
	 */
	if (left && (!key_resolve(qp->card, who, resp->rkey, resp->addr + resp->offset, left,
				  HERMON_MPT_REMOTE_WRITE, &span) ||
		     !span_write(qp->card, &span, 0, h->payload, h->len)))
		return forbidden;
	resp->offset += h->len;
	if (h->traits & HAS_IMM)
		complete_receive(qp, h, HERMON_RECV_WRITE_IMM);
	return accepted;
}

static struct verdict take_read(struct qp *qp, const struct headers *h, const struct accessor *who)
{
	struct reply *reply;
	struct span span;

	if (!permits(qp, HERMON_QPC_REMOTE_READ) || is_full(qp) || h->dma_len > qp_max_message(qp))
		return invalid;
	if (h->dma_len && !key_resolve(qp->card, who, h->rkey, h->addr, h->dma_len,
				       HERMON_MPT_REMOTE_READ, &span))
		return forbidden;
	reply = queue_reply(qp, IS_READ_RESP, h->psn, AETH_ACK);
	reply->value = h->addr;
	reply->rkey = h->rkey;
	reply->left = h->dma_len;
	reply->who = *who;
	return accepted;
}

static u64 apply_atomic(const struct headers *h, u64 old)
{
	u64 boundaries = h->compare;

	switch (h->opcode & OPCODE_OPERATION) {
	case OP_CMP_SWAP:
		return old == h->compare ? h->swap_add : old;
	case OP_FETCH_ADD:
		return old + h->swap_add;
	case OP_MASKED_CMP_SWAP:
		if ((old ^ h->compare) & h->compare_mask)
			return old;
		return (old & ~h->swap_mask) | (h->swap_add & h->swap_mask);
	default:
		/*
		 * Masked fetch-and-add. Each bit of @boundaries is the top bit of a field. Add
		 * without those bits, so that no carry crosses into the next field, and then XOR
		 * them in.
		 */
		return ((old & ~boundaries) + (h->swap_add & ~boundaries)) ^
		       ((old ^ h->swap_add) & boundaries);
	}
}

static struct verdict take_atomic(struct qp *qp, const struct headers *h,
				  const struct accessor *who)
{
	struct responder *resp = &qp->resp;
	struct span span;
	u64 old, value;

	if (!permits(qp, HERMON_QPC_REMOTE_ATOMIC) || is_full(qp) || h->addr % sizeof(old))
		return invalid;
	if (!key_resolve(qp->card, who, h->rkey, h->addr, sizeof(old), HERMON_MPT_ATOMIC, &span) ||
	    !span_read(qp->card, &span, 0, &old, sizeof(old)))
		return forbidden;
	host_order(qp->card, &old);
	value = apply_atomic(h, old);
	if (value != old &&
	    !span_write(qp->card, &span, 0, host_order(qp->card, &value), sizeof(value)))
		return forbidden;

	if (!resp->atomics)
		resp->atomics = xcalloc(MAX_RD_ATOMIC, sizeof(*resp->atomics));
	resp->atomics[resp->num_atomics++ % MAX_RD_ATOMIC] = (struct atomic_result) { h->psn, old };
	queue_reply(qp, IS_ATOMIC, h->psn, AETH_ACK)->value = old;
	return accepted;
}

static struct verdict execute(struct qp *qp, const struct headers *h, const struct accessor *who)
{
	unsigned int kind = h->traits & IS_REQUEST;
	struct responder *resp = &qp->resp;

	if (resp->message != (h->traits & IS_FIRST ? 0 : kind) ||
	    (h->traits & IS_LAST ? h->len > qp_mtu(qp) : h->len != qp_mtu(qp)))
		return invalid;
	if (h->traits & IS_FIRST)
		resp->offset = 0;

	switch (kind) {
	case IS_SEND:
		return take_send(qp, h);
	case IS_WRITE:
		return take_write(qp, h, who);
	case IS_READ:
		return take_read(qp, h, who);
	default:
		return take_atomic(qp, h, who);
	}
}

static void advance(struct qp *qp, const struct headers *h)
{
	struct responder *resp = &qp->resp;

	resp->psn = psn_add(h->psn, h->traits & IS_READ ? read_psns(qp, h) : 1);
	resp->message = h->traits & IS_LAST ? 0 : h->traits & IS_REQUEST;
	resp->msn = psn_add(resp->msn, !resp->message);
	resp->nak_sent = false;
	if (h->traits & (IS_READ | IS_ATOMIC))
		resp->last_reply->msn = resp->msn;
}

static bool repeat_atomic(struct qp *qp, u32 psn)
{
	struct responder *resp = &qp->resp;

	for (u32 i = 0; i < MIN(resp->num_atomics, MAX_RD_ATOMIC); i++) {
		struct atomic_result *result =
			&resp->atomics[(resp->num_atomics - 1 - i) % MAX_RD_ATOMIC];

		if (result->psn == psn) {
			queue_reply(qp, IS_ATOMIC, psn, AETH_ACK)->value = result->value;
			return true;
		}
	}
	return false;
}

/*
 * Answers a duplicate request. A duplicate read or atomic means that the requester is resending
 * from that PSN, so responses that are queued for it and for later PSNs are dropped.
 */
static void answer_duplicate(struct qp *qp, const struct headers *h, const struct accessor *who)
{
	struct responder *resp = &qp->resp;
	struct reply *first = STAILQ_FIRST(&resp->replies);

	qp_count(qp, HERMON_DIAG_RQ_DUPLICATE);
	if (h->traits & (IS_SEND | IS_WRITE)) {
		if (h->ack_req)
			queue_reply(qp, IS_ACK, psn_add(resp->psn, -1), AETH_ACK);
		return;
	}
	if (first && psn_after(first->psn, h->psn) < HALF_PSN_CIRCLE)
		responder_drop_replies(qp);
	if (resp->queued_reads >= max_reads(qp))
		return;

	/* A duplicate read may arrive after its key was invalidated. That must not fail the QP. */
	if (h->traits & IS_READ ? !take_read(qp, h, who).syndrome : repeat_atomic(qp, h->psn)) {
		resp->last_reply->repeat = true;
		resp->queued_repeats++;
	}
}

static void receive_reliable(struct qp *qp, const struct headers *h)
{
	struct responder *resp = &qp->resp;
	struct verdict verdict = invalid;
	struct accessor who = qp->who;
	bool known = qp->service != HERMON_ST_XRC || xrc_accessor(qp, h->xrc_srq, &who);

	if (psn_after(h->psn, resp->psn) >= HALF_PSN_CIRCLE) {
		if (known)
			answer_duplicate(qp, h, &who);
		return;
	}
	if (resp->pending_error.syndrome)
		return;
	if (h->psn != resp->psn) {
		if (!resp->nak_sent) {
			qp_count(qp, HERMON_DIAG_RQ_OUT_OF_SEQ);
			queue_reply(qp, IS_ACK, resp->psn, AETH_NAK_SEQUENCE);
		}
		resp->nak_sent = true;
		return;
	}

	if (known)
		verdict = execute(qp, h, &who);
	if (verdict.syndrome == AETH_ACK) {
		advance(qp, h);
		if (h->ack_req && (h->traits & (IS_SEND | IS_WRITE)))
			queue_reply(qp, IS_ACK, h->psn, AETH_ACK);
	} else if (verdict.syndrome == AETH_RNR) {
		qp_count(qp, HERMON_DIAG_RQ_RNR);
		queue_reply(qp, IS_ACK, h->psn,
			    AETH_RNR | FIELD_GET(HERMON_QPC_RNR_TIMER, be32(qp->ctx.rnr_psn)));
		resp->nak_sent = true;
	} else {
		resp->pending_error = verdict;
	}
}

/* UC silently drops a message with a missing packet. Only a bad receive WQE fails the QP. */
static void receive_unreliable(struct qp *qp, const struct headers *h)
{
	struct verdict verdict;

	if (h->psn != qp->resp.psn || (h->traits & IS_FIRST))
		qp->resp.message = 0;
	verdict = execute(qp, h, &qp->who);
	if (verdict.syndrome == AETH_ACK)
		advance(qp, h);
	else if (verdict.local == HERMON_SYN_LOCAL_LENGTH || verdict.local == HERMON_SYN_LOCAL_PROT)
		reject(qp, h->psn, verdict);
	else
		qp->resp.message = 0;
}

void responder_receive(struct qp *qp, const struct headers *h)
{
	if (qp->state == HERMON_QP_RTR && !qp->resp.established)
		event_for_queue(qp->card, HERMON_EV_ESTABLISHED, qp->qpn);
	qp->resp.established = true;

	if (qp_is_reliable(qp))
		receive_reliable(qp, h);
	else
		receive_unreliable(qp, h);
	if (responder_run(qp))
		task_queue(&qp->task);
}

void responder_init(struct qp *qp)
{
	STAILQ_INIT(&qp->resp.replies);
}

void responder_release(struct qp *qp)
{
	responder_drop_replies(qp);
	free(qp->resp.atomics);
	free(qp->resp.wqe);
}
