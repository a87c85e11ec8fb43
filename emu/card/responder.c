// SPDX-License-Identifier: GPL-2.0-only
/* The responder of connected QPs: checks requests, carries them out and answers in order. */
#include "qp.h"

#define HALF_PSN_CIRCLE	BIT(23)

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

/* Repeats do not count: the requester may have moved on without them. */
static bool is_full(const struct qp *qp)
{
	return qp->resp.queued_reads - qp->resp.queued_repeats >= max_reads(qp);
}

static struct reply *queue_reply(struct qp *qp, unsigned int kind, u32 psn, u8 syndrome)
{
	struct responder *resp = &qp->resp;
	struct reply *reply = resp->last_reply;

	/* A later acknowledgment says all that an earlier one would. */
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

	path_headers(qp, &h);
	h.opcode |= op;
	h.psn = reply->psn;
	h.syndrome = reply->syndrome ?: AETH_ACK_NO_CREDITS;
	h.msn = reply->msn;
	h.original = reply->value;
	return packet_build(&h, len, payload);
}

/* The last word of a QP that a request has broken. */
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

/* Sends the next packet of a read's answer. The key is checked anew for each. */
static void send_data(struct qp *qp, struct reply *reply)
{
	u32 len = MIN(reply->left, qp_mtu(qp));
	u8 op = operation_for(IS_DATA | (reply->begun ? 0 : IS_FIRST) |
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

/* True if replies are left for another turn. */
bool responder_run(struct qp *qp)
{
	for (int budget = QP_BUDGET; budget; budget--) {
		struct reply *reply = STAILQ_FIRST(&qp->resp.replies);
		u8 *payload;

		if (!reply && qp->resp.doom.syndrome && qp->state != HERMON_QP_ERR)
			reject(qp, qp->resp.psn, qp->resp.doom);
		if (!reply || qp->state == HERMON_QP_ERR)
			return false;
		if (reply->kind == IS_DATA)
			send_data(qp, reply);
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

static void deliver(struct qp *qp, const struct headers *h, enum hermon_recv_op op)
{
	struct recv_wqe *wqe = qp->resp.wqe;
	struct hermon_cqe cqe = {
		.imm = to_be32(h->imm),
		.source = to_be32(FIELD_PREP(HERMON_CQE_PATH_BITS,
					     h->dlid & port_lmc_mask(qp_port(qp))) |
				  (be32(qp->ctx.remote_qpn) & HERMON_24BIT)),
		.sl_slid = to_be32(FIELD_PREP(HERMON_CQE_SL, h->sl) | h->slid),
		.len = to_be32(qp->resp.offset),
		.owner_op = op,
	};

	qp->resp.wqe = NULL;
	rq_complete(qp, wqe, &cqe, h->solicited);
}

/* An unreliable QP keeps the WQE of a message that broke off, for the next one. */
static bool have_wqe(struct qp *qp, const struct headers *h)
{
	if (!qp->resp.wqe)
		qp->resp.wqe = rq_take(qp, h->xrc_srq);
	return qp->resp.wqe;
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
		deliver(qp, h, h->traits & HAS_IMM ? HERMON_RECV_SEND_IMM :
			       h->traits & HAS_INV ? HERMON_RECV_SEND_INV : HERMON_RECV_SEND);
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
	/* Checking all that is left keeps a write that ends out of bounds from beginning. */
	if (left && (!key_resolve(qp->card, who, resp->rkey, resp->addr + resp->offset, left,
				  HERMON_MPT_REMOTE_WRITE, &span) ||
		     !span_write(qp->card, &span, 0, h->payload, h->len)))
		return forbidden;
	resp->offset += h->len;
	if (h->traits & HAS_IMM)
		deliver(qp, h, HERMON_RECV_WRITE_IMM);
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
	reply = queue_reply(qp, IS_DATA, h->psn, AETH_ACK);
	reply->value = h->addr;
	reply->rkey = h->rkey;
	reply->left = h->dma_len;
	reply->who = *who;
	return accepted;
}

static u64 apply_atomic(const struct headers *h, u64 old)
{
	u64 stops = h->compare;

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
		/* Add without the top bit of each field, so that no carry leaves it. */
		return ((old & ~stops) + (h->swap_add & ~stops)) ^ ((old ^ h->swap_add) & stops);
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

/* The requester has gone back, and will ask again for everything from here on. */
static void answer_again(struct qp *qp, const struct headers *h, const struct accessor *who)
{
	struct responder *resp = &qp->resp;
	struct reply *first = STAILQ_FIRST(&resp->replies);

	qp_count(qp, HERMON_DIAG_RQ_DUPLICATE);
	if (h->traits & (IS_SEND | IS_WRITE)) {
		if (h->wants_ack)
			queue_reply(qp, IS_ACK, psn_add(resp->psn, -1), AETH_ACK);
		return;
	}
	if (first && psn_after(first->psn, h->psn) < HALF_PSN_CIRCLE)
		responder_drop_replies(qp);
	if (resp->queued_reads >= max_reads(qp))
		return;

	/* The copy of a read may arrive after its key has gone, and must break nothing. */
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
			answer_again(qp, h, &who);
		return;
	}
	if (resp->doom.syndrome)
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
		if (h->wants_ack && (h->traits & (IS_SEND | IS_WRITE)))
			queue_reply(qp, IS_ACK, h->psn, AETH_ACK);
	} else if (verdict.syndrome == AETH_RNR) {
		qp_count(qp, HERMON_DIAG_RQ_RNR);
		queue_reply(qp, IS_ACK, h->psn,
			    AETH_RNR | FIELD_GET(HERMON_QPC_RNR_TIMER, be32(qp->ctx.rnr_psn)));
		resp->nak_sent = true;
	} else {
		resp->doom = verdict;
	}
}

/* A message with a gap is dropped in silence. Only a bad receive WQE breaks the QP. */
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
