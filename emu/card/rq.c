// SPDX-License-Identifier: GPL-2.0-only
/*
 * Receive queues, private and shared. Software only counts its posts in a
 * record, which the card reads when it needs a WQE.
 */
#include "qp.h"

#define MIN_SRQ_STRIDE	32
#define MAX_SRQ_STRIDE	512
/* mlx4 uses up to two of the host's pages as one, and those are 64 KiB at most. */
#define MAX_SRQ_PAGE_SHIFT	17

struct srq {
	u32 srqn;
	struct hermon_srqc ctx;
	struct span ring;
	u32 wqes, stride;
	u16 consumed, next;
	int qps;
};

static struct srq *srq_find(const struct card *card, u32 srqn)
{
	return srqn < card->chip.tables[T_SRQC].entries ? card->chip.srqs[srqn] : NULL;
}

bool srq_exists(const struct card *card, u32 srqn)
{
	return srq_find(card, srqn);
}

/* Each XRC request names an SRQ, and it is that SRQ's PD that counts. */
bool xrc_accessor(struct qp *qp, u32 srqn, struct accessor *who)
{
	struct srq *srq = srq_find(qp->card, srqn);

	if (!srq || be16(srq->ctx.xrcd) != (be32(qp->ctx.xrcd) & UINT16_MAX))
		return false;
	*who = (struct accessor) { .pd = be32(srq->ctx.pd) & HERMON_24BIT, .qpn = qp->qpn };
	return true;
}

static u16 available(struct card *card, __be64 record, u16 consumed)
{
	__be32 posted;

	return dma_read(card, be64(record), &posted, sizeof(posted)) ? be32(posted) - consumed : 0;
}

/* If the slot cannot be read the WQE has no buffers, and fails like any that is too short. */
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
	record_receive(qp, link, segs, MIN(list->count + 1, len / sizeof(*segs)));
	return wqe;
}

static struct recv_wqe *srq_take(struct qp *qp, struct srq *srq)
{
	u16 left = srq ? available(qp->card, srq->ctx.db_addr, srq->consumed) : 0;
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
	const struct work_ring *rq = &qp->rq;
	struct recv_wqe *wqe;

	if (qp->service == HERMON_ST_XRC)
		return srq_take(qp, srq_find(qp->card, xrc_srqn));
	if (qp_has_srq(qp))
		return srq_take(qp, srq_find(qp->card, be32(qp->ctx.srqn) & HERMON_24BIT));
	if (!available(qp->card, qp->ctx.db_addr, qp->resp.consumed))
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

enum hermon_status cmd_sw2hw_srq(struct card *card, struct command *cmd)
{
	enum hermon_status status = queue_check(card, T_SRQC, HERMON_CMPT_SRQ, cmd->in_mod);
	struct srq srq = { .srqn = cmd->in_mod };

	if (status)
		return status;
	if (srq_find(card, srq.srqn))
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names an SRQ that exists");
	memcpy(&srq.ctx, cmd->box, sizeof(srq.ctx));
	srq.wqes = BIT(FIELD_GET(HERMON_SRQC_LOG_WQES, be32(srq.ctx.size_srqn)));
	srq.stride = HERMON_SEG_SIZE << MIN(srq.ctx.log_stride, 7);
	if (srq.stride < MIN_SRQ_STRIDE || srq.stride > MAX_SRQ_STRIDE)
		return bad_param(card, "log_stride is %u", srq.ctx.log_stride);
	if (srq.wqes > BIT(card->cap.log_max_srq_wqes & HERMON_LOG5))
		return bad_param(card, "size_srqn asks for %u WQEs", srq.wqes);
	if (!check_record(card, srq.ctx.db_addr, sizeof(__be32)) ||
	    !span_of_ring(card, &srq.ctx.ring,
			  FIELD_GET(HERMON_SRQC_PAGE_OFFSET, be32(srq.ctx.cqn)) * HERMON_WQEBB_SIZE,
			  srq.wqes * srq.stride, &srq.ring))
		return HERMON_STAT_BAD_PARAM;
	check_page_size(card, &srq.ring, MAX_SRQ_PAGE_SHIFT);
	check_domain(card, be32(srq.ctx.pd));
	queue_hold(card, T_SRQC, HERMON_CMPT_SRQ, srq.srqn, 1);
	cq_hold(card, be32(srq.ctx.cqn) & HERMON_24BIT, 1);
	card->chip.srqs[srq.srqn] = memcpy(xmalloc(sizeof(srq)), &srq, sizeof(srq));
	return HERMON_STAT_OK;
}

void srq_hold(struct card *card, u32 srqn, int change)
{
	if (srq_find(card, srqn))
		srq_find(card, srqn)->qps += change;
}

static void release(struct card *card, struct srq *srq)
{
	mtt_release(card, &srq->ring.mtts);
	queue_hold(card, T_SRQC, HERMON_CMPT_SRQ, srq->srqn, -1);
	cq_hold(card, be32(srq->ctx.cqn) & HERMON_24BIT, -1);
	card->chip.srqs[srq->srqn] = NULL;
	free(srq);
}

enum hermon_status cmd_hw2sw_srq(struct card *card, struct command *cmd)
{
	struct srq *srq = srq_find(card, cmd->in_mod);

	if (!srq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no SRQ");
	if (srq->qps > 0)
		violate(card, V_STILL_IN_USE, "SRQ %#x goes before a QP that has it", srq->srqn);
	release(card, srq);
	return queue_check(card, T_SRQC, HERMON_CMPT_SRQ, cmd->in_mod);
}

enum hermon_status cmd_query_srq(struct card *card, struct command *cmd)
{
	struct srq *srq = srq_find(card, cmd->in_mod);

	if (!srq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no SRQ");
	memcpy(cmd->box, &srq->ctx, sizeof(srq->ctx));
	return HERMON_STAT_OK;
}

enum hermon_status cmd_arm_srq(struct card *card, struct command *cmd)
{
	struct srq *srq = srq_find(card, cmd->in_mod);

	if (!srq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no SRQ");
	if (cmd->in >= srq->wqes)
		return bad_param(card, "in_param is a limit of %lu WQEs in %u", cmd->in, srq->wqes);
	srq->ctx.limit = to_be16(cmd->in);
	return HERMON_STAT_OK;
}

void srq_release_all(struct card *card)
{
	for (u32 srqn = 0; srqn < card->chip.tables[T_SRQC].entries; srqn++)
		if (card->chip.srqs[srqn])
			release(card, card->chip.srqs[srqn]);
	free(card->chip.srqs);
}
