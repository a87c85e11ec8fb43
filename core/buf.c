// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory together with its MTTs: the ring of a queue, or the pages of a user's
 * region. A reader keeps its place in a ring that the card writes.
 */
#include "core/device.h"

struct hermon_ring *hermon_ring_alloc(struct hermon_dev *dev, size_t size,
				      unsigned int max_page_shift)
{
	struct hermon_ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL);
	int err;

	if (!ring)
		return ERR_PTR(-ENOMEM);
	err = hermon_dma_alloc(dev, &ring->dma, size) ?:
	      hermon_mtt_from_dma(dev, &ring->mtt, &ring->dma, max_page_shift);
	if (err) {
		hermon_dma_free(dev, &ring->dma);
		kfree(ring);
		return ERR_PTR(err);
	}
	return ring;
}

/* A queue's ring has @iova 0, and must then start on a page. */
struct hermon_ring *hermon_ring_pin(struct hermon_dev *dev, u64 addr, size_t size, u64 iova,
				    int access, unsigned int max_page_shift)
{
	struct hermon_ring *ring;
	int err;

	if (addr > ULONG_MAX)
		return ERR_PTR(-EFAULT);
	ring = kzalloc(sizeof(*ring), GFP_KERNEL);
	if (!ring)
		return ERR_PTR(-ENOMEM);
	ring->umem = ib_umem_get_va(&dev->ibdev, addr, size, access);
	err = PTR_ERR_OR_ZERO(ring->umem);
	if (err)
		goto free;
	err = hermon_mtt_from_umem(dev, &ring->mtt, ring->umem, iova, max_page_shift);
	if (err)
		goto unpin;
	return ring;

unpin:
	ib_umem_release(ring->umem);
free:
	kfree(ring);
	return ERR_PTR(err);
}

void hermon_ring_free(struct hermon_dev *dev, struct hermon_ring *ring)
{
	if (!ring)
		return;
	hermon_mtt_free(dev, &ring->mtt);
	hermon_dma_free(dev, &ring->dma);
	ib_umem_release(ring->umem);
	kfree(ring);
}

struct hermon_buf_addr hermon_buf_addr(const struct hermon_ring *ring)
{
	u64 offset = hermon_mtt_offset(&ring->mtt);

	return (struct hermon_buf_addr) {
		.log_pages = ring->mtt.page_shift - HERMON_PAGE_SHIFT,
		.mtt_hi = upper_32_bits(offset),
		.mtt_lo = cpu_to_be32(lower_32_bits(offset)),
	};
}

void hermon_reader_seek(struct hermon_reader *reader, u32 n)
{
	u32 in_a_block = BIT(reader->ring->dma.shift) >> ilog2(reader->stride);

	reader->consumer = n;
	reader->run_mask = min(reader->entries, in_a_block) - 1;
	reader->next = hermon_entry_at(reader->ring, n, reader->entries, reader->stride);
	reader->lap = n & reader->entries ? HERMON_ENTRY_OWNER : 0;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_reader_seek);

/*
 * Gives a reader an empty ring of its shape. Zeroes would read as full. Firmware
 * fills a new ring itself unless told not to, but some has done so late or never.
 */
int hermon_reader_alloc(struct hermon_dev *dev, struct hermon_reader *reader,
			unsigned int max_page_shift)
{
	size_t size = (size_t)reader->entries * reader->stride, at;

	reader->ring = hermon_ring_alloc(dev, size, max_page_shift);
	if (IS_ERR(reader->ring))
		return PTR_ERR(reader->ring);
	for (at = 0; at < size; at += PAGE_SIZE)
		memset(hermon_dma_at(&reader->ring->dma, at), HERMON_ENTRY_FILL, PAGE_SIZE);
	hermon_reader_seek(reader, 0);
	return 0;
}
