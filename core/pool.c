// SPDX-License-Identifier: GPL-2.0-only
/*
 * Object numbers. Taking one also backs its entries in ICM. Numbers rotate, so
 * that a late packet or event seldom finds a new object under an old number.
 *
 * Queues are found by number in a table of two levels. An xarray would do, but
 * its lookup costs as much as all the rest of an interrupt or a completion.
 */
#include "core/device.h"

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

int hermon_pool_make_searchable(struct hermon_pool *pool)
{
	pool->leaves = kvcalloc(DIV_ROUND_UP(pool->end, HERMON_LEAF_SIZE), sizeof(*pool->leaves),
				GFP_KERNEL);
	return pool->leaves ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_make_searchable);

void hermon_pool_cleanup(struct hermon_pool *pool)
{
	WARN_ON_ONCE(!ida_is_empty(&pool->numbers));
	kvfree(pool->leaves);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_cleanup);

/* The caller holds the pool's lock, or a number in that leaf. */
static struct hermon_leaf *leaf_of(struct hermon_pool *pool, u32 number)
{
	return rcu_dereference_protected(pool->leaves[number / HERMON_LEAF_SIZE], true);
}

static int get_leaf(struct hermon_pool *pool, u32 number)
{
	struct hermon_leaf *leaf;

	if (!pool->leaves)
		return 0;
	mutex_lock(&pool->lock);
	/* I/O may be waiting for the flush of a dead card, which takes this lock. */
	leaf = leaf_of(pool, number) ?: kzalloc(sizeof(*leaf), GFP_NOIO);
	if (leaf && !leaf->users++)
		rcu_assign_pointer(pool->leaves[number / HERMON_LEAF_SIZE], leaf);
	mutex_unlock(&pool->lock);
	return leaf ? 0 : -ENOMEM;
}

static void put_leaf(struct hermon_pool *pool, u32 number)
{
	struct hermon_leaf *leaf;

	if (!pool->leaves)
		return;
	mutex_lock(&pool->lock);
	leaf = leaf_of(pool, number);
	if (!--leaf->users) {
		RCU_INIT_POINTER(pool->leaves[number / HERMON_LEAF_SIZE], NULL);
		kfree_rcu(leaf, rcu);
	}
	mutex_unlock(&pool->lock);
}

static void release(struct hermon_dev *dev, struct hermon_pool *pool, u32 number,
		    unsigned int end_table)
{
	unsigned int id;

	for_each_set_bit(id, &pool->tables, end_table)
		hermon_table_put(dev, id, number, 1);
	put_leaf(pool, number);
	atomic_dec(&pool->used);
	ida_free(&pool->numbers, number);
}

/* -ENOMEM is what verbs give when the card has no more of something. */
static int back(struct hermon_dev *dev, struct hermon_pool *pool, int number)
{
	unsigned int id;

	if (number < 0)
		return -ENOMEM;
	if (get_leaf(pool, number)) {
		ida_free(&pool->numbers, number);
		return -ENOMEM;
	}
	atomic_inc(&pool->used);
	for_each_set_bit(id, &pool->tables, HERMON_TABLES) {
		int err = hermon_table_get(dev, id, number, 1);

		if (err) {
			release(dev, pool, number, id);
			return err;
		}
	}
	return 0;
}

int hermon_pool_alloc(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number)
{
	int n = ida_alloc_range(&pool->numbers, READ_ONCE(pool->next), pool->end - 1, GFP_KERNEL);

	if (n == -ENOSPC)
		n = ida_alloc_range(&pool->numbers, pool->first, pool->end - 1, GFP_KERNEL);
	if (n >= 0)
		WRITE_ONCE(pool->next, n + 1);
	*number = n;
	return back(dev, pool, n);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_alloc);

int hermon_pool_alloc_lowest(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number)
{
	int n = ida_alloc_range(&pool->numbers, pool->first, pool->end - 1, GFP_KERNEL);

	*number = n;
	return back(dev, pool, n);
}

/* For a number that the hardware dictates, below the pool's first. */
int hermon_pool_claim(struct hermon_dev *dev, struct hermon_pool *pool, u32 number)
{
	int n = ida_alloc_range(&pool->numbers, number, number, GFP_KERNEL);

	return n == -ENOSPC ? -EBUSY : back(dev, pool, n);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_claim);

void hermon_pool_publish(struct hermon_pool *pool, u32 number, struct hermon_queue *queue)
{
	mutex_lock(&pool->lock);
	rcu_assign_pointer(leaf_of(pool, number)->queues[number % HERMON_LEAF_SIZE], queue);
	mutex_unlock(&pool->lock);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_publish);

/* Lookups find nothing from here on, and the number stays taken. */
void hermon_pool_hide(struct hermon_pool *pool, u32 number)
{
	hermon_pool_publish(pool, number, NULL);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_hide);

void hermon_pool_free(struct hermon_dev *dev, struct hermon_pool *pool, u32 number)
{
	release(dev, pool, number, HERMON_TABLES);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_free);

/* Calls @visit for each published queue. The queue cannot be hidden, or freed, meanwhile. */
void hermon_pool_for_each(struct hermon_pool *pool,
			  void (*visit)(struct hermon_queue *queue, void *arg), void *arg)
{
	struct hermon_queue *queue;
	u32 number;

	for (number = 0; number < pool->end; number++) {
		if (!rcu_access_pointer(pool->leaves[number / HERMON_LEAF_SIZE])) {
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
