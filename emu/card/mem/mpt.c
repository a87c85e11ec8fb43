// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory keys: regions and windows, and the checks on every access through them.
 *
 * An MPT entry is stored in the guest's ICM in the layout of its mailbox, because drivers edit it
 * there. Ownership is tracked separately, because the status field of a zeroed entry means "owned
 * by hardware". While the card owns an entry it uses a cached copy, which only SYNC_TPT refreshes.
 */
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/icm.h"
#include "emu/card/mem/mpt.h"
#include "emu/card/mem/mtt.h"
#include "emu/card/mem/span.h"
#include "emu/card/mem/table.h"
#include "emu/card/pci/dma.h"
#include "emu/ib/mad.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

#define MAX_PAGE_SHIFT	31
#define PD_MASK		HERMON_24BIT
#define REMOTE_RIGHTS	(HERMON_MPT_REMOTE_READ | HERMON_MPT_REMOTE_WRITE | HERMON_MPT_ATOMIC)
#define ALL_RIGHTS	(REMOTE_RIGHTS | HERMON_MPT_LOCAL_READ | HERMON_MPT_LOCAL_WRITE)

enum mpt_owner { OWNER_NONE, OWNER_HW, OWNER_SW };

struct cached_mpt {
	struct hermon_mpt mpt;
	struct mtt_range mtts;
};

/* A working copy of an MPT entry, with its index. */
struct entry {
	u32 index;
	struct hermon_mpt mpt;
};

static __be32 key_field(u32 key) { return to_be32(key >> 8 | key << 24); }

static bool mpt_has(const struct entry *e, u32 flags)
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

/*
 * A region's MTT offset. A bound window has no MTTs, so the emulator keeps there the address in
 * the parent region at which the window starts.
 */
static u64 mtt_field(const struct entry *e)
{
	return (u64)be32(e->mpt.mtt_hi) << 32 | be32(e->mpt.mtt_lo);
}

static u32 index_of(const struct card *card, __be32 key)
{
	return be32(key) & (card->chip.tables[T_DMPT].entries - 1);
}

static bool mpt_read_icm(struct card *card, u32 index, struct entry *e)
{
	e->index = index;
	return icm_read(card, table_addr(card, T_DMPT, index), &e->mpt, sizeof(e->mpt));
}

static bool matches_cache(const struct card *card, const struct entry *e)
{
	return !memcmp(&e->mpt, &card->chip.mpts[e->index]->mpt, sizeof(e->mpt));
}

/* mpt_load() and mpt_store() are only for entries that the card owns. */
static bool mpt_load(struct card *card, u32 index, struct entry *e)
{
	if (!mpt_read_icm(card, index, e))
		return false;
	if (!matches_cache(card, e))
		violate(card, V_MPT_CHANGED, "MPT %#x was edited, and is used before SYNC_TPT",
			index);
	e->mpt = card->chip.mpts[index]->mpt;
	return true;
}

static bool mpt_store(struct card *card, const struct entry *e)
{
	card->chip.mpts[e->index]->mpt = e->mpt;
	return icm_write(card, table_addr(card, T_DMPT, e->index), &e->mpt, sizeof(e->mpt));
}

/* Loads the entry that @key indexes, if the card owns it and it is in the accessor's PD. */
static bool mpt_find(struct card *card, const struct accessor *who, u32 key, struct entry *e)
{
	u32 index = index_of(card, key_field(key));

	return card->chip.mpt_owner[index] == OWNER_HW && mpt_load(card, index, e) &&
	       (be32(e->mpt.pd) & PD_MASK) == who->pd;
}

static bool mpt_find_valid(struct card *card, const struct accessor *who, u32 key, struct entry *e)
{
	return mpt_find(card, who, key, e) && e->mpt.key == key_field(key) &&
	       status_of(e) == HERMON_MPT_HW_OWNS;
}

bool key_is_physical(struct card *card, const struct accessor *who, u32 key)
{
	struct entry e;

	return mpt_find_valid(card, who, key, &e) && mpt_has(&e, HERMON_MPT_PHYSICAL);
}

static bool covers(const struct entry *e, u64 addr, u64 len)
{
	u64 start = be64(e->mpt.start), length = be64(e->mpt.length);

	if (be32(e->mpt.flags2) & HERMON_MPT_LEN64)
		return addr >= start;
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
	if (key == be32(card->cap.reserved_lkey)) {
		if (!who->privileged && !(right & REMOTE_RIGHTS))
			violate(card, V_RESERVED_LKEY,
				"QP %#x is not allowed to use the reserved lkey", who->qpn);
		return who->privileged && !(right & REMOTE_RIGHTS);
	}
	if (!mpt_find_valid(card, who, key, &e) || !mpt_has(&e, right) || !covers(&e, addr, len))
		return false;

	if (!mpt_has(&e, HERMON_MPT_REGION)) {
		if (!(right & REMOTE_RIGHTS) || !serves_qp(&e, who))
			return false;
		addr += mtt_field(&e) - be64(e.mpt.start);
		span->offset = addr;
		if (!mpt_find_valid(card, who, be32(e.mpt.parent_key), &e) ||
		    !covers(&e, addr, len))
			return false;
	}
	if (mpt_has(&e, HERMON_MPT_PHYSICAL))
		return true;

	shift = be32(e.mpt.page_shift);
	if (!page_shift_ok(card, shift))
		return false;
	*span = (struct span) {
		.page_shift = shift,
		.mtts = card->chip.mpts[e.index]->mtts,
		.offset = addr - (be64(e.mpt.start) >> shift << shift),
	};
	return true;
}

static void count_window(struct card *card, __be32 parent_key, int change)
{
	u32 index = index_of(card, key_field(be32(parent_key)));
	struct entry parent;

	if (parent_key && card->chip.mpt_owner[index] == OWNER_HW &&
	    mpt_load(card, index, &parent)) {
		parent.mpt.windows = to_be32(be32(parent.mpt.windows) + change);
		mpt_store(card, &parent);
	}
}

static void unbind(struct card *card, struct entry *e)
{
	if (mpt_has(e, HERMON_MPT_REGION))
		return;
	count_window(card, e->mpt.parent_key, -1);
	e->mpt.parent_key = 0;
	e->mpt.length = 0;
}

/* A work request may change only the low byte of a key, not its index. */
static bool set_key(struct entry *e, __be32 key)
{
	__be32 field = key_field(be32(key));

	if (be32(field ^ e->mpt.key) & HERMON_24BIT)
		return false;
	e->mpt.key = field;
	return true;
}

static bool is_for_fast_reg(const struct entry *e)
{
	return mpt_has(e, HERMON_MPT_REGION) && (be32(e->mpt.pd) & HERMON_MPT_FAST_REG);
}

static bool copy_page_list(struct card *card, const struct mtt_range *mtts, u64 addr, u64 pages,
			   u32 shift)
{
	__be64 list[HERMON_MAX_FAST_REG_PAGES];

	if (pages > MIN(mtts->count, ARRAY_SIZE(list)) || addr % HERMON_WQEBB_SIZE ||
	    addr % HERMON_PAGE_SIZE + pages * sizeof(*list) > HERMON_PAGE_SIZE) {
		violate(card, V_FAST_REG,
			"the list of %lu pages at %#lx is too long, misaligned or crosses a page",
			pages, addr);
		return false;
	}
	if (!dma_read(card, addr, list, pages * sizeof(*list)))
		return false;
	for (u64 i = 0; i < pages; i++) {
		if (be64(list[i]) % BIT_ULL(shift) != HERMON_MTT_PRESENT) {
			violate(card, V_MTT_INVALID,
				"entry %lu of a page list is not present, or not aligned", i);
			break;
		}
	}
	return mtt_write(card, mtts, list, pages);
}

bool key_fast_register(struct card *card, const struct accessor *who,
		       const struct hermon_fast_reg_seg *seg)
{
	u32 rights = be32(seg->rights) >> HERMON_WQE_ACCESS_SHIFT & ALL_RIGHTS;
	u64 length = be64(seg->length), pages;
	u32 shift = be32(seg->page_shift);
	struct entry e;

	if (!mpt_find(card, who, be32(seg->key), &e))
		return false;
	if (!is_for_fast_reg(&e) ||
	    ((rights & REMOTE_RIGHTS) && !(be32(e.mpt.pd) & HERMON_MPT_REMOTE_OK))) {
		violate(card, V_FAST_REG, "MPT %#x does not allow this fast registration", e.index);
		return false;
	}
	if (status_of(&e) != HERMON_MPT_FREE || !set_key(&e, seg->key) ||
	    !page_shift_ok(card, shift) || length >> shift > UINT32_MAX || seg->offset)
		return false;

	pages = DIV_ROUND_UP(be64(seg->start) % BIT_ULL(shift) + length, BIT_ULL(shift));
	if (!copy_page_list(card, &card->chip.mpts[e.index]->mtts, be64(seg->page_list), pages,
			    shift))
		return false;

	be32_replace(&e.mpt.flags, ALL_RIGHTS, rights);
	set_status(&e, HERMON_MPT_HW_OWNS);
	e.mpt.start = seg->start;
	e.mpt.length = seg->length;
	e.mpt.page_shift = seg->page_shift;
	return mpt_store(card, &e);
}

bool key_bind(struct card *card, const struct accessor *who, const struct hermon_bind_seg *seg)
{
	u32 rights = be32(seg->rights) >> HERMON_WQE_ACCESS_SHIFT & REMOTE_RIGHTS;
	u32 flags = be32(seg->flags), needed = HERMON_MPT_REGION | HERMON_MPT_BIND;
	bool type2 = flags & HERMON_BIND_TYPE2;
	struct entry e, parent;

	if (!mpt_find(card, who, be32(seg->key), &e) || mpt_has(&e, HERMON_MPT_REGION) ||
	    is_type2(&e) != type2 || !set_key(&e, seg->key))
		return false;
	/*
	 * A type 2 window must be free, and needs a length. A type 1 window may be rebound at any
	 * time and is unbound by a length of zero, but cannot be zero-based.
	 */
	if (type2 ? status_of(&e) != HERMON_MPT_FREE || !seg->length :
		    flags & HERMON_BIND_ZERO_BASED)
		return false;
	if (rights & (HERMON_MPT_REMOTE_WRITE | HERMON_MPT_ATOMIC))
		needed |= HERMON_MPT_LOCAL_WRITE;
	if (seg->length && (!mpt_find_valid(card, who, be32(seg->parent_key), &parent) ||
			    !mpt_has(&parent, needed) ||
			    !covers(&parent, be64(seg->start), be64(seg->length))))
		return false;

	unbind(card, &e);
	if (seg->length) {
		count_window(card, seg->parent_key, 1);
		e.mpt.parent_key = seg->parent_key;
	}
	be32_replace(&e.mpt.flags, ALL_RIGHTS, rights);
	be32_replace(&e.mpt.qpn, HERMON_MPT_QPN, FIELD_PREP(HERMON_MPT_QPN, who->qpn));
	set_status(&e, HERMON_MPT_HW_OWNS);
	e.mpt.start = flags & HERMON_BIND_ZERO_BASED ? 0 : seg->start;
	e.mpt.length = seg->length;
	e.mpt.mtt_hi = to_be32(be64(seg->start) >> 32);
	e.mpt.mtt_lo = to_be32(be64(seg->start));
	return mpt_store(card, &e);
}

bool key_invalidate(struct card *card, const struct accessor *who, u32 key)
{
	struct entry e;

	if (!mpt_find(card, who, key, &e) || !(be32(e.mpt.pd) & HERMON_MPT_INVALIDATE) ||
	    mpt_has(&e, HERMON_MPT_PHYSICAL) || e.mpt.windows)
		return false;
	if (status_of(&e) == HERMON_MPT_FREE)
		return true;
	if (e.mpt.key != key_field(key) || !serves_qp(&e, who))
		return false;
	unbind(card, &e);
	set_status(&e, HERMON_MPT_FREE);
	return mpt_store(card, &e);
}

void check_pd(struct card *card, u32 pd)
{
	if ((pd & HERMON_24BIT) < nibble_hi(card->cap.rsvd_pds))
		violate(card, V_RESERVED_INDEX, "PD %u is reserved for firmware",
			(u32)(pd & HERMON_24BIT));
}

static void mpt_acquire(struct card *card, const struct entry *e)
{
	struct cached_mpt *cached = xcalloc(1, sizeof(*cached));
	u64 start = be64(e->mpt.start), length = be64(e->mpt.length);
	u32 shift = be32(e->mpt.page_shift);

	card->chip.mpts[e->index] = cached;
	card->chip.mpt_owner[e->index] = OWNER_HW;
	cached->mpt = e->mpt;
	cached->mtts.offset = mtt_field(e);
	table_hold(card, T_DMPT, e->index, 1);
	check_pd(card, be32(e->mpt.pd));
	if (is_for_fast_reg(e)) {
		cached->mtts.count = be32(e->mpt.max_mtts);
		mtt_hold(card, &cached->mtts, 0);
	} else if (mpt_has(e, HERMON_MPT_REGION) && !mpt_has(e, HERMON_MPT_PHYSICAL) && length &&
		   page_shift_ok(card, shift)) {
		/*
		 * Stock mlx4 reserves more MTTs than it writes, so hold only those within the
		 * length.
		 */
		cached->mtts.count = ((start + length - 1) >> shift) - (start >> shift) + 1;
		mtt_hold(card, &cached->mtts, shift);
	}
}

static void mpt_release(struct card *card, u32 index)
{
	mtt_release(card, &card->chip.mpts[index]->mtts);
	table_hold(card, T_DMPT, index, -1);
	free(card->chip.mpts[index]);
	card->chip.mpts[index] = NULL;
	card->chip.mpt_owner[index] = OWNER_SW;
}

#define for_each_mpt(index, card, owner)							\
	for (u8 *all = (card)->chip.mpt_owner, *at = all;					\
	     (at = memchr(at, owner, all + (card)->chip.tables[T_DMPT].entries - at)) &&	\
	     ((index) = at - all, true); at++)

void mpt_release_all(struct card *card)
{
	u32 index;

	for_each_mpt(index, card, OWNER_HW)
		mpt_release(card, index);
	free(card->chip.mpts);
	free(card->chip.mpt_owner);
}

enum hermon_status cmd_sw2hw_mpt(struct card *card, struct command *cmd)
{
	enum hermon_status status = table_check(card, T_DMPT, cmd->in_mod);
	struct entry e = { .index = cmd->in_mod };

	if (status)
		return status;
	if (card->chip.mpt_owner[e.index] == OWNER_HW)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names an MPT that exists");
	memcpy(&e.mpt, cmd->mailbox, sizeof(e.mpt));
	if (index_of(card, e.mpt.key) != e.index)
		return bad_param(card, "key %#x has another index than in_mod", be32(e.mpt.key));
	if (!mpt_has(&e, HERMON_MPT_REGION) && !(card->chip.hca.windows & HERMON_HCA_WINDOWS))
		return bad_param(card, "flags make a window, which INIT_HCA did not enable");

	if (status_of(&e) != HERMON_MPT_FREE)
		set_status(&e, HERMON_MPT_HW_OWNS);
	e.mpt.parent_key = 0;
	e.mpt.windows = 0;
	mpt_acquire(card, &e);
	return mpt_store(card, &e) ? HERMON_STAT_OK : HERMON_STAT_ICM_ERROR;
}

enum hermon_status cmd_hw2sw_mpt(struct card *card, struct command *cmd)
{
	enum hermon_status status = table_check(card, T_DMPT, cmd->in_mod);
	struct entry e;

	if (status)
		return status;
	if (card->chip.mpt_owner[cmd->in_mod] != OWNER_HW)
		return refuse(card, HERMON_STAT_BAD_RES_STATE, "in_mod names no MPT");
	if (!mpt_load(card, cmd->in_mod, &e))
		return HERMON_STAT_ICM_ERROR;
	if (e.mpt.windows)
		return refuse(card, HERMON_STAT_HAS_WINDOWS,
			      "in_mod names a region with %u bound windows", be32(e.mpt.windows));
	unbind(card, &e);
	set_status(&e, HERMON_MPT_SW_OWNS);
	status = mpt_store(card, &e) ? HERMON_STAT_OK : HERMON_STAT_ICM_ERROR;
	mpt_release(card, e.index);
	memcpy(cmd->mailbox, &e.mpt, sizeof(e.mpt));
	return status;
}

/*
 * SYNC_TPT names no entry. So release every entry that the driver has edited in ICM, and then
 * acquire every released entry that the driver has not marked as software's.
 */
enum hermon_status cmd_sync_tpt(struct card *card, struct command *cmd)
{
	struct entry e;
	u32 index;

	for_each_mpt(index, card, OWNER_HW)
		if (mpt_read_icm(card, index, &e) && !matches_cache(card, &e))
			mpt_release(card, index);
	for_each_mpt(index, card, OWNER_SW) {
		if (table_check(card, T_DMPT, index) || !mpt_read_icm(card, index, &e) ||
		    index_of(card, e.mpt.key) != index) {
			card->chip.mpt_owner[index] = OWNER_NONE;
		} else if (status_of(&e) != HERMON_MPT_SW_OWNS) {
			mpt_acquire(card, &e);
			mpt_store(card, &e);
		}
	}
	return HERMON_STAT_OK;
}
