// SPDX-License-Identifier: GPL-2.0-only
/* Address translation. Each access reads its MTT entry from the guest's ICM pages. */
#include "chip.h"

#define MAX_PAGE_SHIFT	31

static u64 mtt_addr(const struct card *card, u64 mtt)
{
	return be64(card->chip.hca.mtt_base) + mtt;
}

static bool mtt_is_usable(struct card *card, u64 mtt)
{
	if (mtt % sizeof(__be64) == 0 &&
	    mtt / sizeof(__be64) >= BIT(nibble_hi(card->cap.log_rsvd_mtts)))
		return true;
	misuse(card, "MTT offset %#lx is unaligned or belongs to firmware", mtt);
	return false;
}

static bool translate(struct card *card, const struct span *span, u64 at, u64 *addr, size_t *len)
{
	u64 page_size = BIT_ULL(span->page_shift), offset = span->offset + at;
	u64 mtt = span->mtt + (offset >> span->page_shift) * sizeof(__be64);
	__be64 entry;

	if (!mtt_is_usable(card, mtt) ||
	    !icm_read(card, mtt_addr(card, mtt), &entry, sizeof(entry)))
		return false;
	if (!(be64(entry) & HERMON_MTT_PRESENT)) {
		misuse(card, "the MTT entry at offset %#lx is not present", mtt);
		return false;
	}
	*addr = (be64(entry) & ~7ULL) + offset % page_size;
	*len = MIN(*len, page_size - offset % page_size);
	return true;
}

static bool span_copy(struct card *card, const struct span *span, u64 at, u8 *buf, size_t len,
		      bool write)
{
	while (len) {
		u64 addr = span->offset + at;
		size_t part = len;

		if (!span->physical && !translate(card, span, at, &addr, &part))
			return false;
		if (!(write ? dma_write(card, addr, buf, part) : dma_read(card, addr, buf, part)))
			return false;
		at += part;
		buf += part;
		len -= part;
	}
	return true;
}

bool span_read(struct card *card, const struct span *span, u64 at, void *buf, size_t len)
{
	return span_copy(card, span, at, buf, len, false);
}

bool span_write(struct card *card, const struct span *span, u64 at, const void *buf, size_t len)
{
	return span_copy(card, span, at, (u8 *)buf, len, true);
}

/* False unless every page of the ring is there. */
bool span_of_ring(struct card *card, const struct hermon_ring_addr *addr, u64 len,
		  struct span *span)
{
	u8 byte;

	if (addr->log_pages > MAX_PAGE_SHIFT - HERMON_PAGE_SHIFT)
		return false;
	*span = (struct span) {
		.page_shift = addr->log_pages + HERMON_PAGE_SHIFT,
		.mtt = (u64)addr->mtt_hi << 32 | be32(addr->mtt_lo),
	};
	for (u64 at = 0; at < len; at += BIT_ULL(span->page_shift))
		if (!span_read(card, span, at, &byte, 1))
			return false;
	return true;
}

bool mtt_write(struct card *card, u64 mtt, const void *entries, size_t count)
{
	return mtt_is_usable(card, mtt) &&
	       icm_write(card, mtt_addr(card, mtt), entries, count * sizeof(__be64));
}
