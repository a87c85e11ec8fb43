// SPDX-License-Identifier: GPL-2.0-only
/*
 * Catching up with a deferred EQ whose oldest entries the card has overwritten.
 * The entries that are left are dispatched. Then each queue that reports to
 * the EQ works out, from its own state, which events it has missed.
 */
#include "core/device.h"

/* Entries that are handled at a time with interrupts off. */
#define BATCH	64

/* Reads the ring up to the card's @producer counter, and sets the consumer index to it. */
static void read_survivors(struct hermon_eq *eq, u32 producer)
{
	struct hermon_reader *eqes = &eq->eqes;
	u32 backlog = (producer - eqes->consumer) & HERMON_24BIT;
	u32 end = eqes->consumer + backlog, n;

	if (backlog > eqes->entries) {
		eq->lost_events = true;
		hermon_reader_seek(eqes, end - eqes->entries);
	}
	while (eqes->consumer != end) {
		spin_lock_irq(&eq->irq->lock);
		for (n = 0; n < BATCH && eqes->consumer != end; n++) {
			if (hermon_reader_ready(eqes)) {
				hermon_eq_consume(eq);
				continue;
			}
			/* Overwritten since QUERY_EQ. Its new content is read on the next lap. */
			eq->lost_events = true;
			hermon_reader_advance(eqes);
		}
		spin_unlock_irq(&eq->irq->lock);
		cond_resched();
	}
}

static void recheck_queue(struct hermon_queue *queue, void *arg)
{
	struct hermon_eq *eq = arg;

	if (!hermon_is_dead(eq->irq->dev))
		queue->recheck(queue, eq);
}

/* This may take a command for each queue, so it must not hold up the next overrun_work. */
void hermon_eq_recheck_work(struct work_struct *work)
{
	struct hermon_eq *eq = container_of(work, struct hermon_eq, recheck_work);
	struct hermon_dev *dev = eq->irq->dev;

	hermon_pool_for_each(&dev->cqs, recheck_queue, eq);
	if (eq == dev->async_eq) {
		hermon_pool_for_each(&dev->qps, recheck_queue, eq);
		hermon_pool_for_each(&dev->srqs, recheck_queue, eq);
	}
}

/* The handler and the softirq leave the EQ alone while its state is HERMON_EQ_OVERRUN. */
void hermon_eq_overrun_work(struct work_struct *work)
{
	struct hermon_eq *eq = container_of(work, struct hermon_eq, overrun_work);
	struct hermon_dev *dev = eq->irq->dev;
	struct hermon_eqc ctx;
	bool lost;

	if (hermon_fw_query(dev, HERMON_CMD_QUERY_EQ, eq->eqn, &ctx, sizeof(ctx))) {
		hermon_kill(dev, "EQ %u seems to have overrun, and QUERY_EQ has failed", eq->eqn);
		return;
	}
	read_survivors(eq, be32_to_cpu(ctx.producer_counter));

	spin_lock_irq(&eq->irq->lock);
	lost = eq->lost_events;
	eq->lost_events = false;
	eq->idle_at = eq->eqes.consumer;
	eq->state = HERMON_EQ_IDLE;
	if (!hermon_is_dead(dev))
		hermon_eq_arm(eq);
	spin_unlock_irq(&eq->irq->lock);
	/* A long run of events, or an entry that is half written, only looks like an overrun. */
	if (!lost)
		return;

	atomic64_inc(&dev->eq_overruns);
	queue_work(dev->wq, &eq->recheck_work);
}
