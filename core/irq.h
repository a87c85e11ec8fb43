/* SPDX-License-Identifier: GPL-2.0-only */
/* Interrupt vectors: MSI-X, or one INTx line. */
#ifndef HERMON_CORE_IRQ_H
#define HERMON_CORE_IRQ_H

#include <linux/interrupt.h>
#include <linux/irq_poll.h>

struct hermon_dev;

/**
 * struct hermon_irq - one interrupt vector, and the EQs that raise it
 * @dev: the device
 * @eqs: the EQs that the interrupt handler polls; it walks the list under RCU
 * @deferred_eqs: the EQs that @iop polls, in a softirq
 * @lock: protects changes to both lists and the state of each deferred EQ. It is
 *	  held while an event of a deferred EQ is dispatched.
 * @iop: the softirq's poller
 * @interrupts: how many interrupts have found an event
 * @events: how many events the interrupt handler has dispatched
 * @deferred_events: how many events of deferred EQs have been dispatched
 * @irq: Linux's number for the interrupt; 0 until it has been requested
 * @affinity: hears when an administrator moves the interrupt
 * @name: for /proc/interrupts
 */
struct hermon_irq {
	struct hermon_dev *dev;
	struct hlist_head eqs;
	struct hlist_head deferred_eqs;
	spinlock_t lock;		/* protects both lists */
	struct irq_poll iop;
	unsigned long interrupts, events, deferred_events;
	int irq;
	struct irq_affinity_notify affinity;
	char name[48];
};

/**
 * struct hermon_irq_handlers - the functions that serve every vector
 * @msix: the handler of an MSI-X vector; its argument is the struct hermon_irq
 * @intx: likewise for the INTx line, which other devices may share
 * @poll: the softirq's function
 * @poll_weight: the budget that irq_poll passes to @poll
 */
struct hermon_irq_handlers {
	irq_handler_t msix;
	irq_handler_t intx;
	irq_poll_fn *poll;
	int poll_weight;
};

int hermon_irq_init(struct hermon_dev *dev, unsigned int comp_vectors, unsigned int types,
		    const struct hermon_irq_handlers *handlers);
void hermon_irq_cleanup(struct hermon_dev *dev);
void hermon_irq_sync(struct hermon_irq *irq);
void hermon_irq_sync_all(struct hermon_dev *dev);

#endif
