// SPDX-License-Identifier: GPL-2.0-only
/* Coherent memory: in large blocks if the allocator has them at hand, and otherwise in pages. */
#include <linux/dma-mapping.h>

#include "core/device.h"

#define MAX_BLOCK_SHIFT		20
/* Each new attempt uses blocks an eighth the size. */
#define RETRY_SHIFT_STEP	3

static size_t hermon_dma_block_size(const struct hermon_dma *dma, size_t index)
{
	return min_t(size_t, BIT(dma->shift), dma->size - (index << dma->shift));
}

static size_t hermon_dma_block_count(const struct hermon_dma *dma)
{
	return DIV_ROUND_UP(dma->size, BIT(dma->shift));
}

/**
 * hermon_dma_free() - free coherent memory that the HCA no longer uses
 * @dev: the device
 * @dma: the memory; it may be zeroed, or freed already
 *
 * Context: Sleeps.
 */
void hermon_dma_free(struct hermon_dev *dev, struct hermon_dma *dma)
{
	size_t i;

	if (!dma->blocks)
		return;
	for (i = 0; i < hermon_dma_block_count(dma) && dma->blocks[i].cpu; i++) {
		size_t size = hermon_dma_block_size(dma, i);

		dma_free_coherent(&dev->pdev->dev, size, dma->blocks[i].cpu, dma->blocks[i].bus);
		atomic64_sub(size, &dev->dma_bytes);
	}
	kvfree(dma->blocks);
	dma->blocks = NULL;
}

static int hermon_dma_alloc_blocks(struct hermon_dev *dev, struct hermon_dma *dma)
{
	gfp_t gfp = GFP_KERNEL | __GFP_NOWARN;
	size_t i;

	/* Waiting for compaction could stall a verb for seconds, and smaller blocks will do. */
	if (dma->shift > PAGE_SHIFT)
		gfp |= __GFP_NORETRY;
	dma->blocks = kvcalloc(hermon_dma_block_count(dma), sizeof(*dma->blocks), GFP_KERNEL);
	if (!dma->blocks)
		return -ENOMEM;
	for (i = 0; i < hermon_dma_block_count(dma); i++) {
		struct hermon_dma_block *block = &dma->blocks[i];
		size_t size = hermon_dma_block_size(dma, i);

		block->cpu = dma_alloc_coherent(&dev->pdev->dev, size, &block->bus, gfp);
		if (!block->cpu) {
			hermon_dma_free(dev, dma);
			return -ENOMEM;
		}
		atomic64_add(size, &dev->dma_bytes);
	}
	return 0;
}

/**
 * hermon_dma_alloc() - allocate zeroed coherent memory, in the largest blocks available
 * @dev: the device
 * @dma: is filled in
 * @size: bytes; rounded up to whole pages
 *
 * Context: Sleeps.
 * Return: 0, or -ENOMEM if not even single pages can be had.
 */
int hermon_dma_alloc(struct hermon_dev *dev, struct hermon_dma *dma, size_t size)
{
	dma->size = PAGE_ALIGN(size);
	dma->shift = min_t(unsigned int, ilog2(dma->size), MAX_BLOCK_SHIFT);
	while (hermon_dma_alloc_blocks(dev, dma)) {
		if (dma->shift == PAGE_SHIFT)
			return -ENOMEM;
		dma->shift = max_t(int, dma->shift - RETRY_SHIFT_STEP, PAGE_SHIFT);
	}
	return 0;
}

/**
 * hermon_dma_clear() - set the start of some coherent memory to zero
 * @dma: the memory
 * @size: bytes; at most @dma->size
 *
 * Context: Any.
 */
void hermon_dma_clear(const struct hermon_dma *dma, size_t size)
{
	size_t at;

	for (at = 0; at < size; at += PAGE_SIZE)
		memset(hermon_dma_at(dma, at), 0, min(size - at, PAGE_SIZE));
}
