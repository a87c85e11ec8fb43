/* SPDX-License-Identifier: GPL-2.0-only */
/* Event queues. Documentation/architecture.rst says which events go to which EQ, and why. */
#ifndef HERMON_EQ_H
#define HERMON_EQ_H

#include "core/cursor.h"
#include "core/device.h"
#include "core/irq.h"

/*
 * The most EQEs that the interrupt handler consumes before it tells the HCA the new
 * consumer index. Until then they still take up room, so each EQ has this many spare.
 */
#define HERMON_EQ_BUDGET	128

/* An EQ's owner is one of these, or any 32-bit number by which a consumer tells users apart. */
#define HERMON_EQ_KERNEL	BIT_ULL(32)
#define HERMON_EQ_SHARED	BIT_ULL(33)	/* all CQs of a vector, when EQNs run short */
#define HERMON_EQ_COMMANDS	BIT_ULL(34)
#define HERMON_EQ_ASYNC		BIT_ULL(35)

/**
 * enum hermon_eq_state - who may read the ring of a deferred EQ
 * @HERMON_EQ_IDLE: the EQ is armed, and the interrupt handler checks it for entries
 * @HERMON_EQ_POLLING: the softirq
 * @HERMON_EQ_OVERRUN: the EQ's overrun_work
 */
enum hermon_eq_state { HERMON_EQ_IDLE, HERMON_EQ_POLLING, HERMON_EQ_OVERRUN };

/**
 * struct hermon_eq - an event queue
 * @link: in one of the two lists of @irq
 * @eqes: the position of the next event
 * @doorbell: the register that takes the consumer index and arms the EQ
 * @irq: its interrupt vector
 * @eqn: its number
 * @buf: its ring
 * @state: of a deferred EQ; protected by @irq->lock, like the next two
 * @empty_at: the consumer index at which the EQ was last seen empty
 * @lost_events: an entry is known to have been overwritten
 * @overrun_work: catches up with the HCA after a suspected overrun
 * @recheck_work: then lets each queue work out which of its events were lost
 * @owner: whose events the EQ takes
 * @cqs: how many CQs use it; protected by the device's eq_lock
 * @max_cqs: how many it has room for
 *
 * In the state HERMON_EQ_OVERRUN, @overrun_work alone uses @eqes and @lost_events.
 *
 * An EQ that a user can fill is "deferred": it is polled in a softirq, and the HCA
 * overwrites its oldest entries when it is full.
 */
struct hermon_eq {
	struct hlist_node link;
	struct hermon_cursor eqes;
	void __iomem *doorbell;
	struct hermon_irq *irq;
	u32 eqn;
	struct hermon_buf buf;

	enum hermon_eq_state state;
	u32 empty_at;
	bool lost_events;
	struct work_struct overrun_work, recheck_work;

	u64 owner;
	u32 cqs, max_cqs;
};

/* Gives the HCA the consumer index, and asks for an interrupt when there are newer entries. */
static inline void hermon_eq_arm(const struct hermon_eq *eq)
{
	hermon_write(HERMON_EQ_DB_ARM | (eq->eqes.cons_index & HERMON_24BIT), eq->doorbell);
}

int hermon_eq_init(struct hermon_dev *dev);
void hermon_eq_pause(struct hermon_dev *dev);
int hermon_eq_replay(struct hermon_dev *dev);
void hermon_eq_cleanup(struct hermon_dev *dev);
struct hermon_eq *hermon_eq_get(struct hermon_dev *dev, unsigned int comp_vector, u64 owner);
void hermon_eq_put(struct hermon_dev *dev, struct hermon_eq *eq);
void hermon_eq_prune(struct hermon_dev *dev);

#endif
