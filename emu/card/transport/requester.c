// SPDX-License-Identifier: GPL-2.0-only
/*
 * The requester: turns send WQEs into packets, and completes them in order. After any loss, a
 * reliable QP resends everything from its oldest unacknowledged packet (go-back-N).
 */
#include "emu/base/loop.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/sg.h"
#include "emu/card/port/wire.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/sq.h"
#include "emu/card/queue/wqe.h"
#include "emu/card/transport/atomic.h"
#include "emu/card/transport/datagram.h"
#include "emu/card/transport/requester.h"
#include "emu/ib/headers.h"
#include "emu/link/packet.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

/* The most unacknowledged packets. This replaces link-level credits, and bounds each retry. */
#define WINDOW			256
#define ACK_EVERY		64
#define RNR_RETRY_INFINITE	7
#define TIMEOUT_UNIT_NS		4096ULL

static u32 requester_field(const struct qp *qp, u32 mask)
{
	return FIELD_GET(mask, be32(qp->ctx.requester));
}

static bool needs_response(const struct send_wqe *wqe)
{
	return wqe->traits & (IS_READ | IS_ATOMIC);
}

/* How far @psn is past the oldest packet that is not acknowledged. */
static u32 psn_distance(const struct qp *qp, u32 psn)
{
	return psn_after(psn, qp->req.acked);
}

static void start_timeout(struct qp *qp)
{
	unsigned int exponent = FIELD_GET(HERMON_PATH_TIMEOUT, qp->ctx.path.timeout);

	if (exponent && qp_is_reliable(qp) && psn_distance(qp, qp->req.sent))
		timer_start(&qp->req.timer, TIMEOUT_UNIT_NS << exponent);
	else
		timer_stop(&qp->req.timer);
}

static void refill_retries(struct qp *qp)
{
	qp->req.retries = requester_field(qp, HERMON_QPC_RETRIES);
	qp->req.rnr_retries = requester_field(qp, HERMON_QPC_RNR_RETRIES);
	qp->req.rewound = false;
	qp->req.rnr_wait = false;
}

static void complete_first(struct qp *qp)
{
	struct requester *req = &qp->req;
	struct send_wqe *wqe = TAILQ_FIRST(&req->wqes);

	if (req->next == wqe)
		req->next = TAILQ_NEXT(wqe, link);
	TAILQ_REMOVE(&req->wqes, wqe, link);
	if (wqe->started && needs_response(wqe))
		req->reads--;
	sq_complete(qp, wqe);
	free(wqe);
}

static bool is_sending(const struct qp *qp)
{
	return qp->state == HERMON_QP_RTS || qp->state == HERMON_QP_DRAINING;
}

/* Completes WQEs from the head of the list, up to the first that is unfinished or has failed. */
static void retire(struct qp *qp)
{
	struct send_wqe *wqe;

	while (is_sending(qp) && (wqe = TAILQ_FIRST(&qp->req.wqes))) {
		if (wqe->syndrome) {
			if (qp_is_reliable(qp))
				qp_fail(qp);
			else
				qp->state = HERMON_QP_SQE;
			task_queue(&qp->task);
		} else if (!wqe->started ||
			   psn_after(qp->req.acked, wqe->first_psn) < wqe->packets) {
			return;
		}
		complete_first(qp);
	}
}

static void fail_first(struct qp *qp, enum hermon_syndrome syndrome)
{
	TAILQ_FIRST(&qp->req.wqes)->syndrome = syndrome;
	retire(qp);
}

/* Marks the next @n PSNs, which all belong to the oldest WQE, as acknowledged. */
static void progress(struct qp *qp, u32 n)
{
	struct requester *req = &qp->req;

	if (psn_distance(qp, req->sending) < n)
		req->sending = psn_add(req->acked, n);
	req->acked = psn_add(req->acked, n);
	refill_retries(qp);
	start_timeout(qp);
	retire(qp);
	task_queue(&qp->task);
}

/*
 * Acknowledges every PSN before @end. Returns false if that would skip a read or atomic whose
 * response has not arrived, or if the QP has failed.
 */
static bool acknowledge(struct qp *qp, u32 end)
{
	while (is_sending(qp) && psn_distance(qp, end)) {
		struct send_wqe *wqe = TAILQ_FIRST(&qp->req.wqes);

		if (needs_response(wqe))
			return false;
		progress(qp, MIN(psn_distance(qp, end),
				 psn_distance(qp, wqe->first_psn + wqe->packets)));
	}
	return is_sending(qp);
}

static void rewind_to_oldest(struct qp *qp)
{
	qp->req.next = TAILQ_FIRST(&qp->req.wqes);
	qp->req.sending = qp->req.acked;
	qp->req.rewound = true;
	task_queue(&qp->task);
}

static void retry(struct qp *qp)
{
	if (qp->req.retries) {
		qp->req.retries--;
	} else if (qp_mig_state(qp) == HERMON_MIG_ARMED) {
		qp_migrate(qp);
		refill_retries(qp);
	} else {
		fail_first(qp, HERMON_SYN_RETRY_EXCEEDED);
		return;
	}
	rewind_to_oldest(qp);
	start_timeout(qp);
}

/* Every packet in flight behind a lost one reveals the same loss, so retry only for the first. */
static void lost_packet(struct qp *qp)
{
	if (is_sending(qp) && !qp->req.rewound) {
		qp_count(qp, HERMON_DIAG_SQ_OUT_OF_SEQ);
		retry(qp);
	}
}

static void timer_fired(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, req.timer);

	if (qp->req.rnr_wait) {
		qp->req.rnr_wait = false;
		task_queue(&qp->task);
		return;
	}
	qp_count(qp, HERMON_DIAG_SQ_TIMEOUT);
	retry(qp);
}

/* RNR timer codes 1, 2, 3, 4, 5... mean 10, 20, 30, 40, 60... us. Code 0 is the longest. */
static u64 rnr_delay_ns(unsigned int code)
{
	code = code ?: 32;
	return (code == 1 ? 10 : (code % 2 ? 15ULL : 10ULL) << code / 2) * NS_PER_US;
}

static void receiver_not_ready(struct qp *qp, unsigned int code)
{
	struct requester *req = &qp->req;

	if (req->rnr_wait)
		return;
	qp_count(qp, HERMON_DIAG_SQ_RNR);
	if (!req->rnr_retries) {
		fail_first(qp, HERMON_SYN_RNR_EXCEEDED);
		return;
	}
	if (req->rnr_retries != RNR_RETRY_INFINITE)
		req->rnr_retries--;
	/* The peer has answered, so earlier timeouts no longer count against it. */
	req->retries = requester_field(qp, HERMON_QPC_RETRIES);
	rewind_to_oldest(qp);
	req->rnr_wait = true;
	timer_start(&req->timer, rnr_delay_ns(code));
}

static void take_nak(struct qp *qp, u8 syndrome)
{
	if ((syndrome & AETH_KIND) == AETH_RNR)
		receiver_not_ready(qp, syndrome & AETH_DETAIL);
	else if (syndrome == AETH_NAK_SEQUENCE)
		lost_packet(qp);
	else if (syndrome == AETH_NAK_INVALID)
		fail_first(qp, HERMON_SYN_REMOTE_INVALID);
	else if (syndrome == AETH_NAK_ACCESS)
		fail_first(qp, HERMON_SYN_REMOTE_ACCESS);
	else if (syndrome == AETH_NAK_OPERATION)
		fail_first(qp, HERMON_SYN_REMOTE_OP);
	else
		fail_first(qp, HERMON_SYN_BAD_RESPONSE);
}

static void take_response(struct qp *qp, const struct headers *h)
{
	struct send_wqe *wqe = TAILQ_FIRST(&qp->req.wqes);
	u64 offset = (u64)psn_after(h->psn, wqe->first_psn) * qp_mtu(qp);
	u32 len = MIN(qp_mtu(qp), wqe->data.len - offset);
	bool atomic = h->traits & HAS_ORIGINAL;
	u64 original = h->original;

	if (!(wqe->traits & (atomic ? IS_ATOMIC : IS_READ)) || (!atomic && h->len != len))
		fail_first(qp, HERMON_SYN_BAD_RESPONSE);
	else if (!sg_scatter(qp->card, &qp->who, &wqe->data, offset,
			     atomic ? host_order(qp->card, &original) : h->payload, len))
		fail_first(qp, HERMON_SYN_LOCAL_PROT);
	else
		progress(qp, 1);
}

void requester_receive(struct qp *qp, const struct headers *h)
{
	bool plain = (h->traits & IS_ACK) && !(h->traits & HAS_ORIGINAL);
	bool positive = plain && (h->syndrome & AETH_KIND) == AETH_ACK;

	/* Ignore a response to a PSN that is not outstanding, such as a duplicate. */
	if (!is_sending(qp) || psn_distance(qp, h->psn) >= psn_distance(qp, qp->req.sent))
		return;
	/* Any response acknowledges all earlier PSNs. A positive ACK also covers its own. */
	if (!acknowledge(qp, psn_add(h->psn, positive)))
		lost_packet(qp);
	else if (!plain)
		take_response(qp, h);
	else if (!positive)
		take_nak(qp, h->syndrome);
}

static void describe_atomic(const struct send_wqe *wqe, struct headers *h)
{
	h->opcode |= wqe->op == HERMON_OP_CMP_SWAP ? OP_CMP_SWAP :
		     wqe->op == HERMON_OP_FETCH_ADD ? OP_FETCH_ADD :
		     wqe->masks ? OP_MASKED_CMP_SWAP : OP_MASKED_FETCH_ADD;
	h->swap_add = be64(wqe->atomic->swap_add);
	h->compare = be64(wqe->atomic->compare);
	if (wqe->masks) {
		h->swap_mask = be64(wqe->masks->swap_mask);
		h->compare_mask = be64(wqe->masks->compare_mask);
	}
}

/*
 * Sends the packet whose PSN is req->sending. A read request asks for all the data that is still
 * missing, and takes one PSN for each packet of the response.
 */
static void send_packet(struct qp *qp, struct send_wqe *wqe)
{
	struct requester *req = &qp->req;
	u32 index = psn_after(req->sending, wqe->first_psn);
	u32 psns = needs_response(wqe) ? wqe->packets - index : 1;
	u64 offset = (u64)index * qp_mtu(qp);
	u32 len = needs_response(wqe) ? 0 : MIN(qp_mtu(qp), wqe->data.len - offset);
	bool last = index + psns == wqe->packets;
	struct packet *pkt;
	struct headers h;
	u8 *payload;

	wire_headers(qp, &h);
	if (wqe->atomic)
		describe_atomic(wqe, &h);
	else
		h.opcode |= operation_for((!index || needs_response(wqe) ? IS_FIRST : 0) |
					  (last ? wqe->traits | IS_LAST :
						  wqe->traits & IS_REQUEST));
	h.psn = req->sending;
	h.ack_req = qp_is_reliable(qp) && (last || h.psn % ACK_EVERY == 0);
	h.solicited = last && (wqe->flags & HERMON_WQE_SOLICITED);
	h.xrc_srq = FIELD_GET(HERMON_WQE_XRC_SRQN, wqe->flags);
	h.imm = be32(wqe->ctrl.imm);
	if (wqe->raddr) {
		h.addr = be64(wqe->raddr->addr) + offset;
		h.rkey = be32(wqe->raddr->rkey);
		h.dma_len = wqe->data.len - offset;
	}

	pkt = wire_build(qp, &h, len, &payload);
	if (!sg_gather(qp->card, &qp->who, &wqe->data, offset, payload, len)) {
		wqe->syndrome = HERMON_SYN_LOCAL_PROT;
		free(pkt);
		return;
	}
	wire_send(qp, pkt);

	req->sending = psn_add(req->sending, psns);
	if (psn_distance(qp, req->sending) > psn_distance(qp, req->sent))
		req->sent = req->sending;
	if (last)
		req->next = TAILQ_NEXT(wqe, link);
	if (!qp_is_reliable(qp))
		acknowledge(qp, req->sending);
	else if (!req->timer.pending)
		start_timeout(qp);
}

static enum hermon_syndrome run_locally(struct qp *qp, const struct send_wqe *wqe)
{
	const struct hermon_inv_seg *inv = wqe->memory_op;
	bool done;

	switch (wqe->op) {
	case HERMON_OP_NOP:
		return HERMON_SYN_NONE;
	case HERMON_OP_FAST_REG:
		if (!requester_field(qp, HERMON_QPC_FAST_REG)) {
			violate(qp->card, V_FAST_REG, "QP %#x does not allow fast registration",
				qp->qpn);
			return HERMON_SYN_LOCAL_QP_OP;
		}
		done = key_fast_register(qp->card, &qp->who, wqe->memory_op);
		break;
	case HERMON_OP_BIND:
		done = key_bind(qp->card, &qp->who, wqe->memory_op);
		break;
	case HERMON_OP_LOCAL_INV:
		done = key_invalidate(qp->card, &qp->who, be32(inv->key));
		break;
	default:
		return datagram_send(qp, wqe);
	}
	return done ? HERMON_SYN_NONE : HERMON_SYN_BIND;
}

static struct send_wqe *requester_fetch(struct qp *qp)
{
	struct requester *req = &qp->req;
	struct send_wqe *wqe = TAILQ_FIRST(&req->wqes);

	/*
	 * Limit the WQEs in flight to the ring's size. The PSN window does not limit them, because
	 * some WQEs take no PSN.
	 */
	if (wqe && (u16)(req->fetched - wqe->index) >= MIN(qp->sq.wqes, WINDOW))
		return NULL;
	wqe = sq_fetch(qp);
	if (!wqe)
		return NULL;
	if (wqe->traits)
		wqe->packets = MAX(DIV_ROUND_UP(wqe->data.len, qp_mtu(qp)), 1);
	wqe->first_psn = req->assigned;
	req->assigned = psn_add(req->assigned, wqe->packets);
	TAILQ_INSERT_TAIL(&req->wqes, wqe, link);
	req->next = wqe;
	return wqe;
}

static bool may_start(struct qp *qp, const struct send_wqe *wqe)
{
	struct requester *req = &qp->req;

	if (qp->state != HERMON_QP_RTS || (wqe->fenced && req->reads))
		return false;
	if (needs_response(wqe) && req->reads >= BIT(requester_field(qp, HERMON_QPC_LOG_RD)))
		return false;
	return !(wqe->flags & HERMON_WQE_STRONG_ORDER) || wqe == TAILQ_FIRST(&req->wqes);
}

/* Sends one packet, or executes one datagram or memory operation. False if nothing can be done. */
static bool requester_step(struct qp *qp)
{
	struct requester *req = &qp->req;
	struct send_wqe *wqe = req->next;

	if (!is_sending(qp) || req->rnr_wait || psn_distance(qp, req->sending) >= WINDOW)
		return false;
	if (!wqe && qp->state == HERMON_QP_RTS)
		wqe = requester_fetch(qp);
	if (!wqe || wqe->syndrome || (!wqe->started && !may_start(qp, wqe)))
		return false;

	if (!wqe->started) {
		wqe->started = true;
		req->reads += needs_response(wqe);
		if (!wqe->traits)
			wqe->syndrome = run_locally(qp, wqe);
	}
	if (wqe->traits)
		send_packet(qp, wqe);
	else if (!wqe->syndrome)
		req->next = TAILQ_NEXT(wqe, link);
	return true;
}

bool requester_run(struct qp *qp)
{
	struct send_wqe *first;
	int budget = QP_BUDGET;
	bool stepped;

	do {
		u32 psn = qp->req.sending;

		stepped = requester_step(qp);
		/* With LSO, one step is many packets. */
		budget -= qp_is_datagram(qp) ? MAX(psn_after(qp->req.sending, psn), 1) : 1;
		retire(qp);
	} while (stepped && budget > 0);

	first = TAILQ_FIRST(&qp->req.wqes);
	if (qp->state == HERMON_QP_DRAINING && (!first || !first->started)) {
		qp->state = HERMON_QP_SQD;
		if (qp->notify_drained)
			event_for_queue(qp->card, HERMON_EV_SQ_DRAINED, qp->qpn);
	}
	return stepped;
}

bool requester_flush(struct qp *qp)
{
	for (u32 n = 0; n <= qp->sq.wqes; n++) {
		struct send_wqe *wqe = TAILQ_FIRST(&qp->req.wqes) ?: requester_fetch(qp);

		if (!wqe)
			return false;
		wqe->syndrome = HERMON_SYN_FLUSHED;
		complete_first(qp);
	}
	return true;
}

void requester_init(struct qp *qp)
{
	TAILQ_INIT(&qp->req.wqes);
	timer_init(&qp->req.timer, qp->card->loop, timer_fired);
}

void requester_start(struct qp *qp, u32 psn)
{
	struct requester *req = &qp->req;

	/* After SQE, flush the WQEs fetched before the error: their PSNs are no longer valid. */
	while (!TAILQ_EMPTY(&req->wqes)) {
		TAILQ_FIRST(&req->wqes)->syndrome = HERMON_SYN_FLUSHED;
		complete_first(qp);
	}
	req->acked = psn;
	req->sending = psn;
	req->sent = psn;
	req->assigned = psn;
	refill_retries(qp);
}

void requester_release(struct qp *qp)
{
	struct send_wqe *wqe;

	timer_stop(&qp->req.timer);
	timer_stop(&qp->req.prefetch_timer);
	free(qp->req.prefetch);
	while ((wqe = TAILQ_FIRST(&qp->req.wqes))) {
		TAILQ_REMOVE(&qp->req.wqes, wqe, link);
		free(wqe);
	}
}
