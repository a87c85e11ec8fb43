// SPDX-License-Identifier: GPL-2.0-only
/* The UAR BAR: doorbell pages, and the BlueFlame pages that follow them. */
#include "emu/base/loop.h"
#include "emu/card/check/trace.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/queue/cq.h"
#include "emu/card/queue/eq.h"
#include "emu/card/queue/prefetch.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/uar.h"
#include "emu/card/queue/wqe.h"
#include "hw/cmd.h"
#include "hw/regs.h"
#include "hw/ring.h"

/* A BlueFlame register is two buffers, which software uses in turn. */
struct blueflame {
	bool used;
	u32 start, filled;		/* of the write that is under way, or of the last one */
};

/* CQ doorbells and BlueFlame writes take several stores. This is a UAR's state between them. */
struct uar {
	bool cq_half_written;
	u32 cq_command;

	struct blueflame registers[HERMON_PAGE_SIZE / (2 * HERMON_WQEBB_SIZE)];
	u8 page[HERMON_PAGE_SIZE];	/* what has been written to the BlueFlame page */
};

static u32 uar_count(const struct card *card)
{
	return BIT(MIN(card->cap.log_uar_mib & HERMON_LOG6, 8) + 20 - HERMON_PAGE_SHIFT);
}

static struct uar *uar_state(struct card *card, u32 number)
{
	struct chip *chip = &card->chip;

	if (!chip->uars)
		chip->uars = xcalloc(uar_count(card), sizeof(*chip->uars));
	if (!chip->uars[number])
		chip->uars[number] = xcalloc(1, sizeof(**chip->uars));
	return chip->uars[number];
}

void uar_reset_blueflame(struct card *card, u32 number)
{
	bool exists = card->chip.uars && number < uar_count(card);
	struct uar *uar = exists ? card->chip.uars[number] : NULL;

	for (size_t i = 0; uar && i < ARRAY_SIZE(uar->registers); i++)
		uar->registers[i].used = false;
}

void uar_release_all(struct card *card)
{
	for (u32 n = 0; card->chip.uars && n < uar_count(card); n++)
		free(card->chip.uars[n]);
	free(card->chip.uars);
	card->chip.uars = NULL;
}

static void ethernet_doorbell(struct qp *qp)
{
	enum send_stall *stall = &qp->card->faults.send_stall;

	qp->req.rung = true;
	if (*stall == STALL_NEVER)
		return;
	qp->req.stalled = true;
	if (*stall == STALL_ONCE)
		*stall = STALL_NEVER;
}

static void qp_doorbell(struct card *card, u32 uar, u32 qpn)
{
	struct qp *qp = qp_find(card, qpn);

	if (!qp)
		return;
	if ((be32(qp->ctx.uar) & HERMON_24BIT) != uar) {
		violate(card, V_FOREIGN_UAR, "UAR %u may not ring for QP %#x", uar, qpn);
		return;
	}
	if (qp->is_ethernet)
		ethernet_doorbell(qp);
	task_queue(&qp->task);
}

static void qp_blueflame(struct card *card, u32 uar, u32 qpn, const u8 *copy, size_t size)
{
	u32 n = FIELD_GET(HERMON_WQE_BF_INDEX, load_be(copy, 4));
	struct qp *qp = qp_find(card, qpn);

	/* Compare only a WQE that is not fetched yet. After that, software may reuse its slot. */
	if (qp && (u16)(n - qp->req.fetched) < qp->sq.wqes && sq_slot_differs(qp, n, copy, size))
		violate(card, V_BLUEFLAME,
			"the WQE written for QP %#x differs from that in its ring", qpn);
	/* In an Ethernet WQE, the QPN lies where the card looks for a tag to insert. */
	if (qp && qp->is_ethernet &&
	    (FIELD_PREP(HERMON_WQE_BF_QPN, qpn) &
	     (HERMON_WQE_INSERT_CTAG | HERMON_WQE_INSERT_STAG)))
		violate(card, V_BLUEFLAME, "Ethernet QP %#x has bit 6 or 7 in its number", qpn);
	if (qp && qp_has_long_wqes(qp) &&
	    n % qp->sq.wqes + DIV_ROUND_UP(size, HERMON_WQEBB_SIZE) > qp->sq.wqes)
		violate(card, V_BLUEFLAME, "the WQE written for QP %#x wraps around its ring", qpn);
	qp_doorbell(card, uar, qpn);
}

static void write_cq_half(struct card *card, u32 number, bool second, u32 value)
{
	struct uar *uar = uar_state(card, number);

	if (uar->cq_half_written != second)
		violate(card, V_DOORBELL_HALVES,
			"UAR %u: the same dword of the CQ doorbell is written twice in a row",
			number);
	else if (second)
		cq_doorbell(card, number, uar->cq_command, value);
	uar->cq_half_written = !second;
	uar->cq_command = value;
}

static void write_doorbell(struct card *card, u32 uar, u32 offset, u32 value)
{
	u32 eq = (offset - HERMON_UAR_EQ) / HERMON_EQ_DB_STRIDE;

	trace_doorbell(card, uar, offset, value);
	if (offset == HERMON_UAR_SEND)
		qp_doorbell(card, uar, FIELD_GET(HERMON_SEND_DB_QPN, value));
	else if (offset == HERMON_UAR_CQ || offset == HERMON_UAR_CQ + 4)
		write_cq_half(card, uar, offset != HERMON_UAR_CQ, value);
	else if (eq < HERMON_EQS_PER_UAR && !(offset % HERMON_EQ_DB_STRIDE))
		eq_doorbell(card, uar * HERMON_EQS_PER_UAR + eq, value);
	else
		violate(card, V_UNKNOWN_REGISTER, "offset %#x of UAR %u is not a doorbell",
			offset, uar);
}

/*
 * A card may ignore a BlueFlame copy and fetch the WQE from the ring. The emulator always does,
 * after comparing the two.
 */
static void write_blueflame(struct card *card, u32 number, u32 offset, u32 value)
{
	u32 half = MAX(BIT(card->cap.log_bf_reg_size & HERMON_LOG5) / 2, HERMON_WQEBB_SIZE);
	struct uar *uar = uar_state(card, number);
	struct blueflame *reg = &uar->registers[offset / half / 2];
	u32 word, size;

	if (offset % half == 0) {
		if (reg->used && (reg->filled || reg->start == offset))
			violate(card, V_BLUEFLAME, "UAR %u: %s", number, reg->filled ?
				"the previous write ended inside a WQEBB or a WQE" :
				"the same buffer is used twice in a row");
		*reg = (struct blueflame) { .used = true, .start = offset };
	} else if (offset != reg->start + reg->filled) {
		violate(card, V_BLUEFLAME, "UAR %u: the store at %#x is out of order",
			number, offset);
		return;
	}
	store_be(uar->page + offset, 4, value);
	reg->filled += 4;
	if (reg->filled % HERMON_WQEBB_SIZE)
		return;
	word = load_be(uar->page + reg->start + offsetof(struct hermon_ctrl_seg, size), 4);
	size = FIELD_GET(HERMON_WQE_SEGS, word) * HERMON_SEG_SIZE;
	if (reg->filled < size)
		return;
	trace_doorbell(card, number, TRACE_BLUEFLAME, reg->filled);
	reg->filled = 0;
	qp_blueflame(card, number, FIELD_GET(HERMON_WQE_BF_QPN, word), uar->page + reg->start,
		     size);
}

void uar_bar_write(struct card *card, u32 offset, u32 value)
{
	u32 page = offset / HERMON_PAGE_SIZE, uars = uar_count(card);

	card->chip.uar_written = true;
	/* Not a violation: a process may still ring doorbells after its card has been reset. */
	if (card->chip.state != FW_READY || card->chip.catas)
		return;
	if (page < uars)
		write_doorbell(card, page, offset % HERMON_PAGE_SIZE, value);
	else if (page < 2 * uars && (card->cap.blueflame & HERMON_DEV_CAP_BLUEFLAME))
		write_blueflame(card, page - uars, offset % HERMON_PAGE_SIZE, value);
	else
		violate(card, V_UNKNOWN_REGISTER, "there is no BlueFlame page at %#x", offset);
}
