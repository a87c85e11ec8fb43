// SPDX-License-Identifier: GPL-2.0-only
/* The ownership protocol that CQs and EQs share. */
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/span.h"
#include "emu/card/queue/buffer.h"
#include "emu/card/queue/out_ring.h"
#include "hw/ctx.h"
#include "hw/ring.h"

#define OWNER_BYTE	(HERMON_ENTRY_SIZE - 1)

bool out_ring_init(struct card *card, struct out_ring *ring, const struct hermon_buf_addr *addr,
		   __be32 page_offset, unsigned int log_entries, bool wide)
{
	/*
	 * The indices have 24 bits, and one of them is needed to tell a full ring from an empty
	 * one.
	 */
	if (!log_entries || log_entries > MIN(card->cap.log_max_cqes, 23)) {
		bad_param(card, "log_entries is %u", log_entries);
		return false;
	}
	*ring = (struct out_ring) {
		.entries = BIT(log_entries),
		.stride = HERMON_ENTRY_SIZE << wide,
	};
	return ring_map(card, addr, be32(page_offset) & HERMON_PAGE_OFFSET,
			(u64)ring->entries * ring->stride, &ring->span);
}

static u64 entry_offset(const struct out_ring *ring, u32 n)
{
	return (u64)(n % ring->entries + 1) * ring->stride - HERMON_ENTRY_SIZE;
}

bool out_ring_clear(struct card *card, const struct out_ring *ring, u8 filler)
{
	u32 len = filler ? ring->stride : 1;
	u8 slot[2 * HERMON_ENTRY_SIZE];

	memset(slot, filler, sizeof(slot));
	for (u32 n = ring->prod_index; n != ring->prod_index + ring->entries; n++) {
		slot[len - 1] = (filler & ~HERMON_ENTRY_OWNER) |
				(n & ring->entries ? 0 : HERMON_ENTRY_OWNER);
		if (!span_write(card, &ring->span, entry_offset(ring, n) + HERMON_ENTRY_SIZE - len,
				slot, len))
			return false;
	}
	return true;
}

bool out_ring_put(struct card *card, struct out_ring *ring, const void *entry)
{
	u64 at = entry_offset(ring, ring->prod_index);
	u8 owner = ((const u8 *)entry)[OWNER_BYTE];

	if (ring->prod_index++ & ring->entries)
		owner |= HERMON_ENTRY_OWNER;
	return span_write(card, &ring->span, at, entry, OWNER_BYTE) &&
	       span_write(card, &ring->span, at + OWNER_BYTE, &owner, 1);
}
