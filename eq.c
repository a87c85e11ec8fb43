// SPDX-License-Identifier: GPL-2.0-only
/*
 * Event queues, interrupts and the dispatch of events.
 *
 * An EQ that overflows loses events for good, and cannot be resized. An armed
 * CQ has one event outstanding at most, so an EQ needs an entry for each of
 * its CQs. Each vector starts with a small EQ, and gains one with room for
 * every CQ on the card only when that is full.
 *
 * Lookups take no reference. Whoever destroys a queue hides it and then waits
 * for the interrupts that may have found it.
 */
#include <linux/interrupt.h>

#include "hermon.h"
#include "trace.h"

/* Entries handled before the card hears of it. Each EQ keeps as many free. */
#define BUDGET			128
#define ASYNC_ENTRIES		1024
#define SMALL_ENTRIES		512
/* Half of what would fit, because a process can re-arm its CQs out of turn. */
#define SMALL_CQS		((SMALL_ENTRIES - BUDGET) / 2)
/* With fewer EQs than this, vectors are worth more than memory. */
#define PLENTY_OF_EQS		32
#define INTERRUPT_TEST_MS	3000

#define QP_EVENTS	(BIT_ULL(HERMON_EV_MIGRATED) | BIT_ULL(HERMON_EV_ESTABLISHED) |		\
			 BIT_ULL(HERMON_EV_SQ_DRAINED) | BIT_ULL(HERMON_EV_QP_FATAL) |		\
			 BIT_ULL(HERMON_EV_MIGRATION_FAILED) | BIT_ULL(HERMON_EV_QP_ACCESS) |	\
			 BIT_ULL(HERMON_EV_QP_INVALID_REQUEST) | BIT_ULL(HERMON_EV_LAST_WQE))
#define SRQ_EVENTS	(BIT_ULL(HERMON_EV_SRQ_FATAL) | BIT_ULL(HERMON_EV_SRQ_LIMIT))
#define PORT_EVENTS	(BIT_ULL(HERMON_EV_PORT) | BIT_ULL(HERMON_EV_PORT_MGMT))

static u64 async_events(const struct hermon_dev *dev)
{
	u64 events = QP_EVENTS | SRQ_EVENTS | BIT_ULL(HERMON_EV_CQ_ERROR) |
		     BIT_ULL(HERMON_EV_COMMAND) | BIT_ULL(HERMON_EV_PORT);

	return dev->caps.flags & HERMON_CAP_PORT_MGMT_EVENT ? events | PORT_EVENTS : events;
}

/* It is normal for an event to outlive its queue. */
static void queue_event(struct hermon_pool *pool, u32 index, enum hermon_event type)
{
	struct hermon_queue *queue = xa_load(&pool->objects, index);

	if (likely(queue))
		queue->event(queue, type);
}

static void async_event(struct hermon_dev *dev, const struct hermon_eqe *eqe)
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
		queue_event(&dev->qps, number & dev->qps.range.max, eqe->type);
	else if (type & SRQ_EVENTS)
		queue_event(&dev->srqs, number, eqe->type);
	else if (!(type & PORT_EVENTS))
		hermon_warn(dev, "ignoring an event of unknown type %#x\n", eqe->type);
	else if (port_event)
		port_event(dev, eqe);
}

/* If entries are left when the budget is spent, arming brings the next interrupt at once. */
static bool poll_eq(struct hermon_dev *dev, struct hermon_eq *eq)
{
	unsigned long first = eq->consumer, n;

	for (n = first; n != first + BUDGET; n++) {
		const struct hermon_eqe *eqe = hermon_entry_at(eq->ring, n, eq->entries,
							       dev->caps.eqe_size);

		if (!hermon_entry_ready(eqe, n, eq->entries))
			break;
		/* Read the entry only after the owner bit that says it is there. */
		dma_rmb();
		trace_hermon_event(dev, eq, eqe);
		if (likely(eqe->type == HERMON_EV_COMPLETION))
			queue_event(&dev->cqs, be32_to_cpu(eqe->queue.number) & HERMON_24BIT,
				    HERMON_EV_COMPLETION);
		else
			async_event(dev, eqe);
	}
	WRITE_ONCE(eq->consumer, n);
	/* This frees the entries. Each read of one has fed a branch or a store, and so is over. */
	hermon_write(HERMON_EQ_DB_ARM | (n & HERMON_24BIT), eq->doorbell);
	return n != first;
}

static bool poll_eqs(struct hermon_irq *irq)
{
	/* Pairs with add_eq(): an EQ that is counted is whole. */
	unsigned int n = smp_load_acquire(&irq->num_eqs);
	bool any = false;

	while (n--)
		any |= poll_eq(irq->dev, irq->eqs[n]);
	/* A shared line also brings other devices' interrupts. */
	WRITE_ONCE(irq->count, irq->count + any);
	return any;
}

static irqreturn_t msix_handler(int number, void *irq)
{
	poll_eqs(irq);
	return IRQ_HANDLED;
}

static irqreturn_t intx_handler(int number, void *data)
{
	struct hermon_irq *irq = data;
	const struct hermon_caps *caps = &irq->dev->caps;

	/* The register is 64 bits wide and big-endian, with a bit for each pin. */
	hermon_write(BIT(caps->inta_pin % 32), hermon_place_addr(irq->dev, &caps->clear_int) +
					       (caps->inta_pin < 32 ? sizeof(u32) : 0));
	return IRQ_RETVAL(poll_eqs(irq));
}

static struct hermon_eq *add_eq(struct hermon_irq *irq, u32 entries, u32 max_cqs)
{
	struct hermon_eq *eq = kzalloc(sizeof(*eq), GFP_KERNEL);
	struct hermon_dev *dev = irq->dev;
	struct hermon_eqc ctx = {
		.flags = cpu_to_be32(FIELD_PREP(HERMON_EQC_STATE, HERMON_EQ_ARMED)),
		.log_entries = ilog2(entries),
		.vector = irq->vector,
	};
	int err;

	if (!eq)
		return ERR_PTR(-ENOMEM);
	eq->entries = entries;
	eq->max_cqs = max_cqs;
	eq->ring = hermon_ring_alloc_entries(dev, entries, dev->caps.eqe_size);
	err = PTR_ERR_OR_ZERO(eq->ring);
	if (err)
		goto free_eq;
	err = hermon_pool_alloc(dev, &dev->eqs, &eq->eqn);
	if (err)
		goto free_ring;
	ctx.ring = hermon_ring_addr(eq->ring);
	err = hermon_fw_give(dev, HERMON_CMD_SW2HW_EQ, eq->eqn, &ctx, sizeof(ctx));
	if (err)
		goto free_number;

	eq->doorbell = dev->uar_bar + eq->eqn / HERMON_EQS_PER_UAR * HERMON_PAGE_SIZE +
		       HERMON_UAR_EQ + eq->eqn % HERMON_EQS_PER_UAR * HERMON_EQ_DB_STRIDE;
	hermon_write(HERMON_EQ_DB_ARM, eq->doorbell);
	irq->eqs[irq->num_eqs] = eq;
	/* Pairs with poll_eqs(). */
	smp_store_release(&irq->num_eqs, irq->num_eqs + 1);
	return eq;

free_number:
	hermon_pool_free(dev, &dev->eqs, eq->eqn);
free_ring:
	hermon_ring_free(dev, eq->ring);
free_eq:
	kfree(eq);
	return ERR_PTR(err);
}

static struct hermon_eq *add_large_eq(struct hermon_irq *irq)
{
	u32 cqs = hermon_pool_size(&irq->dev->cqs);

	return add_eq(irq, roundup_pow_of_two(cqs + BUDGET), cqs);
}

/* With a single interrupt, completions share it with the async EQ. */
static struct hermon_irq *comp_irq(struct hermon_dev *dev, unsigned int comp_vector)
{
	return &dev->irqs[dev->num_irqs - dev->num_comp_vectors + comp_vector];
}

/* Finds an EQ on that vector with room for the events of one more CQ. */
struct hermon_eq *hermon_eq_get(struct hermon_dev *dev, unsigned int comp_vector)
{
	struct hermon_irq *irq = comp_irq(dev, comp_vector);
	struct hermon_eq *eq = NULL;
	unsigned int i;

	mutex_lock(&dev->eq_lock);
	for (i = 0; !eq && i < irq->num_eqs; i++)
		if (irq->eqs[i]->cqs < irq->eqs[i]->max_cqs)
			eq = irq->eqs[i];
	/* The caller holds a CQ number, so a large EQ is never full. */
	if (!eq)
		eq = add_large_eq(irq);
	if (!IS_ERR(eq))
		eq->cqs++;
	mutex_unlock(&dev->eq_lock);
	return eq;
}

/* Also waits until no handler is working on the CQ, which the caller has hidden. */
void hermon_eq_put(struct hermon_dev *dev, struct hermon_eq *eq, unsigned int comp_vector)
{
	synchronize_irq(comp_irq(dev, comp_vector)->irq);
	hermon_eq_sync(dev);
	mutex_lock(&dev->eq_lock);
	eq->cqs--;
	mutex_unlock(&dev->eq_lock);
}

/* Waits until every async event that is being dispatched has been. */
void hermon_eq_sync(struct hermon_dev *dev)
{
	synchronize_irq(dev->irqs[0].irq);
}

u64 hermon_eq_interrupts(struct hermon_dev *dev)
{
	unsigned int vector;
	u64 sum = 0;

	for (vector = 0; vector < dev->num_irqs; vector++)
		sum += READ_ONCE(dev->irqs[vector].count);
	return sum;
}

u64 hermon_eq_events(struct hermon_dev *dev)
{
	struct hermon_irq *irq;
	unsigned int i;
	u64 sum = 0;

	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++)
		/* Pairs with add_eq(). */
		for (i = smp_load_acquire(&irq->num_eqs); i--;)
			sum += READ_ONCE(irq->eqs[i]->consumer);
	return sum;
}

static int alloc_vectors(struct hermon_dev *dev)
{
	u32 comp_eqs = hermon_pool_size(&dev->eqs) - 1;
	u32 cpus = dev->card->wishes.minimal ? 1 : num_online_cpus();
	int n;

	dev->small_eqs = comp_eqs >= PLENTY_OF_EQS;
	n = min(cpus, dev->small_eqs ? comp_eqs / 2 : comp_eqs);
	n = pci_alloc_irq_vectors(dev->pdev, 1, 1 + n, PCI_IRQ_MSIX | PCI_IRQ_INTX);
	if (n < 0) {
		hermon_err(dev, "neither MSI-X nor INTx interrupts can be had: %pe\n", ERR_PTR(n));
		return n;
	}
	dev->irqs = kcalloc(n, sizeof(*dev->irqs), GFP_KERNEL);
	if (!dev->irqs) {
		pci_free_irq_vectors(dev->pdev);
		return -ENOMEM;
	}
	dev->num_irqs = n;
	dev->num_comp_vectors = max(n - 1, 1);
	return 0;
}

static int start_irq(struct hermon_dev *dev, unsigned int vector)
{
	struct hermon_irq *irq = &dev->irqs[vector];
	int number = pci_irq_vector(dev->pdev, vector);
	bool msix = dev->pdev->msix_enabled;
	struct hermon_eq *eq = NULL;
	int err;

	irq->dev = dev;
	irq->vector = vector;
	if (vector)
		snprintf(irq->name, sizeof(irq->name), "hermon-comp%u@pci:%s", vector - 1,
			 pci_name(dev->pdev));
	else
		snprintf(irq->name, sizeof(irq->name), "hermon-async@pci:%s", pci_name(dev->pdev));

	if (!vector)
		eq = add_eq(irq, ASYNC_ENTRIES, 0);
	if (!IS_ERR(eq) && irq >= comp_irq(dev, 0))
		eq = dev->small_eqs ? add_eq(irq, SMALL_ENTRIES, SMALL_CQS) : add_large_eq(irq);
	err = PTR_ERR_OR_ZERO(eq) ?:
	      request_irq(number, msix ? msix_handler : intx_handler, msix ? 0 : IRQF_SHARED,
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

static void stop_irqs(struct hermon_dev *dev)
{
	struct hermon_irq *irq;
	unsigned int i;

	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs; irq++) {
		for (i = 0; i < irq->num_eqs; i++)
			hermon_fw_take_back(dev, HERMON_CMD_HW2SW_EQ, irq->eqs[i]->eqn, 0);
		if (irq->irq) {
			irq_update_affinity_hint(irq->irq, NULL);
			free_irq(irq->irq, irq);
		}
		for (i = 0; i < irq->num_eqs; i++) {
			hermon_pool_free(dev, &dev->eqs, irq->eqs[i]->eqn);
			hermon_ring_free(dev, irq->eqs[i]->ring);
			kfree(irq->eqs[i]);
		}
	}
	kfree(dev->irqs);
	pci_free_irq_vectors(dev->pdev);
}

void hermon_eq_cleanup(struct hermon_dev *dev)
{
	hermon_cmd_use_events(dev, false);
	hermon_fw_do(dev, HERMON_CMD_MAP_EQ, HERMON_MAP_EQ_UNMAP | dev->irqs[0].eqs[0]->eqn,
		     async_events(dev));
	stop_irqs(dev);
}

int hermon_eq_init(struct hermon_dev *dev)
{
	struct hermon_cmd test = {
		.op = HERMON_CMD_NOP,
		.in_mod = HERMON_NOP_AT_ONCE,
		.timeout_ms = INTERRUPT_TEST_MS,
	};
	unsigned int vector;
	int err;

	mutex_init(&dev->eq_lock);
	err = alloc_vectors(dev);
	if (err)
		return err;
	for (vector = 0; !err && vector < dev->num_irqs; vector++)
		err = start_irq(dev, vector);
	if (!err)
		err = hermon_fw_do(dev, HERMON_CMD_MAP_EQ, dev->irqs[0].eqs[0]->eqn,
				   async_events(dev));
	if (err) {
		stop_irqs(dev);
		return err;
	}

	/* Broken interrupt routing should show now, and not as a minute's wait later. */
	hermon_cmd_use_events(dev, true);
	err = hermon_cmd(dev, &test);
	if (err)
		hermon_eq_cleanup(dev);
	return err;
}
