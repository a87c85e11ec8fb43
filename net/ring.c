// SPDX-License-Identifier: GPL-2.0-only
/* What send and receive rings have in common: a QP, its CQ, and the events of that CQ. */
#include "net/ring.h"

/* A ring that fails again at once is not to keep the card busy with its replacements. */
#define REPORT_DELAY	(HZ / 2)

static struct hermon_ring *to_ring(struct hermon_queue *queue)
{
	return container_of(queue, struct hermon_ring, cq.queue);
}

/* Has the ring replaced. @cqe is the CQE that is wrong, or NULL if the CQ itself has failed. */
void hermon_ring_fail(struct hermon_ring *ring, const struct hermon_cqe *cqe)
{
	struct hermon_net *net = ring->net;

	if (ring->failed)
		return;
	ring->failed = true;
	hermon_net_log(warn, net, "%s ring %u has failed; CQE: %*phN\n",
		       ring->qp.sq.wqe_cnt > 1 ? "send" : "receive", ring->index,
		       cqe ? (int)sizeof(*cqe) : 0, cqe);
	hermon_net_report(net, REPORT_DELAY);
}

static void hermon_ring_event(struct hermon_queue *queue, enum hermon_event type)
{
	struct hermon_ring *ring = to_ring(queue);

	if (unlikely(type != HERMON_EV_COMPLETION)) {
		hermon_ring_fail(ring, NULL);
		return;
	}
	hermon_cq_note_event(&ring->cq);
	napi_schedule_irqoff(&ring->napi);
}

/* Where EQNs run short, a ring shares an EQ with processes, and they can overrun it. */
static void hermon_ring_recheck(struct hermon_queue *queue, struct hermon_eq *eq)
{
	if (eq != queue->eq)
		return;
	/* The vector's lock keeps real events out, and local_bh_enable() runs NAPI's softirq. */
	local_bh_disable();
	spin_lock_irq(&eq->irq->lock);
	if (READ_ONCE(to_ring(queue)->cq.armed))
		hermon_ring_event(queue, HERMON_EV_COMPLETION);
	spin_unlock_irq(&eq->irq->lock);
	local_bh_enable();
}

/* Has an enabled ring polled, which also arms its CQ. */
void hermon_ring_kick(struct hermon_ring *ring)
{
	local_bh_disable();
	napi_schedule(&ring->napi);
	local_bh_enable();
}

/*
 * Gives a QP its memory. The caller has set its number, and the size of the queue that it uses.
 * A context cannot say that a queue is missing, so the other queue gets one entry.
 */
int hermon_net_qp_alloc(struct hermon_net *net, struct hermon_qp *qp, struct hermon_buf *buf)
{
	struct hermon_dev *dev = net->eth->dev;
	int err;

	if (!qp->sq.wqe_cnt)
		qp->sq = (struct hermon_wq) { .wqe_cnt = 1, .wqe_shift = HERMON_WQEBB_SHIFT };
	if (!qp->rq.wqe_cnt)
		qp->rq = (struct hermon_wq) { .wqe_cnt = 1, .wqe_shift = HERMON_SEG_SHIFT };
	qp->dev = dev;
	qp->buf = buf;
	qp->service = HERMON_ST_MLX;
	qp->ethernet = true;
	qp->pdn = net->eth->pdn;
	qp->uar = HERMON_KERNEL_UAR;
	err = hermon_buf_alloc(dev, buf, hermon_qp_place_wqs(qp), HERMON_MAX_PAGE_SHIFT);
	if (err)
		return err;
	err = hermon_db_alloc(dev, &qp->db);
	if (err) {
		hermon_buf_free(dev, buf);
		return err;
	}
	hermon_qp_clear_sq(qp);
	return 0;
}

/* Frees the memory of a QP that is in RESET. */
void hermon_net_qp_free(struct hermon_qp *qp)
{
	hermon_db_free(qp->dev, &qp->db);
	hermon_buf_free(qp->dev, qp->buf);
}

/*
 * Takes a QP from RESET to the state @last, or on failure leaves it in RESET. @own has the
 * fields of the context that are particular to this QP.
 */
int hermon_net_qp_start(struct hermon_net *net, struct hermon_qp *qp, const struct hermon_qpc *own,
			enum hermon_qp_state last)
{
	enum hermon_qp_state state;
	int err;

	for (state = HERMON_QP_RST; state < last; state++) {
		struct hermon_qp_mailbox box = { .qpc = *own };

		box.qpc.mtu_msg = HERMON_QPC_MTU | HERMON_QPC_LOG_MSG;
		box.qpc.path.timeout = HERMON_PATH_LINK_ETHERNET;
		box.qpc.path.sched_queue = HERMON_SCHED_DATA |
					   (net->number == 2 ? HERMON_SCHED_PORT2 : 0);
		err = hermon_qp_modify(qp, state, state + 1, &box, 0);
		if (err) {
			if (state != HERMON_QP_RST)
				hermon_qp_reset(qp);
			return err;
		}
	}
	return 0;
}

static void hermon_ring_free_memory(struct hermon_ring *ring)
{
	hermon_net_qp_free(&ring->qp);
	hermon_db_free(ring->qp.dev, &ring->cq.db);
	hermon_buf_free(ring->qp.dev, &ring->cq_buf);
}

static int hermon_ring_alloc_memory(struct hermon_net *net, struct hermon_ring *ring)
{
	struct hermon_dev *dev = net->eth->dev;
	struct hermon_cursor *cqes = &ring->cq.cqes;
	int err;

	*cqes = (struct hermon_cursor) { &ring->cq_buf, ring->mask + 1, dev->caps.cqe_size };
	err = hermon_buf_alloc(dev, &ring->cq_buf, cqes->entries * cqes->stride,
			       HERMON_MAX_PAGE_SHIFT);
	if (err)
		return err;
	hermon_cursor_start(cqes);
	err = hermon_db_alloc(dev, &ring->cq.db);
	if (err)
		goto err_free_buf;
	err = hermon_net_qp_alloc(net, &ring->qp, &ring->qp_buf);
	if (err)
		goto err_free_db;
	return 0;

err_free_db:
	hermon_db_free(dev, &ring->cq.db);
err_free_buf:
	hermon_buf_free(dev, &ring->cq_buf);
	return err;
}

/*
 * Makes a ring's CQ and the memory of its QP, which stays in RESET. The caller has added the NAPI
 * instance, and has set the ring's index, mask and timestamps, and the QP's number and size.
 * @moderation is NULL for none.
 */
int hermon_ring_create(struct hermon_net *net, struct hermon_ring *ring,
		       const struct hermon_moderation *moderation)
{
	struct hermon_dev *dev = net->eth->dev;
	struct hermon_cq_attr attr = {
		.comp_vector = ring->index % dev->num_comp_vectors,
		.eq_owner = HERMON_EQ_KERNEL,
		.uar = HERMON_KERNEL_UAR,
		.timestamps = ring->timestamps,
		.prefilled = dev->caps.sw_cq_init,
	};
	int err;

	ring->net = net;
	ring->dma_dev = &dev->pdev->dev;
	ring->cq.queue.event = hermon_ring_event;
	ring->cq.queue.recheck = hermon_ring_recheck;
	err = hermon_ring_alloc_memory(net, ring);
	if (err)
		return err;
	err = hermon_cq_create(dev, &ring->cq, &attr);
	if (err) {
		hermon_ring_free_memory(ring);
		return err;
	}
	err = moderation ? hermon_cq_moderate(&ring->cq, moderation->frames, moderation->usecs) : 0;
	if (err) {
		hermon_ring_destroy(ring);
		return err;
	}
	ring->qp.send_cqn = ring->cq.queue.number;
	ring->qp.recv_cqn = ring->cq.queue.number;
	netif_napi_set_irq(&ring->napi, hermon_ring_irq(ring));
	return 0;
}

/* The ring's NAPI instance is disabled, and its QP is in RESET. */
void hermon_ring_destroy(struct hermon_ring *ring)
{
	hermon_cq_stop_events(&ring->cq);
	hermon_cq_destroy(&ring->cq);
	hermon_ring_free_memory(ring);
}
