/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory translation table (MTT), which holds the page lists of regions and queues. */
#ifndef HERMON_CORE_MTT_H
#define HERMON_CORE_MTT_H

#include <linux/mutex.h>
#include <linux/spinlock.h>

#include "core/extent.h"
#include "core/icm.h"
#include "hw/ctx.h"

/*
 * log2 of the largest page of a region, CQ or QP. EQs and SRQs keep to PAGE_SHIFT,
 * because no driver is known to have given a real card larger pages for those.
 */
#define HERMON_MAX_PAGE_SHIFT	31

/**
 * struct hermon_mtt_table - the allocator of MTT entries
 * @lock: protects @ranges
 * @ranges: the ranges in use
 * @used: how many entries those have
 * @pressure_lock: protects @high_pressure
 * @high_pressure: hermon_reg_pressure() was over its threshold when last computed
 */
struct hermon_mtt_table {
	struct mutex lock;		/* protects ranges */
	struct hermon_extents ranges;
	atomic64_t used;
	spinlock_t pressure_lock;	/* protects high_pressure */
	bool high_pressure;
};

/**
 * struct hermon_mtt - the page list of one region or queue
 * @range: its entries in the MTT table
 * @page_shift: log2 of the size of its pages
 */
struct hermon_mtt {
	struct hermon_extent range;
	unsigned int page_shift;
};

/**
 * struct hermon_mtt_writer - a position from which to fill in a page list
 * @dev: the device
 * @index: the next entry of the MTT table
 * @contiguous: how many entries lie at @entry; 0 if @entry has yet to be looked up
 * @entry: the host memory of entry @index
 */
struct hermon_mtt_writer {
	struct hermon_dev *dev;
	u32 index, contiguous;
	__be64 *entry;
};

/* As contexts and MPTs point to a page list: in bytes from the start of the table. */
static inline u64 hermon_mtt_offset(const struct hermon_mtt *mtt)
{
	return (u64)mtt->range.start * sizeof(__be64);
}

static inline struct hermon_mtt_writer hermon_mtt_begin(struct hermon_dev *dev,
							const struct hermon_mtt *mtt)
{
	return (struct hermon_mtt_writer) { .dev = dev, .index = mtt->range.start };
}

/*
 * Appends a page to the list. MTTs are written straight into ICM's host memory. The HCA
 * sees them once the command that creates their region or queue has been posted.
 */
static inline void hermon_mtt_write(struct hermon_mtt_writer *writer, dma_addr_t page)
{
	if (!writer->contiguous)
		writer->entry = hermon_table_at(writer->dev, HERMON_MTT, writer->index,
						&writer->contiguous);
	*writer->entry++ = cpu_to_be64(page | HERMON_MTT_PRESENT);
	writer->index++;
	writer->contiguous--;
}

void hermon_mtt_table_init(struct hermon_dev *dev);
int hermon_mtt_alloc(struct hermon_dev *dev, struct hermon_mtt *mtt, size_t count);
void hermon_mtt_free(struct hermon_dev *dev, struct hermon_mtt *mtt);
u32 hermon_max_mtts(const struct hermon_dev *dev);
u32 hermon_mtt_largest_free(struct hermon_dev *dev);
unsigned int hermon_reg_pressure(struct hermon_dev *dev);
void hermon_reg_pressure_changed(struct hermon_dev *dev);

#endif
