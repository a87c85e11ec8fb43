// SPDX-License-Identifier: GPL-2.0-only
/*
 * The MTT cache. The card reads an object's MTTs when the driver hands the object over, and uses
 * that copy until the driver takes the object back, whatever the host writes in between.
 */
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/icm.h"
#include "emu/card/mem/mtt.h"
#include "emu/ib/mad.h"
#include "hw/cmd.h"
#include "hw/ctx.h"

#define PER_PAGE	(HERMON_PAGE_SIZE / sizeof(__be64))
#define PER_LINE	(64 / sizeof(__be64))
/* Cached pages of MTTs: enough for 256 GiB in 4 KiB pages. This limits the emulator's memory. */
#define MAX_CACHED	BIT(17)

/* The cached entries of one page of ICM, with a use count for each and for the whole page. */
struct mtt_page {
	__be64 entries[PER_PAGE];
	u32 users[PER_PAGE];
	u32 ranges;
};

/* The part of a range that lies in one page of ICM. */
struct chunk {
	u64 addr;
	u32 first, count;
	struct icm_page *page;
};

static struct chunk chunk_at(struct card *card, u64 mtt, u64 left)
{
	struct chunk c = { .addr = be64(card->chip.hca.mtt_base) + mtt };

	c.first = c.addr % HERMON_PAGE_SIZE / sizeof(__be64);
	c.count = MIN(left, PER_PAGE - c.first);
	c.page = icm_page(card, c.addr);
	return c;
}

#define for_each_chunk(c, card, range)								\
	for (u64 done = 0; done < (range)->count &&						\
	     ((c) = chunk_at(card, (range)->offset + done * sizeof(__be64),			\
			     (range)->count - done), true); done += (c).count)

static bool mtt_check_range(struct card *card, const struct mtt_range *range)
{
	u64 reserved = roundup(BIT(nibble_hi(card->cap.log_rsvd_mtts)), PER_LINE);
	u64 addr = be64(card->chip.hca.mtt_base) + range->offset;

	if (addr % sizeof(__be64))
		violate(card, V_MTT_INVALID, "offset %#lx is not a multiple of 8", range->offset);
	else if (range->offset / sizeof(__be64) < reserved)
		violate(card, V_RESERVED_MTT, "offset %#lx is in a cache line of firmware's MTTs",
			range->offset);
	else if (range->count / PER_PAGE + card->chip.cached_mtt_pages >= MAX_CACHED)
		violate(card, V_MTT_INVALID, "%lu entries are more than the emulator will cache",
			range->count);
	else if (!icm_is_mapped(card, addr, range->count * sizeof(__be64)))
		violate(card, V_ICM_UNMAPPED, "the MTTs at offset %#lx have no memory",
			range->offset);
	else
		return true;
	return false;
}

static bool mtt_is_valid(__be64 entry, unsigned int page_shift)
{
	return be64(entry) % BIT_ULL(page_shift) == HERMON_MTT_PRESENT;
}

/*
 * Adds a chunk to the cache. Returns false if an entry was cached already, with another value than
 * memory has now. Clears *valid if an entry is not present or not aligned.
 */
static bool mtt_cache_fill(struct card *card, const struct chunk *c, bool *valid,
			   unsigned int page_shift)
{
	__be64 entries[PER_PAGE] = {};
	struct mtt_page *cache = c->page->mtts;
	bool read = icm_read(card, c->addr, entries, c->count * sizeof(*entries)), same = true;

	if (!cache) {
		cache = xcalloc(1, sizeof(*cache));
		c->page->mtts = cache;
		card->chip.cached_mtt_pages++;
	}
	cache->ranges++;
	c->page->users++;
	for (u32 i = 0; i < c->count; i++) {
		if (!cache->users[c->first + i]++)
			cache->entries[c->first + i] = entries[i];
		same &= !read || cache->entries[c->first + i] == entries[i];
		*valid &= !read || !page_shift || mtt_is_valid(entries[i], page_shift);
	}
	return same;
}

bool mtt_hold(struct card *card, struct mtt_range *range, unsigned int page_shift)
{
	bool valid = true, same = true;
	struct chunk c;

	if (range->count && !mtt_check_range(card, range)) {
		range->count = 0;
		return false;
	}
	for_each_chunk(c, card, range)
		same &= mtt_cache_fill(card, &c, &valid, page_shift);
	if (!same)
		violate(card, V_MTT_CHANGED,
			"MTTs at offset %#lx are reused with new values while in use",
			range->offset);
	if (!valid)
		violate(card, V_MTT_INVALID,
			"an MTT from offset %#lx on is not present, or not aligned to 2^%u",
			range->offset, page_shift);
	return valid;
}

/* Raises a violation if memory differs from the cache. Returns false only if it cannot be read. */
static bool mtt_compare(struct card *card, const struct chunk *c)
{
	size_t len = c->count * sizeof(__be64);
	__be64 entries[PER_PAGE];

	if (!icm_read(card, c->addr, entries, len))
		return false;
	if (memcmp(entries, &c->page->mtts->entries[c->first], len))
		violate(card, V_MTT_CHANGED, "an MTT in use changed at ICM address %#lx", c->addr);
	return true;
}

void mtt_forget(struct card *card, struct mtt_range *range)
{
	struct chunk c;

	for_each_chunk(c, card, range) {
		for (u32 i = 0; i < c.count; i++)
			c.page->mtts->users[c.first + i]--;
		c.page->users--;
		if (--c.page->mtts->ranges)
			continue;
		free(c.page->mtts);
		c.page->mtts = NULL;
		card->chip.cached_mtt_pages--;
	}
	range->count = 0;
}

void mtt_release(struct card *card, struct mtt_range *range)
{
	struct chunk c;

	if (!card->chip.stopping)
		for_each_chunk(c, card, range)
			mtt_compare(card, &c);
	mtt_forget(card, range);
}

bool mtt_lookup(struct card *card, const struct mtt_range *range, u64 index, u64 *page)
{
	struct chunk c = chunk_at(card, range->offset + index * sizeof(__be64), 1);

	if (index >= range->count || !mtt_compare(card, &c))
		return false;
	*page = be64(c.page->mtts->entries[c.first]) & ~7ULL;
	return be64(c.page->mtts->entries[c.first]) & HERMON_MTT_PRESENT;
}

bool mtt_write(struct card *card, const struct mtt_range *range, const __be64 *entries, u32 count)
{
	struct mtt_range start = { range->offset, count };
	struct chunk c;

	for_each_chunk(c, card, &start) {
		if (!icm_write(card, c.addr, entries, c.count * sizeof(*entries)))
			return false;
		memcpy(&c.page->mtts->entries[c.first], entries, c.count * sizeof(*entries));
		entries += c.count;
	}
	return true;
}

/* This has the same effect as the driver writing ICM itself: the cache is not updated. */
enum hermon_status cmd_write_mtt(struct card *card, struct command *cmd)
{
	const struct hermon_write_mtt *in = (void *)cmd->mailbox;
	struct mtt_range range = { be64(in->offset), cmd->in_mod };

	if (!range.count ||
	    range.count > (sizeof(cmd->mailbox) - sizeof(*in)) / sizeof(*in->entries))
		return bad_param(card, "in_mod is not a valid number of entries");
	if (!mtt_check_range(card, &range))
		return HERMON_STAT_BAD_PARAM;
	if (!icm_write(card, be64(card->chip.hca.mtt_base) + range.offset, in->entries,
		       range.count * sizeof(*in->entries)))
		return HERMON_STAT_ICM_ERROR;
	return HERMON_STAT_OK;
}
