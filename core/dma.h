/* SPDX-License-Identifier: GPL-2.0-only */
/* Coherent memory that need not be contiguous. */
#ifndef HERMON_CORE_DMA_H
#define HERMON_CORE_DMA_H

#include <linux/bits.h>
#include <linux/types.h>

struct hermon_dev;

/**
 * struct hermon_dma_block - a contiguous piece of coherent memory
 * @cpu: its address for the CPU
 * @bus: its address for the HCA
 */
struct hermon_dma_block {
	void *cpu;
	dma_addr_t bus;
};

/**
 * struct hermon_dma - coherent memory in blocks of one size
 * @blocks: the blocks; only the last may be shorter
 * @size: bytes in all, a multiple of PAGE_SIZE
 * @shift: log2 of a block's size, at least PAGE_SHIFT
 */
struct hermon_dma {
	struct hermon_dma_block *blocks;
	size_t size;
	unsigned int shift;
};

static inline void *hermon_dma_at(const struct hermon_dma *dma, size_t offset)
{
	return dma->blocks[offset >> dma->shift].cpu + (offset & (BIT(dma->shift) - 1));
}

static inline dma_addr_t hermon_dma_bus(const struct hermon_dma *dma, size_t offset)
{
	return dma->blocks[offset >> dma->shift].bus + (offset & (BIT(dma->shift) - 1));
}

int hermon_dma_alloc(struct hermon_dev *dev, struct hermon_dma *dma, size_t size);
void hermon_dma_clear(const struct hermon_dma *dma, size_t size);
void hermon_dma_free(struct hermon_dev *dev, struct hermon_dma *dma);

#endif
