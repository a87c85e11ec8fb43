// SPDX-License-Identifier: GPL-2.0-only
/* Shared receive queues as objects: their commands and lifetime. rq.c takes their WQEs. */
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/mtt.h"
#include "emu/card/mem/table.h"
#include "emu/card/queue/buffer.h"
#include "emu/card/queue/cq.h"
#include "emu/card/queue/srq.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

#define MIN_SRQ_STRIDE	32
/* mlx4 may use two of the host's pages as one page of an SRQ. A host page has at most 64 KiB. */
#define MAX_SRQ_PAGE_SHIFT	17

struct srq *srq_find(const struct card *card, u32 srqn)
{
	return srqn < card->chip.tables[T_SRQC].entries ? card->chip.srqs[srqn] : NULL;
}

enum hermon_status cmd_sw2hw_srq(struct card *card, struct command *cmd)
{
	enum hermon_status status = queue_check(card, T_SRQC, HERMON_CMPT_SRQ, cmd->in_mod);
	struct srq srq = { .srqn = cmd->in_mod };

	if (status)
		return status;
	if (srq_find(card, srq.srqn))
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names an SRQ that exists");
	memcpy(&srq.ctx, cmd->mailbox, sizeof(srq.ctx));
	srq.wqes = BIT(FIELD_GET(HERMON_SRQC_LOG_WQES, be32(srq.ctx.size_srqn)));
	srq.stride = HERMON_SEG_SIZE << MIN(srq.ctx.log_stride, 7);
	if (srq.stride < MIN_SRQ_STRIDE || srq.stride > MAX_SRQ_STRIDE)
		return bad_param(card, "log_stride is %u", srq.ctx.log_stride);
	if (srq.wqes > BIT(card->cap.log_max_srq_wqes & HERMON_LOG5))
		return bad_param(card, "size_srqn asks for %u WQEs", srq.wqes);
	if (!check_db_record(card, srq.ctx.db_addr, sizeof(__be32), true) ||
	    !ring_map(card, &srq.ctx.ring,
		      FIELD_GET(HERMON_SRQC_PAGE_OFFSET, be32(srq.ctx.cqn)) * HERMON_WQEBB_SIZE,
		      srq.wqes * srq.stride, &srq.ring))
		return HERMON_STAT_BAD_PARAM;
	check_page_size(card, &srq.ring, MAX_SRQ_PAGE_SHIFT);
	check_pd(card, be32(srq.ctx.pd));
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

static void srq_release(struct card *card, struct srq *srq)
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
		violate(card, V_STILL_IN_USE, "SRQ %#x is destroyed while a QP uses it", srq->srqn);
	srq_release(card, srq);
	return queue_check(card, T_SRQC, HERMON_CMPT_SRQ, cmd->in_mod);
}

enum hermon_status cmd_query_srq(struct card *card, struct command *cmd)
{
	struct srq *srq = srq_find(card, cmd->in_mod);

	if (!srq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no SRQ");
	memcpy(cmd->mailbox, &srq->ctx, sizeof(srq->ctx));
	return HERMON_STAT_OK;
}

enum hermon_status cmd_arm_srq(struct card *card, struct command *cmd)
{
	struct srq *srq = srq_find(card, cmd->in_mod);

	if (!srq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no SRQ");
	if (cmd->in >= srq->wqes)
		return bad_param(card, "in_param sets a limit of %lu on an SRQ of %u WQEs", cmd->in,
				 srq->wqes);
	srq->ctx.limit = to_be16(cmd->in);
	return HERMON_STAT_OK;
}

void srq_release_all(struct card *card)
{
	for (u32 srqn = 0; srqn < card->chip.tables[T_SRQC].entries; srqn++)
		if (card->chip.srqs[srqn])
			srq_release(card, card->chip.srqs[srqn]);
	free(card->chip.srqs);
}
