// SPDX-License-Identifier: GPL-2.0-only
/* Checking the memory that a new queue comes with: its ring and its doorbell record. */
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/mtt.h"
#include "emu/card/mem/span.h"
#include "emu/card/pci/dma.h"
#include "emu/card/queue/buffer.h"
#include "hw/ctx.h"

#define MAX_PAGE_SHIFT	31

bool ring_map(struct card *card, const struct hermon_buf_addr *addr, u32 offset, u64 len,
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
		violate(card, V_RING_PAGE_SIZE,
			"the ring has pages of %lu KiB; no known driver exceeds %lu KiB",
			BIT(ring->page_shift) / 1024, BIT(max_shift) / 1024);
}

bool check_db_record(struct card *card, __be64 addr, size_t size, bool must_be_zero)
{
	__be32 counter;

	if (be64(addr) % size) {
		violate(card, V_RECORD_UNALIGNED, "the doorbell record is at bus address %#lx",
			be64(addr));
		return false;
	}
	if (dma_read(card, be64(addr), &counter, sizeof(counter)) && counter && must_be_zero)
		violate(card, V_RECORD_NOT_ZEROED, "a new queue's doorbell record holds %u",
			be32(counter));
	return true;
}
