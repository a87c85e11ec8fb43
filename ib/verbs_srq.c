// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shared receive queues. WQEs complete in any order, so the free ones form a
 * list, and the card follows the same links through those that are posted.
 */
#include <rdma/mlx4-abi.h>

#include "ib/objects.h"

#define MIN_STRIDE	32

static void srq_event(struct hermon_queue *queue, enum hermon_event type)
{
	struct hermon_srq *srq = container_of(queue, struct hermon_srq, queue);
	struct ib_srq *ibsrq = &srq->ibsrq;
	struct ib_event event = {
		.device = ibsrq->device,
		.event = type == HERMON_EV_SRQ_LIMIT ? IB_EVENT_SRQ_LIMIT_REACHED :
						       IB_EVENT_SRQ_ERR,
		.element.srq = ibsrq,
	};

	if (type == HERMON_EV_SRQ_LIMIT) {
		/* The event was still in the EQ when srq_recheck() took it for lost. */
		if (READ_ONCE(srq->limit_inferred) && !READ_ONCE(srq->limit_armed))
			return;
		WRITE_ONCE(srq->limit_armed, false);
	}
	if (ibsrq->event_handler)
		ibsrq->event_handler(&event, ibsrq->srq_context);
}

/* The card sets an SRQ's limit to zero when it raises the event for it. */
static void srq_recheck(struct hermon_queue *queue, struct hermon_eq *eq)
{
	struct hermon_srq *srq = container_of(queue, struct hermon_srq, queue);
	struct ib_srq_attr attr;

	mutex_lock(&srq->limit_lock);
	if (READ_ONCE(srq->limit_armed) && !hermon_query_srq(&srq->ibsrq, &attr) &&
	    !attr.srq_limit) {
		spin_lock_irq(&eq->irq->lock);
		if (srq->limit_armed) {
			srq_event(queue, HERMON_EV_SRQ_LIMIT);
			WRITE_ONCE(srq->limit_inferred, true);
		}
		spin_unlock_irq(&eq->irq->lock);
	}
	mutex_unlock(&srq->limit_lock);
}

static void add_free(struct hermon_srq *srq, struct hermon_srq_slot *slot, u32 index)
{
	srq->last_free->wqe->next = cpu_to_be16(index);
	srq->last_free->next = slot;
	srq->last_free = slot;
	slot->next = NULL;
}

/* False if no such request is posted. The caller holds a CQ's lock, with interrupts off. */
bool hermon_srq_release(struct hermon_srq *srq, u32 index, u64 *wr_id)
{
	struct hermon_srq_slot *slot = &srq->slots[index];
	bool posted;

	spin_lock(&srq->lock);
	posted = index < srq->wqes && slot->next == slot;
	if (likely(posted)) {
		*wr_id = slot->wr_id;
		add_free(srq, slot, index);
	}
	spin_unlock(&srq->lock);
	return posted;
}

static void put_memory(struct hermon_dev *dev, struct hermon_srq *srq)
{
	kvfree(srq->slots);
	hermon_record_put(dev, &srq->record);
	hermon_ring_free(dev, srq->ring);
}

/* After a failure, put_memory() releases what was got. */
static int get_memory(struct hermon_dev *dev, struct hermon_srq *srq, struct ib_udata *udata)
{
	size_t size = (size_t)srq->wqes << srq->shift;
	struct mlx4_ib_create_srq req = {};
	struct hermon_ring *ring;
	u32 n;
	int err;

	err = udata ? hermon_udata_in(udata, &req, sizeof(req)) : 0;
	if (err)
		return err;
	ring = udata ? hermon_ring_pin(dev, req.buf_addr, size, 0, 0, PAGE_SHIFT) :
		       hermon_ring_alloc(dev, size, PAGE_SHIFT);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	srq->ring = ring;
	err = hermon_record_get(dev, &srq->record, udata, req.db_addr, sizeof(__be32));
	if (err || udata)
		return err;

	srq->slots = kvcalloc(srq->wqes, sizeof(*srq->slots), GFP_KERNEL);
	if (!srq->slots)
		return -ENOMEM;
	srq->first_free = srq->slots;
	srq->last_free = srq->slots;
	for (n = 0; n < srq->wqes; n++) {
		struct hermon_data_seg *segs = hermon_dma_at(&ring->dma, n << srq->shift);

		/* A full list ends here, if the slot does not. */
		if (1 + srq->max_sge < BIT(srq->shift) / sizeof(*segs))
			segs[1 + srq->max_sge].lkey = cpu_to_be32(HERMON_INVALID_LKEY);
		srq->slots[n].wqe = (void *)segs;
		add_free(srq, &srq->slots[n], n);
	}
	return 0;
}

static int give_to_card(struct hermon_dev *dev, struct hermon_srq *srq,
			const struct ib_srq_init_attr *init)
{
	struct hermon_srqc ctx = {
		.size_srqn = cpu_to_be32(FIELD_PREP(HERMON_SRQC_LOG_WQES, ilog2(srq->wqes)) |
					 srq->queue.number),
		.log_stride = srq->shift - HERMON_SEG_SHIFT,
		.xrcd = cpu_to_be16(dev->caps.reserved_xrcds),
		.ring = hermon_buf_addr(srq->ring),
		.pd = cpu_to_be32(to_hpd(srq->ibsrq.pd)->pdn),
		.db_addr = cpu_to_be64(srq->record.bus),
	};

	if (init->srq_type == IB_SRQT_XRC) {
		ctx.xrcd = cpu_to_be16(to_hxrcd(init->ext.xrc.xrcd)->xrcdn);
		ctx.cqn = cpu_to_be32(to_hcq(init->ext.cq)->queue.number);
		srq->ibsrq.ext.xrc.srq_num = srq->queue.number;
	}
	return hermon_fw_give(dev, HERMON_CMD_SW2HW_SRQ, srq->queue.number, &ctx, sizeof(ctx));
}

int hermon_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibsrq->device);
	struct mlx4_ib_create_srq_resp resp = {};
	struct hermon_srq *srq = to_hsrq(ibsrq);
	int err;

	/* No kernel consumer has a use for XRC. */
	if (init->srq_type != IB_SRQT_BASIC && (init->srq_type != IB_SRQT_XRC || !udata))
		return -EOPNOTSUPP;
	/* One slot, and one segment of each, go to the list. The provider sizes them alike. */
	if (init->attr.max_wr >= dev->caps.max_srq_wqes ||
	    init->attr.max_sge >= dev->caps.max_rq_sge)
		return -EINVAL;
	spin_lock_init(&srq->lock);
	mutex_init(&srq->limit_lock);
	srq->wqes = roundup_pow_of_two(init->attr.max_wr + 1);
	srq->max_sge = init->attr.max_sge;
	srq->shift = order_base_2(max_t(u32, (1 + srq->max_sge) * HERMON_SEG_SIZE, MIN_STRIDE));
	srq->queue.event = srq_event;
	srq->queue.recheck = srq_recheck;

	err = get_memory(dev, srq, udata) ?: hermon_pool_alloc(dev, &dev->srqs, &srq->queue.number);
	if (err)
		goto put_memory;
	resp.srqn = srq->queue.number;
	err = hermon_udata_out(udata, &resp, sizeof(resp), sizeof(resp.srqn)) ?:
	      give_to_card(dev, srq, init);
	if (err)
		goto free_number;
	hermon_pool_publish(&dev->srqs, srq->queue.number, &srq->queue);
	init->attr.max_wr = srq->wqes - 1;
	return 0;

free_number:
	hermon_pool_free(dev, &dev->srqs, srq->queue.number);
put_memory:
	put_memory(dev, srq);
	return err;
}

int hermon_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibsrq->device);
	struct hermon_srq *srq = to_hsrq(ibsrq);

	hermon_pool_hide(&dev->srqs, srq->queue.number);
	hermon_vector_sync(dev->async_eq->irq);
	hermon_fw_take_back(dev, HERMON_CMD_HW2SW_SRQ, srq->queue.number, 0);
	hermon_drain_async_events(dev);
	hermon_pool_free(dev, &dev->srqs, srq->queue.number);
	put_memory(dev, srq);
	return 0;
}

int hermon_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata)
{
	struct hermon_srq *srq = to_hsrq(ibsrq);
	int err;

	/* EINVAL is what verbs document for a resize on a device without IB_DEVICE_SRQ_RESIZE. */
	if ((mask & ~IB_SRQ_LIMIT) || (mask && attr->srq_limit >= srq->wqes))
		return -EINVAL;
	if (!mask)
		return 0;
	mutex_lock(&srq->limit_lock);
	/* Before the command, whose event may be handled before its completion is. */
	WRITE_ONCE(srq->limit_armed, attr->srq_limit);
	WRITE_ONCE(srq->limit_inferred, false);
	err = hermon_fw_do(to_hdev(ibsrq->device), HERMON_CMD_ARM_SRQ, srq->queue.number,
			   attr->srq_limit);
	if (err)
		WRITE_ONCE(srq->limit_armed, false);
	mutex_unlock(&srq->limit_lock);
	return err;
}

int hermon_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct hermon_srq *srq = to_hsrq(ibsrq);
	struct hermon_srqc ctx;
	int err;

	err = hermon_fw_query(to_hdev(ibsrq->device), HERMON_CMD_QUERY_SRQ, srq->queue.number, &ctx,
			      sizeof(ctx));
	if (err)
		return err;
	attr->max_wr = srq->wqes - 1;
	attr->max_sge = srq->max_sge;
	attr->srq_limit = be16_to_cpu(ctx.limit);
	return 0;
}
