// SPDX-License-Identifier: GPL-2.0-only
/* Event queues. An armed EQ that holds an entry is disarmed, and interrupts. */
#include "chip.h"

#define LINGER_ONCE_IN	16
#define MAX_LINGER_US	400

/* Without system EQs, mlx4 declares no more than this. */
#define MAX_PLAIN_EQS	128
/* mlx4 and illumos use the host's page, which is 64 KiB at most. */
#define MAX_EQ_PAGE_SHIFT	16

struct eq {
	struct card *card;
	struct timer fire_timer;
	struct hermon_eqc ctx;
	struct out_ring ring;
	u32 consumer;
	int cqs;
	bool armed, overrun;
};

static struct eq *eq_find(struct card *card, u32 eqn)
{
	return eqn < MAX_EQS ? card->chip.eqs[eqn] : NULL;
}

static u32 backlog(const struct eq *eq)
{
	return (eq->ring.producer - eq->consumer) & HERMON_24BIT;
}

/* With overrun-ignore, the card never looks at the consumer counter before it writes. */
static bool is_full(const struct eq *eq)
{
	return !(be32(eq->ctx.flags) & HERMON_EQC_OVERRUN_IGNORE) &&
	       backlog(eq) >= eq->ring.entries - 1;
}

static void fire(struct timer *timer)
{
	struct eq *eq = container_of(timer, struct eq, fire_timer);

	eq->armed = false;
	pci_interrupt(eq->card, eq->ctx.vector);
}

/*
 * Software can see an entry before the card has disarmed the EQ. If it consumes the entry and
 * arms the EQ in between, that arming is lost, and the interrupt finds an empty, disarmed EQ.
 */
static void interrupt_if_due(struct eq *eq)
{
	if (!eq->armed || !backlog(eq) || eq->fire_timer.pending)
		return;
	if (unkind_once_in(LINGER_ONCE_IN))
		timer_start(&eq->fire_timer, (1 + temper_below(MAX_LINGER_US)) * NS_PER_US);
	else
		fire(&eq->fire_timer);
}

void eq_doorbell(struct card *card, unsigned int eqn, u32 value)
{
	struct eq *eq = eq_find(card, eqn);

	if (!eq) {
		violate(card, V_EQ_GONE, "a doorbell rings for EQ %u, which the card does not have",
			eqn);
		return;
	}
	if (((value - eq->consumer) & HERMON_24BIT) > backlog(eq))
		violate(card, V_COUNTER_AHEAD, "EQ %u is told of entries that it has not made",
			eqn);
	eq->consumer = value & HERMON_24BIT;
	eq->armed |= !!(value & HERMON_EQ_DB_ARM);
	interrupt_if_due(eq);
}

void eq_post(struct card *card, unsigned int eqn, struct hermon_eqe *eqe)
{
	struct eq *eq = eq_find(card, eqn);

	if (!eq) {
		violate(card, V_STILL_IN_USE, "event %#x is for EQ %u, which is gone",
			eqe->type, eqn);
	} else if (!eq->overrun && is_full(eq)) {
		violate(card, V_QUEUE_FULL, "EQ %u has overrun, and stops", eqn);
		eq->overrun = true;
	} else if (card->faults.events_blank) {
		eq->ring.producer++;
		interrupt_if_due(eq);
	} else if (!eq->overrun && out_ring_put(card, &eq->ring, eqe)) {
		interrupt_if_due(eq);
	}
}

/* Events other than completions go where MAP_EQ said, or nowhere. */
void event_post(struct card *card, struct hermon_eqe *eqe)
{
	if (card->chip.mapped_events & BIT_ULL(eqe->type))
		eq_post(card, card->chip.event_eq[eqe->type], eqe);
}

void event_for_queue(struct card *card, enum hermon_event type, u32 number)
{
	struct hermon_eqe eqe = { .type = type, .queue.number = to_be32(number) };

	event_post(card, &eqe);
}

enum hermon_status cmd_sw2hw_eq(struct card *card, struct command *cmd)
{
	enum hermon_status status = queue_check(card, T_EQC, HERMON_CMPT_EQ, cmd->in_mod);
	bool wide = be32(card->chip.hca.entry_sizes) & HERMON_HCA_EQE64;
	const struct hermon_eqc *ctx = (void *)cmd->box;
	unsigned int state = FIELD_GET(HERMON_EQC_STATE, be32(ctx->flags));
	struct eq eq = { .card = card, .ctx = *ctx, .fire_timer.fire = fire };

	if (status)
		return status;
	if (cmd->in_mod >= MAX_EQS)
		return refuse(card, HERMON_STAT_BAD_INDEX, "in_mod is more than a CQ could name");
	if (cmd->in_mod / HERMON_EQS_PER_UAR < nibble_hi(card->cap.rsvd_uars))
		return refuse(card, HERMON_STAT_BAD_RESOURCE,
			      "in_mod names an EQ whose doorbell is in one of firmware's UARs");
	if (eq_find(card, cmd->in_mod))
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names an EQ that exists");
	if (state != HERMON_EQ_ARMED && state != HERMON_EQ_FIRED)
		return bad_param(card, "flags %#x has no state that an EQ can start in",
				 be32(ctx->flags));
	if (ctx->vector >= card_vectors(card))
		return bad_param(card, "vector %u is past the MSI-X table", ctx->vector);
	if (!out_ring_init(card, &eq.ring, &ctx->ring, ctx->page_offset, ctx->log_entries, wide))
		return HERMON_STAT_BAD_PARAM;
	if (cmd->in_mod >= MAX_PLAIN_EQS && !system_eqs(card))
		violate(card, V_EQ_NUMBER, "EQ %u, on firmware without system EQs", cmd->in_mod);
	check_page_size(card, &eq.ring.span, MAX_EQ_PAGE_SHIFT);
	eq.armed = state == HERMON_EQ_ARMED;
	out_ring_clear(card, &eq.ring, 0);
	queue_hold(card, T_EQC, HERMON_CMPT_EQ, cmd->in_mod, 1);
	card->chip.eqs[cmd->in_mod] = memcpy(xmalloc(sizeof(eq)), &eq, sizeof(eq));
	return HERMON_STAT_OK;
}

void eq_hold(struct card *card, unsigned int eqn, int change)
{
	if (eq_find(card, eqn))
		eq_find(card, eqn)->cqs += change;
}

static void release(struct card *card, unsigned int eqn)
{
	timer_stop(&card->chip.eqs[eqn]->fire_timer);
	mtt_release(card, &card->chip.eqs[eqn]->ring.span.mtts);
	queue_hold(card, T_EQC, HERMON_CMPT_EQ, eqn, -1);
	free(card->chip.eqs[eqn]);
	card->chip.eqs[eqn] = NULL;
}

enum hermon_status cmd_hw2sw_eq(struct card *card, struct command *cmd)
{
	if (!eq_find(card, cmd->in_mod))
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no EQ");
	if (eq_find(card, cmd->in_mod)->cqs > 0)
		violate(card, V_STILL_IN_USE, "EQ %u goes before its CQs", cmd->in_mod);
	release(card, cmd->in_mod);
	return HERMON_STAT_OK;
}

enum hermon_status cmd_query_eq(struct card *card, struct command *cmd)
{
	const struct eq *eq = eq_find(card, cmd->in_mod);
	struct hermon_eqc *out = (void *)cmd->box;

	if (!eq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no EQ");
	*out = eq->ctx;
	be32_replace(&out->flags, HERMON_EQC_STATE,
		     FIELD_PREP(HERMON_EQC_STATE, eq->armed ? HERMON_EQ_ARMED : HERMON_EQ_FIRED));
	out->consumer_counter = to_be32(eq->consumer);
	out->producer_counter = to_be32(eq->ring.producer & HERMON_24BIT);
	return HERMON_STAT_OK;
}

enum hermon_status cmd_map_eq(struct card *card, struct command *cmd)
{
	u32 eqn = cmd->in_mod & ~HERMON_MAP_EQ_UNMAP;

	if (!eq_find(card, eqn))
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no EQ");
	if (cmd->in_mod & HERMON_MAP_EQ_UNMAP) {
		card->chip.mapped_events &= ~cmd->in;
		return HERMON_STAT_OK;
	}
	card->chip.mapped_events |= cmd->in;
	for (int type = 0; type < HERMON_EVENT_TYPES; type++)
		if (cmd->in & BIT_ULL(type))
			card->chip.event_eq[type] = eqn;
	return HERMON_STAT_OK;
}

void eq_release_all(struct card *card)
{
	for (int eqn = 0; eqn < MAX_EQS; eqn++)
		if (card->chip.eqs[eqn])
			release(card, eqn);
	card->chip.mapped_events = 0;
	card->chip.line = false;
}
