// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing host memory through MTTs. */
#include "emu/card/chip/state.h"
#include "emu/card/mem/mtt.h"
#include "emu/card/mem/span.h"
#include "emu/card/pci/dma.h"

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
