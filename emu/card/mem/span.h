/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading and writing host memory through MTTs. */
#ifndef EMU_CARD_MEM_SPAN_H
#define EMU_CARD_MEM_SPAN_H

#include "emu/card/chip/state.h"
#include "emu/card/mem/mtt.h"

/**
 * struct span - bytes that are contiguous to the card: a ring, or part of a memory region
 * @physical: there is no translation, and @offset is a bus address
 * @page_shift: log2 of the size of the page that each MTT maps
 * @mtts: the pages. A ring holds its own MTTs; a span from key_resolve() borrows those of the
 *   region.
 * @offset: where the span begins, from the start of the first page
 */
struct span {
	bool physical;
	u8 page_shift;
	struct mtt_range mtts;
	u64 offset;
};

/* @at counts from the start of the span. Both return false if translation or DMA fails. */
bool span_read(struct card *card, const struct span *span, u64 at, void *buf, size_t len);
bool span_write(struct card *card, const struct span *span, u64 at, const void *buf, size_t len);

#endif
