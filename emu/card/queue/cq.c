// SPDX-License-Identifier: GPL-2.0-only
/* Completion queues: arming, moderation, overrun and resizing. */
#include "emu/base/loop.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/counters.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/mtt.h"
#include "emu/card/mem/table.h"
#include "emu/card/pci/dma.h"
#include "emu/card/queue/buffer.h"
#include "emu/card/queue/cq.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/out_ring.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/regs.h"
#include "hw/ring.h"

struct cq {
	struct card *card;
	struct hermon_cqc ctx;		/* from SW2HW_CQ, for QUERY_CQ */
	u32 cqn, uar;
	u8 eqn;
	u64 db_addr;			/* of the doorbell record */
	struct out_ring ring;
	bool timestamps;
	bool ethernet;			/* an Ethernet QP uses it, or has */
	u8 failure;			/* the status that QUERY_CQ reports, or 0 */
	u32 resized_at;			/* the consumer index at the last resize, plus one */
	int users;			/* QPs and SRQs */

	unsigned int armed;		/* HERMON_CQ_ARM_*, or 0 while it is not armed */
	unsigned int sequence;		/* the sequence number of the latest arm doorbell */
	unsigned int fired_sequence;	/* that number when the latest event was raised */
	u32 solicited_end;		/* the producer index after the last solicited CQE */

	u16 period_us, max_count;
	u32 moderated;			/* CQEs whose event moderation is holding back */
	struct timer timer;
};

static struct cq *cq_find(const struct card *card, u32 cqn)
{
	return cqn < card->chip.tables[T_CQC].entries ? card->chip.cqs[cqn] : NULL;
}

bool cq_exists(const struct card *card, u32 cqn)
{
	return cq_find(card, cqn);
}

static void cq_fire(struct timer *timer)
{
	struct cq *cq = container_of(timer, struct cq, timer);
	struct hermon_eqe eqe = { .type = HERMON_EV_COMPLETION, .queue.number = to_be32(cq->cqn) };

	timer_stop(&cq->timer);
	cq->moderated = 0;
	cq->armed = 0;
	cq->fired_sequence = cq->sequence;
	eq_post(cq->card, cq->eqn, &eqe);
}

static void cq_notify(struct cq *cq, u32 cqes)
{
	cq->moderated += cqes;
	if (!cq->period_us || (cq->max_count && cq->moderated >= cq->max_count))
		cq_fire(&cq->timer);
	else if (!cq->timer.pending)
		timer_start(&cq->timer, cq->period_us * NS_PER_US);
}

/*
 * Software must write the arm request to the doorbell record before it rings the doorbell. A
 * doorbell can be delayed, so the record's 2-bit sequence number may be ahead of the doorbell's,
 * but it may not be one behind.
 */
static void check_arm_record(struct cq *cq, u32 command)
{
	struct hermon_cq_db record;
	u32 lead;

	if (!dma_read(cq->card, cq->db_addr, &record, sizeof(record)))
		return;
	lead = FIELD_GET(HERMON_CQ_ARM_SEQ, (be32(record.arm) & HERMON_CQ_ARM_SEQ) -
					    (command & HERMON_CQ_ARM_SEQ));
	if (!(be32(record.arm) & HERMON_CQ_ARM_CMD) || lead == 3)
		violate(cq->card, V_RECORD_STALE,
			"CQ %#x is armed before its doorbell record is written", cq->cqn);
}

void cq_doorbell(struct card *card, u32 uar, u32 command, u32 cons_index)
{
	unsigned int kind = FIELD_GET(HERMON_CQ_ARM_CMD, command);
	struct cq *cq = cq_find(card, command & HERMON_24BIT);
	u32 unread, solicited;

	/*
	 * Not a violation: on removal, ib_core destroys a process's CQs before it unmaps its UAR.
	 */
	if (!cq)
		return;
	if (cq->uar != uar || (kind != HERMON_CQ_ARM_ANY && kind != HERMON_CQ_ARM_SOLICITED)) {
		violate(card, V_FOREIGN_UAR, "UAR %u may not ring CQ doorbell %#x", uar, command);
		return;
	}
	check_arm_record(cq, command);
	/* An event has been raised for this sequence number already, so the request is stale. */
	if (FIELD_GET(HERMON_CQ_ARM_SEQ, command) == cq->fired_sequence)
		return;
	cq->sequence = FIELD_GET(HERMON_CQ_ARM_SEQ, command);
	cq->armed = MAX(cq->armed, kind);

	unread = (cq->ring.prod_index - cons_index) & HERMON_24BIT;
	solicited = (cq->solicited_end - cons_index) & HERMON_24BIT;
	if (unread && (cq->armed == HERMON_CQ_ARM_ANY || (solicited && solicited <= unread))) {
		cq->moderated = 0;
		cq_notify(cq, unread);
	}
}

static bool cq_fail(struct cq *cq, u8 syndrome)
{
	struct hermon_eqe eqe = {
		.type = HERMON_EV_CQ_ERROR,
		.queue = { .number = to_be32(cq->cqn), .syndrome = syndrome },
	};

	if (syndrome == HERMON_CQ_ERR_OVERRUN)
		diag_count(cq->card, 0, HERMON_DIAG_CQ_OVERRUN);
	cq->failure = syndrome == HERMON_CQ_ERR_OVERRUN ? HERMON_CQ_OVERFLOW :
							  HERMON_CQ_WRITE_FAILURE;
	event_post(cq->card, &eqe);
	return false;
}

static bool count_unread(struct cq *cq, u32 *unread)
{
	__be32 cons_index;

	if (!dma_read(cq->card, cq->db_addr, &cons_index, sizeof(cons_index)))
		return cq_fail(cq, HERMON_CQ_ERR_ACCESS);
	*unread = (cq->ring.prod_index - be32(cons_index)) & HERMON_24BIT;
	return true;
}

bool cq_is_under_half_full(struct card *card, u32 cqn)
{
	struct cq *cq = cq_find(card, cqn);
	u32 unread;

	return cq && !cq->failure && count_unread(cq, &unread) && unread < cq->ring.entries / 2;
}

static bool cq_put(struct cq *cq, const struct hermon_cqe *cqe)
{
	u32 unread;

	if (cq->failure || !count_unread(cq, &unread))
		return false;
	/*
	 * Software must leave one slot free for the resize CQE. After a resize, though, mlx4
	 * counts that CQE in the doorbell record only at its next poll, so the CQ looks one entry
	 * fuller. A CQ for Ethernet is never resized, and mlx4 lets it fill up.
	 */
	if (unread == cq->ring.entries - 1 && cqe->owner_op != HERMON_CQE_OP_RESIZE &&
	    cq->ring.prod_index - unread + 1 != cq->resized_at && !cq->ethernet)
		violate(cq->card, V_QUEUE_FULL, "CQ %#x is filled to its last slot", cq->cqn);
	if (unread > cq->ring.entries)
		violate(cq->card, V_COUNTER_AHEAD,
			"the consumer index of CQ %#x is ahead of its producer index", cq->cqn);
	if (unread >= cq->ring.entries)
		return cq_fail(cq, HERMON_CQ_ERR_OVERRUN);
	return out_ring_put(cq->card, &cq->ring, cqe) || cq_fail(cq, HERMON_CQ_ERR_ACCESS);
}

bool cq_post(struct card *card, u32 cqn, struct hermon_cqe *cqe, bool solicited)
{
	struct cq *cq = cq_find(card, cqn);

	if (!cq) {
		violate(card, V_STILL_IN_USE, "QP %#x completes to CQ %#x, which does not exist",
			be32(cqe->qpn), cqn);
		return false;
	}
	if (cq->timestamps) {
		u64 clock = chip_clock(card);

		/* mlx4_en corrects for this: the high part is one behind when the low part is 0. */
		cqe->sl_slid = to_be32((clock >> 16) - (cq->ethernet && !(u16)clock));
		store_be(cqe->clock_lo, 2, clock);
	}
	if (!cq_put(cq, cqe))
		return false;

	solicited |= (cqe->owner_op & HERMON_CQE_OP) == HERMON_CQE_OP_ERROR;
	if (solicited)
		cq->solicited_end = cq->ring.prod_index;
	if (cq->armed == HERMON_CQ_ARM_ANY || (cq->armed && solicited))
		cq_notify(cq, 1);
	return true;
}

static bool read_ring(struct card *card, const struct hermon_cqc *ctx, struct out_ring *ring)
{
	return out_ring_init(card, ring, &ctx->ring, ctx->page_offset,
			     FIELD_GET(HERMON_CQC_LOG_ENTRIES, be32(ctx->size_uar)),
			     be32(card->chip.hca.entry_sizes) & HERMON_HCA_CQE64);
}

enum hermon_status cmd_sw2hw_cq(struct card *card, struct command *cmd)
{
	enum hermon_status status = queue_check(card, T_CQC, HERMON_CMPT_CQ, cmd->in_mod);
	const struct hermon_cqc *ctx = (void *)cmd->mailbox;
	unsigned int state = FIELD_GET(HERMON_CQC_STATE, be32(ctx->flags));
	struct cq cq = {
		.card = card,
		.ctx = *ctx,
		.cqn = cmd->in_mod,
		.uar = be32(ctx->size_uar) & HERMON_24BIT,
		.eqn = ctx->eqn,
		.db_addr = be64(ctx->db_addr),
		.timestamps = be32(ctx->flags) & HERMON_CQC_TIMESTAMPS,
		.period_us = be16(ctx->period_us),
		.max_count = be16(ctx->max_count),
		.timer = { .loop = card->loop, .fire = cq_fire },
	};

	if (status)
		return status;
	if (cq_find(card, cq.cqn))
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names a CQ that exists");
	if (!card->chip.eqs[cq.eqn])
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "eqn %u names no EQ", cq.eqn);
	if ((be32(ctx->flags) & ~(HERMON_CQC_TIMESTAMPS | HERMON_CQC_STATE)) ||
	    (state && state != HERMON_CQ_FIRED))
		return bad_param(card, "flags %#x is not supported", be32(ctx->flags));
	if (!check_db_record(card, ctx->db_addr, sizeof(struct hermon_cq_db), true) ||
	    !read_ring(card, ctx, &cq.ring))
		return HERMON_STAT_BAD_PARAM;
	if (cmd->op_mod != HERMON_SW2HW_CQ_PREFILLED)
		out_ring_clear(card, &cq.ring, card->model->cq_filler);
	queue_hold(card, T_CQC, HERMON_CMPT_CQ, cq.cqn, 1);
	eq_hold(card, cq.eqn, 1);
	card->chip.cqs[cq.cqn] = memcpy(xmalloc(sizeof(cq)), &cq, sizeof(cq));
	return HERMON_STAT_OK;
}

bool cq_use_for_ethernet(struct card *card, u32 cqn)
{
	struct cq *cq = cq_find(card, cqn);

	cq->ethernet = true;
	return cq->timestamps;
}

void cq_hold(struct card *card, u32 cqn, int change)
{
	if (cq_find(card, cqn))
		cq_find(card, cqn)->users += change;
}

static void cq_release(struct cq *cq)
{
	mtt_release(cq->card, &cq->ring.span.mtts);
	queue_hold(cq->card, T_CQC, HERMON_CMPT_CQ, cq->cqn, -1);
	eq_hold(cq->card, cq->eqn, -1);
	timer_stop(&cq->timer);
	cq->card->chip.cqs[cq->cqn] = NULL;
	free(cq);
}

static void cq_fill_context(const struct cq *cq, struct hermon_cqc *out)
{
	*out = cq->ctx;
	be32_replace(&out->flags, HERMON_CQC_STATUS, FIELD_PREP(HERMON_CQC_STATUS, cq->failure));
	out->period_us = to_be16(cq->period_us);
	out->max_count = to_be16(cq->max_count);
}

enum hermon_status cmd_hw2sw_cq(struct card *card, struct command *cmd)
{
	struct cq *cq = cq_find(card, cmd->in_mod);

	if (!cq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no CQ");
	if (cq->users > 0)
		violate(card, V_STILL_IN_USE, "CQ %#x is destroyed while a QP or SRQ uses it",
			cq->cqn);
	if (card->faults.late_events)
		cq_fire(&cq->timer);
	cq_fill_context(cq, (void *)cmd->mailbox);
	cq_release(cq);
	return queue_check(card, T_CQC, HERMON_CMPT_CQ, cmd->in_mod);
}

enum hermon_status cmd_query_cq(struct card *card, struct command *cmd)
{
	const struct cq *cq = cq_find(card, cmd->in_mod);

	if (!cq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no CQ");
	cq_fill_context(cq, (void *)cmd->mailbox);
	return HERMON_STAT_OK;
}

/*
 * Ends the old ring with a resize CQE, and swaps it with @ring. Software copies the unread CQEs.
 * The producer and consumer indices carry on in the new ring.
 */
static enum hermon_status change_ring(struct cq *cq, struct out_ring *ring)
{
	struct hermon_cqe resize_cqe = { .owner_op = HERMON_CQE_OP_RESIZE };
	struct out_ring old;
	u32 unread;

	if (cq->failure || !count_unread(cq, &unread))
		return refuse(cq->card, HERMON_STAT_BAD_RES_STATE, "in_mod names a failed CQ");
	if (unread >= MIN(ring->entries, cq->ring.entries))
		return refuse(cq->card, HERMON_STAT_TOO_SMALL,
			      "log_entries leaves no room for %u unread CQEs", unread);
	ring->prod_index = cq->ring.prod_index + 1;
	if (!out_ring_clear(cq->card, ring, 0) || !cq_put(cq, &resize_cqe))
		return refuse(cq->card, HERMON_STAT_INTERNAL, "a ring cannot be written");
	cq->resized_at = ring->prod_index - unread;
	old = cq->ring;
	cq->ring = *ring;
	*ring = old;
	/* The resize CQE takes one index, so software copies unread CQE n to n + 1. */
	cq->solicited_end++;
	return HERMON_STAT_OK;
}

static enum hermon_status cq_resize(struct cq *cq, const struct hermon_cqc *ctx)
{
	enum hermon_status status;
	struct out_ring ring;

	if (!read_ring(cq->card, ctx, &ring))
		return HERMON_STAT_BAD_PARAM;
	status = change_ring(cq, &ring);
	if (!status) {
		cq->ctx.ring = ctx->ring;
		cq->ctx.page_offset = ctx->page_offset;
		be32_replace(&cq->ctx.size_uar, HERMON_CQC_LOG_ENTRIES, be32(ctx->size_uar));
	}
	/* Software may free the old ring once it sees the resize CQE, so do not check its MTTs. */
	mtt_forget(cq->card, &ring.span.mtts);
	return status;
}

enum hermon_status cmd_modify_cq(struct card *card, struct command *cmd)
{
	const struct hermon_cqc *ctx = (void *)cmd->mailbox;
	struct cq *cq = cq_find(card, cmd->in_mod);

	if (!cq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no CQ");
	if (cmd->op_mod == HERMON_MODIFY_CQ_RESIZE)
		return cq_resize(cq, ctx);
	cq->period_us = be16(ctx->period_us);
	cq->max_count = be16(ctx->max_count);
	return HERMON_STAT_OK;
}

void cq_release_all(struct card *card)
{
	for (u32 cqn = 0; cqn < card->chip.tables[T_CQC].entries; cqn++)
		if (card->chip.cqs[cqn])
			cq_release(card->chip.cqs[cqn]);
	free(card->chip.cqs);
}
