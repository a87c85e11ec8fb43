// SPDX-License-Identifier: GPL-2.0-only
/*
 * Object numbers. Allocating a number also maps the ICM for the object's contexts.
 *
 * Queues are looked up in a table of two levels, which takes two loads and no call.
 * An xarray would be less code, but the lookup is on the path of every interrupt and
 * of every completion that names another QP than the one before.
 */
#include "core/device.h"

/**
 * hermon_pool_init() - set up a pool in which every number is free
 * @pool: the pool
 * @first: the lowest number to hand out
 * @end: one more than the highest
 * @tables: a bit for each enum hermon_table_id that has an entry for each number
 *
 * Context: Any.
 */
void hermon_pool_init(struct hermon_pool *pool, u32 first, u32 end, unsigned long tables)
{
	*pool = (struct hermon_pool) {
		.first = first,
		.end = end,
		.next = first,
		.tables = tables,
	};
	ida_init(&pool->numbers);
	mutex_init(&pool->lock);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_init);

/**
 * hermon_pool_enable_lookup() - give a pool of queues its lookup table
 * @pool: a pool from which nothing has been allocated
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int hermon_pool_enable_lookup(struct hermon_pool *pool)
{
	pool->leaves = kvcalloc(DIV_ROUND_UP(pool->end, HERMON_LEAF_SIZE), sizeof(*pool->leaves),
				GFP_KERNEL);
	return pool->leaves ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_enable_lookup);

/**
 * hermon_pool_cleanup() - free a pool
 * @pool: a pool in which every number is free
 *
 * Context: Sleeps.
 */
void hermon_pool_cleanup(struct hermon_pool *pool)
{
	WARN_ON_ONCE(!ida_is_empty(&pool->numbers));
	kvfree(pool->leaves);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_cleanup);

static struct hermon_pool_leaf *hermon_pool_leaf_locked(struct hermon_pool *pool, u32 number)
{
	return rcu_dereference_protected(pool->leaves[number / HERMON_LEAF_SIZE],
					 lockdep_is_held(&pool->lock));
}

static int hermon_pool_get_leaf(struct hermon_pool *pool, u32 number)
{
	struct hermon_pool_leaf *leaf;

	if (!pool->leaves)
		return 0;
	mutex_lock(&pool->lock);
	leaf = hermon_pool_leaf_locked(pool, number);
	/* After a fatal error, I/O waits for the software flush, which takes pool->lock. */
	if (!leaf)
		leaf = kzalloc(sizeof(*leaf), GFP_NOIO);
	if (leaf && !leaf->users++)
		rcu_assign_pointer(pool->leaves[number / HERMON_LEAF_SIZE], leaf);
	mutex_unlock(&pool->lock);
	return leaf ? 0 : -ENOMEM;
}

static void hermon_pool_put_leaf(struct hermon_pool *pool, u32 number)
{
	struct hermon_pool_leaf *leaf;

	if (!pool->leaves)
		return;
	mutex_lock(&pool->lock);
	leaf = hermon_pool_leaf_locked(pool, number);
	if (!--leaf->users) {
		RCU_INIT_POINTER(pool->leaves[number / HERMON_LEAF_SIZE], NULL);
		kfree_rcu(leaf, rcu);
	}
	mutex_unlock(&pool->lock);
}

/* Frees a number that has ICM in those of the pool's tables whose id is below @end_table. */
static void hermon_pool_release(struct hermon_dev *dev, struct hermon_pool *pool, u32 number,
				unsigned int end_table)
{
	unsigned int id;

	for_each_set_bit(id, &pool->tables, end_table)
		hermon_table_put(dev, id, number, 1);
	hermon_pool_put_leaf(pool, number);
	atomic_dec(&pool->used);
	ida_free(&pool->numbers, number);
}

/* Gives a number that the IDA has just allocated its leaf and its ICM. Frees it on failure. */
static int hermon_pool_map_icm(struct hermon_dev *dev, struct hermon_pool *pool, u32 number)
{
	unsigned int id;
	int err;

	err = hermon_pool_get_leaf(pool, number);
	if (err) {
		ida_free(&pool->numbers, number);
		return err;
	}
	atomic_inc(&pool->used);
	for_each_set_bit(id, &pool->tables, HERMON_TABLES) {
		err = hermon_table_get(dev, id, number, 1);
		if (err) {
			hermon_pool_release(dev, pool, number, id);
			return err;
		}
	}
	return 0;
}

/**
 * hermon_pool_alloc() - allocate the next free number, and map its ICM
 * @dev: the device
 * @pool: one of its pools
 * @number: gets the number
 *
 * Numbers are handed out in rotation, so that a late packet or event for an object
 * that has been destroyed seldom finds a new object under the same number.
 *
 * Context: Sleeps.
 * Return: 0; -ENOMEM if numbers or memory have run out; or the error of MAP_ICM.
 */
int hermon_pool_alloc(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number)
{
	int n = ida_alloc_range(&pool->numbers, READ_ONCE(pool->next), pool->end - 1, GFP_KERNEL);

	if (n == -ENOSPC)
		n = ida_alloc_range(&pool->numbers, pool->first, pool->end - 1, GFP_KERNEL);
	if (n < 0)
		return -ENOMEM;
	WRITE_ONCE(pool->next, n + 1);
	*number = n;
	return hermon_pool_map_icm(dev, pool, n);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_alloc);

/**
 * hermon_pool_alloc_lowest() - allocate the lowest free number, and map its ICM
 * @dev: the device
 * @pool: one of its pools
 * @number: gets the number
 *
 * Context: Sleeps.
 * Return: As hermon_pool_alloc().
 */
int hermon_pool_alloc_lowest(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number)
{
	int n = ida_alloc_range(&pool->numbers, pool->first, pool->end - 1, GFP_KERNEL);

	if (n < 0)
		return -ENOMEM;
	*number = n;
	return hermon_pool_map_icm(dev, pool, n);
}

/**
 * hermon_pool_alloc_in_windows() - allocate a number that is near the start of a block
 * @dev: the device
 * @pool: one of its pools
 * @block: the numbers count as blocks of this many, a power of two
 * @window: only this many at the start of each block will do
 * @number: gets the number
 *
 * Context: Sleeps.
 * Return: As hermon_pool_alloc().
 */
int hermon_pool_alloc_in_windows(struct hermon_dev *dev, struct hermon_pool *pool, u32 block,
				 u32 window, u32 *number)
{
	int n = -ENOSPC;
	u32 start;

	for (start = 0; n == -ENOSPC && start < pool->end; start += block)
		n = ida_alloc_range(&pool->numbers, max(start, pool->first),
				    min(start + window, pool->end) - 1, GFP_KERNEL);
	if (n < 0)
		return -ENOMEM;
	*number = n;
	return hermon_pool_map_icm(dev, pool, n);
}

/**
 * hermon_pool_claim() - allocate a given number, and map its ICM
 * @dev: the device
 * @pool: one of its pools
 * @number: any number below the pool's end; a special QP's is even below its first
 *
 * Context: Sleeps.
 * Return: -EBUSY if the number is taken; otherwise as hermon_pool_alloc().
 */
int hermon_pool_claim(struct hermon_dev *dev, struct hermon_pool *pool, u32 number)
{
	int n = ida_alloc_range(&pool->numbers, number, number, GFP_KERNEL);

	if (n < 0)
		return n == -ENOSPC ? -EBUSY : -ENOMEM;
	return hermon_pool_map_icm(dev, pool, number);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_claim);

/**
 * hermon_pool_free() - free a number and its ICM
 * @dev: the device
 * @pool: one of its pools
 * @number: a number whose object the HCA no longer owns, and that lookups do not find
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_pool_free(struct hermon_dev *dev, struct hermon_pool *pool, u32 number)
{
	hermon_pool_release(dev, pool, number, HERMON_TABLES);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_free);

/**
 * hermon_pool_free_range() - free consecutive numbers
 * @dev: the device
 * @pool: one of its pools
 * @count: how many
 * @first: the lowest
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_pool_free_range(struct hermon_dev *dev, struct hermon_pool *pool, u32 count, u32 first)
{
	while (count--)
		hermon_pool_free(dev, pool, first + count);
}

static int hermon_pool_claim_range(struct hermon_dev *dev, struct hermon_pool *pool, u32 count,
				   u32 first)
{
	u32 n;
	int err;

	for (n = 0; n < count; n++) {
		err = hermon_pool_claim(dev, pool, first + n);
		if (err) {
			hermon_pool_free_range(dev, pool, n, first);
			return err;
		}
	}
	return 0;
}

/**
 * hermon_pool_alloc_range() - allocate consecutive numbers that are aligned to their count
 * @dev: the device
 * @pool: one of its pools
 * @count: a power of two
 * @first: gets the lowest number
 *
 * Context: Sleeps.
 * Return: As hermon_pool_alloc().
 */
int hermon_pool_alloc_range(struct hermon_dev *dev, struct hermon_pool *pool, u32 count, u32 *first)
{
	int err;

	for (*first = ALIGN(pool->first, count); *first + count <= pool->end; *first += count) {
		err = hermon_pool_claim_range(dev, pool, count, *first);
		if (err != -EBUSY)
			return err;
		cond_resched();
	}
	return -ENOMEM;
}

/**
 * hermon_pool_insert() - let lookups find a queue
 * @pool: a pool of queues
 * @number: an allocated number
 * @queue: a queue that is fully initialized, since its handler may be called at once
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_pool_insert(struct hermon_pool *pool, u32 number, struct hermon_queue *queue)
{
	mutex_lock(&pool->lock);
	rcu_assign_pointer(hermon_pool_leaf_locked(pool, number)->queues[number % HERMON_LEAF_SIZE],
			   queue);
	mutex_unlock(&pool->lock);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_insert);

/**
 * hermon_pool_erase() - stop lookups from finding a queue
 * @pool: a pool of queues
 * @number: the queue's number, which stays allocated
 *
 * An interrupt handler may already have found the queue. Before freeing the queue,
 * wait for such handlers with hermon_irq_sync() or hermon_irq_sync_all().
 *
 * Context: Sleeps.
 */
void hermon_pool_erase(struct hermon_pool *pool, u32 number)
{
	hermon_pool_insert(pool, number, NULL);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_erase);

/**
 * hermon_pool_for_each() - call a function for each queue that lookups would find
 * @pool: a pool of queues
 * @visit: is called under the pool's lock, so the queue cannot be erased meanwhile
 * @arg: is passed to @visit
 *
 * Context: Sleeps, and so may @visit.
 */
void hermon_pool_for_each(struct hermon_pool *pool,
			  void (*visit)(struct hermon_queue *queue, void *arg), void *arg)
{
	struct hermon_queue *queue;
	u32 number;

	for (number = 0; number < pool->end; number++) {
		if (!rcu_access_pointer(pool->leaves[number / HERMON_LEAF_SIZE])) {
			/* Skip the rest of this leaf's numbers. */
			number |= HERMON_LEAF_SIZE - 1;
			continue;
		}
		mutex_lock(&pool->lock);
		queue = hermon_pool_find(pool, number);
		if (queue)
			visit(queue, arg);
		mutex_unlock(&pool->lock);
		cond_resched();
	}
}
