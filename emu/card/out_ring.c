// SPDX-License-Identifier: GPL-2.0-only
/* The ownership protocol that CQs and EQs share. */
#include "chip.h"

#define OWNER_BYTE	(HERMON_ENTRY_SIZE - 1)

bool out_ring_init(struct card *card, struct out_ring *ring, const struct hermon_buf_addr *addr,
		   __be32 page_offset, unsigned int log_entries, bool wide)
{
	/* The counters have 24 bits, and must tell one lap from the next. */
	if (!log_entries || log_entries > MIN(card->cap.log_max_cqes, 23)) {
		bad_param(card, "log_entries is %u", log_entries);
		return false;
	}
	*ring = (struct out_ring) {
		.entries = BIT(log_entries),
		.stride = HERMON_ENTRY_SIZE << wide,
	};
	return span_of_ring(card, addr, be32(page_offset) & HERMON_PAGE_OFFSET,
			    (u64)ring->entries * ring->stride, &ring->span);
}

static u64 entry_offset(const struct out_ring *ring, u32 n)
{
	return (u64)(n % ring->entries + 1) * ring->stride - HERMON_ENTRY_SIZE;
}

/* Makes every slot read as empty until the producer next gets there. 0 is no @filler. */
bool out_ring_clear(struct card *card, const struct out_ring *ring, u8 filler)
{
	u32 len = filler ? ring->stride : 1;
	u8 slot[2 * HERMON_ENTRY_SIZE];

	memset(slot, filler, sizeof(slot));
	for (u32 n = ring->producer; n != ring->producer + ring->entries; n++) {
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
	u64 at = entry_offset(ring, ring->producer);
	u8 owner = ((const u8 *)entry)[OWNER_BYTE];

	if (ring->producer++ & ring->entries)
		owner |= HERMON_ENTRY_OWNER;
	return span_write(card, &ring->span, at, entry, OWNER_BYTE) &&
	       span_write(card, &ring->span, at + OWNER_BYTE, &owner, 1);
}
