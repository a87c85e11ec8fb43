// SPDX-License-Identifier: GPL-2.0-only
/*
 * Delivering a CQ's events to its consumer: those that the HCA raises, those that an EQ
 * overrun has lost, and those that software raises after a fatal error.
 */
#include "eq.h"
#include "ib/cq_event.h"
#include "ib/soft_wc.h"

static void hermon_ib_report_cq_error(struct hermon_ib_cq *cq)
{
	struct ib_event event = {
		.device = cq->ibcq.device,
		.event = IB_EVENT_CQ_ERR,
		.element.cq = &cq->ibcq,
	};

	/* A CQ fails only once, but a recheck may find that out before the event is read. */
	if (cq->error_reported)
		return;
	WRITE_ONCE(cq->error_reported, true);
	hermon_warn_ratelimited(cq->hw.dev, "CQ %#x of %*pE[%d] has overrun, or cannot be written\n",
				cq->hw.queue.number, (int)strlen(cq->comm), cq->comm, cq->pid);
	if (cq->ibcq.event_handler)
		cq->ibcq.event_handler(&event, cq->ibcq.cq_context);
}

static void hermon_ib_cq_event(struct hermon_queue *queue, enum hermon_event type)
{
	struct hermon_ib_cq *cq = hermon_ib_queue_to_cq(queue);

	if (unlikely(type != HERMON_EV_COMPLETION)) {
		hermon_ib_report_cq_error(cq);
		return;
	}
	hermon_cq_note_event(&cq->hw);
	if (likely(cq->ibcq.comp_handler))
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

/*
 * Whether a process is waiting for a completion event that the HCA must have raised. If its
 * memory cannot be read, assume so: a spurious event does less harm than a lost one.
 */
static bool hermon_ib_user_event_is_due(struct hermon_ib_cq *cq)
{
	const struct hermon_cursor *cqes = &cq->hw.cqes;
	struct hermon_cq_db db;
	u32 arm, armed_at;
	size_t cqe_end;
	u8 owner;

	lockdep_assert_held(&cq->lock);
	if (hermon_ib_db_read(&cq->hw.db, cq->db_page, &db, sizeof(db)))
		return true;
	/* Has the process armed the CQ since the last event that it was given? */
	arm = be32_to_cpu(db.arm);
	if (!FIELD_GET(HERMON_CQ_ARM_CMD, arm) ||
	    FIELD_GET(HERMON_CQ_ARM_SEQ, arm) != (cq->hw.arm_sn & FIELD_MAX(HERMON_CQ_ARM_SEQ)))
		return false;

	/* Has a CQE come since? Either the process has polled it, or its owner bit shows it. */
	armed_at = arm & HERMON_24BIT;
	if ((be32_to_cpu(db.set_ci) & HERMON_24BIT) != armed_at)
		return true;
	cqe_end = (size_t)((armed_at & (cqes->entries - 1)) + 1) * cqes->stride;
	if (ib_umem_copy_from(&owner, cq->buf->umem, cqe_end - sizeof(owner), sizeof(owner)))
		return true;
	return !(owner & HERMON_ENTRY_OWNER) == !(armed_at & cqes->entries);
}

static void hermon_ib_recheck_completion(struct hermon_ib_cq *cq, struct hermon_eq *eq)
{
	bool due;

	/* The consumer's handler may raise a softirq, which local_bh_enable() then runs. */
	local_bh_disable();
	/* The vector's lock keeps real events out: no two calls of a handler may overlap. */
	spin_lock_irq(&eq->irq->lock);
	spin_lock(&cq->lock);
	/* An armed kernel CQ gets an event in any case, since its poller copes with an empty CQ. */
	due = cq->user ? hermon_ib_user_event_is_due(cq) : READ_ONCE(cq->hw.armed);
	spin_unlock(&cq->lock);
	if (due)
		hermon_ib_cq_event(&cq->hw.queue, HERMON_EV_COMPLETION);
	spin_unlock_irq(&eq->irq->lock);
	local_bh_enable();
}

static void hermon_ib_recheck_cq_error(struct hermon_ib_cq *cq, struct hermon_eq *eq)
{
	if (READ_ONCE(cq->error_reported) || !hermon_cq_has_failed(&cq->hw))
		return;
	spin_lock_irq(&eq->irq->lock);
	hermon_ib_report_cq_error(cq);
	spin_unlock_irq(&eq->irq->lock);
}

static void hermon_ib_cq_recheck(struct hermon_queue *queue, struct hermon_eq *eq)
{
	struct hermon_ib_cq *cq = hermon_ib_queue_to_cq(queue);

	if (eq == cq->hw.dev->async_eq)
		hermon_ib_recheck_cq_error(cq, eq);
	else if (eq == queue->eq)
		hermon_ib_recheck_completion(cq, eq);
}

/*
 * Calls the consumer's handler for an event that the HCA has not raised. So the sequence number
 * stays: the HCA would ignore an arming if that number had come round to the last one it knows.
 */
void hermon_ib_cq_wake(struct hermon_ib_cq *cq)
{
	struct hermon_irq *irq = cq->hw.queue.eq->irq;

	/* No two calls of a handler may overlap. */
	disable_irq(irq->irq);
	/* The handler may raise a softirq, which local_bh_enable() then runs. */
	local_bh_disable();
	spin_lock_irq(&irq->lock);
	WRITE_ONCE(cq->hw.armed, false);
	if (cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	spin_unlock_irq(&irq->lock);
	local_bh_enable();
	enable_irq(irq->irq);
}

static void hermon_ib_cq_flush_work(struct work_struct *work)
{
	struct hermon_ib_cq *cq = container_of(work, struct hermon_ib_cq, flush_work);
	bool due;

	spin_lock_irq(&cq->lock);
	due = cq->lost_arming || hermon_ib_cq_has_soft_wcs(cq) ||
	      (!cq->ring_is_away && hermon_cursor_ready(&cq->hw.cqes));
	cq->lost_arming = false;
	spin_unlock_irq(&cq->lock);
	if (due && READ_ONCE(cq->hw.armed) && !READ_ONCE(cq->destroying))
		hermon_ib_cq_wake(cq);
}

void hermon_ib_cq_init_events(struct hermon_ib_cq *cq)
{
	INIT_WORK(&cq->flush_work, hermon_ib_cq_flush_work);
	cq->hw.queue.event = hermon_ib_cq_event;
	cq->hw.queue.recheck = hermon_ib_cq_recheck;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_cq_init_events);

/* The device's pool also has the CQs of Ethernet rings. */
bool hermon_ib_owns_cq(const struct hermon_queue *queue)
{
	return queue->event == hermon_ib_cq_event;
}

/*
 * None of the consumer's handlers runs once this has returned. Newer kernels call it at the
 * start of ib_free_cq(). Otherwise hermon_ib_destroy_cq() does.
 */
int hermon_ib_pre_destroy_cq(struct ib_cq *ibcq)
{
	struct hermon_ib_cq *cq = to_hcq(ibcq);

	/* From now on pause.c misses the CQ, so its poller must ring no more doorbells. */
	spin_lock_irq(&cq->lock);
	WRITE_ONCE(cq->destroying, true);
	WRITE_ONCE(cq->in_software, true);
	spin_unlock_irq(&cq->lock);
	hermon_cq_stop_events(&cq->hw);
	cancel_work_sync(&cq->flush_work);
	return 0;
}

/* Cancels the work items that can still be queued after hermon_ib_pre_destroy_cq(). */
void hermon_ib_cq_cancel_work(struct hermon_ib_cq *cq)
{
	enum ib_poll_context context = cq->ibcq.poll_ctx;

	/*
	 * In older kernels, ib_free_cq() cancels the work item that polls the CQ before it first
	 * calls the driver. An event in between queues the item again, to run on freed memory.
	 * A CQ whose creation has failed has neither a handler nor that item yet.
	 */
	if (cq->ibcq.comp_handler &&
	    (context == IB_POLL_WORKQUEUE || context == IB_POLL_UNBOUND_WORKQUEUE))
		cancel_work_sync(&cq->ibcq.work);
	/* That poller may have armed the CQ after a fatal error, which queues flush_work. */
	cancel_work_sync(&cq->flush_work);
}
