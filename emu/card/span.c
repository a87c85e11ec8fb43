// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing by way of MTTs, and checking the memory that a queue comes with. */
#include "chip.h"

#define MAX_PAGE_SHIFT	31

static bool translate(struct card *card, const struct span *span, u64 at, u64 *addr, size_t *len)
{
	u64 page_size = BIT_ULL(span->page_shift), offset = span->offset + at;

	if (!mtt_lookup(card, &span->mtts, offset >> span->page_shift, addr))
		return false;
	*addr += offset % page_size;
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

/* False unless every page of the ring is there. Else the caller releases its MTTs in the end. */
bool span_of_ring(struct card *card, const struct hermon_buf_addr *addr, u32 offset, u64 len,
		  struct span *span)
{
	bool good;
	u8 byte;

	if (addr->log_pages > MAX_PAGE_SHIFT - HERMON_PAGE_SHIFT) {
		bad_param(card, "the ring's log_pages is %u", addr->log_pages);
		return false;
	}
	*span = (struct span) {
		.page_shift = addr->log_pages + HERMON_PAGE_SHIFT,
		.offset = offset,
	};
	span->mtts.offset = (u64)addr->mtt_hi << 32 | be32(addr->mtt_lo);
	span->mtts.count = DIV_ROUND_UP(offset + len, BIT_ULL(span->page_shift));
	good = mtt_hold(card, &span->mtts, span->page_shift);
	for (u64 page = 0; good && page < span->mtts.count; page++)
		good = span_read(card, span, MIN(page << span->page_shift, len - 1), &byte, 1);
	if (!good)
		mtt_release(card, &span->mtts);
	return good;
}

void check_page_size(struct card *card, const struct span *ring, unsigned int max_shift)
{
	if (ring->page_shift > max_shift)
		violate(card, V_RING_PAGE_SIZE, "the ring has pages of %lu KiB, and %lu are proven",
			BIT(ring->page_shift) / 1024, BIT(max_shift) / 1024);
}

/* A new queue's doorbell record. False if the card cannot use it. */
bool check_record(struct card *card, __be64 addr, size_t size)
{
	__be32 counter;

	if (be64(addr) % size) {
		violate(card, V_RECORD_UNALIGNED, "at bus address %#lx", be64(addr));
		return false;
	}
	if (dma_read(card, be64(addr), &counter, sizeof(counter)) && counter)
		violate(card, V_RECORD_NOT_ZEROED, "a new queue's counter is %u", be32(counter));
	return true;
}

void check_domain(struct card *card, u32 pd)
{
	if ((pd & HERMON_24BIT) < nibble_hi(card->cap.rsvd_pds))
		violate(card, V_RESERVED_INDEX, "PD %u is firmware's", (u32)(pd & HERMON_24BIT));
}
