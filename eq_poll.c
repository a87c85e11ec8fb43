// SPDX-License-Identifier: GPL-2.0-only
/*
 * The interrupt handlers, and the polling of EQs.
 *
 * An EQ that only the kernel can fill is polled in the interrupt handler. A deferred EQ,
 * which a user can fill, is polled in a softirq and stays disarmed until it is empty, so
 * that a flood of events cannot hold a CPU.
 *
 * Looking up an event's queue takes no reference. To destroy a queue, its owner erases
 * it from the pool and then waits for the handlers that may have found it.
 */
#include "core/trace.h"
#include "eq_poll.h"
#include "event.h"

/* The most entries of one deferred EQ that are handled with interrupts off. */
#define DEFERRED_BUDGET		32

static __always_inline struct hermon_queue *hermon_eqe_cq(struct hermon_dev *dev,
							  const struct hermon_eqe *eqe)
{
	return hermon_pool_find(&dev->cqs, be32_to_cpu(eqe->queue.number) & HERMON_24BIT);
}

/* If entries are left when the budget is spent, arming the EQ raises a new interrupt at once. */
static __always_inline u32 hermon_eq_poll(struct hermon_dev *dev, struct hermon_eq *eq)
{
	struct hermon_cursor *eqes = &eq->eqes;
	u32 n;

	for (n = 0; n < HERMON_EQ_BUDGET && hermon_cursor_ready(eqes); n++) {
		const struct hermon_eqe *eqe = eqes->next;

		/* Read the rest of the EQE only after its owner bit. */
		dma_rmb();
		trace_hermon_event(dev, eq->eqn, eqe);
		if (likely(eqe->type == HERMON_EV_COMPLETION)) {
			struct hermon_queue *cq = hermon_eqe_cq(dev, eqe);

			/* The CQ may have been destroyed since, and its CQN given to another. */
			if (likely(cq && cq->eq == eq))
				cq->event(cq, HERMON_EV_COMPLETION);
		} else {
			hermon_dispatch_eqe(dev, eq, eqe);
		}
		hermon_cursor_advance(eqes);
	}
	/*
	 * Arm the EQ even if it was empty. The HCA writes an EQE first and disarms the EQ
	 * afterwards, so an earlier pass may have consumed that EQE and armed too early.
	 *
	 * Writing the consumer index returns the EQEs to the HCA. No read barrier is needed
	 * before that, because a branch or a store depends on every load from an EQE.
	 */
	hermon_eq_arm(eq);
	return n;
}

/*
 * The HCA does not check whether a deferred EQ is full, and may overwrite entries that are
 * still unread. To notice that, software sets the type of each entry that it has read to
 * HERMON_ENTRY_FILL. Two things then show an overrun:
 *
 * - an entry that has a real type but the wrong owner bit is from the HCA's next pass;
 * - an entry that has the right owner bit but no type was overwritten while being read.
 *
 * Neither shows if the HCA is a whole two passes ahead. So when software has read a full
 * ring of entries without once finding the EQ empty, it asks the HCA with QUERY_EQ.
 */
static bool hermon_eq_next_has_type(const struct hermon_eq *eq)
{
	const struct hermon_eqe *eqe = eq->eqes.next;

	return READ_ONCE(eqe->type) < HERMON_EVENT_TYPES;
}

/**
 * hermon_eq_consume() - dispatch the next entry of a deferred EQ
 * @eq: an EQ for whose cursor hermon_cursor_ready() has just returned true
 *
 * Context: The caller holds the lock of the EQ's vector, with interrupts off.
 */
void hermon_eq_consume(struct hermon_eq *eq)
{
	struct hermon_eqe *in_ring = eq->eqes.next, eqe;
	struct hermon_irq *irq = eq->irq;
	struct hermon_queue *cq;

	lockdep_assert_held(&irq->lock);
	/* Read the rest of the EQE only after its owner bit. */
	dma_rmb();
	eqe = *in_ring;
	/*
	 * Check the owner bit again after the copy. If the HCA has overwritten the entry
	 * meanwhile, the copy may mix two events, and name the wrong queue.
	 */
	dma_rmb();
	if (unlikely(!hermon_cursor_ready(&eq->eqes) || eqe.type == HERMON_ENTRY_FILL)) {
		eq->lost_events = true;
		hermon_cursor_advance(&eq->eqes);
		return;
	}
	WRITE_ONCE(in_ring->type, HERMON_ENTRY_FILL);
	hermon_cursor_advance(&eq->eqes);
	WRITE_ONCE(irq->deferred_events, irq->deferred_events + 1);

	trace_hermon_event(irq->dev, eq->eqn, &eqe);
	if (unlikely(eqe.type != HERMON_EV_COMPLETION)) {
		hermon_dispatch_eqe(irq->dev, eq, &eqe);
		return;
	}
	/* The event's CQ may have been destroyed since, and its CQN given to another user. */
	cq = hermon_eqe_cq(irq->dev, &eqe);
	if (likely(cq && cq->eq == eq))
		cq->event(cq, HERMON_EV_COMPLETION);
}

/* Returns true if the EQ has more entries waiting. */
static bool hermon_eq_poll_deferred(struct hermon_dev *dev, struct hermon_eq *eq)
{
	struct hermon_cursor *eqes = &eq->eqes;
	bool has_type, ready;
	u32 n;

	lockdep_assert_held(&eq->irq->lock);
	for (n = 0; n < DEFERRED_BUDGET && hermon_cursor_ready(eqes); n++)
		hermon_eq_consume(eq);

	has_type = hermon_eq_next_has_type(eq);
	/* Read the type before the owner bit, or an EQE that arrives now would look overwritten. */
	dma_rmb();
	ready = hermon_cursor_ready(eqes);
	if (unlikely(eq->lost_events || (has_type && !ready) ||
		     eqes->cons_index - eq->empty_at >= eqes->entries)) {
		eq->state = HERMON_EQ_OVERRUN;
		queue_work(dev->wq, &eq->overrun_work);
		return false;
	}
	if (ready)
		return true;
	eq->empty_at = eqes->cons_index;
	eq->state = HERMON_EQ_IDLE;
	/* After a fatal error the chip may be in reset, when its BARs must not be touched. */
	if (!hermon_has_fatal_error(dev))
		hermon_eq_arm(eq);
	return false;
}

static int hermon_irq_poll(struct irq_poll *iop, int budget)
{
	struct hermon_irq *irq = container_of(iop, struct hermon_irq, iop);
	struct hermon_eq *eq;
	unsigned long flags;
	bool more = false;

	spin_lock_irqsave(&irq->lock, flags);
	hlist_for_each_entry(eq, &irq->deferred_eqs, link)
		if (eq->state == HERMON_EQ_POLLING)
			more |= hermon_eq_poll_deferred(irq->dev, eq);
	/*
	 * irq_poll_sched() does nothing until irq_poll_complete() has been called. Both are
	 * called under irq->lock, so that the handler cannot hand over an EQ in between.
	 */
	if (!more)
		irq_poll_complete(iop);
	spin_unlock_irqrestore(&irq->lock, flags);
	return more ? budget : 0;
}

/* Hands each deferred EQ that has entries to the softirq, and arms the empty ones again. */
static noinline bool hermon_schedule_deferred_eqs(struct hermon_irq *irq)
{
	struct hermon_eq *eq;
	bool found = false;

	spin_lock(&irq->lock);
	hlist_for_each_entry(eq, &irq->deferred_eqs, link) {
		if (eq->state != HERMON_EQ_IDLE)
			continue;
		if (hermon_cursor_ready(&eq->eqes) || hermon_eq_next_has_type(eq)) {
			eq->state = HERMON_EQ_POLLING;
			found = true;
		} else {
			hermon_eq_arm(eq);
		}
	}
	if (found)
		irq_poll_sched(&irq->iop);
	spin_unlock(&irq->lock);
	return found;
}

/* Returns false if no EQ had an event, as when another device has raised a shared line. */
static __always_inline bool hermon_handle_vector(struct hermon_irq *irq)
{
	struct hermon_eq *eq;
	u32 events = 0;
	bool deferred;

	hlist_for_each_entry_rcu(eq, &irq->eqs, link, true)
		events += hermon_eq_poll(irq->dev, eq);
	deferred = !hlist_empty(&irq->deferred_eqs) && hermon_schedule_deferred_eqs(irq);
	if (!events && !deferred)
		return false;
	WRITE_ONCE(irq->interrupts, irq->interrupts + 1);
	WRITE_ONCE(irq->events, irq->events + events);
	return true;
}

static irqreturn_t hermon_msix_handler(int number, void *irq)
{
	hermon_handle_vector(irq);
	return IRQ_HANDLED;
}

static irqreturn_t hermon_intx_handler(int number, void *data)
{
	struct hermon_irq *irq = data;
	struct hermon_dev *dev = irq->dev;
	u32 pin = dev->caps.inta_pin;

	if (READ_ONCE(dev->pci->in_reset))
		return IRQ_NONE;
	/*
	 * These cards ignore the INTx-disable bit of config space, so the line must be cleared
	 * even after a fatal error. The register is 64 bits, big-endian, with a bit for each pin.
	 */
	hermon_write(BIT(pin % 32),
		     hermon_reg(dev, &dev->caps.clear_int) + (pin < 32 ? sizeof(u32) : 0));
	if (hermon_has_fatal_error(dev) || READ_ONCE(dev->eqs_off))
		return IRQ_NONE;
	return IRQ_RETVAL(hermon_handle_vector(irq));
}

const struct hermon_irq_handlers hermon_eq_handlers = {
	.msix = hermon_msix_handler,
	.intx = hermon_intx_handler,
	.poll = hermon_irq_poll,
	.poll_weight = DEFERRED_BUDGET,
};

/**
 * hermon_drain_async_events() - dispatch every async event that the HCA has raised so far
 * @dev: the device
 *
 * Call this after taking a queue back from the HCA. Otherwise an event that is still in
 * the EQ could reach the next queue with the same number, or the same QP after a reset.
 *
 * Context: Sleeps.
 */
void hermon_drain_async_events(struct hermon_dev *dev)
{
	struct hermon_eq *eq = dev->async_eq;
	bool overrun = false, ready = true;
	u32 n;

	/* In a single EQ, the events came before the completion of the caller's command. */
	if (eq == dev->cmd_eq)
		return;
	for (n = 0; n < eq->eqes.entries && ready; n++) {
		spin_lock_irq(&eq->irq->lock);
		overrun = eq->state == HERMON_EQ_OVERRUN;
		ready = !overrun && hermon_cursor_ready(&eq->eqes);
		if (ready) {
			hermon_eq_consume(eq);
			/* Once entries have been read, the softirq must look for an overrun. */
			eq->state = HERMON_EQ_POLLING;
			irq_poll_sched(&eq->irq->iop);
		}
		spin_unlock_irq(&eq->irq->lock);
	}
	if (overrun)
		flush_work(&eq->overrun_work);
}
