// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verbs for shared receive queues. An SRQ's WQEs complete in any order, so the free ones
 * form a linked list. The HCA follows the same links through the WQEs that have been posted.
 */
#include <rdma/mlx4-abi.h>

#include "eq.h"
#include "ib/pd.h"
#include "ib/ucontext.h"
#include "ib/verbs_cq.h"
#include "ib/verbs_srq.h"

#define MIN_WQE_SIZE	32

static void hermon_ib_srq_event(struct hermon_queue *queue, enum hermon_event type)
{
	struct hermon_ib_srq *srq = container_of(queue, struct hermon_ib_srq, hw.queue);
	struct ib_srq *ibsrq = &srq->ibsrq;
	struct ib_event event = {
		.device = ibsrq->device,
		.event = type == HERMON_EV_SRQ_LIMIT ? IB_EVENT_SRQ_LIMIT_REACHED :
						       IB_EVENT_SRQ_ERR,
		.element.srq = ibsrq,
	};

	if (type == HERMON_EV_SRQ_LIMIT) {
		/* A recheck took this event for lost while it was still in the EQ. */
		if (READ_ONCE(srq->limit_inferred) && !READ_ONCE(srq->limit_armed))
			return;
		WRITE_ONCE(srq->limit_armed, false);
	}
	if (ibsrq->event_handler)
		ibsrq->event_handler(&event, ibsrq->srq_context);
}

/* If the SRQ was armed and the HCA now reports a limit of 0, it has raised the limit event. */
static void hermon_ib_srq_recheck(struct hermon_queue *queue, struct hermon_eq *eq)
{
	struct hermon_ib_srq *srq = container_of(queue, struct hermon_ib_srq, hw.queue);
	u32 limit;

	mutex_lock(&srq->limit_lock);
	if (READ_ONCE(srq->limit_armed) && !hermon_srq_query_limit(&srq->hw, &limit) && !limit) {
		/* The vector's lock keeps the real event out, which may have come meanwhile. */
		spin_lock_irq(&eq->irq->lock);
		if (srq->limit_armed) {
			hermon_ib_srq_event(queue, HERMON_EV_SRQ_LIMIT);
			WRITE_ONCE(srq->limit_inferred, true);
		}
		spin_unlock_irq(&eq->irq->lock);
	}
	mutex_unlock(&srq->limit_lock);
}

static void hermon_ib_srq_append_free(struct hermon_ib_srq *srq, struct hermon_ib_srq_entry *entry,
				      u32 index)
{
	srq->last_free->wqe->next = cpu_to_be16(index);
	srq->last_free->next = entry;
	srq->last_free = entry;
	entry->next = NULL;
}

/*
 * Frees the WQE that a CQE names, and gives its @wr_id. Returns false if @index is not that
 * of a posted WQE. The caller holds a CQ's lock, with interrupts off.
 */
bool hermon_ib_srq_free_wqe(struct hermon_ib_srq *srq, u32 index, u64 *wr_id)
{
	struct hermon_ib_srq_entry *entry = &srq->entries[index];
	bool posted;

	spin_lock(&srq->lock);
	posted = index < srq->hw.wqe_cnt && entry->next == entry;
	if (likely(posted)) {
		*wr_id = entry->wr_id;
		hermon_ib_srq_append_free(srq, entry, index);
	}
	spin_unlock(&srq->lock);
	return posted;
}

/* Puts every WQE of a new kernel SRQ on the free list. */
static int hermon_ib_init_kernel_srq(struct hermon_ib_srq *srq)
{
	u32 wqe_segs = BIT(srq->hw.wqe_shift) / HERMON_SEG_SIZE, n;

	srq->entries = kvcalloc(srq->hw.wqe_cnt, sizeof(*srq->entries), GFP_KERNEL);
	if (!srq->entries)
		return -ENOMEM;
	srq->first_free = srq->entries;
	srq->last_free = srq->entries;
	for (n = 0; n < srq->hw.wqe_cnt; n++) {
		struct hermon_data_seg *segs;

		segs = hermon_dma_at(&srq->buf->hw.dma, n << srq->hw.wqe_shift);
		/* If the WQE has room for more than max_sge, end its longest scatter list now. */
		if (1 + srq->max_sge < wqe_segs)
			segs[1 + srq->max_sge].lkey = cpu_to_be32(HERMON_INVALID_LKEY);
		srq->entries[n].wqe = (void *)segs;
		hermon_ib_srq_append_free(srq, &srq->entries[n], n);
	}
	return 0;
}

static void hermon_ib_put_srq_memory(struct hermon_dev *dev, struct hermon_ib_srq *srq)
{
	kvfree(srq->entries);
	hermon_ib_db_put(dev, &srq->hw.db, srq->db_page);
	hermon_ib_buf_put(dev, srq->buf);
}

/* After a failure, the caller frees what this has got with hermon_ib_put_srq_memory(). */
static int hermon_ib_get_srq_memory(struct hermon_dev *dev, struct hermon_ib_srq *srq,
				    struct ib_udata *udata)
{
	size_t size = (size_t)srq->hw.wqe_cnt << srq->hw.wqe_shift;
	struct mlx4_ib_create_srq req = {};
	struct hermon_ib_buf *buf;
	int err;

	if (udata) {
		err = ib_copy_validate_udata_in(udata, req, db_addr);
		if (err)
			return err;
	}
	buf = hermon_ib_buf_get(srq->ibsrq.device, udata, req.buf_addr, size, 0, PAGE_SHIFT);
	if (IS_ERR(buf))
		return PTR_ERR(buf);
	srq->buf = buf;
	srq->hw.buf = &buf->hw;
	err = hermon_ib_db_get(dev, udata, req.db_addr, sizeof(__be32), &srq->hw.db, &srq->db_page);
	if (err)
		return err;
	return udata ? 0 : hermon_ib_init_kernel_srq(srq);
}

static int hermon_ib_create_hw_srq(struct hermon_dev *dev, struct hermon_ib_srq *srq,
				   const struct ib_srq_init_attr *init)
{
	bool xrc = init->srq_type == IB_SRQT_XRC;
	int err;

	srq->hw.pdn = to_hpd(srq->ibsrq.pd)->pdn;
	srq->hw.xrcdn = xrc ? to_hxrcd(init->ext.xrc.xrcd)->xrcdn : hermon_no_xrcd(dev);
	srq->hw.cqn = xrc ? to_hcq(init->ext.cq)->hw.queue.number : 0;
	err = hermon_srq_create(dev, &srq->hw);
	if (!err && xrc)
		srq->ibsrq.ext.xrc.srq_num = srq->hw.queue.number;
	return err;
}

int hermon_ib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init,
			 struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibsrq->device);
	struct mlx4_ib_create_srq_resp resp = {};
	struct hermon_ib_srq *srq = to_hsrq(ibsrq);
	int err;

	/* No kernel consumer uses XRC. */
	if (init->srq_type != IB_SRQT_BASIC && (init->srq_type != IB_SRQT_XRC || !udata))
		return -EOPNOTSUPP;
	/*
	 * The free list takes one WQE, and one segment of every WQE. The provider sizes a
	 * process's SRQ in the same way.
	 */
	if (init->attr.max_wr >= dev->caps.max_srq_wqes ||
	    init->attr.max_sge >= dev->caps.max_rq_sge)
		return -EINVAL;
	err = hermon_ib_begin_verb(dev, udata);
	if (err)
		return err;
	srq->hw.queue.run = hermon_ib_user_run(udata) ?: READ_ONCE(dev->run);
	srq->max_sge = init->attr.max_sge;
	srq->hw.wqe_cnt = roundup_pow_of_two(init->attr.max_wr + 1);
	srq->hw.wqe_shift = order_base_2(max_t(u32, (1 + srq->max_sge) * HERMON_SEG_SIZE,
					       MIN_WQE_SIZE));
	srq->hw.queue.event = hermon_ib_srq_event;
	srq->hw.queue.recheck = hermon_ib_srq_recheck;
	spin_lock_init(&srq->lock);
	mutex_init(&srq->limit_lock);

	err = hermon_ib_get_srq_memory(dev, srq, udata);
	if (err)
		goto err_put_memory;
	err = hermon_ib_create_hw_srq(dev, srq, init);
	if (err)
		goto err_put_memory;
	resp.srqn = srq->hw.queue.number;
	err = hermon_ib_udata_out(udata, &resp, sizeof(resp), sizeof(resp.srqn));
	/* A replay that has begun since the command may have missed the SRQ. */
	if (!hermon_run_goes_on(dev, READ_ONCE(srq->hw.queue.run)))
		err = -EIO;
	if (err)
		goto err_destroy;
	init->attr.max_wr = srq->hw.wqe_cnt - 1;
	return 0;

err_destroy:
	hermon_srq_destroy(&srq->hw);
err_put_memory:
	hermon_ib_put_srq_memory(dev, srq);
	return err;
}

int hermon_ib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct hermon_ib_srq *srq = to_hsrq(ibsrq);

	hermon_srq_destroy(&srq->hw);
	hermon_ib_put_srq_memory(srq->hw.dev, srq);
	return 0;
}

int hermon_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr,
			 enum ib_srq_attr_mask mask, struct ib_udata *udata)
{
	struct hermon_ib_srq *srq = to_hsrq(ibsrq);
	int err;

	if (!hermon_ib_udata_is_empty(udata))
		return -EOPNOTSUPP;
	/* Verbs document EINVAL for a resize on a device without IB_DEVICE_SRQ_RESIZE. */
	if (mask & ~IB_SRQ_LIMIT)
		return -EINVAL;
	if (!mask)
		return 0;
	if (attr->srq_limit >= srq->hw.wqe_cnt)
		return -EINVAL;

	mutex_lock(&srq->limit_lock);
	srq->limit = attr->srq_limit;
	/* Set these before the command, whose event may be handled before it returns. */
	WRITE_ONCE(srq->limit_armed, attr->srq_limit != 0);
	WRITE_ONCE(srq->limit_inferred, false);
	err = hermon_srq_arm(&srq->hw, attr->srq_limit);
	if (err)
		WRITE_ONCE(srq->limit_armed, false);
	mutex_unlock(&srq->limit_lock);
	return err;
}

int hermon_ib_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct hermon_ib_srq *srq = to_hsrq(ibsrq);

	attr->max_wr = srq->hw.wqe_cnt - 1;
	attr->max_sge = srq->max_sge;
	return hermon_srq_query_limit(&srq->hw, &attr->srq_limit);
}
