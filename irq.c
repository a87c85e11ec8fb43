// SPDX-License-Identifier: GPL-2.0-only
/*
 * Interrupts, and the dispatch of the events that they bring.
 *
 * Lookups take no reference. Whoever destroys a queue hides it and then waits
 * for the interrupts that may have found it.
 */
#include <linux/interrupt.h>

#include "hermon.h"
#include "trace.h"

#define QP_EVENTS	(BIT_ULL(HERMON_EV_MIGRATED) | BIT_ULL(HERMON_EV_ESTABLISHED) |		\
			 BIT_ULL(HERMON_EV_SQ_DRAINED) | BIT_ULL(HERMON_EV_QP_FATAL) |		\
			 BIT_ULL(HERMON_EV_MIGRATION_FAILED) | BIT_ULL(HERMON_EV_QP_ACCESS) |	\
			 BIT_ULL(HERMON_EV_QP_INVALID_REQUEST) | BIT_ULL(HERMON_EV_LAST_WQE))
#define SRQ_EVENTS	(BIT_ULL(HERMON_EV_SRQ_FATAL) | BIT_ULL(HERMON_EV_SRQ_LIMIT))
#define PORT_EVENTS	(BIT_ULL(HERMON_EV_PORT) | BIT_ULL(HERMON_EV_PORT_MGMT))

u64 hermon_async_events(const struct hermon_dev *dev)
{
	u64 events = QP_EVENTS | SRQ_EVENTS | BIT_ULL(HERMON_EV_CQ_ERROR) |
		     BIT_ULL(HERMON_EV_COMMAND) | BIT_ULL(HERMON_EV_PORT);

	return dev->caps.flags & HERMON_CAP_PORT_MGMT_EVENT ? events | PORT_EVENTS : events;
}

/* It is normal for an event to outlive its queue. */
static __always_inline void queue_event(struct hermon_pool *pool, u32 index, enum hermon_event type)
{
	struct hermon_queue *queue = hermon_pool_find(pool, index);

	if (likely(queue))
		queue->event(queue, type);
}

static noinline void async_event(struct hermon_dev *dev, const struct hermon_eqe *eqe)
{
	u32 number = hermon_event_subject(eqe);
	u64 type = eqe->type < HERMON_EVENT_TYPES ? BIT_ULL(eqe->type) : 0;
	/* Pairs with hermon_ports_init(). */
	typeof(dev->port_event) port_event = smp_load_acquire(&dev->port_event);

	if (eqe->type == HERMON_EV_COMMAND)
		hermon_cmd_event(dev, eqe);
	else if (eqe->type == HERMON_EV_CQ_ERROR)
		queue_event(&dev->cqs, number, eqe->type);
	else if (type & QP_EVENTS)
		queue_event(&dev->qps, number & (dev->qps.end - 1), eqe->type);
	else if (type & SRQ_EVENTS)
		queue_event(&dev->srqs, number, eqe->type);
	else if (!(type & PORT_EVENTS))
		hermon_warn(dev, "ignoring an event of unknown type %#x\n", eqe->type);
	else if (port_event)
		port_event(dev, eqe);
}

/* If entries are left when the budget is spent, arming brings the next interrupt at once. */
static __always_inline u32 poll_eq(struct hermon_dev *dev, struct hermon_eq *eq, bool always_arm)
{
	struct hermon_reader *eqes = &eq->eqes;
	u32 n;

	for (n = 0; n < HERMON_EQ_BUDGET && hermon_reader_ready(eqes); n++) {
		const struct hermon_eqe *eqe = eqes->next;

		/* Read the entry only after the owner bit that says it is there. */
		dma_rmb();
		trace_hermon_event(dev, eq, eqe);
		if (likely(eqe->type == HERMON_EV_COMPLETION))
			queue_event(&dev->cqs, be32_to_cpu(eqe->queue.number) & HERMON_24BIT,
				    HERMON_EV_COMPLETION);
		else
			async_event(dev, eqe);
		hermon_reader_advance(eqes);
	}
	/* This frees the entries. Each read of one has fed a branch or a store, and so is over. */
	if (n || always_arm)
		hermon_write(HERMON_EQ_DB_ARM | (eqes->consumer & HERMON_24BIT), eq->doorbell);
	return n;
}

static __always_inline bool poll_eqs(struct hermon_irq *irq, bool always_arm)
{
	struct hermon_eq *eq;
	u32 events = 0;

	hlist_for_each_entry_rcu(eq, &irq->eqs, link, true)
		events += poll_eq(irq->dev, eq, always_arm);
	/* A shared line also brings other devices' interrupts. */
	if (!events)
		return false;
	WRITE_ONCE(irq->interrupts, irq->interrupts + 1);
	WRITE_ONCE(irq->events, irq->events + events);
	return true;
}

/* A message cannot overtake its entry, so an EQ that is empty is still armed. */
static irqreturn_t msix_handler(int number, void *irq)
{
	poll_eqs(irq, false);
	return IRQ_HANDLED;
}

static irqreturn_t intx_handler(int number, void *data)
{
	struct hermon_irq *irq = data;
	const struct hermon_caps *caps = &irq->dev->caps;

	/* A dead card has its line turned off, and may be in reset. */
	if (hermon_is_dead(irq->dev))
		return IRQ_NONE;
	/* The register is 64 bits wide and big-endian, with a bit for each pin. */
	hermon_write(BIT(caps->inta_pin % 32), hermon_place_addr(irq->dev, &caps->clear_int) +
					       (caps->inta_pin < 32 ? sizeof(u32) : 0));
	return IRQ_RETVAL(poll_eqs(irq, true));
}

/* Waits until every event that is being dispatched has been. A stale one can come on any vector. */
void hermon_irq_sync(struct hermon_dev *dev)
{
	unsigned int vector;

	for (vector = 0; vector < dev->num_irqs; vector++)
		synchronize_irq(dev->irqs[vector].irq);
}

static int start_irq(struct hermon_dev *dev, unsigned int vector)
{
	struct hermon_irq *irq = &dev->irqs[vector];
	int number = pci_irq_vector(dev->pdev, vector);
	bool msix = dev->pdev->msix_enabled;
	int err;

	irq->dev = dev;
	if (vector)
		snprintf(irq->name, sizeof(irq->name), "hermon-comp%u@pci:%s", vector - 1,
			 pci_name(dev->pdev));
	else
		snprintf(irq->name, sizeof(irq->name), "hermon-async@pci:%s", pci_name(dev->pdev));
	err = request_irq(number, msix ? msix_handler : intx_handler, msix ? 0 : IRQF_SHARED,
			  irq->name, irq);
	if (err)
		return err;

	irq->irq = number;
	if (vector) {
		int cpu = cpumask_local_spread(vector - 1, dev_to_node(&dev->pdev->dev));

		irq_set_affinity_and_hint(number, cpumask_of(cpu));
	}
	return 0;
}

void hermon_irq_cleanup(struct hermon_dev *dev)
{
	struct hermon_irq *irq;

	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs && irq->irq; irq++) {
		irq_update_affinity_hint(irq->irq, NULL);
		free_irq(irq->irq, irq);
	}
	kvfree(dev->irqs);
	pci_free_irq_vectors(dev->pdev);
}

/* The first is for async events. If it is the only one, completions share it. */
int hermon_irq_init(struct hermon_dev *dev, unsigned int comp_vectors)
{
	int n = pci_alloc_irq_vectors(dev->pdev, 1, 1 + comp_vectors, PCI_IRQ_MSIX | PCI_IRQ_INTX);
	int vector, err = 0;

	if (n < 0) {
		hermon_err(dev, "neither MSI-X nor INTx interrupts can be had: %pe\n", ERR_PTR(n));
		return n;
	}
	dev->irqs = kvcalloc(n, sizeof(*dev->irqs), GFP_KERNEL);
	if (!dev->irqs) {
		pci_free_irq_vectors(dev->pdev);
		return -ENOMEM;
	}
	dev->num_irqs = n;
	dev->num_comp_vectors = max(n - 1, 1);
	for (vector = 0; !err && vector < n; vector++)
		err = start_irq(dev, vector);
	if (err)
		hermon_irq_cleanup(dev);
	return err;
}
