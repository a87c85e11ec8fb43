// SPDX-License-Identifier: GPL-2.0-only
/* Completion queues, as the HCA sees them: their numbers, contexts and commands. */
#include "core/fw.h"
#include "cq.h"
#include "eq_poll.h"

static __be32 hermon_cqc_size(u32 entries)
{
	return cpu_to_be32(FIELD_PREP(HERMON_CQC_LOG_ENTRIES, ilog2(entries)));
}

static int hermon_sw2hw_cq(struct hermon_cq *cq, const struct hermon_cq_attr *attr, u32 run)
{
	struct hermon_cqc ctx = {
		.flags = cpu_to_be32(attr->timestamps ? HERMON_CQC_TIMESTAMPS : 0),
		.size_uar = hermon_cqc_size(cq->cqes.entries) | cpu_to_be32(attr->uar),
		.eqn = cq->queue.eq->eqn,
		.ring = hermon_buf_addr(cq->cqes.buf),
		.db_addr = cpu_to_be64(cq->db.bus),
	};
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SW2HW_CQ,
		.op_mod = attr->prefilled ? HERMON_SW2HW_CQ_PREFILLED : 0,
		.in_mod = cq->queue.number,
		.in = &ctx,
		.in_len = sizeof(ctx),
		.run = run,
	};

	/* The HCA's sequence number starts at 0, and it ignores an arming that repeats it. */
	cq->arm_sn = 1;
	return hermon_cmd(cq->dev, &cmd);
}

/**
 * hermon_cq_create() - give a CQ a number and an EQ, and hand it to the HCA
 * @dev: the device
 * @cq: a CQ whose ring, doorbell record and handlers the caller has set up
 * @attr: the rest of its context
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_cq_create(struct hermon_dev *dev, struct hermon_cq *cq,
		     const struct hermon_cq_attr *attr)
{
	int err;

	cq->dev = dev;
	cq->queue.run = attr->run ?: READ_ONCE(dev->run);
	err = hermon_pool_alloc(dev, &dev->cqs, &cq->queue.number);
	if (err)
		return err;
	cq->queue.eq = hermon_eq_get(dev, attr->comp_vector, attr->eq_owner);
	if (IS_ERR(cq->queue.eq)) {
		err = PTR_ERR(cq->queue.eq);
		goto err_free_cqn;
	}
	err = hermon_sw2hw_cq(cq, attr, cq->queue.run);
	if (err)
		goto err_put_eq;
	hermon_pool_insert(&dev->cqs, cq->queue.number, &cq->queue);
	return 0;

err_put_eq:
	hermon_eq_put(dev, cq->queue.eq);
err_free_cqn:
	hermon_pool_free(dev, &dev->cqs, cq->queue.number);
	return err;
}

/**
 * hermon_cq_replay() - give new firmware a kernel CQ, empty and not armed
 * @cq: a CQ whose ring nothing reads meanwhile
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_cq_replay(struct hermon_cq *cq)
{
	struct hermon_cq_attr attr = {
		.uar = HERMON_KERNEL_UAR,
		.prefilled = cq->dev->caps.sw_cq_init,
	};
	int err;

	hermon_cursor_start(&cq->cqes);
	memset(cq->db.cpu, 0, sizeof(struct hermon_cq_db));
	err = hermon_sw2hw_cq(cq, &attr, 0);
	if (err)
		return err;
	WRITE_ONCE(cq->queue.run, cq->dev->run);
	return cq->count || cq->period_us ? hermon_cq_moderate(cq, cq->count, cq->period_us) : 0;
}

/**
 * hermon_cq_stop_events() - make sure that a CQ's handlers are not called again
 * @cq: the CQ
 *
 * Context: Sleeps.
 */
void hermon_cq_stop_events(struct hermon_cq *cq)
{
	hermon_pool_erase(&cq->dev->cqs, cq->queue.number);
	/* An event for an earlier CQ with the same CQN can be in the EQ of any vector. */
	hermon_irq_sync_all(cq->dev);
}

/**
 * hermon_cq_destroy() - take a CQ back from the HCA, after which its memory may be freed
 * @cq: a CQ whose events have been stopped, and that nothing will arm again
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_cq_destroy(struct hermon_cq *cq)
{
	struct hermon_dev *dev = cq->dev;

	hermon_cmd_destroy(dev, cq->queue.run, HERMON_CMD_HW2SW_CQ, cq->queue.number, 0);
	hermon_drain_async_events(dev);
	hermon_eq_put(dev, cq->queue.eq);
	hermon_pool_free(dev, &dev->cqs, cq->queue.number);
}

static int hermon_modify_cq(struct hermon_cq *cq, u8 op_mod, const struct hermon_cqc *ctx)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_MODIFY_CQ,
		.op_mod = op_mod,
		.in_mod = cq->queue.number,
		.in = ctx,
		.in_len = sizeof(*ctx),
		.run = READ_ONCE(cq->queue.run),
	};
	int err = hermon_cmd(cq->dev, &cmd);

	/* Firmware found a value too small or too large, and nothing has run out. */
	return err == -ENOSPC ? -EINVAL : err;
}

/**
 * hermon_cq_moderate() - set how long the HCA delays a CQ's completion events
 * @cq: the CQ
 * @count: raise the event after this many completions,
 * @period_us: or this long after the first of them
 *
 * Context: Sleeps.
 * Return: 0 or a negative errno.
 */
int hermon_cq_moderate(struct hermon_cq *cq, u16 count, u16 period_us)
{
	struct hermon_cqc ctx = {
		.period_us = cpu_to_be16(period_us),
		.max_count = cpu_to_be16(count),
	};
	int err;

	err = hermon_modify_cq(cq, HERMON_MODIFY_CQ_MODERATE, &ctx);
	if (err)
		return err;
	cq->count = count;
	cq->period_us = period_us;
	return 0;
}

/**
 * hermon_cq_resize() - make the HCA write a CQ's further CQEs to another ring
 * @cq: the CQ
 * @buf: the new ring; the HCA sets its owner bits
 * @entries: its size, a power of two
 *
 * The HCA ends the old ring with a CQE of opcode HERMON_CQE_OP_RESIZE. The consumer
 * switches @cq->cqes to the new ring when it reaches that CQE.
 *
 * Context: Sleeps.
 * Return: 0; -EINVAL if more CQEs are unread than the new ring holds; or another
 * negative errno.
 */
int hermon_cq_resize(struct hermon_cq *cq, const struct hermon_buf *buf, u32 entries)
{
	struct hermon_cqc ctx = {
		.size_uar = hermon_cqc_size(entries),
		.ring = hermon_buf_addr(buf),
	};

	return hermon_modify_cq(cq, HERMON_MODIFY_CQ_RESIZE, &ctx);
}

/**
 * hermon_cq_has_failed() - ask the HCA whether a CQ has overrun or cannot be written
 * @cq: the CQ
 *
 * Context: Sleeps.
 * Return: True if so; false if not, or if QUERY_CQ fails.
 */
bool hermon_cq_has_failed(struct hermon_cq *cq)
{
	struct hermon_cqc ctx;

	if (hermon_cmd_query(cq->dev, HERMON_CMD_QUERY_CQ, &cq->queue, &ctx, sizeof(ctx)))
		return false;
	return be32_get_bits(ctx.flags, HERMON_CQC_STATUS);
}
