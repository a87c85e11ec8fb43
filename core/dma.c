// SPDX-License-Identifier: GPL-2.0-only
/* Coherent memory: in large blocks if they are there for the taking, else in pages. */
#include "core/device.h"

#define MAX_BLOCK_SHIFT		20

static size_t block_size(const struct hermon_dma *dma, size_t index)
{
	return min_t(size_t, BIT(dma->shift), dma->size - (index << dma->shift));
}

static size_t block_count(const struct hermon_dma *dma)
{
	return DIV_ROUND_UP(dma->size, BIT(dma->shift));
}

void hermon_dma_free(struct hermon_dev *dev, struct hermon_dma *dma)
{
	size_t i;

	for (i = 0; dma->blocks && i < block_count(dma) && dma->blocks[i].cpu; i++) {
		dma_free_coherent(&dev->pdev->dev, block_size(dma, i), dma->blocks[i].cpu,
				  dma->blocks[i].bus);
		hermon_count(dev, HERMON_DMA_BYTES, -(s64)block_size(dma, i));
	}
	kvfree(dma->blocks);
	dma->blocks = NULL;
}

static int alloc_blocks(struct hermon_dev *dev, struct hermon_dma *dma)
{
	gfp_t gfp = GFP_KERNEL | __GFP_NOWARN;
	size_t i;

	/* Waiting for compaction would stall verbs for seconds, and single pages will do. */
	if (dma->shift > PAGE_SHIFT)
		gfp |= __GFP_NORETRY;
	dma->blocks = kvcalloc(block_count(dma), sizeof(*dma->blocks), GFP_KERNEL);
	if (!dma->blocks)
		return -ENOMEM;
	for (i = 0; i < block_count(dma); i++) {
		struct hermon_block *block = &dma->blocks[i];

		block->cpu = dma_alloc_coherent(&dev->pdev->dev, block_size(dma, i), &block->bus,
						gfp);
		if (!block->cpu) {
			hermon_dma_free(dev, dma);
			return -ENOMEM;
		}
		hermon_count(dev, HERMON_DMA_BYTES, block_size(dma, i));
	}
	return 0;
}

/* The memory is zeroed. */
int hermon_dma_alloc(struct hermon_dev *dev, struct hermon_dma *dma, size_t size)
{
	dma->size = PAGE_ALIGN(size);
	dma->shift = min_t(unsigned int, ilog2(dma->size), MAX_BLOCK_SHIFT);
	while (alloc_blocks(dev, dma)) {
		if (dma->shift == PAGE_SHIFT)
			return -ENOMEM;
		dma->shift = max_t(int, dma->shift - 3, PAGE_SHIFT);
	}
	return 0;
}
