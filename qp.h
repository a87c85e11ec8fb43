/* SPDX-License-Identifier: GPL-2.0-only */
/* Queue pairs, as the HCA sees them. */
#ifndef HERMON_QP_H
#define HERMON_QP_H

#include "core/buf.h"
#include "core/device.h"
#include "srq.h"

/**
 * struct hermon_wq - the size and place of a send queue or a receive queue
 * @wqe_cnt: how many WQEs it has, a power of two; 0 if the QP has no such queue
 * @wqe_shift: log2 of a WQE's size
 * @offset: where the queue starts in the QP's buffer
 */
struct hermon_wq {
	u32 wqe_cnt, wqe_shift, offset;
};

/**
 * struct hermon_qp - a queue pair; the consumer fills in all but @dev and the number
 * @queue: its QPN and its consumer's handlers. QP0 and QP1 have the HCA's QPN here.
 * @dev: the device
 * @sq: its send queue
 * @rq: its receive queue
 * @buf: the WQEs of both
 * @db: the doorbell record of the receive queue
 * @service: its transport
 * @srq: its SRQ, or NULL
 * @send_cqn: the CQ of its sends
 * @recv_cqn: the CQ of its receives
 * @pdn: its protection domain
 * @xrcdn: its XRC domain, if it is an XRC target
 * @uar: the UAR through which its doorbell is rung
 * @no_prefetch: the consumer does not stamp the send queue, so the HCA must not prefetch
 * @privileged: it may use the reserved L_Key and fast registration
 * @ethernet: it is an interface's QP or an RSS QP, and its context has no transport fields
 */
struct hermon_qp {
	struct hermon_queue queue;
	struct hermon_dev *dev;
	struct hermon_wq sq, rq;
	struct hermon_buf *buf;
	struct hermon_db db;
	enum hermon_service service;
	const struct hermon_srq *srq;
	u32 send_cqn, recv_cqn;
	u32 pdn, xrcdn, uar;
	bool no_prefetch, privileged, ethernet;
};

/* Flags of hermon_qp_modify() */
#define HERMON_QP_NOTIFY_DRAINED	BIT(0)	/* RTS to SQD: raise HERMON_EV_SQ_DRAINED */
#define HERMON_QP_QUIET			BIT(1)	/* do not log a refusal */

/* How many send WQEs must stay free, because the HCA prefetches that far ahead. */
static inline u32 hermon_sq_headroom(u32 wqe_shift)
{
	return (HERMON_SQ_PREFETCH >> wqe_shift) + 1;
}

/* The counter set of the RoCE and raw packet QPs on a port. mlx4 uses the same. */
static inline u32 hermon_verbs_counter(u32 port)
{
	return HERMON_MAX_PORTS + port - 1;
}

/* The last set is the sink, and so does not count. */
static inline bool hermon_has_verbs_counters(const struct hermon_dev *dev)
{
	return dev->caps.max_counters > hermon_verbs_counter(HERMON_MAX_PORTS) + 1;
}

/* For the transition to RTR of a QP on an Ethernet port. */
static inline void hermon_qp_count_for_verbs(const struct hermon_dev *dev, u32 port,
					     struct hermon_qp_mailbox *box)
{
	if (!hermon_has_verbs_counters(dev))
		return;
	box->qpc.path.counter = hermon_verbs_counter(port);
	box->opt_param_mask |= cpu_to_be32(HERMON_OPT_COUNTER);
}

/* The address of WQE @n in a queue of a kernel QP. */
static inline void *hermon_qp_wqe(const struct hermon_qp *qp, const struct hermon_wq *wq, u32 n)
{
	return hermon_dma_at(&qp->buf->dma, wq->offset + (n << wq->wqe_shift));
}

/*
 * Stamps a send WQE that has completed. Only the WQEBBs that its last request used have
 * lost their stamp. The first WQEBB needs none: the owner bit makes it invalid.
 */
static __always_inline void hermon_restamp_wqe(void *wqe)
{
	u32 segs = be32_get_bits(((struct hermon_ctrl_seg *)wqe)->size, HERMON_WQE_SEGS), at;

	if (segs * HERMON_SEG_SIZE > HERMON_WQEBB_SIZE)
		*(__be32 *)(wqe + HERMON_WQEBB_SIZE) = cpu_to_be32(HERMON_SQ_STAMP);
	/* Few requests are longer than two WQEBBs. */
	for (at = 2 * HERMON_WQEBB_SIZE; unlikely(at < segs * HERMON_SEG_SIZE);
	     at += HERMON_WQEBB_SIZE)
		*(__be32 *)(wqe + at) = cpu_to_be32(HERMON_SQ_STAMP);
}

/**
 * hermon_qp_find_polled() - look up the QP that a CQE names
 * @dev: the device
 * @qpn: the CQE's QPN, which may be any value
 * @cqn: the CQ that is being polled
 * @queue: gets the QP's queue
 *
 * A faulty HCA can name any QP, even one that is being freed. So a QP is found only
 * while its consumer has entered @cqn in hermon_qp_cqns(). The consumer clears that
 * entry under the CQ's lock, so the QP cannot be freed while the poller holds the lock.
 *
 * Context: The caller holds the consumer's lock of the CQ, with interrupts off.
 * Return: Whether the QP was found.
 */
static __always_inline bool hermon_qp_find_polled(struct hermon_dev *dev, u32 qpn, u32 cqn,
						  struct hermon_queue **queue)
{
	struct hermon_pool_leaf *leaf = hermon_pool_leaf(&dev->qps, qpn);
	u32 n = qpn % HERMON_LEAF_SIZE;

	if (unlikely(!leaf || (READ_ONCE(leaf->cqns[n].send) != cqn &&
			       READ_ONCE(leaf->cqns[n].recv) != cqn)))
		return false;
	*queue = rcu_dereference_raw(leaf->queues[n]);
	return true;
}

int hermon_qp_alloc(struct hermon_dev *dev, struct hermon_qp *qp, bool xrc_target);
int hermon_qp_alloc_blueflame(struct hermon_dev *dev, struct hermon_qp *qp);
int hermon_qp_alloc_special(struct hermon_dev *dev, struct hermon_qp *qp, u32 port, u32 qpn);
void hermon_qp_start_events(struct hermon_qp *qp);
void hermon_qp_stop_events(struct hermon_qp *qp);
void hermon_qp_free(struct hermon_qp *qp);
struct hermon_qp_cqns *hermon_qp_cqns(struct hermon_qp *qp);
size_t hermon_qp_place_wqs(struct hermon_qp *qp);
void hermon_qp_clear_sq(struct hermon_qp *qp);
int hermon_qp_modify(struct hermon_qp *qp, enum hermon_qp_state from, enum hermon_qp_state to,
		     struct hermon_qp_mailbox *box, unsigned int flags);
void hermon_qp_reset(struct hermon_qp *qp);
int hermon_qp_query(struct hermon_qp *qp, struct hermon_qp_mailbox *box);

#endif
