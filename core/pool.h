/* SPDX-License-Identifier: GPL-2.0-only */
/* Object numbers, and the lookup of a CQ, QP or SRQ by its number. */
#ifndef HERMON_CORE_POOL_H
#define HERMON_CORE_POOL_H

#include <linux/idr.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>

#include "hw/ring.h"

struct hermon_dev;
struct hermon_eq;

/**
 * struct hermon_queue - what event dispatch needs of a CQ, QP or SRQ
 * @number: its CQN, QPN or SRQN
 * @run: the run of firmware that has it, or last had it
 * @eq: for a CQ, the EQ that gets its completion events
 * @event: the consumer's handler for the queue's events; must not sleep
 * @recheck: called after the given EQ has overrun, for the consumer to work out
 *	     which of the queue's events were lost; may sleep
 */
struct hermon_queue {
	u32 number, run;
	struct hermon_eq *eq;
	void (*event)(struct hermon_queue *queue, enum hermon_event type);
	void (*recheck)(struct hermon_queue *queue, struct hermon_eq *eq);
};

/**
 * struct hermon_qp_cqns - the CQs whose pollers may use a QP
 * @send: the CQN of its send CQ, or 0; written under that CQ's lock
 * @recv: likewise for its receive CQ
 */
struct hermon_qp_cqns {
	u32 send, recv;
};

#define HERMON_LEAF_SIZE	256

/**
 * struct hermon_pool_leaf - the second level of a pool's lookup table
 * @rcu: frees the leaf after a grace period
 * @queues: the queues with HERMON_LEAF_SIZE consecutive numbers
 * @cqns: for QPs only; see hermon_qp_find_polled(). These are here and not in the QP
 *	  because a poller must read them before it knows that the QP is safe to touch.
 * @users: how many of the leaf's numbers are allocated
 */
struct hermon_pool_leaf {
	struct rcu_head rcu;
	struct hermon_queue __rcu *queues[HERMON_LEAF_SIZE];
	struct hermon_qp_cqns cqns[HERMON_LEAF_SIZE];
	unsigned int users;
};

/**
 * struct hermon_pool - the numbers of one kind of object
 * @numbers: those that are allocated
 * @first: the lowest number that is handed out
 * @end: one more than the highest
 * @next: where the search for a free number starts
 * @used: how many are allocated
 * @tables: a bit for each enum hermon_table_id that has an entry for each number
 * @lock: protects changes to @leaves and to the queues in them; lookups use RCU
 * @leaves: the first level of the lookup table, or NULL if the objects are not queues
 */
struct hermon_pool {
	struct ida numbers;
	u32 first, end, next;
	atomic_t used;
	unsigned long tables;
	struct mutex lock;		/* protects leaves */
	struct hermon_pool_leaf __rcu **leaves;
};

static inline u32 hermon_pool_size(const struct hermon_pool *pool)
{
	return pool->end - pool->first;
}

/*
 * These two take any @number, since it may come from firmware. The caller either has
 * interrupts off, which makes it an RCU reader, or holds the pool's lock.
 */
static inline struct hermon_pool_leaf *hermon_pool_leaf(const struct hermon_pool *pool, u32 number)
{
	if (unlikely(number >= pool->end))
		return NULL;
	return rcu_dereference_raw(pool->leaves[number / HERMON_LEAF_SIZE]);
}

static inline struct hermon_queue *hermon_pool_find(const struct hermon_pool *pool, u32 number)
{
	struct hermon_pool_leaf *leaf = hermon_pool_leaf(pool, number);

	return likely(leaf) ? rcu_dereference_raw(leaf->queues[number % HERMON_LEAF_SIZE]) : NULL;
}

void hermon_pool_init(struct hermon_pool *pool, u32 first, u32 end, unsigned long tables);
int hermon_pool_enable_lookup(struct hermon_pool *pool);
void hermon_pool_cleanup(struct hermon_pool *pool);
int hermon_pool_alloc(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number);
int hermon_pool_alloc_lowest(struct hermon_dev *dev, struct hermon_pool *pool, u32 *number);
int hermon_pool_alloc_in_windows(struct hermon_dev *dev, struct hermon_pool *pool, u32 block,
				 u32 window, u32 *number);
int hermon_pool_alloc_range(struct hermon_dev *dev, struct hermon_pool *pool, u32 count,
			    u32 *first);
void hermon_pool_free_range(struct hermon_dev *dev, struct hermon_pool *pool, u32 count,
			    u32 first);
int hermon_pool_claim(struct hermon_dev *dev, struct hermon_pool *pool, u32 number);
void hermon_pool_free(struct hermon_dev *dev, struct hermon_pool *pool, u32 number);
void hermon_pool_insert(struct hermon_pool *pool, u32 number, struct hermon_queue *queue);
void hermon_pool_erase(struct hermon_pool *pool, u32 number);
void hermon_pool_for_each(struct hermon_pool *pool,
			  void (*visit)(struct hermon_queue *queue, void *arg), void *arg);

#endif
