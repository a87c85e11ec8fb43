// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking and completing receive WQEs. Posting a receive rings no doorbell: software only counts
 * its WQEs in the doorbell record, which the card reads when it needs one.
 */
#include "emu/card/chip/state.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/sg.h"
#include "emu/card/mem/span.h"
#include "emu/card/pci/dma.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/rq.h"
#include "emu/card/queue/srq.h"
#include "emu/card/queue/wqe.h"
#include "emu/card/queue/wqe_trace.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

/* An XRC request names an SRQ, and its keys are checked against that SRQ's PD, not the QP's. */
bool xrc_accessor(struct qp *qp, u32 srqn, struct accessor *who)
{
	struct srq *srq = srq_find(qp->card, srqn);

	if (!srq || be16(srq->ctx.xrcd) != (be32(qp->ctx.xrcd) & UINT16_MAX))
		return false;
	*who = (struct accessor) { .pd = be32(srq->ctx.pd) & HERMON_24BIT, .qpn = qp->qpn };
	return true;
}

/* How many WQEs software has posted beyond the @consumed that the card has taken. */
static u16 rq_posted(struct card *card, __be64 db_addr, u16 consumed)
{
	__be32 posted;

	return dma_read(card, be64(db_addr), &posted, sizeof(posted)) ? be32(posted) - consumed : 0;
}

/* A WQE that cannot be read gets no buffers, and so fails as any WQE that is too short does. */
static struct recv_wqe *read_wqe(struct qp *qp, const struct span *ring, u64 at, u32 len,
				 const struct hermon_srq_next_seg *link)
{
	struct hermon_data_seg segs[MAX_SRQ_STRIDE / HERMON_SEG_SIZE];
	struct recv_wqe *wqe = xcalloc(1, sizeof(*wqe));
	struct sg_list *list = &wqe->data;

	wqe->cqn = be32(qp->ctx.recv_cqn);
	wqe->who = qp->who;
	if (!span_read(qp->card, ring, at, segs, len))
		return wqe;
	for (u32 i = 0; i < len / sizeof(*segs) && be32(segs[i].lkey) != HERMON_INVALID_LKEY; i++) {
		list->sges[list->count++] = (struct sge) {
			be64(segs[i].addr), be32(segs[i].len), be32(segs[i].lkey)
		};
		list->len += be32(segs[i].len);
	}
	trace_receive(qp, link, segs, MIN(list->count + 1, len / sizeof(*segs)));
	return wqe;
}

static struct recv_wqe *srq_take(struct qp *qp, struct srq *srq)
{
	u16 left = srq ? rq_posted(qp->card, srq->ctx.db_addr, srq->consumed) : 0;
	struct hermon_srq_next_seg link = {};
	struct recv_wqe *wqe;
	bool linked;
	u64 at;

	if (!left)
		return NULL;
	at = (u64)srq->next * srq->stride;
	linked = span_read(qp->card, &srq->ring, at, &link, sizeof(link));
	wqe = read_wqe(qp, &srq->ring, at + sizeof(link), srq->stride - sizeof(link), &link);
	wqe->index = srq->next;
	wqe->who.pd = be32(srq->ctx.pd) & HERMON_24BIT;
	if (qp->service == HERMON_ST_XRC) {
		wqe->cqn = be32(srq->ctx.cqn) & HERMON_24BIT;
		wqe->xrc_srqn = srq->srqn;
	}

	if (!linked || be16(link.next) >= srq->wqes)
		event_for_queue(qp->card, HERMON_EV_SRQ_FATAL, srq->srqn);
	srq->next = be16(link.next) % srq->wqes;
	srq->consumed++;
	if (left - 1 < be16(srq->ctx.limit)) {
		srq->ctx.limit = 0;
		event_for_queue(qp->card, HERMON_EV_SRQ_LIMIT, srq->srqn);
	}
	return wqe;
}

struct recv_wqe *rq_take(struct qp *qp, u32 xrc_srqn)
{
	const struct work_queue *rq = &qp->rq;
	struct recv_wqe *wqe;

	if (qp->service == HERMON_ST_XRC)
		return srq_take(qp, srq_find(qp->card, xrc_srqn));
	if (qp_has_srq(qp))
		return srq_take(qp, srq_find(qp->card, be32(qp->ctx.srqn) & HERMON_24BIT));
	if (!rq_posted(qp->card, qp->ctx.db_addr, qp->resp.consumed))
		return NULL;
	wqe = read_wqe(qp, &qp->ring, rq->offset + qp->resp.consumed % rq->wqes * rq->stride,
		       rq->stride, NULL);
	wqe->index = qp->resp.consumed++;
	return wqe;
}

void rq_complete(struct qp *qp, struct recv_wqe *wqe, struct hermon_cqe *cqe, bool solicited)
{
	cqe->wqe_index = to_be16(wqe->index);
	if (qp->service == HERMON_ST_XRC)
		be32_replace(&cqe->source, HERMON_24BIT, wqe->xrc_srqn);
	qp_complete(qp, wqe->cqn, cqe, solicited);
	free(wqe);
}

void rq_fail(struct qp *qp, struct recv_wqe *wqe, enum hermon_syndrome syndrome)
{
	struct hermon_cqe cqe = { .syndrome = syndrome, .owner_op = HERMON_CQE_OP_ERROR };

	if (syndrome == HERMON_SYN_FLUSHED)
		qp_count(qp, HERMON_DIAG_RQ_FLUSHED);
	else if (syndrome == HERMON_SYN_LOCAL_LENGTH)
		qp_count(qp, HERMON_DIAG_RQ_LOCAL_LENGTH);
	else if (syndrome == HERMON_SYN_LOCAL_PROT)
		qp_count(qp, HERMON_DIAG_RQ_LOCAL_PROT);
	rq_complete(qp, wqe, &cqe, true);
}
