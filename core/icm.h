/* SPDX-License-Identifier: GPL-2.0-only */
/* The context tables in ICM (InfiniHost context memory), backed with host pages on demand. */
#ifndef HERMON_CORE_ICM_H
#define HERMON_CORE_ICM_H

#include <linux/mutex.h>
#include <linux/xarray.h>

#include "core/profile.h"

struct hermon_dev;

/**
 * struct hermon_table - the host memory behind one ICM table
 * @layout: where the table lies in ICM
 * @lock: protects @chunks, @spare and @mapped_bytes; held across commands
 * @chunks: the mapped chunks, by the index that hermon_icm_chunk_of() gives
 * @spare: a chunk that is still mapped although no entry in it is in use, or NULL
 * @mapped_bytes: the size of all mapped chunks; sysfs reads it without @lock
 */
struct hermon_table {
	const struct hermon_table_layout *layout;
	struct mutex lock;		/* protects chunks and spare */
	struct xarray chunks;
	struct hermon_icm_chunk *spare;
	unsigned long mapped_bytes;
};

int hermon_icm_init(struct hermon_dev *dev);
int hermon_icm_replay(struct hermon_dev *dev);
void hermon_icm_cleanup(struct hermon_dev *dev);
int hermon_table_get(struct hermon_dev *dev, enum hermon_table_id id, u32 first, u32 count);
void hermon_table_put(struct hermon_dev *dev, enum hermon_table_id id, u32 first, u32 count);
void *hermon_table_at(struct hermon_dev *dev, enum hermon_table_id id, u32 index, u32 *count);
unsigned long hermon_icm_chunk_of(u64 offset, u64 *start, size_t *size);

#endif
