// SPDX-License-Identifier: GPL-2.0-only
/*
 * ICM tables, backed with host memory a chunk at a time as objects need it.
 *
 * Chunks double in size from the start of a table, up to a limit. So an idle card
 * holds little memory, and a busy one needs few MAP_ICM commands.
 */
#include <linux/sched/mm.h>

#include "core/device.h"
#include "core/fw.h"

#define MIN_CHUNK_SHIFT		(PAGE_SHIFT > 14 ? PAGE_SHIFT : 14)
#define MAX_CHUNK_SHIFT		(PAGE_SHIFT > 18 ? PAGE_SHIFT : 18)

struct hermon_icm_chunk {
	struct hermon_dma dma;
	unsigned long index;
	u64 start;		/* offset into the table */
	unsigned int users;	/* calls of hermon_table_get() that cover a part of it */
};

/**
 * hermon_icm_chunk_of() - find the chunk that holds a byte of a table
 * @offset: the byte's offset into the table
 * @start: gets the offset of the chunk
 * @size: gets the size of the chunk
 *
 * Context: Any.
 * Return: The chunk's index. Chunks are numbered from 0, with no gaps.
 */
unsigned long hermon_icm_chunk_of(u64 offset, u64 *start, size_t *size)
{
	unsigned int shift = clamp_t(int, fls64(offset) - 1, MIN_CHUNK_SHIFT, MAX_CHUNK_SHIFT);

	*size = BIT(shift);
	*start = offset >> shift << shift;
	return shift - MIN_CHUNK_SHIFT + (offset >> shift);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_icm_chunk_of);

static struct hermon_icm_chunk *hermon_map_chunk(struct hermon_dev *dev,
						 struct hermon_table *table, unsigned long index,
						 u64 start, size_t size)
{
	struct hermon_icm_chunk *chunk = kzalloc(sizeof(*chunk), GFP_KERNEL);
	int err;

	lockdep_assert_held(&table->lock);
	if (!chunk)
		return ERR_PTR(-ENOMEM);
	chunk->index = index;
	chunk->start = start;
	err = hermon_dma_alloc(dev, &chunk->dma, min_t(u64, size, table->layout->size));
	if (err)
		goto err_free_chunk;
	err = xa_insert(&table->chunks, index, chunk, GFP_KERNEL);
	if (err)
		goto err_free_dma;
	err = hermon_cmd_map(dev, HERMON_CMD_MAP_ICM, &chunk->dma, table->layout->base + start);
	if (err)
		goto err_erase;
	WRITE_ONCE(table->mapped_bytes, table->mapped_bytes + chunk->dma.size);
	return chunk;

err_erase:
	xa_erase(&table->chunks, index);
err_free_dma:
	hermon_dma_free(dev, &chunk->dma);
err_free_chunk:
	kfree(chunk);
	return ERR_PTR(err);
}

static void hermon_unmap_chunk(struct hermon_dev *dev, struct hermon_table *table,
			       struct hermon_icm_chunk *chunk)
{
	hermon_cmd_destroy(dev, 0, HERMON_CMD_UNMAP_ICM, chunk->dma.size >> HERMON_PAGE_SHIFT,
			   table->layout->base + chunk->start);
	WRITE_ONCE(table->mapped_bytes, table->mapped_bytes - chunk->dma.size);
	xa_erase(&table->chunks, chunk->index);
	hermon_dma_free(dev, &chunk->dma);
	kfree(chunk);
}

/*
 * Drops a reference to each chunk that has a byte from @at to @end. The chunk that became
 * unused last stays mapped as the spare. Without that, creating and destroying one object
 * over and over would map and unmap a chunk each time.
 */
static void hermon_put_chunks(struct hermon_dev *dev, struct hermon_table *table, u64 at, u64 end)
{
	size_t size;

	lockdep_assert_held(&table->lock);
	for (; at < end; at += size) {
		unsigned long index = hermon_icm_chunk_of(at, &at, &size);
		struct hermon_icm_chunk *chunk = xa_load(&table->chunks, index);

		if (--chunk->users)
			continue;
		if (table->spare)
			hermon_unmap_chunk(dev, table, table->spare);
		table->spare = chunk;
	}
}

/**
 * hermon_table_get() - make sure that a range of a table's entries has host memory
 * @dev: the device
 * @id: the table
 * @first: the first entry
 * @count: how many entries
 *
 * The memory stays until hermon_table_put() is called for the same range.
 *
 * Context: Sleeps. Starts no I/O to reclaim memory.
 * Return: 0, -ENOMEM, or the error of MAP_ICM.
 */
int hermon_table_get(struct hermon_dev *dev, enum hermon_table_id id, u32 first, u32 count)
{
	struct hermon_table *table = &dev->tables[id];
	u64 begin = (u64)first * table->layout->entry_size, at;
	u64 end = begin + (u64)count * table->layout->entry_size;
	unsigned int noio_flags;
	size_t size;
	int err = 0;

	/* Reclaim's I/O may wait for a storage consumer that needs table->lock to disconnect. */
	noio_flags = memalloc_noio_save();
	down_read(&dev->icm_lock);
	mutex_lock(&table->lock);
	for (at = begin; at < end; at += size) {
		unsigned long index = hermon_icm_chunk_of(at, &at, &size);
		struct hermon_icm_chunk *chunk = xa_load(&table->chunks, index);

		if (!chunk)
			chunk = hermon_map_chunk(dev, table, index, at, size);
		if (IS_ERR(chunk)) {
			err = PTR_ERR(chunk);
			hermon_put_chunks(dev, table, begin, at);
			break;
		}
		chunk->users++;
		if (chunk == table->spare)
			table->spare = NULL;
	}
	mutex_unlock(&table->lock);
	up_read(&dev->icm_lock);
	memalloc_noio_restore(noio_flags);
	return err;
}

/**
 * hermon_table_put() - undo hermon_table_get()
 * @dev: the device
 * @id: the table
 * @first: the first entry
 * @count: how many entries
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_table_put(struct hermon_dev *dev, enum hermon_table_id id, u32 first, u32 count)
{
	struct hermon_table *table = &dev->tables[id];
	u64 size = table->layout->entry_size;

	down_read(&dev->icm_lock);
	mutex_lock(&table->lock);
	hermon_put_chunks(dev, table, first * size, (first + (u64)count) * size);
	mutex_unlock(&table->lock);
	up_read(&dev->icm_lock);
}

/**
 * hermon_table_at() - find an entry's host memory
 * @dev: the device
 * @id: the table
 * @index: an entry that the caller holds with hermon_table_get()
 * @count: gets how many entries are contiguous in memory from there, held or not
 *
 * Context: Any.
 * Return: The entry's address.
 */
void *hermon_table_at(struct hermon_dev *dev, enum hermon_table_id id, u32 index, u32 *count)
{
	struct hermon_table *table = &dev->tables[id];
	u64 at = (u64)index * table->layout->entry_size, start;
	struct hermon_icm_chunk *chunk;
	size_t size, offset;

	chunk = xa_load(&table->chunks, hermon_icm_chunk_of(at, &start, &size));
	offset = at - start;
	*count = (ALIGN(offset + 1, BIT(chunk->dma.shift)) - offset) / table->layout->entry_size;
	return hermon_dma_at(&chunk->dma, offset);
}

static void hermon_unmap_table(struct hermon_dev *dev, struct hermon_table *table)
{
	u64 pinned_bytes = (u64)table->layout->pinned * table->layout->entry_size;
	struct hermon_icm_chunk *chunk;
	unsigned long index;

	xa_for_each(&table->chunks, index, chunk) {
		/* The only reference that may be left is hermon_icm_init()'s. */
		WARN_ON_ONCE(chunk->users > (chunk->start < pinned_bytes ? 1 : 0));
		hermon_unmap_chunk(dev, table, chunk);
	}
}

/**
 * hermon_icm_cleanup() - take all ICM memory back from firmware, and free it
 * @dev: a device whose HCA has been closed, or was never opened
 *
 * Context: Sleeps.
 */
void hermon_icm_cleanup(struct hermon_dev *dev)
{
	int id;

	for (id = HERMON_TABLES - 1; id >= 0; id--)
		hermon_unmap_table(dev, &dev->tables[id]);
	hermon_cmd_destroy(dev, 0, HERMON_CMD_UNMAP_ICM_AUX, 0, 0);
	hermon_dma_free(dev, &dev->aux_area);
}

/* Firmware keeps its page tables for ICM in host memory. SET_ICM_SIZE tells their size. */
static int hermon_map_aux_area(struct hermon_dev *dev)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_ICM_SIZE,
		.in_param = dev->profile.icm_size,
	};
	int err;

	err = hermon_cmd(dev, &cmd);
	if (err)
		return err;
	/* Real cards ask for 1/512 of the ICM size. Refuse only more than half of RAM. */
	if (cmd.out_param > hermon_ram_bytes() / 2 >> HERMON_PAGE_SHIFT) {
		hermon_err(dev, "SET_ICM_SIZE reports an impossible aux_pages: %llu\n",
			   cmd.out_param);
		return -ENODEV;
	}
	err = hermon_dma_alloc(dev, &dev->aux_area, max(cmd.out_param, 1ULL) << HERMON_PAGE_SHIFT);
	if (err)
		return err;
	err = hermon_cmd_map(dev, HERMON_CMD_MAP_ICM_AUX, &dev->aux_area, 0);
	if (err)
		hermon_dma_free(dev, &dev->aux_area);
	return err;
}

/**
 * hermon_icm_init() - tell firmware the size of ICM, and map each table's pinned entries
 * @dev: a device whose firmware runs, and whose profile has been made
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_icm_init(struct hermon_dev *dev)
{
	int id, err;

	for (id = 0; id < HERMON_TABLES; id++) {
		dev->tables[id].layout = &dev->profile.tables[id];
		mutex_init(&dev->tables[id].lock);
		xa_init(&dev->tables[id].chunks);
	}
	err = hermon_map_aux_area(dev);
	if (err)
		return err;
	for (id = 0; id < HERMON_TABLES; id++) {
		err = hermon_table_get(dev, id, 0, dev->profile.tables[id].pinned);
		if (err) {
			hermon_icm_cleanup(dev);
			return err;
		}
	}
	return 0;
}

/* The MTTs that the driver has written stay. All else is the last firmware's, and is cleared. */
static int hermon_replay_table(struct hermon_dev *dev, enum hermon_table_id id)
{
	const struct hermon_table_layout *layout = dev->tables[id].layout;
	u64 stale = id == HERMON_MTT ? (u64)layout->reserved * layout->entry_size : U64_MAX;
	struct hermon_icm_chunk *chunk;
	unsigned long index;
	int err;

	xa_for_each(&dev->tables[id].chunks, index, chunk) {
		if (chunk->start < stale)
			hermon_dma_clear(&chunk->dma,
					 min_t(u64, stale - chunk->start, chunk->dma.size));
		err = hermon_cmd_map(dev, HERMON_CMD_MAP_ICM, &chunk->dma,
				     layout->base + chunk->start);
		if (err)
			return err;
	}
	return 0;
}

/**
 * hermon_icm_replay() - give new firmware all the ICM memory that the last one had
 * @dev: a device whose firmware runs, and whose icm_lock the caller has write-locked
 *
 * Context: Sleeps.
 * Return: 0; -ESTALE if this firmware needs more memory; or another negative errno.
 */
int hermon_icm_replay(struct hermon_dev *dev)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_ICM_SIZE,
		.in_param = dev->profile.icm_size,
	};
	int id, err;

	lockdep_assert_held_write(&dev->icm_lock);
	err = hermon_cmd(dev, &cmd);
	if (err)
		return err;
	if (cmd.out_param > dev->aux_area.size >> HERMON_PAGE_SHIFT)
		return -ESTALE;
	hermon_dma_clear(&dev->aux_area, dev->aux_area.size);
	err = hermon_cmd_map(dev, HERMON_CMD_MAP_ICM_AUX, &dev->aux_area, 0);
	for (id = 0; !err && id < HERMON_TABLES; id++)
		err = hermon_replay_table(dev, id);
	return err;
}
