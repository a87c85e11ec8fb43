// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving new firmware the ports and queues that pause.c has kept, under their old numbers and with
 * the commands that first made them. A context has fields for a queue's counters, but no proven
 * driver sets them. So every ring starts again at index 0, with the posted receives moved there.
 *
 * A queue's doorbell record must be zero when the HCA gets the queue. Consumers go on posting
 * receives meanwhile, so for that time they write to a spare record.
 */

#include "ib/cq_event.h"
#include "ib/mad.h"
#include "ib/qp_event.h"
#include "ib/qp_modify.h"
#include "ib/verbs_port.h"
#include "ib/verbs_srq.h"
#include "mr.h"

/**
 * struct hermon_ib_replay - a walk over the queues of one kind
 * @run: the run of firmware that is to get them
 * @err: the first error, after which the rest are left alone
 */
struct hermon_ib_replay {
	u32 run;
	int err;
};

static void hermon_ib_replay_cq(struct hermon_queue *queue, void *arg)
{
	struct hermon_ib_cq *cq = hermon_ib_queue_to_cq(queue);
	struct hermon_ib_replay *replay = arg;

	if (replay->err || !hermon_ib_owns_cq(queue) || cq->user || queue->run == replay->run)
		return;
	replay->err = hermon_cq_replay(&cq->hw);
	spin_lock_irq(&cq->lock);
	cq->ring_is_away = replay->err;
	spin_unlock_irq(&cq->lock);
}

static void hermon_ib_swap_bytes(u64 *a, u64 *b, size_t size)
{
	for (; size; size -= sizeof(*a), a++, b++)
		swap(*a, *b);
}

/* Has the posters write to @spare, and returns the real record, which is zero now. */
static __be32 *hermon_ib_divert_db(struct hermon_db *db, __be32 *spare, u16 posted)
{
	__be32 *real = db->cpu;

	*spare = cpu_to_be32(posted);
	db->cpu = spare;
	WRITE_ONCE(*real, 0);
	return real;
}

static void hermon_ib_restore_db(struct hermon_db *db, __be32 *real, spinlock_t *lock)
{
	spin_lock_irq(lock);
	/* The WQEs must be written before the counter that gives them to the HCA. */
	dma_wmb();
	WRITE_ONCE(*real, *(__be32 *)db->cpu);
	db->cpu = real;
	spin_unlock_irq(lock);
}

/* Moves the posted WQEs to the front, and links all WQEs in their order. */
static void hermon_ib_compact_srq(struct hermon_ib_srq *srq)
{
	const size_t size = BIT(srq->hw.wqe_shift) - sizeof(struct hermon_srq_next_seg);
	struct hermon_ib_srq_entry *entries = srq->entries;
	u32 posted = 0, last = srq->hw.wqe_cnt - 1, n;

	lockdep_assert_held(&srq->lock);
	for (n = 0; n <= last; n++) {
		if (entries[n].next != &entries[n])
			continue;
		memmove(entries[posted].wqe + 1, entries[n].wqe + 1, size);
		entries[posted++].wr_id = entries[n].wr_id;
	}
	for (n = 0; n <= last; n++) {
		entries[n].wqe->next = cpu_to_be16((n + 1) & last);
		entries[n].next = n < posted ? &entries[n] : &entries[n + 1];
	}
	entries[last].next = NULL;
	srq->first_free = &entries[posted];
	srq->last_free = &entries[last];
	srq->posted = posted;
}

static void hermon_ib_replay_srq(struct hermon_queue *queue, void *arg)
{
	struct hermon_ib_srq *srq = container_of(queue, struct hermon_ib_srq, hw.queue);
	struct hermon_ib_replay *replay = arg;
	__be32 spare, *real;

	if (replay->err || !srq->entries || queue->run == replay->run)
		return;
	spin_lock_irq(&srq->lock);
	hermon_ib_compact_srq(srq);
	real = hermon_ib_divert_db(&srq->hw.db, &spare, srq->posted);
	spin_unlock_irq(&srq->lock);

	mutex_lock(&srq->limit_lock);
	replay->err = hermon_srq_replay(&srq->hw);
	hermon_ib_restore_db(&srq->hw.db, real, &srq->lock);
	if (!replay->err && srq->limit_armed)
		replay->err = hermon_srq_arm(&srq->hw, srq->limit);
	mutex_unlock(&srq->limit_lock);
}

static void hermon_ib_reverse_receives(struct hermon_ib_qp *qp, u32 first, u32 end)
{
	struct hermon_ib_wq_entry *entries = qp->rq.entries;

	for (; first + 1 < end; first++, end--) {
		hermon_ib_swap_bytes(entries[first].wqe, entries[end - 1].wqe,
				     BIT(qp->hw.rq.wqe_shift));
		swap(entries[first].wr_id, entries[end - 1].wr_id);
	}
}

/* Turns the ring until its oldest request is at index 0. Three reversals need no memory. */
static void hermon_ib_rewind_rq(struct hermon_ib_qp *qp)
{
	struct hermon_ib_wq *rq = &qp->rq;
	u32 oldest = rq->tail & rq->mask;

	lockdep_assert_held(&rq->lock);
	hermon_ib_reverse_receives(qp, 0, oldest);
	hermon_ib_reverse_receives(qp, oldest, qp->hw.rq.wqe_cnt);
	hermon_ib_reverse_receives(qp, 0, qp->hw.rq.wqe_cnt);
	rq->head -= rq->tail;
	rq->tail = 0;
}

static int hermon_ib_replay_kept_qp(struct hermon_ib_qp *qp, u32 run)
{
	__be32 spare, *real = NULL;
	int err;

	if (qp->hw.rq.wqe_cnt) {
		spin_lock_irq(&qp->rq.lock);
		hermon_ib_rewind_rq(qp);
		real = hermon_ib_divert_db(&qp->hw.db, &spare, qp->rq.head);
		spin_unlock_irq(&qp->rq.lock);
	}
	hermon_qp_clear_sq(&qp->hw);
	qp->hw.queue.run = run;
	err = hermon_ib_qp_repeat_transition(qp, IB_QPS_INIT);
	if (real)
		hermon_ib_restore_db(&qp->hw.db, real, &qp->rq.lock);
	if (!err && qp->state != IB_QPS_INIT)
		err = hermon_ib_qp_repeat_transition(qp, IB_QPS_RTR);
	if (!err && qp->state > IB_QPS_RTR)
		err = hermon_ib_qp_repeat_transition(qp, IB_QPS_RTS);
	if (err)
		return err;
	spin_lock_irq(&qp->sq.lock);
	qp->sq.stopped = false;
	spin_unlock_irq(&qp->sq.lock);
	return 0;
}

static void hermon_ib_replay_qp(struct hermon_queue *queue, void *arg)
{
	struct hermon_ib_qp *qp = hermon_ib_queue_to_qp(queue);
	struct hermon_ib_replay *replay = arg;

	if (replay->err || !hermon_ib_owns_qp(queue))
		return;
	mutex_lock(&qp->lock);
	if (hermon_ib_qp_is_kept(qp, qp->state) && queue->run != replay->run)
		replay->err = hermon_ib_replay_kept_qp(qp, replay->run);
	mutex_unlock(&qp->lock);
}

/* The HCA knows of no arming so far, so an armed CQ's consumer is woken to arm it again. */
static void hermon_ib_wake_cq(struct hermon_queue *queue, void *unused)
{
	struct hermon_ib_cq *cq = hermon_ib_queue_to_cq(queue);

	if (!hermon_ib_owns_cq(queue) || cq->user)
		return;
	spin_lock_irq(&cq->lock);
	cq->lost_arming = true;
	spin_unlock_irq(&cq->lock);
	hermon_ib_cq_schedule_flush(cq);
}

/**
 * hermon_ib_replay() - give new firmware all that the RDMA device has kept
 * @idev: a device that has been paused, and whose HCA has been opened again
 *
 * Its InfiniBand ports are open afterwards, and wait for the subnet manager.
 *
 * Context: Sleeps. Allocates no memory.
 * Return: 0, or a negative errno after which firmware must be stopped again.
 */
int hermon_ib_replay(struct hermon_ib_dev *idev)
{
	struct hermon_dev *dev = idev->dev;
	struct hermon_ib_replay replay = { dev->run };

	replay.err = hermon_ib_ports_replay(idev);
	if (!replay.err)
		replay.err = hermon_mr_replay_all(dev);
	hermon_ib_give_node_desc(idev);
	hermon_pool_for_each(&dev->cqs, hermon_ib_replay_cq, &replay);
	hermon_pool_for_each(&dev->srqs, hermon_ib_replay_srq, &replay);
	hermon_pool_for_each(&dev->qps, hermon_ib_replay_qp, &replay);
	if (replay.err)
		return replay.err;
	if (!hermon_dev_allow_doorbells(dev))
		return -EIO;
	hermon_pool_for_each(&dev->cqs, hermon_ib_wake_cq, NULL);
	return 0;
}

/**
 * hermon_ib_can_replay() - whether everything that a replay needs has been kept
 * @idev: a device that has been paused
 *
 * Context: Any.
 * Return: False if memory ran out for the completions that had not been polled.
 */
bool hermon_ib_can_replay(const struct hermon_ib_dev *idev)
{
	return !READ_ONCE(idev->gives_up);
}
