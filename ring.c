// SPDX-License-Identifier: GPL-2.0-only
/* Memory together with its MTTs: the ring of a queue, or the pages of a user's region. */
#include "hermon.h"

struct hermon_ring *hermon_ring_alloc(struct hermon_dev *dev, size_t size)
{
	struct hermon_ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL);
	int err;

	if (!ring)
		return ERR_PTR(-ENOMEM);
	err = hermon_dma_alloc(dev, &ring->dma, size) ?:
	      hermon_mtt_from_dma(dev, &ring->mtt, &ring->dma);
	if (err) {
		hermon_dma_free(dev, &ring->dma);
		kfree(ring);
		return ERR_PTR(err);
	}
	return ring;
}

/*
 * An empty ring of CQEs or EQEs. Zeroes would read as full. Firmware should
 * set the owner bits itself, but some does so late and some not at all.
 */
struct hermon_ring *hermon_ring_alloc_entries(struct hermon_dev *dev, u32 entries, u32 size)
{
	struct hermon_ring *ring = hermon_ring_alloc(dev, (size_t)entries * size);
	u32 n;

	for (n = 0; !IS_ERR(ring) && n < entries; n++) {
		u8 *entry = hermon_entry_at(ring, n, entries, size);

		entry[HERMON_ENTRY_SIZE - 1] = HERMON_ENTRY_OWNER;
	}
	return ring;
}

/* A queue's ring has @iova 0, and must then start on a page. */
struct hermon_ring *hermon_ring_pin(struct hermon_dev *dev, u64 addr, size_t size, u64 iova,
				    int access)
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
	err = hermon_mtt_from_umem(dev, &ring->mtt, ring->umem, iova);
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

struct hermon_ring_addr hermon_ring_addr(const struct hermon_ring *ring)
{
	u64 offset = hermon_mtt_offset(&ring->mtt);

	return (struct hermon_ring_addr) {
		.log_pages = ring->mtt.page_shift - HERMON_PAGE_SHIFT,
		.mtt_hi = upper_32_bits(offset),
		.mtt_lo = cpu_to_be32(lower_32_bits(offset)),
	};
}
