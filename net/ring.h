/* SPDX-License-Identifier: GPL-2.0-only */
/* What send and receive rings have in common: a QP, its CQ, and the NAPI instance that polls it. */
#ifndef HERMON_NET_RING_H
#define HERMON_NET_RING_H

#include "cq.h"
#include "eq.h"
#include "net/net_dev.h"
#include "qp.h"

/**
 * struct hermon_ring - a send or receive ring
 * @cq: gets one CQE for each WQE, in the order of the ring
 * @napi: polls @cq
 * @net: the interface
 * @stats: the counters of the ring's queue
 * @dma_dev: what buffers are mapped for
 * @index: the queue's number
 * @mask: the number of entries, minus 1
 * @timestamps: the CQEs have timestamps
 * @failed: the HCA has reported an error, and the ring waits to be replaced
 * @qp: its QP; events of the QP are not wanted, since an error also shows in a CQE
 * @qp_buf: the WQEs
 * @cq_buf: the CQEs
 */
struct hermon_ring {
	struct hermon_cq cq;
	struct napi_struct napi;
	struct hermon_net *net;
	struct hermon_ring_stats *stats;
	struct device *dma_dev;
	u32 index, mask;
	bool timestamps;
	bool failed;
	struct hermon_qp qp;
	struct hermon_buf qp_buf, cq_buf;
};

static inline bool hermon_cqe_is_error(const struct hermon_cqe *cqe)
{
	return (cqe->owner_op & HERMON_CQE_OP) == HERMON_CQE_OP_ERROR;
}

static inline int hermon_ring_irq(const struct hermon_ring *ring)
{
	return ring->cq.queue.eq->irq->irq;
}

/* Ends a poll that has found @done CQEs, fewer than its budget. */
static inline void hermon_ring_complete(struct hermon_ring *ring, int done)
{
	if (napi_complete_done(&ring->napi, done) && likely(!ring->failed))
		hermon_cq_arm(&ring->cq, false);
}

int hermon_net_qp_alloc(struct hermon_net *net, struct hermon_qp *qp, struct hermon_buf *buf);
void hermon_net_qp_free(struct hermon_qp *qp);
int hermon_net_qp_start(struct hermon_net *net, struct hermon_qp *qp, const struct hermon_qpc *own,
			enum hermon_qp_state last);
int hermon_ring_create(struct hermon_net *net, struct hermon_ring *ring,
		       const struct hermon_moderation *moderation);
void hermon_ring_destroy(struct hermon_ring *ring);
void hermon_ring_kick(struct hermon_ring *ring);
void hermon_ring_fail(struct hermon_ring *ring, const struct hermon_cqe *cqe);

#endif
