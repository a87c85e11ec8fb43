// SPDX-License-Identifier: GPL-2.0-only
/* Allocating interrupt vectors, spreading them over CPUs, and waiting for their handlers. */
#include <linux/irq.h>
#include <linux/sched/isolation.h>

#include "core/device.h"
#include "core/irq.h"

/**
 * hermon_irq_sync() - wait for the events that one vector is dispatching right now
 * @irq: the vector
 *
 * Context: Sleeps.
 */
void hermon_irq_sync(struct hermon_irq *irq)
{
	synchronize_irq(irq->irq);
	/* The softirq, and work items, dispatch under this lock. */
	spin_lock_irq(&irq->lock);
	spin_unlock_irq(&irq->lock);
}

/**
 * hermon_irq_sync_all() - wait for the events that any vector is dispatching right now
 * @dev: the device
 *
 * Context: Sleeps.
 */
void hermon_irq_sync_all(struct hermon_dev *dev)
{
	unsigned int vector;

	for (vector = 0; vector < dev->num_irqs; vector++)
		hermon_irq_sync(&dev->irqs[vector]);
}

/* The CPUs that "irqaffinity=" allows, less those that "isolcpus=" has set aside. */
static void hermon_find_usable_cpus(int irq, struct cpumask *cpus)
{
	/* An interrupt that has not been requested yet has the default affinity. */
	cpumask_and(cpus, irq_get_affinity_mask(irq), cpu_online_mask);
	/* Newer kernels replace the housekeeping masks, under RCU, when cpusets change. */
	rcu_read_lock();
	cpumask_and(cpus, cpus, housekeeping_cpumask(HK_TYPE_DOMAIN));
	cpumask_and(cpus, cpus, housekeeping_cpumask(HK_TYPE_MANAGED_IRQ));
	rcu_read_unlock();
}

/* The @n'th of @cpus, in order of NUMA distance from the card. A larger @n wraps around. */
static unsigned int hermon_nth_nearest_cpu(struct hermon_dev *dev, const struct cpumask *cpus,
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

static void hermon_affinity_changed(struct irq_affinity_notify *notify, const cpumask_t *cpus)
{
	struct hermon_irq *irq = container_of(notify, struct hermon_irq, affinity);
	struct cpumask *copy = kmemdup(cpus, cpumask_size(), GFP_KERNEL), *old;

	old = xa_store(&irq->dev->pci->affinities, irq - irq->dev->irqs, copy, GFP_KERNEL);
	kfree(xa_is_err(old) ? copy : old);
}

static void hermon_affinity_released(struct kref *ref)
{
}

/* An affinity that an administrator sets is to outlast a restart of firmware. */
static void hermon_keep_affinity(struct hermon_irq *irq)
{
	const struct cpumask *cpus = xa_load(&irq->dev->pci->affinities, irq - irq->dev->irqs);

	/* This fails, and leaves the default, if none of those CPUs is online any more. */
	if (cpus)
		irq_set_affinity(irq->irq, cpus);
	irq->affinity.notify = hermon_affinity_changed;
	irq->affinity.release = hermon_affinity_released;
	irq_set_affinity_notifier(irq->irq, &irq->affinity);
}

/* @cpus is scratch space. */
static int hermon_request_irq(struct hermon_dev *dev, unsigned int vector,
			      const struct hermon_irq_handlers *handlers, struct cpumask *cpus)
{
	struct hermon_irq *irq = &dev->irqs[vector];
	int number = pci_irq_vector(dev->pdev, vector);
	bool msix = dev->pdev->msix_enabled;
	int err;

	irq->dev = dev;
	spin_lock_init(&irq->lock);
	irq_poll_init(&irq->iop, handlers->poll_weight, handlers->poll);
	if (vector)
		snprintf(irq->name, sizeof(irq->name), "hermon-comp%u@pci:%s", vector - 1,
			 pci_name(dev->pdev));
	else
		snprintf(irq->name, sizeof(irq->name), "hermon-async@pci:%s", pci_name(dev->pdev));
	hermon_find_usable_cpus(number, cpus);
	if (msix)
		err = request_irq(number, handlers->msix, 0, irq->name, irq);
	else
		err = request_irq(number, handlers->intx, IRQF_SHARED, irq->name, irq);
	if (err)
		return err;
	irq->irq = number;

	/* Other devices may share an INTx line, so its affinity is left alone. */
	if (!msix)
		return 0;
	if (vector && !cpumask_empty(cpus)) {
		unsigned int cpu = hermon_nth_nearest_cpu(dev, cpus, vector - 1);

		irq_set_affinity_and_hint(number, cpumask_of(cpu));
	} else if (!cpumask_empty(cpus)) {
		irq_set_affinity(number, cpus);
	}
	hermon_keep_affinity(irq);
	return 0;
}

/**
 * hermon_irq_cleanup() - free the interrupt vectors
 * @dev: a device that has no EQs left
 *
 * Context: Sleeps.
 */
void hermon_irq_cleanup(struct hermon_dev *dev)
{
	struct hermon_irq *irq;

	for (irq = dev->irqs; irq < dev->irqs + dev->num_irqs && irq->irq; irq++) {
		if (dev->pdev->msix_enabled) {
			irq_set_affinity_notifier(irq->irq, NULL);
			irq_update_affinity_hint(irq->irq, NULL);
		}
		free_irq(irq->irq, irq);
		irq_poll_disable(&irq->iop);
	}
	/*
	 * irq_poll_disable() returns once the poller has called irq_poll_complete(), after
	 * which the poller still unlocks irq->lock. A softirq is an RCU reader.
	 */
	synchronize_rcu();
	kvfree(dev->irqs);
	dev->irqs = NULL;
	dev->num_irqs = 0;
	pci_free_irq_vectors(dev->pdev);
}

/**
 * hermon_irq_init() - allocate and request the interrupt vectors
 * @dev: the device; gets its irqs, num_irqs and num_comp_vectors
 * @comp_vectors: the most vectors to allocate for completion events
 * @types: a mask of PCI_IRQ_MSIX and PCI_IRQ_INTX
 * @handlers: the functions that are to serve the vectors
 *
 * The first vector is for commands and async events. If it is the only one that can
 * be had, it also takes the completion events.
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_irq_init(struct hermon_dev *dev, unsigned int comp_vectors, unsigned int types,
		    const struct hermon_irq_handlers *handlers)
{
	int n, vector, err = 0;
	cpumask_var_t cpus;

	/* Without the register that clears INTx, the line would stay asserted. */
	if (!dev->caps.clear_int.mapped)
		types &= ~PCI_IRQ_INTX;
	n = pci_alloc_irq_vectors(dev->pdev, 1, 1 + comp_vectors, types);
	if (n < 0) {
		hermon_err(dev, "cannot allocate MSI-X or INTx interrupts: %pe\n", ERR_PTR(n));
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
		err = hermon_request_irq(dev, vector, handlers, cpus);
	free_cpumask_var(cpus);
	if (err)
		hermon_irq_cleanup(dev);
	return err;
}
