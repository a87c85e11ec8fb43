// SPDX-License-Identifier: GPL-2.0-only
/* Shared receive queues, as the HCA sees them: their numbers, contexts and commands. */
#include "core/fw.h"
#include "eq_poll.h"
#include "srq.h"

static int hermon_sw2hw_srq(struct hermon_srq *srq, u32 run)
{
	struct hermon_srqc ctx = {
		.size_srqn = cpu_to_be32(FIELD_PREP(HERMON_SRQC_LOG_WQES, ilog2(srq->wqe_cnt)) |
					 srq->queue.number),
		.log_stride = srq->wqe_shift - HERMON_SEG_SHIFT,
		.xrcd = cpu_to_be16(srq->xrcdn),
		.cqn = cpu_to_be32(srq->cqn),
		.ring = hermon_buf_addr(srq->buf),
		.pd = cpu_to_be32(srq->pdn),
		.db_addr = cpu_to_be64(srq->db.bus),
	};
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SW2HW_SRQ,
		.in_mod = srq->queue.number,
		.in = &ctx,
		.in_len = sizeof(ctx),
		.run = run,
	};
	int err;

	err = hermon_cmd(srq->dev, &cmd);
	if (!err)
		srq->queue.run = run;
	return err;
}

/**
 * hermon_srq_create() - give an SRQ a number, and hand it to the HCA
 * @dev: the device
 * @srq: an SRQ of which the caller has set up all but the device and the number
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_srq_create(struct hermon_dev *dev, struct hermon_srq *srq)
{
	int err;

	srq->dev = dev;
	err = hermon_pool_alloc(dev, &dev->srqs, &srq->queue.number);
	if (err)
		return err;
	err = hermon_sw2hw_srq(srq, srq->queue.run);
	if (err) {
		hermon_pool_free(dev, &dev->srqs, srq->queue.number);
		return err;
	}
	hermon_pool_insert(&dev->srqs, srq->queue.number, &srq->queue);
	return 0;
}

/**
 * hermon_srq_replay() - give new firmware an SRQ
 * @srq: an SRQ whose list of WQEs starts at index 0, and whose doorbell record is zero
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_srq_replay(struct hermon_srq *srq)
{
	return hermon_sw2hw_srq(srq, srq->dev->run);
}

/**
 * hermon_srq_destroy() - take an SRQ back from the HCA, after which its memory may be freed
 * @srq: an SRQ that no QP uses
 *
 * Context: Sleeps. Allocates no memory. The SRQ's handlers are not called afterwards.
 */
void hermon_srq_destroy(struct hermon_srq *srq)
{
	struct hermon_dev *dev = srq->dev;

	hermon_pool_erase(&dev->srqs, srq->queue.number);
	hermon_irq_sync(dev->async_eq->irq);
	hermon_cmd_destroy(dev, srq->queue.run, HERMON_CMD_HW2SW_SRQ, srq->queue.number, 0);
	hermon_drain_async_events(dev);
	hermon_pool_free(dev, &dev->srqs, srq->queue.number);
}

/**
 * hermon_srq_arm() - ask for one event when an SRQ runs low
 * @srq: the SRQ
 * @limit: the event comes when fewer WQEs than this are left; 0 for no event
 *
 * Context: Sleeps. The event may be handled before this returns.
 * Return: As hermon_cmd().
 */
int hermon_srq_arm(struct hermon_srq *srq, u32 limit)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_ARM_SRQ,
		.in_mod = srq->queue.number,
		.in_param = limit,
		.run = srq->queue.run,
	};

	return hermon_cmd(srq->dev, &cmd);
}

/**
 * hermon_srq_query_limit() - ask the HCA for the limit with which an SRQ is armed
 * @srq: the SRQ
 * @limit: gets the limit; the HCA sets it to 0 when it raises the event
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_srq_query_limit(struct hermon_srq *srq, u32 *limit)
{
	struct hermon_srqc ctx;
	int err;

	err = hermon_cmd_query(srq->dev, HERMON_CMD_QUERY_SRQ, &srq->queue, &ctx, sizeof(ctx));
	if (err)
		return err;
	*limit = be16_to_cpu(ctx.limit);
	return 0;
}
