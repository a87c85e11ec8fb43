// SPDX-License-Identifier: GPL-2.0-only
/*
 * Queue pairs, as the HCA sees them: their numbers, the layout of their buffers, and their
 * transitions. The HCA owns a QP's context only while the QP is not in RESET.
 */
#include "core/fw.h"
#include "eq_poll.h"
#include "qp.h"

/* By this bit of a CQE's QPN, rdma-core's mlx4 provider knows to look for an XRC SRQ. */
#define XRC_TARGET_QPN		BIT(23)

#define LOG_ACK_FREQUENCY	8
/* The HCA ignores rq_size_stride for a QP without an RQ. This is the value that mlx4 sends. */
#define NO_RQ_SIZE_STRIDE	0xfc

/* The index of the QP's context, and its number in the pool. */
static u32 hermon_qp_index(const struct hermon_qp *qp)
{
	return qp->queue.number & ~XRC_TARGET_QPN;
}

/**
 * hermon_qp_alloc() - give a QP a number, and ICM for its contexts
 * @dev: the device
 * @qp: the QP, which starts in RESET
 * @xrc_target: it is the receiving side of XRC
 *
 * Context: Sleeps.
 * Return: As hermon_pool_alloc().
 */
int hermon_qp_alloc(struct hermon_dev *dev, struct hermon_qp *qp, bool xrc_target)
{
	int err;

	qp->dev = dev;
	err = hermon_pool_alloc(dev, &dev->qps, &qp->queue.number);
	if (err)
		return err;
	if (xrc_target)
		qp->queue.number |= XRC_TARGET_QPN;
	return 0;
}

/**
 * hermon_qp_alloc_blueflame() - give a number to an Ethernet QP that may send by BlueFlame
 * @dev: the device
 * @qp: the QP, which starts in RESET
 *
 * BlueFlame writes the QPN over the field that asks for a VLAN tag, so bits 7 and 6 must be 0.
 *
 * Context: Sleeps.
 * Return: As hermon_pool_alloc().
 */
int hermon_qp_alloc_blueflame(struct hermon_dev *dev, struct hermon_qp *qp)
{
	qp->dev = dev;
	return hermon_pool_alloc_in_windows(dev, &dev->qps, BIT(8), BIT(6), &qp->queue.number);
}

/**
 * hermon_qp_alloc_special() - give a QP the number that makes it a port's QP0 or QP1
 * @dev: the device
 * @qp: the QP, which starts in RESET
 * @port: a valid port number
 * @qpn: 0 or 1
 *
 * Context: Sleeps.
 * Return: As hermon_pool_claim().
 */
int hermon_qp_alloc_special(struct hermon_dev *dev, struct hermon_qp *qp, u32 port, u32 qpn)
{
	qp->dev = dev;
	qp->queue.number = dev->profile.special_qpn + qpn * HERMON_MAX_PORTS + port - 1;
	return hermon_pool_claim(dev, &dev->qps, qp->queue.number);
}

/**
 * hermon_qp_start_events() - let events and CQEs find a QP
 * @qp: a QP that has its number, and that its consumer has finished setting up
 *
 * Context: Sleeps.
 */
void hermon_qp_start_events(struct hermon_qp *qp)
{
	hermon_pool_insert(&qp->dev->qps, hermon_qp_index(qp), &qp->queue);
}

/**
 * hermon_qp_stop_events() - make sure that a QP's handlers are not called again
 * @qp: a QP in RESET
 *
 * Context: Sleeps.
 */
void hermon_qp_stop_events(struct hermon_qp *qp)
{
	hermon_pool_erase(&qp->dev->qps, hermon_qp_index(qp));
	hermon_irq_sync(qp->dev->async_eq->irq);
}

/**
 * hermon_qp_free() - free a QP's number
 * @qp: a QP in RESET, whose events have been stopped
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_qp_free(struct hermon_qp *qp)
{
	hermon_pool_free(qp->dev, &qp->dev->qps, hermon_qp_index(qp));
}

/**
 * hermon_qp_cqns() - where to enter the CQs for which hermon_qp_find_polled() finds a QP
 * @qp: a QP that has its number
 *
 * Context: Any.
 * Return: The QP's entry. Both CQNs must be 0 again before the QP is freed.
 */
struct hermon_qp_cqns *hermon_qp_cqns(struct hermon_qp *qp)
{
	u32 index = hermon_qp_index(qp);

	return &hermon_pool_leaf(&qp->dev->qps, index)->cqns[index % HERMON_LEAF_SIZE];
}

/**
 * hermon_qp_place_wqs() - set the offsets of a QP's two queues in its buffer
 * @qp: a QP whose wqe_cnt and wqe_shift are set for both queues
 *
 * Context: Any.
 * Return: The size of the buffer.
 */
size_t hermon_qp_place_wqs(struct hermon_qp *qp)
{
	size_t sq_size = qp->sq.wqe_cnt << qp->sq.wqe_shift;
	size_t rq_size = qp->rq.wqe_cnt << qp->rq.wqe_shift;

	/* The HCA expects the queue with the larger stride first. */
	if (qp->rq.wqe_shift > qp->sq.wqe_shift)
		qp->sq.offset = rq_size;
	else
		qp->rq.offset = sq_size;
	return sq_size + rq_size;
}

/**
 * hermon_qp_clear_sq() - make the send queue of a kernel QP empty
 * @qp: a QP that the HCA does not have
 *
 * Every send WQE is given to software, and all its WQEBBs but the first are stamped.
 *
 * Context: Any.
 */
void hermon_qp_clear_sq(struct hermon_qp *qp)
{
	u32 n, at;

	for (n = 0; n < qp->sq.wqe_cnt; n++) {
		struct hermon_ctrl_seg *ctrl = hermon_qp_wqe(qp, &qp->sq, n);

		ctrl->owner_op = cpu_to_be32(HERMON_WQE_OWNER);
		ctrl->size = 0;
		for (at = HERMON_WQEBB_SIZE; at < BIT(qp->sq.wqe_shift); at += HERMON_WQEBB_SIZE)
			*(__be32 *)((void *)ctrl + at) = cpu_to_be32(HERMON_SQ_STAMP);
	}
}

static enum hermon_command hermon_qp_command(enum hermon_qp_state from, enum hermon_qp_state to)
{
	switch (to) {
	case HERMON_QP_INIT:
		return from == HERMON_QP_RST ? HERMON_CMD_RST2INIT_QP : HERMON_CMD_INIT2INIT_QP;
	case HERMON_QP_RTR:
		return HERMON_CMD_INIT2RTR_QP;
	case HERMON_QP_RTS:
		if (from == HERMON_QP_RTR)
			return HERMON_CMD_RTR2RTS_QP;
		if (from == HERMON_QP_SQD)
			return HERMON_CMD_SQD2RTS_QP;
		return from == HERMON_QP_SQE ? HERMON_CMD_SQERR2RTS_QP : HERMON_CMD_RTS2RTS_QP;
	case HERMON_QP_SQD:
		return from == HERMON_QP_SQD ? HERMON_CMD_SQD2SQD_QP : HERMON_CMD_RTS2SQD_QP;
	default:
		return HERMON_CMD_2ERR_QP;
	}
}

static u8 hermon_wq_size_stride(const struct hermon_wq *wq)
{
	return FIELD_PREP(HERMON_QPC_LOG_WQES, ilog2(wq->wqe_cnt)) |
	       FIELD_PREP(HERMON_QPC_LOG_STRIDE, wq->wqe_shift - HERMON_SEG_SHIFT);
}

/* Adds the fields that are fixed for a QP's life, and that every transition repeats. */
static void hermon_qp_fill_fixed(const struct hermon_qp *qp, struct hermon_qpc *ctx)
{
	ctx->flags |= cpu_to_be32(FIELD_PREP(HERMON_QPC_SERVICE, qp->service));
	ctx->pd = cpu_to_be32(qp->pdn);
	ctx->rq_size_stride = qp->rq.wqe_cnt ? hermon_wq_size_stride(&qp->rq) : NO_RQ_SIZE_STRIDE;
	ctx->sq_size_stride = hermon_wq_size_stride(&qp->sq);
	ctx->uar = cpu_to_be32(qp->uar);
	ctx->qpn = cpu_to_be32(qp->queue.number);
	ctx->send_cqn = cpu_to_be32(qp->send_cqn);
	ctx->recv_cqn = cpu_to_be32(qp->recv_cqn);
	if (!qp->ethernet)
		ctx->requester |= be32_encode_bits(LOG_ACK_FREQUENCY, HERMON_QPC_LOG_ACK_FREQ);
	if (qp->privileged)
		ctx->requester |= cpu_to_be32(HERMON_QPC_FAST_REG);
	if (qp->srq) {
		ctx->srqn = cpu_to_be32(HERMON_QPC_HAS_SRQ | qp->srq->queue.number);
		/* End-to-end credits count a QP's own receive WQEs, so an SRQ has none. */
		ctx->responder |= cpu_to_be32(HERMON_QPC_NO_CREDITS);
	}
}

/* Adds the fields that the HCA takes only from RST2INIT_QP. */
static void hermon_qp_fill_initial(const struct hermon_qp *qp, struct hermon_qpc *ctx)
{
	if (qp->no_prefetch)
		ctx->sq_size_stride |= HERMON_QPC_NO_PREFETCH;
	if (qp->privileged && (qp->dev->caps.bmme_flags & HERMON_BMME_RESERVED_LKEY))
		ctx->rlkey = HERMON_QPC_RESERVED_LKEY;
	ctx->xrcd = cpu_to_be32(qp->xrcdn);
	ctx->db_addr = cpu_to_be64(qp->db.bus);
	ctx->ring = hermon_buf_addr(qp->buf);
}

/**
 * hermon_qp_modify() - move a QP to another state than RESET
 * @qp: the QP
 * @from: its state
 * @to: a state to which the InfiniBand specification lets it move from there
 * @box: the consumer's part of the context, and the opt_param_mask; what struct
 *	 hermon_qp knows is added to it here
 * @flags: HERMON_QP_NOTIFY_DRAINED and HERMON_QP_QUIET
 *
 * Context: Sleeps. The caller serializes a QP's transitions. Events that result from
 * the transition may be handled before this returns.
 * Return: As hermon_cmd().
 */
int hermon_qp_modify(struct hermon_qp *qp, enum hermon_qp_state from, enum hermon_qp_state to,
		     struct hermon_qp_mailbox *box, unsigned int flags)
{
	struct hermon_cmd cmd = {
		.op = hermon_qp_command(from, to),
		.in_mod = qp->queue.number,
		.in = box,
		.in_len = sizeof(*box),
		.run = qp->queue.run,
		.quiet = flags & HERMON_QP_QUIET,
	};

	if (flags & HERMON_QP_NOTIFY_DRAINED)
		cmd.in_mod |= HERMON_RTS2SQD_NOTIFY;
	box->qpc.flags |= cpu_to_be32(FIELD_PREP(HERMON_QPC_STATE, to));
	hermon_qp_fill_fixed(qp, &box->qpc);
	if (from == HERMON_QP_RST)
		hermon_qp_fill_initial(qp, &box->qpc);
	/* The last counter set is a sink. On a card with no counters, the index wraps to 0xff. */
	if ((to == HERMON_QP_RTR || qp->ethernet) &&
	    !(box->opt_param_mask & cpu_to_be32(HERMON_OPT_COUNTER)))
		box->qpc.path.counter = qp->dev->caps.max_counters - 1;
	return hermon_cmd(qp->dev, &cmd);
}

/**
 * hermon_qp_reset() - take a QP back from the HCA
 * @qp: a QP that is not in RESET
 *
 * On return the HCA no longer uses the QP's memory and writes no more CQEs for it,
 * and all its async events have been dispatched.
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_qp_reset(struct hermon_qp *qp)
{
	hermon_cmd_destroy(qp->dev, qp->queue.run, HERMON_CMD_2RST_QP, qp->queue.number, 0);
	hermon_drain_async_events(qp->dev);
}

/**
 * hermon_qp_query() - read a QP's context from the HCA
 * @qp: a QP that is not in RESET
 * @box: gets the context
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_qp_query(struct hermon_qp *qp, struct hermon_qp_mailbox *box)
{
	return hermon_cmd_query(qp->dev, HERMON_CMD_QUERY_QP, &qp->queue, box, sizeof(*box));
}
