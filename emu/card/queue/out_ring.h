/* SPDX-License-Identifier: GPL-2.0-only */
/* The rings that the card writes, CQs and EQs, and their ownership protocol. */
#ifndef EMU_CARD_QUEUE_OUT_RING_H
#define EMU_CARD_QUEUE_OUT_RING_H

#include "emu/card/chip/state.h"
#include "emu/card/mem/span.h"
#include "hw/ctx.h"

/**
 * struct out_ring - a ring of CQEs or EQEs
 * @span: its memory
 * @entries: a power of two
 * @stride: 32 or 64 bytes; the entry is the last 32 bytes of its slot
 * @prod_index: entries written so far. The bit above those that select the slot is the owner bit.
 */
struct out_ring {
	struct span span;
	u32 entries, stride, prod_index;
};

/* @wide selects the 64-byte stride. False if the running command must fail. */
bool out_ring_init(struct card *card, struct out_ring *ring, const struct hermon_buf_addr *addr,
		   __be32 page_offset, unsigned int log_entries, bool wide);
/* Gives every slot the owner bit that means "empty". A nonzero @filler fills the rest. */
bool out_ring_clear(struct card *card, const struct out_ring *ring, u8 filler);
/* Writes the next entry, with its owner bit last. The caller has checked for room. */
bool out_ring_put(struct card *card, struct out_ring *ring, const void *entry);

#endif
