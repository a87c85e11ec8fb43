// SPDX-License-Identifier: GPL-2.0-only
/*
 * MTTs: the page lists of regions and rings. They are written straight into
 * ICM memory. The command that hands over their owner comes after them.
 */
#include "core/device.h"

struct writer {
	struct hermon_dev *dev;
	u32 index, room;
	__be64 *entry;
};

static void write_next(struct writer *w, dma_addr_t page)
{
	if (!w->room)
		w->entry = hermon_table_at(w->dev, HERMON_MTT, w->index, &w->room);
	*w->entry++ = cpu_to_be64(page | HERMON_MTT_PRESENT);
	w->index++;
	w->room--;
}

static void free_extent(struct hermon_dev *dev, struct hermon_mtt *mtt)
{
	mutex_lock(&dev->mtt_lock);
	hermon_extent_free(&dev->mtts, &mtt->extent);
	mutex_unlock(&dev->mtt_lock);
}

int hermon_mtt_alloc(struct hermon_dev *dev, struct hermon_mtt *mtt, size_t count)
{
	int err;

	if (count > dev->profile.tables[HERMON_MTT].entries)
		return -ENOMEM;
	mutex_lock(&dev->mtt_lock);
	err = hermon_extent_alloc(&dev->mtts, &mtt->extent, count);
	mutex_unlock(&dev->mtt_lock);
	if (err)
		return err;
	err = hermon_table_get(dev, HERMON_MTT, mtt->extent.start, count);
	if (err) {
		free_extent(dev, mtt);
		return err;
	}
	hermon_count(dev, HERMON_USED_MTTS, count);
	hermon_pressure_changed(dev);
	return 0;
}

void hermon_mtt_free(struct hermon_dev *dev, struct hermon_mtt *mtt)
{
	hermon_table_put(dev, HERMON_MTT, mtt->extent.start, mtt->extent.count);
	free_extent(dev, mtt);
	hermon_count(dev, HERMON_USED_MTTS, -(s64)mtt->extent.count);
	hermon_pressure_changed(dev);
}

int hermon_mtt_from_dma(struct hermon_dev *dev, struct hermon_mtt *mtt,
			const struct hermon_dma *dma, unsigned int max_page_shift)
{
	size_t blocks = DIV_ROUND_UP(dma->size, BIT(dma->shift)), at;
	u64 alignments = BIT(dma->shift) | BIT_ULL(max_page_shift);
	struct writer w = { dev };
	int err;

	/* A block may be less aligned than its size: a short last one, or any from CMA. */
	while (blocks--)
		alignments |= dma->blocks[blocks].bus;
	mtt->page_shift = __ffs64(alignments);
	err = hermon_mtt_alloc(dev, mtt, DIV_ROUND_UP(dma->size, BIT(mtt->page_shift)));
	if (err)
		return err;
	w.index = mtt->extent.start;
	for (at = 0; at < dma->size; at += BIT(mtt->page_shift))
		write_next(&w, dma->blocks[at >> dma->shift].bus + (at & (BIT(dma->shift) - 1)));
	return 0;
}

/* Uses the largest pages that put the memory's first byte at @iova. */
int hermon_mtt_from_umem(struct hermon_dev *dev, struct hermon_mtt *mtt, struct ib_umem *umem,
			 u64 iova, unsigned int max_page_shift)
{
	unsigned long page_sizes = GENMASK(max_page_shift, HERMON_PAGE_SHIFT);
	unsigned long page_size = ib_umem_find_best_pgsz(umem, page_sizes, iova);
	struct ib_block_iter block;
	struct writer w = { dev };
	int err;

	if (!page_size)
		return -EINVAL;
	mtt->page_shift = ilog2(page_size);
	err = hermon_mtt_alloc(dev, mtt, ib_umem_num_dma_blocks(umem, page_size));
	if (err)
		return err;
	w.index = mtt->extent.start;
	rdma_umem_for_each_dma_block(umem, &block, page_size)
		write_next(&w, rdma_block_iter_dma_address(&block));
	return 0;
}
