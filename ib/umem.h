/* SPDX-License-Identifier: GPL-2.0-only */
/* Buffers and doorbell records that are either a process's, and pinned, or the kernel's. */
#ifndef HERMON_IB_UMEM_H
#define HERMON_IB_UMEM_H

#include "core/buf.h"
#include "ib/ib_dev.h"

/**
 * struct hermon_ib_buf - the buffer of a queue, or the pages of a process's region
 * @hw: the page list, and for a kernel queue the memory
 * @umem: the pinned pages, if the memory is a process's
 */
struct hermon_ib_buf {
	struct hermon_buf hw;
	struct ib_umem *umem;
};

struct hermon_ib_db_page;

struct hermon_ib_buf *hermon_ib_buf_pin(struct ib_device *ibdev, u64 addr, size_t size, u64 iova,
					int access, unsigned int max_page_shift);
struct hermon_ib_buf *hermon_ib_buf_get(struct ib_device *ibdev, struct ib_udata *udata, u64 addr,
					size_t size, int access, unsigned int max_page_shift);
void hermon_ib_buf_write(struct hermon_ib_buf *buf, size_t offset, const void *from, size_t size);
void hermon_ib_buf_put(struct hermon_dev *dev, struct hermon_ib_buf *buf);

int hermon_ib_db_get(struct hermon_dev *dev, struct ib_udata *udata, u64 addr, size_t size,
		     struct hermon_db *db, struct hermon_ib_db_page **page);
int hermon_ib_db_read(const struct hermon_db *db, const struct hermon_ib_db_page *page, void *to,
		      size_t size);
void hermon_ib_db_put(struct hermon_dev *dev, struct hermon_db *db, struct hermon_ib_db_page *page);

#endif
