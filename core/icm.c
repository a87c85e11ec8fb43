// SPDX-License-Identifier: GPL-2.0-only
/*
 * ICM tables, backed with host memory a chunk at a time as objects need it.
 *
 * Chunks double in size from the start of a table up to a limit. An idle card
 * thus holds little, and a busy one gives few commands.
 */
#include <linux/sched/mm.h>

#include "core/device.h"

#define MIN_CHUNK_SHIFT		(PAGE_SHIFT > 14 ? PAGE_SHIFT : 14)
#define MAX_CHUNK_SHIFT		(PAGE_SHIFT > 18 ? PAGE_SHIFT : 18)

struct hermon_chunk {
	struct hermon_dma dma;
	unsigned long index;
	u64 start;
	unsigned int users;
};

/* The chunk that has the byte at @offset of a table. */
unsigned long hermon_chunk_of(u64 offset, u64 *start, size_t *size)
{
	unsigned int shift = clamp_t(int, fls64(offset) - 1, MIN_CHUNK_SHIFT, MAX_CHUNK_SHIFT);

	*size = BIT(shift);
	*start = offset >> shift << shift;
	return shift - MIN_CHUNK_SHIFT + (offset >> shift);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_chunk_of);

static struct hermon_chunk *map_chunk(struct hermon_dev *dev, struct hermon_table *table,
				      unsigned long index, u64 start, size_t size)
{
	struct hermon_chunk *chunk = kzalloc(sizeof(*chunk), GFP_KERNEL);
	int err;

	if (!chunk)
		return ERR_PTR(-ENOMEM);
	chunk->index = index;
	chunk->start = start;
	err = hermon_dma_alloc(dev, &chunk->dma, min_t(u64, size, table->layout->size));
	if (err)
		goto free_chunk;
	err = xa_insert(&table->chunks, index, chunk, GFP_KERNEL);
	if (err)
		goto free_dma;
	err = hermon_fw_map(dev, HERMON_CMD_MAP_ICM, &chunk->dma, table->layout->base + start);
	if (err)
		goto erase;
	WRITE_ONCE(table->mapped_bytes, table->mapped_bytes + chunk->dma.size);
	return chunk;

erase:
	xa_erase(&table->chunks, index);
free_dma:
	hermon_dma_free(dev, &chunk->dma);
free_chunk:
	kfree(chunk);
	return ERR_PTR(err);
}

static void unmap_chunk(struct hermon_dev *dev, struct hermon_table *table,
			struct hermon_chunk *chunk)
{
	hermon_fw_take_back(dev, HERMON_CMD_UNMAP_ICM, chunk->dma.size >> HERMON_PAGE_SHIFT,
			    table->layout->base + chunk->start);
	WRITE_ONCE(table->mapped_bytes, table->mapped_bytes - chunk->dma.size);
	xa_erase(&table->chunks, chunk->index);
	hermon_dma_free(dev, &chunk->dma);
	kfree(chunk);
}

/* The last chunk to empty stays, or one object coming and going would map it each time. */
static void put_bytes(struct hermon_dev *dev, struct hermon_table *table, u64 at, u64 end)
{
	size_t size;

	for (; at < end; at += size) {
		unsigned long index = hermon_chunk_of(at, &at, &size);
		struct hermon_chunk *chunk = xa_load(&table->chunks, index);

		if (--chunk->users)
			continue;
		if (table->spare)
			unmap_chunk(dev, table, table->spare);
		table->spare = chunk;
	}
}

/* Makes sure that these entries have memory, until the same ones are put. */
int hermon_table_get(struct hermon_dev *dev, enum hermon_table_id id, u32 first, u32 count)
{
	struct hermon_table *table = &dev->tables[id];
	u64 begin = (u64)first * table->layout->entry_size, at;
	u64 end = begin + (u64)count * table->layout->entry_size;
	/* Reclaim may be waiting for a consumer that needs this lock to go away. */
	unsigned int scope = memalloc_noio_save();
	size_t size;
	int err = 0;

	mutex_lock(&table->lock);
	for (at = begin; at < end; at += size) {
		unsigned long index = hermon_chunk_of(at, &at, &size);
		struct hermon_chunk *chunk = xa_load(&table->chunks, index) ?:
					     map_chunk(dev, table, index, at, size);

		if (IS_ERR(chunk)) {
			err = PTR_ERR(chunk);
			put_bytes(dev, table, begin, at);
			break;
		}
		chunk->users++;
		if (chunk == table->spare)
			table->spare = NULL;
	}
	mutex_unlock(&table->lock);
	memalloc_noio_restore(scope);
	return err;
}

void hermon_table_put(struct hermon_dev *dev, enum hermon_table_id id, u32 first, u32 count)
{
	struct hermon_table *table = &dev->tables[id];
	u64 size = table->layout->entry_size;

	mutex_lock(&table->lock);
	put_bytes(dev, table, first * size, (first + (u64)count) * size);
	mutex_unlock(&table->lock);
}

/* The memory of an entry that the caller holds, and how many lie side by side from there. */
void *hermon_table_at(struct hermon_dev *dev, enum hermon_table_id id, u32 index, u32 *count)
{
	struct hermon_table *table = &dev->tables[id];
	u64 at = (u64)index * table->layout->entry_size, start;
	struct hermon_chunk *chunk;
	size_t size, offset;

	chunk = xa_load(&table->chunks, hermon_chunk_of(at, &start, &size));
	offset = at - start;
	*count = (ALIGN(offset + 1, BIT(chunk->dma.shift)) - offset) / table->layout->entry_size;
	return hermon_dma_at(&chunk->dma, offset);
}

void hermon_icm_cleanup(struct hermon_dev *dev)
{
	struct hermon_chunk *chunk;
	unsigned long index;
	int id;

	for (id = HERMON_TABLES - 1; id >= 0; id--)
		xa_for_each(&dev->tables[id].chunks, index, chunk) {
			const struct hermon_table_layout *table = dev->tables[id].layout;

			/* Only the pinned entries may still be held. */
			WARN_ON_ONCE(chunk->users >
				     (chunk->start < (u64)table->pinned * table->entry_size));
			unmap_chunk(dev, &dev->tables[id], chunk);
		}
	hermon_fw_take_back(dev, HERMON_CMD_UNMAP_ICM_AUX, 0, 0);
	hermon_dma_free(dev, &dev->aux_area);
}

/* Firmware keeps its own index of ICM in host memory, and says how much that takes. */
static int map_aux_area(struct hermon_dev *dev)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_ICM_SIZE,
		.in_param = dev->profile.icm_size,
	};
	int err = hermon_cmd(dev, &cmd);

	if (err)
		return err;
	/* Real cards ask for a 512th of ICM. Only a demand that cannot be met is refused. */
	if (cmd.out_param > hermon_ram() / 2 >> HERMON_PAGE_SHIFT) {
		hermon_err(dev, "SET_ICM_SIZE reports an impossible aux_pages: %llu\n",
			   cmd.out_param);
		return -ENODEV;
	}
	err = hermon_dma_alloc(dev, &dev->aux_area, max(cmd.out_param, 1ULL) << HERMON_PAGE_SHIFT);
	if (err)
		return err;
	err = hermon_fw_map(dev, HERMON_CMD_MAP_ICM_AUX, &dev->aux_area, 0);
	if (err)
		hermon_dma_free(dev, &dev->aux_area);
	return err;
}

int hermon_icm_init(struct hermon_dev *dev)
{
	int id, err;

	for (id = 0; id < HERMON_TABLES; id++) {
		dev->tables[id].layout = &dev->profile.tables[id];
		mutex_init(&dev->tables[id].lock);
		xa_init(&dev->tables[id].chunks);
	}
	err = map_aux_area(dev);
	if (err)
		return err;
	for (id = 0; !err && id < HERMON_TABLES; id++)
		err = hermon_table_get(dev, id, 0, dev->profile.tables[id].pinned);
	if (err)
		hermon_icm_cleanup(dev);
	return err;
}
