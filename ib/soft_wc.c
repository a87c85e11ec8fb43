// SPDX-License-Identifier: GPL-2.0-only
/*
 * Completions that software makes for the kernel's queues, when the HCA cannot.
 *
 * A QP that is lost has its requests flushed, for as long as it stays out of RESET. A datagram QP
 * that is kept holds on to its receives, because the MAD layer and IPoIB never post a flushed one
 * again. Its sends succeed, as they do on a dead link: the CM would take a flush for a
 * cancellation, and neither retry nor tell its consumer.
 */

#include "ib/soft_wc.h"

/* Takes its memory from @spares, for as long as that has any. */
static int hermon_ib_complete_send(struct hermon_ib_qp *qp, u64 wr_id, struct list_head *spares)
{
	struct hermon_ib_soft_wc *soft = list_first_entry_or_null(spares, typeof(*soft), link);
	struct hermon_ib_cq *cq = qp->send_cq;

	lockdep_assert_held(&cq->lock);
	if (soft)
		list_del(&soft->link);
	else
		soft = kmalloc(sizeof(*soft), GFP_ATOMIC | __GFP_NOWARN);
	if (!soft)
		return -ENOMEM;
	soft->wc = (struct ib_wc) { .wr_id = wr_id, .qp = &qp->ibqp, .opcode = IB_WC_SEND };
	list_add_tail(&soft->link, &cq->backlog);
	WRITE_ONCE(cq->in_software, true);
	return 0;
}

static int hermon_ib_post_one_to_software(struct hermon_ib_qp *qp, const struct ib_send_wr *wr)
{
	struct hermon_ib_wq *sq = &qp->sq;
	LIST_HEAD(no_spares);

	if ((u32)wr->num_sge > sq->max_sge)
		return -EINVAL;
	if (list_empty(&sq->cq_link))
		return qp->signal_all || (wr->send_flags & IB_SEND_SIGNALED) ?
		       hermon_ib_complete_send(qp, wr->wr_id, &no_spares) : 0;
	/* Unlike a flush, this error reaches the MAD's sender, and ends the MAD layer's retries. */
	if (qp->hw.service == HERMON_ST_MLX && wr->opcode == IB_WR_SEND)
		return -EIO;
	if (sq->head - sq->tail == sq->max_wr)
		return -ENOMEM;
	hermon_ib_wq_entry(sq, sq->head++)->wr_id = wr->wr_id;
	return 0;
}

/* Takes the requests of a send queue that is stopped. The caller holds that queue's lock. */
int hermon_ib_post_to_software(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
			       const struct ib_send_wr **bad_wr)
{
	int err = 0;

	spin_lock(&qp->send_cq->lock);
	for (; wr && !err; wr = wr->next) {
		err = hermon_ib_post_one_to_software(qp, wr);
		if (err)
			*bad_wr = wr;
	}
	spin_unlock(&qp->send_cq->lock);
	hermon_ib_cq_schedule_flush(qp->send_cq);
	return err;
}

/*
 * Stops the send queue of a QP that is kept, completes what is in it, and takes it back to index
 * 0. The CQ's ring has been emptied. After a failure the rest of the requests must be flushed.
 */
int hermon_ib_qp_drop_sends(struct hermon_ib_qp *qp)
{
	struct hermon_ib_soft_wc *soft, *next;
	struct hermon_ib_wq *sq = &qp->sq;
	LIST_HEAD(spares);
	int err = 0;
	u32 count;

	/* An atomic allocation may fail when memory is short, and that would cost the device. */
	for (count = min(READ_ONCE(sq->head) - READ_ONCE(sq->tail), sq->max_wr); count; count--) {
		soft = kmalloc(sizeof(*soft), GFP_NOIO | __GFP_HIGH);
		if (soft)
			list_add(&soft->link, &spares);
	}
	spin_lock_irq(&sq->lock);
	spin_lock(&qp->send_cq->lock);
	sq->stopped = true;
	while (!err && sq->tail != sq->head) {
		const struct hermon_ib_wq_entry *entry = hermon_ib_wq_entry(sq, sq->tail);
		const struct hermon_ctrl_seg *ctrl = entry->wqe;

		if (ctrl->flags & cpu_to_be32(HERMON_WQE_SIGNAL))
			err = hermon_ib_complete_send(qp, entry->wr_id, &spares);
		sq->tail += !err;
	}
	if (!err) {
		sq->head = 0;
		sq->tail = 0;
	}
	spin_unlock(&qp->send_cq->lock);
	spin_unlock_irq(&sq->lock);
	list_for_each_entry_safe(soft, next, &spares, link)
		kfree(soft);
	hermon_ib_cq_schedule_flush(qp->send_cq);
	return err;
}

static void hermon_ib_flush_wq(struct hermon_ib_wq *wq, struct hermon_ib_cq *cq,
			       struct list_head *lost_queues)
{
	spin_lock_irq(&wq->lock);
	spin_lock(&cq->lock);
	wq->stopped = true;
	list_move_tail(&wq->cq_link, lost_queues);
	WRITE_ONCE(cq->in_software, true);
	spin_unlock(&cq->lock);
	spin_unlock_irq(&wq->lock);
}

/* Has a kernel QP's requests flushed by its CQs' pollers, both those that it has and later ones. */
void hermon_ib_qp_flush_in_software(struct hermon_ib_qp *qp)
{
	hermon_ib_flush_wq(&qp->sq, qp->send_cq, &qp->send_cq->lost_sqs);
	hermon_ib_flush_wq(&qp->rq, qp->recv_cq, &qp->recv_cq->lost_rqs);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_qp_flush_in_software);

int hermon_ib_cq_take_backlog(struct hermon_ib_cq *cq, int max, struct ib_wc *wc)
{
	struct hermon_ib_soft_wc *soft, *next;
	int n = 0;

	lockdep_assert_held(&cq->lock);
	list_for_each_entry_safe(soft, next, &cq->backlog, link) {
		if (n >= max)
			break;
		wc[n++] = soft->wc;
		list_del(&soft->link);
		kfree(soft);
	}
	return n;
}

/* @wq_offset is that of the listed work queues in struct hermon_ib_qp. */
static int hermon_ib_flush_wqs(struct list_head *queues, size_t wq_offset, int max,
			       struct ib_wc *wc)
{
	struct hermon_ib_wq *wq;
	int n = 0;

	list_for_each_entry(wq, queues, cq_link) {
		struct hermon_ib_qp *qp = (void *)wq - wq_offset;
		enum ib_wc_status status = IB_WC_WR_FLUSH_ERR;

		/* The CM would take a flushed MAD for a cancelled one, and tell no consumer. */
		if (qp->hw.service == HERMON_ST_MLX && wq == &qp->sq)
			status = IB_WC_FATAL_ERR;
		for (; n < max && READ_ONCE(wq->head) != wq->tail; n++) {
			wc[n] = (struct ib_wc) { .qp = &qp->ibqp, .status = status };
			hermon_ib_retire(wq, 0, &wc[n]);
		}
	}
	return n;
}

/* The caller has taken the backlog and the ring's CQEs, which are older. */
int hermon_ib_cq_flush_lost(struct hermon_ib_cq *cq, int max, struct ib_wc *wc)
{
	int n = hermon_ib_flush_wqs(&cq->lost_sqs, offsetof(struct hermon_ib_qp, sq), max, wc);

	return n + hermon_ib_flush_wqs(&cq->lost_rqs, offsetof(struct hermon_ib_qp, rq), max - n,
				       wc + n);
}

static bool hermon_ib_has_outstanding_wrs(struct list_head *queues)
{
	struct hermon_ib_wq *wq;

	list_for_each_entry(wq, queues, cq_link)
		if (READ_ONCE(wq->head) != wq->tail)
			return true;
	return false;
}

bool hermon_ib_cq_has_soft_wcs(struct hermon_ib_cq *cq)
{
	lockdep_assert_held(&cq->lock);
	return !list_empty(&cq->backlog) || hermon_ib_has_outstanding_wrs(&cq->lost_sqs) ||
	       hermon_ib_has_outstanding_wrs(&cq->lost_rqs);
}

/* For a QP that has returned to RESET. */
void hermon_ib_cq_forget_qp(struct hermon_ib_cq *cq, struct hermon_ib_qp *qp)
{
	struct hermon_ib_soft_wc *soft, *next;

	lockdep_assert_held(&cq->lock);
	if (cq == qp->send_cq)
		list_del_init(&qp->sq.cq_link);
	if (cq == qp->recv_cq)
		list_del_init(&qp->rq.cq_link);
	list_for_each_entry_safe(soft, next, &cq->backlog, link) {
		if (soft->wc.qp == &qp->ibqp) {
			list_del(&soft->link);
			kfree(soft);
		}
	}
}
