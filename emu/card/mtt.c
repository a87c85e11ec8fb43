// SPDX-License-Identifier: GPL-2.0-only
/*
 * The MTT cache. The card reads an object's entries when it is handed over, and
 * goes by that copy until it is taken back, whatever the host has written since.
 */
#include "chip.h"

#define PER_PAGE	(HERMON_PAGE_SIZE / sizeof(__be64))
#define PER_LINE	(64 / sizeof(__be64))
/* For 256 GiB in small pages. This bounds what a guest can make the emulator hold. */
#define MAX_CACHED	BIT(17)

struct mtt_page {
	__be64 entries[PER_PAGE];
	u32 users[PER_PAGE];
	u32 ranges;
};

/* The part of a range that lies in one page of ICM. */
struct stretch {
	u64 addr;
	u32 first, count;
	struct icm_page *page;
};

static struct stretch stretch_at(struct card *card, u64 mtt, u64 left)
{
	struct stretch s = { .addr = be64(card->chip.hca.mtt_base) + mtt };

	s.first = s.addr % HERMON_PAGE_SIZE / sizeof(__be64);
	s.count = MIN(left, PER_PAGE - s.first);
	s.page = icm_page(card, s.addr);
	return s;
}

#define for_each_stretch(s, card, range)							\
	for (u64 done = 0; done < (range)->count &&						\
	     ((s) = stretch_at(card, (range)->offset + done * sizeof(__be64),			\
			       (range)->count - done), true); done += (s).count)

static bool may_hold(struct card *card, const struct mtt_range *range)
{
	u64 reserved = roundup(BIT(nibble_hi(card->cap.log_rsvd_mtts)), PER_LINE);
	u64 addr = be64(card->chip.hca.mtt_base) + range->offset;

	if (addr % sizeof(__be64))
		violate(card, V_MTT_INVALID, "offset %#lx is not that of an entry", range->offset);
	else if (range->offset / sizeof(__be64) < reserved)
		violate(card, V_RESERVED_MTT, "offset %#lx is firmware's, or in its cache line",
			range->offset);
	else if (range->count / PER_PAGE + card->chip.cached_mtt_pages >= MAX_CACHED)
		violate(card, V_MTT_INVALID, "%lu entries are more than the emulator will cache",
			range->count);
	else if (!icm_is_mapped(card, addr, range->count * sizeof(__be64)))
		violate(card, V_ICM_UNMAPPED, "the MTTs from offset %#lx", range->offset);
	else
		return true;
	return false;
}

static bool is_valid(__be64 entry, unsigned int page_shift)
{
	return be64(entry) % BIT_ULL(page_shift) == HERMON_MTT_PRESENT;
}

/* False if an entry that is cached already has another value in memory. */
static bool fill(struct card *card, const struct stretch *s, bool *valid, unsigned int page_shift)
{
	__be64 entries[PER_PAGE] = {};
	struct mtt_page *cache = s->page->mtts;
	bool read = icm_read(card, s->addr, entries, s->count * sizeof(*entries)), same = true;

	if (!cache) {
		cache = xcalloc(1, sizeof(*cache));
		s->page->mtts = cache;
		card->chip.cached_mtt_pages++;
	}
	cache->ranges++;
	s->page->users++;
	for (u32 i = 0; i < s->count; i++) {
		if (!cache->users[s->first + i]++)
			cache->entries[s->first + i] = entries[i];
		same &= !read || cache->entries[s->first + i] == entries[i];
		*valid &= !read || !page_shift || is_valid(entries[i], page_shift);
	}
	return same;
}

/*
 * With a @page_shift of 0, the card will fill the entries itself. Leaves @range
 * empty if it cannot be held. False unless it is held and every entry is good.
 */
bool mtt_hold(struct card *card, struct mtt_range *range, unsigned int page_shift)
{
	bool valid = true, same = true;
	struct stretch s;

	if (range->count && !may_hold(card, range)) {
		range->count = 0;
		return false;
	}
	for_each_stretch(s, card, range)
		same &= fill(card, &s, &valid, page_shift);
	if (!same)
		violate(card, V_MTT_CHANGED, "offset %#lx is given again while in use",
			range->offset);
	if (!valid)
		violate(card, V_MTT_INVALID, "after %#lx, one is absent or not aligned to 2^%u",
			range->offset, page_shift);
	return valid;
}

/* False if memory cannot be read. */
static bool compare(struct card *card, const struct stretch *s)
{
	size_t len = s->count * sizeof(__be64);
	__be64 entries[PER_PAGE];

	if (!icm_read(card, s->addr, entries, len))
		return false;
	if (memcmp(entries, &s->page->mtts->entries[s->first], len))
		violate(card, V_MTT_CHANGED, "at ICM address %#lx, while in use", s->addr);
	return true;
}

void mtt_forget(struct card *card, struct mtt_range *range)
{
	struct stretch s;

	for_each_stretch(s, card, range) {
		for (u32 i = 0; i < s.count; i++)
			s.page->mtts->users[s.first + i]--;
		s.page->users--;
		if (--s.page->mtts->ranges)
			continue;
		free(s.page->mtts);
		s.page->mtts = NULL;
		card->chip.cached_mtt_pages--;
	}
	range->count = 0;
}

void mtt_release(struct card *card, struct mtt_range *range)
{
	struct stretch s;

	if (!card->chip.stopping)
		for_each_stretch(s, card, range)
			compare(card, &s);
	mtt_forget(card, range);
}

bool mtt_lookup(struct card *card, const struct mtt_range *range, u64 index, u64 *page)
{
	struct stretch s = stretch_at(card, range->offset + index * sizeof(__be64), 1);

	if (index >= range->count || !compare(card, &s))
		return false;
	*page = be64(s.page->mtts->entries[s.first]) & ~7ULL;
	return be64(s.page->mtts->entries[s.first]) & HERMON_MTT_PRESENT;
}

/* For fast registration: writes the first @count entries of a range that is held. */
bool mtt_write(struct card *card, const struct mtt_range *range, const __be64 *entries, u32 count)
{
	struct mtt_range start = { range->offset, count };
	struct stretch s;

	for_each_stretch(s, card, &start) {
		if (!icm_write(card, s.addr, entries, s.count * sizeof(*entries)))
			return false;
		memcpy(&s.page->mtts->entries[s.first], entries, s.count * sizeof(*entries));
		entries += s.count;
	}
	return true;
}

/* As if the driver had written ICM itself: what the card has cached stays as it is. */
enum hermon_status cmd_write_mtt(struct card *card, struct command *cmd)
{
	const struct hermon_write_mtt *in = (void *)cmd->box;
	struct mtt_range range = { be64(in->offset), cmd->in_mod };

	if (!range.count || range.count > (sizeof(cmd->box) - sizeof(*in)) / sizeof(*in->entries))
		return bad_param(card, "in_mod is no possible count of entries");
	if (!may_hold(card, &range))
		return HERMON_STAT_BAD_PARAM;
	if (!icm_write(card, be64(card->chip.hca.mtt_base) + range.offset, in->entries,
		       range.count * sizeof(*in->entries)))
		return HERMON_STAT_ICM_ERROR;
	return HERMON_STAT_OK;
}
