/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a ring that the HCA writes: a CQ or an EQ. */
#ifndef HERMON_CORE_CURSOR_H
#define HERMON_CORE_CURSOR_H

#include <linux/bitfield.h>

#include "core/buf.h"
#include "hw/ring.h"

/**
 * struct hermon_cursor - the consumer's position in a ring of CQEs or EQEs
 * @buf: the ring
 * @entries: how many entries it has, a power of two
 * @stride: bytes from one entry to the next, 32 or 64
 * @cons_index: how many entries have been consumed; it wraps only at 2^32
 * @contig_mask: entries in one contiguous DMA block, minus 1
 * @next: the address of entry @cons_index
 * @owner_bit: the owner bit that this entry has once the HCA has written it
 *
 * hermon_cursor_seek() derives the last three from the others, so that stepping to
 * the next entry is usually one addition.
 */
struct hermon_cursor {
	struct hermon_buf *buf;
	u32 entries, stride;
	u32 cons_index;
	u32 contig_mask;
	void *next;
	u8 owner_bit;
};

/* The CQE or EQE with index @n in a ring. With a @stride of 64, it is the second 32 bytes. */
static inline void *hermon_entry_at(const struct hermon_buf *buf, u32 n, u32 entries, u32 stride)
{
	return hermon_dma_at(&buf->dma, (size_t)(n & (entries - 1)) * stride) + stride -
	       HERMON_ENTRY_SIZE;
}

static inline void *hermon_cursor_at(const struct hermon_cursor *cursor, u32 n)
{
	return hermon_entry_at(cursor->buf, n, cursor->entries, cursor->stride);
}

void hermon_cursor_seek(struct hermon_cursor *cursor, u32 cons_index);
void hermon_cursor_start(struct hermon_cursor *cursor);

/* Whether the HCA has written the next entry. Reading the entry then needs dma_rmb(). */
static inline bool hermon_cursor_ready(const struct hermon_cursor *cursor)
{
	const u8 *entry = cursor->next;

	return !((READ_ONCE(entry[HERMON_ENTRY_SIZE - 1]) ^ cursor->owner_bit) &
		 HERMON_ENTRY_OWNER);
}

static inline void hermon_cursor_advance(struct hermon_cursor *cursor)
{
	cursor->next += cursor->stride;
	/* At the end of a DMA block, or of the ring. */
	if (unlikely(!(++cursor->cons_index & cursor->contig_mask)))
		hermon_cursor_seek(cursor, cursor->cons_index);
}

/* The number of the queue or port that an event is about, or a command's token. */
static inline u32 hermon_eqe_subject(const struct hermon_eqe *eqe)
{
	switch (eqe->type) {
	case HERMON_EV_COMMAND:
		return be16_to_cpu(eqe->cmd.token);
	case HERMON_EV_PORT:
		return FIELD_GET(HERMON_NIBBLE_HI, eqe->port.number);
	case HERMON_EV_PORT_MGMT:
		return eqe->mgmt.port;
	default:
		return be32_to_cpu(eqe->queue.number) & HERMON_24BIT;
	}
}

#endif
