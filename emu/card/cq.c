// SPDX-License-Identifier: GPL-2.0-only
/* Completion queues: arming, moderation, overrun and resizing. */
#include "chip.h"

struct cq {
	struct card *card;
	struct hermon_cqc ctx;		/* as it was handed over, for QUERY_CQ */
	u32 cqn, uar;
	u8 eqn;
	u64 record;
	struct out_ring ring;
	bool timestamps;
	u8 failure;			/* the status that QUERY_CQ reports, or 0 */
	u32 resized_at;			/* the consumer counter at the last resize, plus one */
	int users;			/* QPs and SRQs */

	unsigned int armed;		/* the command of the last arming, or 0 */
	unsigned int sequence;		/* of that arming */
	unsigned int fired_sequence;
	u32 solicited_end;		/* the producer counter after the last solicited CQE */

	u16 period_us, max_count;
	u32 held;			/* CQEs whose event moderation is holding back */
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

static void fire(struct timer *timer)
{
	struct cq *cq = container_of(timer, struct cq, timer);
	struct hermon_eqe eqe = { .type = HERMON_EV_COMPLETION, .queue.number = to_be32(cq->cqn) };

	timer_stop(&cq->timer);
	cq->held = 0;
	cq->armed = 0;
	cq->fired_sequence = cq->sequence;
	eq_post(cq->card, cq->eqn, &eqe);
}

static void notify(struct cq *cq, u32 cqes)
{
	cq->held += cqes;
	if (!cq->period_us || (cq->max_count && cq->held >= cq->max_count))
		fire(&cq->timer);
	else if (!cq->timer.pending)
		timer_start(&cq->timer, cq->period_us * NS_PER_US);
}

/* The doorbell may have waited on its way, so the record can be newer than it, but not older. */
static void check_arm_record(struct cq *cq, u32 command)
{
	struct hermon_cq_db record;
	u32 lead;

	if (!dma_read(cq->card, cq->record, &record, sizeof(record)))
		return;
	lead = FIELD_GET(HERMON_CQ_ARM_SEQ, (be32(record.arm) & HERMON_CQ_ARM_SEQ) -
					    (command & HERMON_CQ_ARM_SEQ));
	if (!(be32(record.arm) & HERMON_CQ_ARM_CMD) || lead == 3)
		violate(cq->card, V_RECORD_STALE, "CQ %#x is armed before its record says so",
			cq->cqn);
}

void cq_doorbell(struct card *card, u32 uar, u32 command, u32 consumer)
{
	unsigned int kind = FIELD_GET(HERMON_CQ_ARM_CMD, command);
	struct cq *cq = cq_find(card, command & HERMON_24BIT);
	u32 unread, solicited;

	/* When a device goes, ib_core destroys a process's queues before it unmaps its UAR. */
	if (!cq)
		return;
	if (cq->uar != uar || (kind != HERMON_CQ_ARM_ANY && kind != HERMON_CQ_ARM_SOLICITED)) {
		violate(card, V_FOREIGN_UAR, "UAR %u may not ring CQ doorbell %#x", uar, command);
		return;
	}
	check_arm_record(cq, command);
	/* Software has not yet seen the event that answered this sequence number. */
	if (FIELD_GET(HERMON_CQ_ARM_SEQ, command) == cq->fired_sequence)
		return;
	cq->sequence = FIELD_GET(HERMON_CQ_ARM_SEQ, command);
	cq->armed = MAX(cq->armed, kind);

	unread = (cq->ring.producer - consumer) & HERMON_24BIT;
	solicited = (cq->solicited_end - consumer) & HERMON_24BIT;
	if (unread && (cq->armed == HERMON_CQ_ARM_ANY || (solicited && solicited <= unread))) {
		cq->held = 0;
		notify(cq, unread);
	}
}

static bool fail(struct cq *cq, u8 syndrome)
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
	__be32 consumer;

	if (!dma_read(cq->card, cq->record, &consumer, sizeof(consumer)))
		return fail(cq, HERMON_CQ_ERR_ACCESS);
	*unread = (cq->ring.producer - be32(consumer)) & HERMON_24BIT;
	return true;
}

bool cq_is_half_empty(struct card *card, u32 cqn)
{
	struct cq *cq = cq_find(card, cqn);
	u32 unread;

	return cq && !cq->failure && count_unread(cq, &unread) && unread < cq->ring.entries / 2;
}

static bool put(struct cq *cq, const struct hermon_cqe *cqe)
{
	u32 unread;

	if (cq->failure || !count_unread(cq, &unread))
		return false;
	/* After a resize, mlx4's record goes on counting the marker until the next poll. */
	if (unread == cq->ring.entries - 1 && cqe->owner_op != HERMON_CQE_OP_RESIZE &&
	    cq->ring.producer - unread + 1 != cq->resized_at)
		violate(cq->card, V_QUEUE_FULL, "CQ %#x is filled to its last slot", cq->cqn);
	if (unread > cq->ring.entries)
		violate(cq->card, V_COUNTER_AHEAD, "the record of CQ %#x is past its entries",
			cq->cqn);
	if (unread >= cq->ring.entries)
		return fail(cq, HERMON_CQ_ERR_OVERRUN);
	return out_ring_put(cq->card, &cq->ring, cqe) || fail(cq, HERMON_CQ_ERR_ACCESS);
}

bool cq_post(struct card *card, u32 cqn, struct hermon_cqe *cqe, bool solicited)
{
	struct cq *cq = cq_find(card, cqn);

	if (!cq) {
		violate(card, V_STILL_IN_USE, "QP %#x completes to CQ %#x, which is gone",
			be32(cqe->qpn), cqn);
		return false;
	}
	if (cq->timestamps) {
		u64 clock = chip_clock(card);

		cqe->sl_slid = to_be32(clock >> 16);
		store_be(cqe->clock_lo, 2, clock);
	}
	if (!put(cq, cqe))
		return false;

	solicited |= (cqe->owner_op & HERMON_CQE_OP) == HERMON_CQE_OP_ERROR;
	if (solicited)
		cq->solicited_end = cq->ring.producer;
	if (cq->armed == HERMON_CQ_ARM_ANY || (cq->armed && solicited))
		notify(cq, 1);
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
	const struct hermon_cqc *ctx = (void *)cmd->box;
	unsigned int state = FIELD_GET(HERMON_CQC_STATE, be32(ctx->flags));
	struct cq cq = {
		.card = card,
		.ctx = *ctx,
		.cqn = cmd->in_mod,
		.uar = be32(ctx->size_uar) & HERMON_24BIT,
		.eqn = ctx->eqn,
		.record = be64(ctx->db_addr),
		.timestamps = be32(ctx->flags) & HERMON_CQC_TIMESTAMPS,
		.period_us = be16(ctx->period_us),
		.max_count = be16(ctx->max_count),
		.timer.fire = fire,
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
	if (!check_record(card, ctx->db_addr, sizeof(struct hermon_cq_db)) ||
	    !read_ring(card, ctx, &cq.ring))
		return HERMON_STAT_BAD_PARAM;
	if (cmd->op_mod != HERMON_SW2HW_CQ_PREFILLED)
		out_ring_clear(card, &cq.ring, card->model->cq_filler);
	queue_hold(card, T_CQC, HERMON_CMPT_CQ, cq.cqn, 1);
	eq_hold(card, cq.eqn, 1);
	card->chip.cqs[cq.cqn] = memcpy(xmalloc(sizeof(cq)), &cq, sizeof(cq));
	return HERMON_STAT_OK;
}

void cq_hold(struct card *card, u32 cqn, int change)
{
	if (cq_find(card, cqn))
		cq_find(card, cqn)->users += change;
}

static void release(struct cq *cq)
{
	mtt_release(cq->card, &cq->ring.span.mtts);
	queue_hold(cq->card, T_CQC, HERMON_CMPT_CQ, cq->cqn, -1);
	eq_hold(cq->card, cq->eqn, -1);
	timer_stop(&cq->timer);
	cq->card->chip.cqs[cq->cqn] = NULL;
	free(cq);
}

static void describe(const struct cq *cq, struct hermon_cqc *out)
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
		violate(card, V_STILL_IN_USE, "CQ %#x goes before a QP or SRQ that has it",
			cq->cqn);
	if (card->faults.late_events)
		fire(&cq->timer);
	describe(cq, (void *)cmd->box);
	release(cq);
	return queue_check(card, T_CQC, HERMON_CMPT_CQ, cmd->in_mod);
}

enum hermon_status cmd_query_cq(struct card *card, struct command *cmd)
{
	const struct cq *cq = cq_find(card, cmd->in_mod);

	if (!cq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no CQ");
	describe(cq, (void *)cmd->box);
	return HERMON_STAT_OK;
}

/* A last CQE ends the old ring. Software moves what is unread; counting goes on. */
static enum hermon_status change_ring(struct cq *cq, struct out_ring *ring)
{
	struct hermon_cqe marker = { .owner_op = HERMON_CQE_OP_RESIZE };
	struct out_ring old;
	u32 unread;

	if (cq->failure || !count_unread(cq, &unread))
		return refuse(cq->card, HERMON_STAT_BAD_RES_STATE, "in_mod names a failed CQ");
	if (unread >= MIN(ring->entries, cq->ring.entries))
		return refuse(cq->card, HERMON_STAT_TOO_SMALL,
			      "log_entries leaves no room for %u unread CQEs", unread);
	ring->producer = cq->ring.producer + 1;
	if (!out_ring_clear(cq->card, ring, 0) || !put(cq, &marker))
		return refuse(cq->card, HERMON_STAT_INTERNAL, "a ring cannot be written");
	cq->resized_at = ring->producer - unread;
	old = cq->ring;
	cq->ring = *ring;
	*ring = old;
	/* What is unread moves up by one, into the place of the marker. */
	cq->solicited_end++;
	return HERMON_STAT_OK;
}

static enum hermon_status resize(struct cq *cq, const struct hermon_cqc *ctx)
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
	/* Software may free the old ring as soon as it sees the marker, so that is not compared. */
	mtt_forget(cq->card, &ring.span.mtts);
	return status;
}

enum hermon_status cmd_modify_cq(struct card *card, struct command *cmd)
{
	const struct hermon_cqc *ctx = (void *)cmd->box;
	struct cq *cq = cq_find(card, cmd->in_mod);

	if (!cq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no CQ");
	if (cmd->op_mod == HERMON_MODIFY_CQ_RESIZE)
		return resize(cq, ctx);
	cq->period_us = be16(ctx->period_us);
	cq->max_count = be16(ctx->max_count);
	return HERMON_STAT_OK;
}

void cq_release_all(struct card *card)
{
	for (u32 cqn = 0; cqn < card->chip.tables[T_CQC].entries; cqn++)
		if (card->chip.cqs[cqn])
			release(card->chip.cqs[cqn]);
	free(card->chip.cqs);
}
