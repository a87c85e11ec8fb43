// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recovering a deferred EQ whose oldest entries the HCA has overwritten. First the
 * entries that are left are dispatched. Then each queue that reports to the EQ works
 * out, from its own state, which of its events were lost.
 */
#include "core/fw.h"
#include "eq_overrun.h"
#include "eq_poll.h"

/* The most entries that are handled with interrupts off. */
#define BATCH	64

/* Dispatches the entries up to the HCA's @producer counter, and moves the cursor there. */
static void hermon_eq_catch_up(struct hermon_eq *eq, u32 producer)
{
	struct hermon_cursor *eqes = &eq->eqes;
	u32 backlog = (producer - eqes->cons_index) & HERMON_24BIT;
	u32 end = eqes->cons_index + backlog, n;

	if (backlog > eqes->entries) {
		eq->lost_events = true;
		hermon_cursor_seek(eqes, end - eqes->entries);
	}
	while (eqes->cons_index != end) {
		spin_lock_irq(&eq->irq->lock);
		for (n = 0; n < BATCH && eqes->cons_index != end; n++) {
			if (hermon_cursor_ready(eqes)) {
				hermon_eq_consume(eq);
				continue;
			}
			/* Overwritten since QUERY_EQ. The newer event is read on the next pass. */
			eq->lost_events = true;
			hermon_cursor_advance(eqes);
		}
		spin_unlock_irq(&eq->irq->lock);
		cond_resched();
	}
}

static void hermon_recheck_queue(struct hermon_queue *queue, void *arg)
{
	struct hermon_eq *eq = arg;

	if (!hermon_has_fatal_error(eq->irq->dev))
		queue->recheck(queue, eq);
}

/**
 * hermon_eq_recheck_work() - let each queue raise the events that an overrun has lost
 * @work: an EQ's recheck_work
 *
 * This may take a command for each queue. It is a work item of its own so that it
 * does not delay the recovery from another overrun.
 *
 * Context: The device's workqueue.
 */
void hermon_eq_recheck_work(struct work_struct *work)
{
	struct hermon_eq *eq = container_of(work, struct hermon_eq, recheck_work);
	struct hermon_dev *dev = eq->irq->dev;

	hermon_pool_for_each(&dev->cqs, hermon_recheck_queue, eq);
	if (eq == dev->async_eq) {
		hermon_pool_for_each(&dev->qps, hermon_recheck_queue, eq);
		hermon_pool_for_each(&dev->srqs, hermon_recheck_queue, eq);
	}
}

/**
 * hermon_eq_overrun_work() - catch up with the HCA after a suspected overrun
 * @work: the overrun_work of an EQ in HERMON_EQ_OVERRUN, which nothing else then reads
 *
 * Context: The device's workqueue.
 */
void hermon_eq_overrun_work(struct work_struct *work)
{
	struct hermon_eq *eq = container_of(work, struct hermon_eq, overrun_work);
	struct hermon_dev *dev = eq->irq->dev;
	struct hermon_eqc ctx;
	bool lost;

	if (hermon_cmd_out(dev, HERMON_CMD_QUERY_EQ, eq->eqn, &ctx, sizeof(ctx))) {
		hermon_set_fatal_error(dev, "QUERY_EQ failed after an overrun of EQ %u", eq->eqn);
		return;
	}
	hermon_eq_catch_up(eq, be32_to_cpu(ctx.producer_counter));

	spin_lock_irq(&eq->irq->lock);
	lost = eq->lost_events;
	eq->lost_events = false;
	eq->empty_at = eq->eqes.cons_index;
	eq->state = HERMON_EQ_IDLE;
	if (!hermon_has_fatal_error(dev))
		hermon_eq_arm(eq);
	spin_unlock_irq(&eq->irq->lock);
	/* A long run of events, or an EQE that was half written, only looked like an overrun. */
	if (!lost)
		return;

	atomic64_inc(&dev->eq_overruns);
	queue_work(dev->wq, &eq->recheck_work);
}
