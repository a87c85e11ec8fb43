/* SPDX-License-Identifier: GPL-2.0-only */
/* Completion queues, as the HCA sees them. */
#ifndef HERMON_CQ_H
#define HERMON_CQ_H

#include "core/cursor.h"
#include "core/device.h"

/**
 * struct hermon_cq - a completion queue
 * @queue: its CQN, its EQ and its consumer's handlers
 * @dev: the device
 * @cqes: its ring. For a process's CQ only buf, entries and stride are used.
 * @db: its doorbell record, a struct hermon_cq_db
 * @arm_sn: the arming sequence number, which advances with each completion event
 * @armed: the kernel has armed the CQ, and no event has come since
 * @count: its moderation, as hermon_cq_moderate() was last given it
 * @period_us: likewise
 */
struct hermon_cq {
	struct hermon_queue queue;
	struct hermon_dev *dev;
	struct hermon_cursor cqes;
	struct hermon_db db;
	u32 arm_sn;
	bool armed;
	u16 count, period_us;
};

/**
 * struct hermon_cq_attr - how to create a CQ
 * @comp_vector: the vector that is to get its events
 * @eq_owner: as for hermon_eq_get()
 * @uar: the UAR through which it is armed
 * @run: for a process's CQ, the run of firmware of its context; otherwise 0
 * @timestamps: CQEs are to have a timestamp in place of the source LID
 * @prefilled: software has marked every CQE as empty, and firmware has sw_cq_init
 */
struct hermon_cq_attr {
	unsigned int comp_vector;
	u64 eq_owner;
	u32 uar, run;
	bool timestamps;
	bool prefilled;
};

int hermon_cq_create(struct hermon_dev *dev, struct hermon_cq *cq,
		     const struct hermon_cq_attr *attr);
int hermon_cq_replay(struct hermon_cq *cq);
void hermon_cq_stop_events(struct hermon_cq *cq);
void hermon_cq_destroy(struct hermon_cq *cq);
int hermon_cq_moderate(struct hermon_cq *cq, u16 count, u16 period_us);
int hermon_cq_resize(struct hermon_cq *cq, const struct hermon_buf *buf, u32 entries);
bool hermon_cq_has_failed(struct hermon_cq *cq);

/* The consumer's handler must call this for each completion event, before it re-arms. */
static inline void hermon_cq_note_event(struct hermon_cq *cq)
{
	WRITE_ONCE(cq->arm_sn, cq->arm_sn + 1);
	WRITE_ONCE(cq->armed, false);
}

/* Returns the consumed CQEs of a kernel CQ to the HCA. */
static inline void hermon_cq_update_ci(struct hermon_cq *cq)
{
	struct hermon_cq_db *db = cq->db.cpu;

	/* All reads of those CQEs must be over before the HCA may overwrite them. */
	virt_store_release(&db->set_ci, cpu_to_be32(cq->cqes.cons_index & HERMON_24BIT));
}

static inline void hermon_cq_ring_doorbell(struct hermon_dev *dev, u32 first, u32 second)
{
	void __iomem *doorbell = hermon_kernel_uar(dev) + HERMON_UAR_CQ;
#ifdef CONFIG_64BIT
	writeq(swab64((u64)first << 32 | second), doorbell);
#else
	unsigned long flags;

	raw_spin_lock_irqsave(&dev->doorbell_lock, flags);
	hermon_write(first, doorbell);
	hermon_write(second, doorbell + sizeof(u32));
	raw_spin_unlock_irqrestore(&dev->doorbell_lock, flags);
#endif
}

/**
 * hermon_cq_arm_unless() - ask for an event on a kernel CQ's next completion
 * @cq: the CQ
 * @solicited: only for a solicited or failed completion
 * @stopped: a flag that is set at least whenever the device's doorbells_off has been for long
 *
 * No completion can be missed: if CQEs are waiting, the HCA raises the event at once.
 *
 * Context: Any.
 * Return: False if @stopped is set, in which case no doorbell has been rung.
 */
static __always_inline bool hermon_cq_arm_unless(struct hermon_cq *cq, bool solicited,
						 const bool *stopped)
{
	u32 cons_index = READ_ONCE(cq->cqes.cons_index) & HERMON_24BIT;
	u32 arm = FIELD_PREP(HERMON_CQ_ARM_SEQ, READ_ONCE(cq->arm_sn)) |
		  FIELD_PREP(HERMON_CQ_ARM_CMD,
			     solicited ? HERMON_CQ_ARM_SOLICITED : HERMON_CQ_ARM_ANY);
	struct hermon_cq_db *db = cq->db.cpu;
	struct hermon_dev *dev = cq->dev;
	bool fatal;

	/*
	 * The handlers of a fatal error wait for an RCU grace period. So either they find the
	 * CQ armed, or this code finds the error; and no doorbell is rung during the reset.
	 * rcu_read_lock() would do too, but nearly doubles the cost on a preemptible kernel.
	 */
	rcu_read_lock_sched();
	WRITE_ONCE(cq->armed, true);
	fatal = unlikely(READ_ONCE(*stopped));
	if (!fatal) {
		/* The HCA may read this record instead. The MMIO write is ordered after it. */
		WRITE_ONCE(db->arm, cpu_to_be32(arm | cons_index));
		hermon_cq_ring_doorbell(dev, arm | cq->queue.number, cons_index);
	}
	rcu_read_unlock_sched();
	return !fatal;
}

/* Returns false after a fatal error, when the HCA will raise no event. */
static __always_inline bool hermon_cq_arm(struct hermon_cq *cq, bool solicited)
{
	return hermon_cq_arm_unless(cq, solicited, &cq->dev->doorbells_off);
}

#endif
