// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CQ's events: those that the card raises, those that an EQ overrun has lost,
 * and those that stand in for a dead card's.
 */
#include "ib/objects.h"

static void report_error(struct hermon_cq *cq)
{
	struct ib_event event = {
		.device = cq->ibcq.device,
		.event = IB_EVENT_CQ_ERR,
		.element.cq = &cq->ibcq,
	};

	/* A CQ fails only once, but recheck_error() may find that out before the event comes. */
	if (cq->error_reported)
		return;
	WRITE_ONCE(cq->error_reported, true);
	hermon_warn(to_hdev(event.device), "CQ %#x of %*pE[%d] has overrun, or cannot be written\n",
		    cq->queue.number, (int)strlen(cq->owner), cq->owner, cq->pid);
	if (cq->ibcq.event_handler)
		cq->ibcq.event_handler(&event, cq->ibcq.cq_context);
}

static void cq_event(struct hermon_queue *queue, enum hermon_event type)
{
	struct hermon_cq *cq = container_of(queue, struct hermon_cq, queue);

	if (unlikely(type != HERMON_EV_COMPLETION)) {
		report_error(cq);
		return;
	}
	WRITE_ONCE(cq->sequence, cq->sequence + 1);
	WRITE_ONCE(cq->armed, false);
	if (likely(cq->ibcq.comp_handler))
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

/*
 * Whether a process waits for an event that the card must have raised: it has armed
 * the CQ since the last event, and a CQE has come after the one that it armed at.
 */
static bool user_event_is_due(const struct hermon_cq *cq)
{
	struct hermon_cq_db record;
	u32 arm, armed_at;
	size_t end;
	u8 owner;

	if (hermon_record_read(&cq->record, &record, sizeof(record)))
		return true;
	arm = be32_to_cpu(record.arm);
	armed_at = arm & HERMON_24BIT;
	if (!FIELD_GET(HERMON_CQ_ARM_CMD, arm) ||
	    FIELD_GET(HERMON_CQ_ARM_SEQ, arm) != (cq->sequence & FIELD_MAX(HERMON_CQ_ARM_SEQ)))
		return false;
	if ((be32_to_cpu(record.set_ci) & HERMON_24BIT) != armed_at)
		return true;

	end = (size_t)((armed_at & (cq->cqes.entries - 1)) + 1) * cq->cqes.stride;
	if (ib_umem_copy_from(&owner, cq->cqes.ring->umem, end - sizeof(owner), sizeof(owner)))
		return true;
	return !(owner & HERMON_ENTRY_OWNER) == !(armed_at & cq->cqes.entries);
}

static void recheck_completion(struct hermon_cq *cq, struct hermon_eq *eq)
{
	bool due;

	/* The EQ's lock keeps real events out, since no two calls of a handler may overlap. */
	spin_lock_irq(&eq->irq->lock);
	spin_lock(&cq->lock);
	/* An armed kernel CQ gets an event in any case: its poller copes with an empty CQ. */
	due = cq->user ? user_event_is_due(cq) : READ_ONCE(cq->armed);
	spin_unlock(&cq->lock);
	if (due)
		cq_event(&cq->queue, HERMON_EV_COMPLETION);
	spin_unlock_irq(&eq->irq->lock);
}

static void recheck_error(struct hermon_cq *cq, struct hermon_eq *eq)
{
	struct hermon_dev *dev = eq->irq->dev;
	struct hermon_cqc ctx;

	if (READ_ONCE(cq->error_reported) ||
	    hermon_fw_query(dev, HERMON_CMD_QUERY_CQ, cq->queue.number, &ctx, sizeof(ctx)) ||
	    !be32_get_bits(ctx.flags, HERMON_CQC_STATUS))
		return;
	spin_lock_irq(&eq->irq->lock);
	report_error(cq);
	spin_unlock_irq(&eq->irq->lock);
}

static void cq_recheck(struct hermon_queue *queue, struct hermon_eq *eq)
{
	struct hermon_cq *cq = container_of(queue, struct hermon_cq, queue);

	if (eq == eq->irq->dev->async_eq) {
		recheck_error(cq, eq);
	} else if (eq == queue->eq) {
		/* A handler may raise a softirq, which runs when bottom halves are enabled. */
		local_bh_disable();
		recheck_completion(cq, eq);
		local_bh_enable();
	}
}

static bool has_work(struct list_head *queues)
{
	struct hermon_wq *wq;

	list_for_each_entry(wq, queues, cq_link)
		if (READ_ONCE(wq->head) != wq->tail)
			return true;
	return false;
}

/* Once the card is dead, whatever is outstanding counts as complete. See poll.c. */
static void notify_flush(struct work_struct *work)
{
	struct hermon_cq *cq = container_of(work, struct hermon_cq, flush_work);
	bool due;

	spin_lock_irq(&cq->lock);
	due = has_work(&cq->send_queues) || has_work(&cq->recv_queues) ||
	      hermon_reader_ready(&cq->cqes);
	spin_unlock_irq(&cq->lock);
	if (!due || !READ_ONCE(cq->armed) || READ_ONCE(cq->destroying))
		return;

	/* No two calls of a handler may overlap. */
	hermon_irq_sync(to_hdev(cq->ibcq.device));
	/* Handlers expect to be in an interrupt, after which the softirq they raise runs. */
	local_bh_disable();
	spin_lock_irq(&cq->queue.eq->irq->lock);
	cq_event(&cq->queue, HERMON_EV_COMPLETION);
	spin_unlock_irq(&cq->queue.eq->irq->lock);
	local_bh_enable();
}

void hermon_cq_init_events(struct hermon_cq *cq)
{
	INIT_WORK(&cq->flush_work, notify_flush);
	cq->queue.event = cq_event;
	cq->queue.recheck = cq_recheck;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_cq_init_events);

/* No handler of the CQ runs once this returns. Newer kernels call it first in ib_free_cq(). */
int hermon_cq_stop_events(struct ib_cq *ibcq)
{
	struct hermon_dev *dev = to_hdev(ibcq->device);
	struct hermon_cq *cq = to_hcq(ibcq);

	WRITE_ONCE(cq->destroying, true);
	hermon_pool_hide(&dev->cqs, cq->queue.number);
	hermon_irq_sync(dev);
	cancel_work_sync(&cq->flush_work);
	return 0;
}

/*
 * In older kernels, ib_free_cq() cancels the work item that polls a CQ before it first calls
 * the driver. An event in between queues the item again, and it would run on freed memory.
 */
void hermon_cq_cancel_work(struct hermon_cq *cq)
{
	enum ib_poll_context context = cq->ibcq.poll_ctx;

	if (context == IB_POLL_WORKQUEUE || context == IB_POLL_UNBOUND_WORKQUEUE)
		cancel_work_sync(&cq->ibcq.work);
	/* A poller that has armed the CQ of a dead card has queued this again. */
	cancel_work_sync(&cq->flush_work);
}
