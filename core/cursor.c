// SPDX-License-Identifier: GPL-2.0-only
/* Positioning the consumer of a CQ or an EQ. */
#include "core/compat.h"
#include "core/cursor.h"

/**
 * hermon_cursor_seek() - move a cursor to any consumer index
 * @cursor: a cursor whose buf, entries and stride are set; the buffer is the kernel's
 * @cons_index: the index of the next entry to read
 *
 * Context: Any. The caller keeps other readers of the ring out.
 */
void hermon_cursor_seek(struct hermon_cursor *cursor, u32 cons_index)
{
	u32 per_block = BIT(cursor->buf->dma.shift) >> ilog2(cursor->stride);

	cursor->cons_index = cons_index;
	cursor->contig_mask = min(cursor->entries, per_block) - 1;
	cursor->next = hermon_cursor_at(cursor, cons_index);
	cursor->owner_bit = cons_index & cursor->entries ? HERMON_ENTRY_OWNER : 0;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_cursor_seek);

/**
 * hermon_cursor_start() - make a new ring empty, and put the cursor at its start
 * @cursor: a cursor whose buf, entries and stride are set; the buffer is the kernel's
 *
 * A zeroed ring would read as full, since an owner bit of 0 means "written" on the
 * first pass. Firmware fills a new ring itself unless it is told not to, but some
 * versions have done so late or never.
 *
 * Context: Any, before the ring is given to the HCA.
 */
void hermon_cursor_start(struct hermon_cursor *cursor)
{
	size_t size = (size_t)cursor->entries * cursor->stride, at;

	for (at = 0; at < size; at += PAGE_SIZE)
		memset(hermon_dma_at(&cursor->buf->dma, at), HERMON_ENTRY_FILL, PAGE_SIZE);
	hermon_cursor_seek(cursor, 0);
}
