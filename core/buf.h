/* SPDX-License-Identifier: GPL-2.0-only */
/* The host memory of a queue: its buffer of WQEs, CQEs or EQEs, and its doorbell record. */
#ifndef HERMON_CORE_BUF_H
#define HERMON_CORE_BUF_H

#include "core/dma.h"
#include "core/mtt.h"

/**
 * struct hermon_buf - memory that the HCA reaches through a page list
 * @dma: the memory, if the kernel has allocated it; zeroed if it is a process's
 * @mtt: the page list
 */
struct hermon_buf {
	struct hermon_dma dma;
	struct hermon_mtt mtt;
};

/**
 * struct hermon_db - a doorbell record: a queue's counter, which the HCA reads by DMA
 * @cpu: its address, if the kernel has allocated it; NULL if it is a process's
 * @bus: its address for the HCA
 */
struct hermon_db {
	void *cpu;
	dma_addr_t bus;
};

/* The buffer as an EQ, CQ, SRQ or QP context points to it. */
static inline struct hermon_buf_addr hermon_buf_addr(const struct hermon_buf *buf)
{
	u64 offset = hermon_mtt_offset(&buf->mtt);

	return (struct hermon_buf_addr) {
		.log_pages = buf->mtt.page_shift - HERMON_PAGE_SHIFT,
		.mtt_hi = upper_32_bits(offset),
		.mtt_lo = cpu_to_be32(lower_32_bits(offset)),
	};
}

int hermon_buf_alloc(struct hermon_dev *dev, struct hermon_buf *buf, size_t size,
		     unsigned int max_page_shift);
void hermon_buf_free(struct hermon_dev *dev, struct hermon_buf *buf);
int hermon_db_alloc(struct hermon_dev *dev, struct hermon_db *db);
void hermon_db_free(struct hermon_dev *dev, struct hermon_db *db);

#endif
