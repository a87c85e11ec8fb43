// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keys: regions and windows, and the checks on every access through them.
 *
 * An MPT stays in the guest's ICM in mailbox layout, because drivers edit it
 * there. Whether the card owns it is kept apart: fresh ICM reads as "live".
 */
#include "chip.h"

#define MAX_PAGE_SHIFT	31
#define PD_MASK		HERMON_24BIT
#define REMOTE_RIGHTS	(HERMON_MPT_REMOTE_READ | HERMON_MPT_REMOTE_WRITE | HERMON_MPT_ATOMIC)
#define ALL_RIGHTS	(REMOTE_RIGHTS | HERMON_MPT_LOCAL_READ | HERMON_MPT_LOCAL_WRITE)

enum mpt_owner { NEVER_USED, CARD_OWNS, GIVEN_BACK };

/* An MPT, and where it came from. */
struct entry {
	u32 index;
	struct hermon_mpt mpt;
};

static __be32 key_field(u32 key) { return to_be32(key >> 8 | key << 24); }

static bool has(const struct entry *e, u32 flags)
{
	return (be32(e->mpt.flags) & flags) == flags;
}

static unsigned int status_of(const struct entry *e)
{
	return FIELD_GET(HERMON_MPT_STATUS, be32(e->mpt.flags));
}

static void set_status(struct entry *e, unsigned int status)
{
	be32_replace(&e->mpt.flags, HERMON_MPT_STATUS, FIELD_PREP(HERMON_MPT_STATUS, status));
}

/* In a bound window this field is the card's own, and holds the address in the region. */
static u64 mtt_field(const struct entry *e)
{
	return (u64)be32(e->mpt.mtt_hi) << 32 | be32(e->mpt.mtt_lo);
}

static u32 index_of(const struct card *card, __be32 key)
{
	return be32(key) & (card->chip.tables[T_DMPT].entries - 1);
}

static bool load(struct card *card, u32 index, struct entry *e)
{
	e->index = index;
	return icm_read(card, table_addr(card, T_DMPT, index), &e->mpt, sizeof(e->mpt));
}

static bool store(struct card *card, const struct entry *e)
{
	return icm_write(card, table_addr(card, T_DMPT, e->index), &e->mpt, sizeof(e->mpt));
}

/* Finds the MPT that @key indexes, if it is in the asker's PD. */
static bool find(struct card *card, const struct accessor *who, u32 key, struct entry *e)
{
	u32 index = index_of(card, key_field(key));

	return card->chip.mpt_owner[index] == CARD_OWNS && load(card, index, e) &&
	       (be32(e->mpt.pd) & PD_MASK) == who->pd;
}

static bool find_live(struct card *card, const struct accessor *who, u32 key, struct entry *e)
{
	return find(card, who, key, e) && e->mpt.key == key_field(key) &&
	       status_of(e) == HERMON_MPT_LIVE;
}

static bool covers(const struct entry *e, u64 addr, u64 len)
{
	u64 start = be64(e->mpt.start), length = be64(e->mpt.length);

	return addr >= start && len <= length && addr - start <= length - len;
}

static bool is_type2(const struct entry *e)
{
	return be32(e->mpt.qpn) & HERMON_MPT_TYPE2;
}

static bool serves_qp(const struct entry *e, const struct accessor *who)
{
	return !is_type2(e) || FIELD_GET(HERMON_MPT_QPN, be32(e->mpt.qpn)) == who->qpn;
}

static bool page_shift_ok(const struct card *card, u32 shift)
{
	return shift >= card->cap.log_min_page && shift <= MAX_PAGE_SHIFT;
}

bool key_resolve(struct card *card, const struct accessor *who, u32 key, u64 addr, u64 len,
		 u32 right, struct span *span)
{
	struct entry e;
	u32 shift;

	*span = (struct span) { .physical = true, .offset = addr };
	if (key == be32(card->cap.reserved_lkey))
		return who->privileged && !(right & REMOTE_RIGHTS);
	if (!find_live(card, who, key, &e) || !has(&e, right) || !covers(&e, addr, len))
		return false;

	if (!has(&e, HERMON_MPT_REGION)) {
		if (!(right & REMOTE_RIGHTS) || !serves_qp(&e, who))
			return false;
		addr += mtt_field(&e) - be64(e.mpt.start);
		span->offset = addr;
		if (!find_live(card, who, be32(e.mpt.parent_key), &e) || !covers(&e, addr, len))
			return false;
	}
	if (has(&e, HERMON_MPT_PHYSICAL))
		return true;

	shift = be32(e.mpt.page_shift);
	if (!page_shift_ok(card, shift))
		return false;
	*span = (struct span) {
		.page_shift = shift,
		.mtt = mtt_field(&e),
		.offset = addr - (be64(e.mpt.start) >> shift << shift),
	};
	return true;
}

static void count_window(struct card *card, __be32 parent_key, int change)
{
	u32 index = index_of(card, key_field(be32(parent_key)));
	struct entry parent;

	if (parent_key && card->chip.mpt_owner[index] == CARD_OWNS && load(card, index, &parent)) {
		parent.mpt.windows = to_be32(be32(parent.mpt.windows) + change);
		store(card, &parent);
	}
}

static void unbind(struct card *card, struct entry *e)
{
	if (has(e, HERMON_MPT_REGION))
		return;
	count_window(card, e->mpt.parent_key, -1);
	e->mpt.parent_key = 0;
	e->mpt.length = 0;
}

/* Work requests may change the low byte of a key, and no more. */
static bool take_key(struct entry *e, __be32 key)
{
	__be32 field = key_field(be32(key));

	if (be32(field ^ e->mpt.key) & HERMON_24BIT)
		return false;
	e->mpt.key = field;
	return true;
}

bool key_fast_register(struct card *card, const struct accessor *who,
		       const struct hermon_fast_reg_seg *seg)
{
	u32 rights = be32(seg->rights) >> HERMON_WQE_RIGHTS_SHIFT & ALL_RIGHTS;
	u64 list_addr = be64(seg->page_list), length = be64(seg->length), pages;
	__be64 list[HERMON_MAX_FAST_REG_PAGES];
	u32 shift = be32(seg->page_shift);
	struct entry e;

	if (!find(card, who, be32(seg->key), &e) || status_of(&e) != HERMON_MPT_FREE ||
	    !has(&e, HERMON_MPT_REGION) || !(be32(e.mpt.pd) & HERMON_MPT_FAST_REG) ||
	    ((rights & REMOTE_RIGHTS) && !(be32(e.mpt.pd) & HERMON_MPT_REMOTE_OK)) ||
	    !take_key(&e, seg->key) || !page_shift_ok(card, shift) ||
	    length >> shift > ARRAY_SIZE(list) || seg->offset)
		return false;

	pages = DIV_ROUND_UP(be64(seg->start) % BIT_ULL(shift) + length, BIT_ULL(shift));
	if (pages > MIN(be32(e.mpt.max_mtts), ARRAY_SIZE(list)) || list_addr % HERMON_BLOCK_SIZE ||
	    list_addr % HERMON_PAGE_SIZE + pages * sizeof(*list) > HERMON_PAGE_SIZE ||
	    !dma_read(card, list_addr, list, pages * sizeof(*list)) ||
	    !mtt_write(card, mtt_field(&e), list, pages))
		return false;

	be32_replace(&e.mpt.flags, ALL_RIGHTS, rights);
	set_status(&e, HERMON_MPT_LIVE);
	e.mpt.start = seg->start;
	e.mpt.length = seg->length;
	e.mpt.page_shift = seg->page_shift;
	return store(card, &e);
}

bool key_bind(struct card *card, const struct accessor *who, const struct hermon_bind_seg *seg)
{
	u32 rights = be32(seg->rights) >> HERMON_WQE_RIGHTS_SHIFT & REMOTE_RIGHTS;
	u32 flags = be32(seg->flags), needed = HERMON_MPT_REGION | HERMON_MPT_BIND;
	bool type2 = flags & HERMON_BIND_TYPE2;
	struct entry e, parent;

	if (!find(card, who, be32(seg->key), &e) || has(&e, HERMON_MPT_REGION) ||
	    is_type2(&e) != type2 || !take_key(&e, seg->key))
		return false;
	/* A type 1 window is rebound at will, and unbound by a length of zero. */
	if (type2 ? status_of(&e) != HERMON_MPT_FREE || !seg->length :
		    flags & HERMON_BIND_ZERO_BASED)
		return false;
	if (rights & (HERMON_MPT_REMOTE_WRITE | HERMON_MPT_ATOMIC))
		needed |= HERMON_MPT_LOCAL_WRITE;
	if (seg->length && (!find_live(card, who, be32(seg->parent_key), &parent) ||
			    !has(&parent, needed) ||
			    !covers(&parent, be64(seg->start), be64(seg->length))))
		return false;

	unbind(card, &e);
	if (seg->length) {
		count_window(card, seg->parent_key, 1);
		e.mpt.parent_key = seg->parent_key;
	}
	be32_replace(&e.mpt.flags, ALL_RIGHTS, rights);
	be32_replace(&e.mpt.qpn, HERMON_MPT_QPN, FIELD_PREP(HERMON_MPT_QPN, who->qpn));
	set_status(&e, HERMON_MPT_LIVE);
	e.mpt.start = flags & HERMON_BIND_ZERO_BASED ? 0 : seg->start;
	e.mpt.length = seg->length;
	e.mpt.mtt_hi = to_be32(be64(seg->start) >> 32);
	e.mpt.mtt_lo = to_be32(be64(seg->start));
	return store(card, &e);
}

bool key_invalidate(struct card *card, const struct accessor *who, u32 key)
{
	struct entry e;

	if (!find(card, who, key, &e) || !(be32(e.mpt.pd) & HERMON_MPT_INVALIDATE) ||
	    has(&e, HERMON_MPT_PHYSICAL) || e.mpt.windows)
		return false;
	if (status_of(&e) == HERMON_MPT_FREE)
		return true;
	if (e.mpt.key != key_field(key) || !serves_qp(&e, who))
		return false;
	unbind(card, &e);
	set_status(&e, HERMON_MPT_FREE);
	return store(card, &e);
}

enum hermon_status cmd_sw2hw_mpt(struct card *card, struct command *cmd)
{
	enum hermon_status status = table_check(card, T_DMPT, cmd->in_mod);
	struct entry e = { .index = cmd->in_mod };

	if (status)
		return status;
	if (card->chip.mpt_owner[e.index] == CARD_OWNS)
		return HERMON_STAT_BAD_RES_STATE;
	memcpy(&e.mpt, cmd->box, sizeof(e.mpt));
	if (index_of(card, e.mpt.key) != e.index ||
	    (!has(&e, HERMON_MPT_REGION) && !(card->chip.hca.windows & HERMON_HCA_WINDOWS)))
		return HERMON_STAT_BAD_PARAM;

	if (status_of(&e) != HERMON_MPT_FREE)
		set_status(&e, HERMON_MPT_LIVE);
	e.mpt.parent_key = 0;
	e.mpt.windows = 0;
	if (!store(card, &e))
		return HERMON_STAT_ICM_ERROR;
	card->chip.mpt_owner[e.index] = CARD_OWNS;
	return HERMON_STAT_OK;
}

enum hermon_status cmd_hw2sw_mpt(struct card *card, struct command *cmd)
{
	enum hermon_status status = table_check(card, T_DMPT, cmd->in_mod);
	struct entry e;

	if (status)
		return status;
	if (card->chip.mpt_owner[cmd->in_mod] != CARD_OWNS)
		return HERMON_STAT_BAD_RES_STATE;
	if (!load(card, cmd->in_mod, &e))
		return HERMON_STAT_ICM_ERROR;
	if (e.mpt.windows)
		return HERMON_STAT_HAS_WINDOWS;
	unbind(card, &e);
	set_status(&e, HERMON_MPT_SOFTWARE);
	card->chip.mpt_owner[e.index] = GIVEN_BACK;
	return store(card, &e) ? HERMON_STAT_OK : HERMON_STAT_ICM_ERROR;
}

/* The command names no entry, so look for those that the driver has edited and marked live. */
enum hermon_status cmd_sync_tpt(struct card *card, struct command *cmd)
{
	u8 *owner = card->chip.mpt_owner, *end = owner + card->chip.tables[T_DMPT].entries;

	for (u8 *at = owner; (at = memchr(at, GIVEN_BACK, end - at)); at++) {
		u32 index = at - owner;
		struct entry e;

		if (table_check(card, T_DMPT, index) || !load(card, index, &e) ||
		    index_of(card, e.mpt.key) != index)
			*at = NEVER_USED;
		else if (status_of(&e) != HERMON_MPT_SOFTWARE)
			*at = CARD_OWNS;
	}
	return HERMON_STAT_OK;
}
