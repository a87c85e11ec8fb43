// SPDX-License-Identifier: GPL-2.0-only
/* Event queues. When an armed EQ holds an unread EQE, the card disarms it and interrupts. */
#include "emu/base/loop.h"
#include "emu/card/check/stress.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/mtt.h"
#include "emu/card/mem/table.h"
#include "emu/card/pci/config.h"
#include "emu/card/pci/irq.h"
#include "emu/card/queue/buffer.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/out_ring.h"
#include "emu/ib/mad.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/regs.h"
#include "hw/ring.h"

#define DELAY_ONCE_IN	16
#define MAX_DELAY_US	400

/* On firmware without system EQs, mlx4 declares at most this many EQs. */
#define MAX_PLAIN_EQS	128
/* mlx4 and illumos build an EQ from the host's pages, which have at most 64 KiB. */
#define MAX_EQ_PAGE_SHIFT	16

struct eq {
	struct card *card;
	struct timer fire_timer;
	struct hermon_eqc ctx;
	struct out_ring ring;
	u32 cons_index;
	int cqs;
	bool armed, overrun;
};

static struct eq *eq_find(struct card *card, u32 eqn)
{
	return eqn < MAX_EQS ? card->chip.eqs[eqn] : NULL;
}

static u32 eq_unread(const struct eq *eq)
{
	return (eq->ring.prod_index - eq->cons_index) & HERMON_24BIT;
}

/* With overrun-ignore, the card does not check the consumer index before it writes. */
static bool eq_is_full(const struct eq *eq)
{
	return !(be32(eq->ctx.flags) & HERMON_EQC_OVERRUN_IGNORE) &&
	       eq_unread(eq) >= eq->ring.entries - 1;
}

static void eq_fire(struct timer *timer)
{
	struct eq *eq = container_of(timer, struct eq, fire_timer);

	eq->armed = false;
	pci_interrupt(eq->card, eq->ctx.vector);
}

/*
 * Under stress, time may pass between writing an EQE and disarming the EQ. If software consumes
 * the EQE and arms the EQ in between, that arm request is lost, and the interrupt handler finds an
 * EQ that is empty and disarmed.
 */
static void interrupt_if_due(struct eq *eq)
{
	if (!eq->armed || !eq_unread(eq) || eq->fire_timer.pending)
		return;
	if (stress_once_in(eq->card, DELAY_ONCE_IN))
		timer_start(&eq->fire_timer,
			    (1 + stress_below(eq->card, MAX_DELAY_US)) * NS_PER_US);
	else
		eq_fire(&eq->fire_timer);
}

void eq_doorbell(struct card *card, unsigned int eqn, u32 value)
{
	struct eq *eq = eq_find(card, eqn);

	if (!eq) {
		violate(card, V_EQ_GONE, "a doorbell rings for EQ %u, which the card does not have",
			eqn);
		return;
	}
	if (((value - eq->cons_index) & HERMON_24BIT) > eq_unread(eq))
		violate(card, V_COUNTER_AHEAD,
			"the consumer index of EQ %u is ahead of its producer index", eqn);
	eq->cons_index = value & HERMON_24BIT;
	eq->armed |= !!(value & HERMON_EQ_DB_ARM);
	interrupt_if_due(eq);
}

void eq_post(struct card *card, unsigned int eqn, struct hermon_eqe *eqe)
{
	struct eq *eq = eq_find(card, eqn);

	if (!eq) {
		violate(card, V_STILL_IN_USE, "event %#x is for EQ %u, which does not exist",
			eqe->type, eqn);
	} else if (!eq->overrun && eq_is_full(eq)) {
		violate(card, V_QUEUE_FULL, "EQ %u has overrun, and stops", eqn);
		eq->overrun = true;
	} else if (card->faults.events_blank) {
		eq->ring.prod_index++;
		interrupt_if_due(eq);
	} else if (!eq->overrun && out_ring_put(card, &eq->ring, eqe)) {
		interrupt_if_due(eq);
	}
}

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
	const struct hermon_eqc *ctx = (void *)cmd->mailbox;
	unsigned int state = FIELD_GET(HERMON_EQC_STATE, be32(ctx->flags));
	struct eq eq = {
		.card = card,
		.ctx = *ctx,
		.fire_timer = { .loop = card->loop, .fire = eq_fire },
	};

	if (status)
		return status;
	if (cmd->in_mod >= MAX_EQS)
		return refuse(card, HERMON_STAT_BAD_INDEX,
			      "in_mod is above 255, the highest EQ that a CQ can name");
	if (cmd->in_mod / HERMON_EQS_PER_UAR < nibble_hi(card->cap.rsvd_uars))
		return refuse(card, HERMON_STAT_BAD_RESOURCE,
			      "in_mod names an EQ whose doorbell is in one of firmware's UARs");
	if (eq_find(card, cmd->in_mod))
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names an EQ that exists");
	if (state != HERMON_EQ_ARMED && state != HERMON_EQ_FIRED)
		return bad_param(card, "the state in flags %#x is neither armed nor fired",
				 be32(ctx->flags));
	if (ctx->vector >= pci_vectors(card))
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

static void eq_release(struct card *card, unsigned int eqn)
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
		violate(card, V_STILL_IN_USE, "EQ %u is destroyed while a CQ uses it", cmd->in_mod);
	eq_release(card, cmd->in_mod);
	return HERMON_STAT_OK;
}

enum hermon_status cmd_query_eq(struct card *card, struct command *cmd)
{
	const struct eq *eq = eq_find(card, cmd->in_mod);
	struct hermon_eqc *out = (void *)cmd->mailbox;

	if (!eq)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no EQ");
	*out = eq->ctx;
	be32_replace(&out->flags, HERMON_EQC_STATE,
		     FIELD_PREP(HERMON_EQC_STATE, eq->armed ? HERMON_EQ_ARMED : HERMON_EQ_FIRED));
	out->consumer_counter = to_be32(eq->cons_index);
	out->producer_counter = to_be32(eq->ring.prod_index & HERMON_24BIT);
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
			eq_release(card, eqn);
	card->chip.mapped_events = 0;
	card->chip.intx = false;
}
