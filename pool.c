// SPDX-License-Identifier: GPL-2.0-only
/*
 * Object numbers. Taking one also backs its entries in ICM. Numbers rotate, so
 * that a late packet or event seldom finds a new object under an old number.
 */
#include "hermon.h"

void hermon_pool_init(struct hermon_pool *pool, u32 first, u32 end, unsigned long tables)
{
	xa_init_flags(&pool->objects, XA_FLAGS_ALLOC);
	pool->range = XA_LIMIT(first, end - 1);
	pool->next = first;
	atomic_set(&pool->used, 0);
	pool->tables = tables;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_init);

void hermon_pool_cleanup(struct hermon_pool *pool)
{
	WARN_ON_ONCE(!xa_empty(&pool->objects));
	xa_destroy(&pool->objects);
}

static void release(struct hermon_dev *dev, struct hermon_pool *pool, u32 number,
		    unsigned int end_table)
{
	unsigned int id;

	for_each_set_bit(id, &pool->tables, end_table)
		hermon_table_put(dev, id, number, 1);
	atomic_dec(&pool->used);
	xa_erase(&pool->objects, number);
}

static int back(struct hermon_dev *dev, struct hermon_pool *pool, u32 number)
{
	unsigned int id;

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

/* -ENOMEM is what verbs give when the card has no more of something. */
int hermon_pool_alloc(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number)
{
	if (xa_alloc_cyclic(&pool->objects, number, NULL, pool->range, &pool->next, GFP_KERNEL) < 0)
		return -ENOMEM;
	return back(dev, pool, *number);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_alloc);

/* For a number that the hardware dictates, outside the pool's range. */
int hermon_pool_claim(struct hermon_dev *dev, struct hermon_pool *pool, u32 number)
{
	return xa_insert(&pool->objects, number, NULL, GFP_KERNEL) ?: back(dev, pool, number);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_claim);

void hermon_pool_publish(struct hermon_pool *pool, u32 number, struct hermon_queue *queue)
{
	xa_store(&pool->objects, number, queue, GFP_KERNEL);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_publish);

/* Lookups find nothing from here on, and the number stays taken. */
void hermon_pool_hide(struct hermon_pool *pool, u32 number)
{
	xa_store(&pool->objects, number, NULL, GFP_KERNEL);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_hide);

void hermon_pool_free(struct hermon_dev *dev, struct hermon_pool *pool, u32 number)
{
	release(dev, pool, number, HERMON_TABLES);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_pool_free);
