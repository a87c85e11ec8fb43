// SPDX-License-Identifier: GPL-2.0-only
/*
 * Interrupts, and the polling of their EQs.
 *
 * An EQ that only the kernel can fill is polled in the interrupt handler. One
 * that a user can fill is "deferred": it is polled in a softirq and stays
 * disarmed until it is empty, so that a flood of events cannot hold a CPU.
 *
 * Lookups take no reference. Whoever destroys a queue hides it and then waits
 * for the handlers that may have found it.
 */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/sched/isolation.h>

#include "core/device.h"
#include "core/trace.h"

/* Entries of one deferred EQ that are handled with interrupts off, before the next EQ's turn. */
#define DEFERRED_BUDGET		32

static __always_inline struct hermon_queue *completed_cq(struct hermon_dev *dev,
							 const struct hermon_eqe *eqe)
{
	return hermon_pool_find(&dev->cqs, be32_to_cpu(eqe->queue.number) & HERMON_24BIT);
}

/* If entries are left when the budget is spent, arming brings the next interrupt at once. */
static __always_inline u32 poll_eq(struct hermon_dev *dev, struct hermon_eq *eq)
{
	struct hermon_reader *eqes = &eq->eqes;
	u32 n;

	for (n = 0; n < HERMON_EQ_BUDGET && hermon_reader_ready(eqes); n++) {
		const struct hermon_eqe *eqe = eqes->next;

		/* Read the entry only after the owner bit that says it is there. */
		dma_rmb();
		trace_hermon_event(dev, eq, eqe);
		if (likely(eqe->type == HERMON_EV_COMPLETION)) {
			struct hermon_queue *cq = completed_cq(dev, eqe);

			if (likely(cq))
				cq->event(cq, HERMON_EV_COMPLETION);
		} else {
			hermon_dispatch_event(dev, eq, eqe);
		}
		hermon_reader_advance(eqes);
	}
	/*
	 * An empty EQ is armed too. An earlier pass may have taken its entry and armed
	 * it before the card disarmed it for that entry.
	 *
	 * The doorbell returns the entries to the card. That needs no barrier, because a
	 * branch or a store depends on every load from them.
	 */
	hermon_eq_arm(eq);
	return n;
}

/*
 * The card does not check whether a deferred EQ is full, and may overwrite entries
 * that are still unread. To notice that, software sets the type of each entry that
 * it has read to HERMON_ENTRY_FILL. Two things then show an overrun:
 * - an entry that is not ready but has a real type is from a later lap;
 * - an entry that is ready but has no type was overwritten while it was being read.
 * Neither shows if the card has gained two whole laps and the EQ has not been empty
 * for a lap since, so after a run of that length the card is asked.
 */
static bool next_is_written(const struct hermon_eq *eq)
{
	const struct hermon_eqe *eqe = eq->eqes.next;

	return READ_ONCE(eqe->type) < HERMON_EVENT_TYPES;
}

/* Handles the next entry of a deferred EQ, which the caller has found ready. */
void hermon_eq_consume(struct hermon_eq *eq)
{
	struct hermon_eqe *slot = eq->eqes.next, eqe;
	struct hermon_irq *irq = eq->irq;
	struct hermon_queue *cq;

	lockdep_assert_held(&irq->lock);
	/* Read the entry only after the owner bit that says it is there. */
	dma_rmb();
	eqe = *slot;
	/* The owner bit again, after the entry: a mix of two events could name the wrong queue. */
	dma_rmb();
	if (unlikely(!hermon_reader_ready(&eq->eqes) || eqe.type == HERMON_ENTRY_FILL)) {
		eq->lost_events = true;
		hermon_reader_advance(&eq->eqes);
		return;
	}
	WRITE_ONCE(slot->type, HERMON_ENTRY_FILL);
	hermon_reader_advance(&eq->eqes);
	WRITE_ONCE(irq->deferred_events, irq->deferred_events + 1);

	trace_hermon_event(irq->dev, eq, &eqe);
	if (unlikely(eqe.type != HERMON_EV_COMPLETION)) {
		hermon_dispatch_event(irq->dev, eq, &eqe);
		return;
	}
	/* A backlog can outlive its CQ, whose number may be another user's by now. */
	cq = completed_cq(irq->dev, &eqe);
	if (likely(cq && cq->eq == eq))
		cq->event(cq, HERMON_EV_COMPLETION);
}

/* True if the EQ has more entries waiting. */
static bool poll_deferred_eq(struct hermon_dev *dev, struct hermon_eq *eq)
{
	struct hermon_reader *eqes = &eq->eqes;
	bool written, ready;
	u32 n;

	for (n = 0; n < DEFERRED_BUDGET && hermon_reader_ready(eqes); n++)
		hermon_eq_consume(eq);

	written = next_is_written(eq);
	/* The type before the owner bit, or an entry that arrives now would look overwritten. */
	dma_rmb();
	ready = hermon_reader_ready(eqes);
	if (unlikely(eq->lost_events || (written && !ready) ||
		     eqes->consumer - eq->idle_at >= eqes->entries)) {
		eq->state = HERMON_EQ_OVERRUN;
		queue_work(dev->wq, &eq->overrun_work);
		return false;
	}
	if (ready)
		return true;
	eq->idle_at = eqes->consumer;
	eq->state = HERMON_EQ_IDLE;
	/* A dead card may be in reset. */
	if (!hermon_is_dead(dev))
		hermon_eq_arm(eq);
	return false;
}

static int poll_deferred_eqs(struct irq_poll *iop, int budget)
{
	struct hermon_irq *irq = container_of(iop, struct hermon_irq, iop);
	struct hermon_eq *eq;
	unsigned long flags;
	bool more = false;

	spin_lock_irqsave(&irq->lock, flags);
	hlist_for_each_entry(eq, &irq->deferred_eqs, link)
		if (eq->state == HERMON_EQ_POLLING)
			more |= poll_deferred_eq(irq->dev, eq);
	/* Under the lock, so that the handler's next irq_poll_sched() is not ignored. */
	if (!more)
		irq_poll_complete(iop);
	spin_unlock_irqrestore(&irq->lock, flags);
	return more ? budget : 0;
}

/* Leaves each deferred EQ that has entries to the softirq, and arms the idle ones again. */
static noinline bool schedule_deferred_eqs(struct hermon_irq *irq)
{
	struct hermon_eq *eq;
	bool found = false;

	spin_lock(&irq->lock);
	hlist_for_each_entry(eq, &irq->deferred_eqs, link) {
		if (eq->state != HERMON_EQ_IDLE)
			continue;
		if (hermon_reader_ready(&eq->eqes) || next_is_written(eq) || eq->lost_events) {
			eq->state = HERMON_EQ_POLLING;
			found = true;
		} else {
			eq->idle_at = eq->eqes.consumer;
			hermon_eq_arm(eq);
		}
	}
	if (found)
		irq_poll_sched(&irq->iop);
	spin_unlock(&irq->lock);
	return found;
}

static __always_inline bool handle_vector(struct hermon_irq *irq)
{
	struct hermon_eq *eq;
	u32 events = 0;
	bool deferred;

	hlist_for_each_entry_rcu(eq, &irq->eqs, link, true)
		events += poll_eq(irq->dev, eq);
	deferred = !hlist_empty(&irq->deferred_eqs) && schedule_deferred_eqs(irq);
	/* A shared line also brings other devices' interrupts. */
	if (!events && !deferred)
		return false;
	WRITE_ONCE(irq->interrupts, irq->interrupts + 1);
	WRITE_ONCE(irq->events, irq->events + events);
	return true;
}

static irqreturn_t msix_handler(int number, void *irq)
{
	handle_vector(irq);
	return IRQ_HANDLED;
}

static irqreturn_t intx_handler(int number, void *data)
{
	struct hermon_irq *irq = data;
	struct hermon_dev *dev = irq->dev;
	u32 pin = dev->caps.inta_pin;

	if (READ_ONCE(dev->card->in_reset))
		return IRQ_NONE;
	/*
	 * These cards ignore the INTx-disable bit, so even a dead one holds its line until
	 * it is cleared. The register is 64 bits wide and big-endian, with a bit for each pin.
	 */
	hermon_write(BIT(pin % 32),
		     hermon_place_addr(dev, &dev->caps.clear_int) + (pin < 32 ? sizeof(u32) : 0));
	if (hermon_is_dead(dev))
		return IRQ_NONE;
	return IRQ_RETVAL(handle_vector(irq));
}

/*
 * Dispatches the async events that the card has raised so far. A queue that the card has
 * given back needs this before its number is used again, or its next life would get them.
 */
void hermon_drain_async_events(struct hermon_dev *dev)
{
	struct hermon_eq *eq = dev->async_eq;
	bool overrun = false, ready = true;
	u32 n;

	/* Then they were ahead of the completion of the command that took the queue back. */
	if (eq == dev->cmd_eq)
		return;
	for (n = 0; n < eq->eqes.entries && ready; n++) {
		spin_lock_irq(&eq->irq->lock);
		overrun = eq->state == HERMON_EQ_OVERRUN;
		ready = !overrun && hermon_reader_ready(&eq->eqes);
		if (ready)
			hermon_eq_consume(eq);
		spin_unlock_irq(&eq->irq->lock);
	}
	if (overrun)
		flush_work(&eq->overrun_work);
}

/* Waits for the events that this vector's handler or softirq is dispatching right now. */
void hermon_vector_sync(struct hermon_irq *irq)
{
	synchronize_irq(irq->irq);
	spin_lock_irq(&irq->lock);
	spin_unlock_irq(&irq->lock);
}

/* The same for every vector. A stale event for a CQ's number can be in any EQ. */
void hermon_irq_sync(struct hermon_dev *dev)
{
	unsigned int vector;

	for (vector = 0; vector < dev->num_irqs; vector++)
		hermon_vector_sync(&dev->irqs[vector]);
}

/* The CPUs that "irqaffinity=" allows, less those that "isolcpus=" has set aside. */
static void find_usable_cpus(int irq, struct cpumask *cpus)
{
	/* Until it is requested, an interrupt has the default affinity. */
	cpumask_and(cpus, irq_get_affinity_mask(irq), cpu_online_mask);
	/* Newer kernels replace these masks when cpusets change. */
	rcu_read_lock();
	cpumask_and(cpus, cpus, housekeeping_cpumask(HK_TYPE_DOMAIN));
	cpumask_and(cpus, cpus, housekeeping_cpumask(HK_TYPE_MANAGED_IRQ));
	rcu_read_unlock();
}

/* Number @n of @cpus, counting from those nearest to the card, and going round. */
static unsigned int nth_nearest_cpu(struct hermon_dev *dev, const struct cpumask *cpus,
				    unsigned int n)
{
	unsigned int i, cpu;

	n %= cpumask_weight(cpus);
	for (i = 0; i < num_online_cpus(); i++) {
		cpu = cpumask_local_spread(i, dev_to_node(&dev->pdev->dev));
		if (cpumask_test_cpu(cpu, cpus) && !n--)
			return cpu;
	}
	return cpumask_first(cpus);
}

static int start_irq(struct hermon_dev *dev, unsigned int vector, struct cpumask *cpus)
{
	struct hermon_irq *irq = &dev->irqs[vector];
	int number = pci_irq_vector(dev->pdev, vector);
	bool msix = dev->pdev->msix_enabled;
	int err;

	irq->dev = dev;
	spin_lock_init(&irq->lock);
	irq_poll_init(&irq->iop, DEFERRED_BUDGET, poll_deferred_eqs);
	if (vector)
		snprintf(irq->name, sizeof(irq->name), "hermon-comp%u@pci:%s", vector - 1,
			 pci_name(dev->pdev));
	else
		snprintf(irq->name, sizeof(irq->name), "hermon-async@pci:%s", pci_name(dev->pdev));
	find_usable_cpus(number, cpus);
	err = request_irq(number, msix ? msix_handler : intx_handler, msix ? 0 : IRQF_SHARED,
			  irq->name, irq);
	if (err)
		return err;
	irq->irq = number;

	/* An INTx line may be other devices' too, so it stays where it is. */
	if (!msix || cpumask_empty(cpus))
		return 0;
	if (vector)
		irq_set_affinity_and_hint(number,
					  cpumask_of(nth_nearest_cpu(dev, cpus, vector - 1)));
	else
		irq_set_affinity(number, cpus);
	return 0;
}

void hermon_irq_cleanup(struct hermon_dev *dev)
{
	struct hermon_irq *irq;

	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs && irq->irq; irq++) {
		irq_update_affinity_hint(irq->irq, NULL);
		free_irq(irq->irq, irq);
		irq_poll_disable(&irq->iop);
	}
	/* The softirq still uses the vector for a moment after irq_poll_complete(). */
	synchronize_rcu();
	kvfree(dev->irqs);
	pci_free_irq_vectors(dev->pdev);
}

/*
 * @kinds is a mask of PCI_IRQ_MSIX and PCI_IRQ_INTX. The first vector is for commands
 * and async events. If it is the only one, completions share it.
 */
int hermon_irq_init(struct hermon_dev *dev, unsigned int comp_vectors, unsigned int kinds)
{
	int n, vector, err = 0;
	cpumask_var_t cpus;

	if (!dev->caps.clear_int.mapped)
		kinds &= ~PCI_IRQ_INTX;
	n = pci_alloc_irq_vectors(dev->pdev, 1, 1 + comp_vectors, kinds);
	if (n < 0) {
		hermon_err(dev, "neither MSI-X nor INTx interrupts can be had: %pe\n", ERR_PTR(n));
		return n;
	}
	dev->irqs = kvcalloc(n, sizeof(*dev->irqs), GFP_KERNEL);
	if (!dev->irqs || !alloc_cpumask_var(&cpus, GFP_KERNEL)) {
		kvfree(dev->irqs);
		pci_free_irq_vectors(dev->pdev);
		return -ENOMEM;
	}
	dev->num_irqs = n;
	dev->num_comp_vectors = max(n - 1, 1);
	for (vector = 0; !err && vector < n; vector++)
		err = start_irq(dev, vector, cpus);
	free_cpumask_var(cpus);
	if (err)
		hermon_irq_cleanup(dev);
	return err;
}
