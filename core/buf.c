// SPDX-License-Identifier: GPL-2.0-only
/* The buffers and doorbell records of the kernel's own queues. */
#include <linux/dmapool.h>

#include "core/buf.h"
#include "core/device.h"

/* log2 of the largest page size to which every block of @dma is aligned. */
static unsigned int hermon_buf_page_shift(const struct hermon_dma *dma,
					  unsigned int max_page_shift)
{
	size_t blocks = DIV_ROUND_UP(dma->size, BIT(dma->shift));
	u64 alignments = BIT(dma->shift) | BIT_ULL(max_page_shift);

	/* A block may be less aligned than the block size: a short last one, or any from CMA. */
	while (blocks--)
		alignments |= dma->blocks[blocks].bus;
	return __ffs64(alignments);
}

/**
 * hermon_buf_alloc() - allocate a zeroed buffer, and write its page list
 * @dev: the device
 * @buf: is filled in
 * @size: bytes
 * @max_page_shift: log2 of the largest page size that the list may use
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_buf_alloc(struct hermon_dev *dev, struct hermon_buf *buf, size_t size,
		     unsigned int max_page_shift)
{
	struct hermon_mtt_writer writer;
	size_t page_size, at;
	int err;

	err = hermon_dma_alloc(dev, &buf->dma, size);
	if (err)
		return err;
	buf->mtt.page_shift = hermon_buf_page_shift(&buf->dma, max_page_shift);
	page_size = BIT(buf->mtt.page_shift);
	err = hermon_mtt_alloc(dev, &buf->mtt, DIV_ROUND_UP(buf->dma.size, page_size));
	if (err) {
		hermon_dma_free(dev, &buf->dma);
		return err;
	}

	writer = hermon_mtt_begin(dev, &buf->mtt);
	for (at = 0; at < buf->dma.size; at += page_size)
		hermon_mtt_write(&writer, hermon_dma_bus(&buf->dma, at));
	return 0;
}

/**
 * hermon_buf_free() - free a buffer's page list, and its memory if that is the kernel's
 * @dev: the device
 * @buf: a buffer that the HCA no longer uses
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_buf_free(struct hermon_dev *dev, struct hermon_buf *buf)
{
	hermon_mtt_free(dev, &buf->mtt);
	hermon_dma_free(dev, &buf->dma);
}

/**
 * hermon_db_alloc() - allocate a zeroed doorbell record, large enough for any queue
 * @dev: the device
 * @db: is filled in
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int hermon_db_alloc(struct hermon_dev *dev, struct hermon_db *db)
{
	db->cpu = dma_pool_zalloc(dev->db_pool, GFP_KERNEL, &db->bus);
	return db->cpu ? 0 : -ENOMEM;
}

/**
 * hermon_db_free() - free a doorbell record, if hermon_db_alloc() has allocated it
 * @dev: the device
 * @db: a doorbell record that the HCA no longer uses
 *
 * Context: Any.
 */
void hermon_db_free(struct hermon_dev *dev, struct hermon_db *db)
{
	if (db->cpu)
		dma_pool_free(dev->db_pool, db->cpu, db->bus);
}
