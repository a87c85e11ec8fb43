// SPDX-License-Identifier: GPL-2.0-only
/* Completion queues: their life, resizing, and purging a QP from one. */
#include <rdma/mlx4-abi.h>

#include "ib/objects.h"

/* One entry more than asked for, which a resize needs. The provider rounds the same way. */
static int entries_for(const struct hermon_dev *dev, unsigned int cqes)
{
	return cqes && cqes < dev->caps.max_cqes ? roundup_pow_of_two(cqes + 1) : -EINVAL;
}

static struct hermon_ring *pin_ring(struct hermon_dev *dev, u64 addr, u32 entries)
{
	return hermon_ring_pin(dev, addr, (size_t)entries * dev->caps.cqe_size, 0,
			       IB_ACCESS_LOCAL_WRITE, HERMON_MAX_PAGE_SHIFT);
}

/* Fills a process's new ring as firmware would, only faster. False if a page is out of reach. */
static bool fill_user_ring(u64 addr, size_t size)
{
	void *pattern = kmalloc(PAGE_SIZE, GFP_KERNEL);
	size_t at;

	if (!pattern)
		return false;
	memset(pattern, HERMON_ENTRY_FILL, PAGE_SIZE);
	for (at = 0; at < size; at += PAGE_SIZE) {
		if (copy_to_user(u64_to_user_ptr(addr + at), pattern, min(size - at, PAGE_SIZE)))
			break;
		cond_resched();
	}
	kfree(pattern);
	return at >= size;
}

/* Sets @prefilled if firmware need not fill the ring, and can be told so. */
static int get_memory(struct hermon_dev *dev, struct hermon_cq *cq, struct ib_udata *udata,
		      bool *prefilled)
{
	struct mlx4_ib_create_cq req = {};
	int err = udata ? hermon_udata_in(udata, &req, sizeof(req)) : 0;

	if (err)
		return err;
	if (udata) {
		cq->cqes.ring = pin_ring(dev, req.buf_addr, cq->cqes.entries);
		err = PTR_ERR_OR_ZERO(cq->cqes.ring);
	} else {
		err = hermon_reader_alloc(dev, &cq->cqes, HERMON_MAX_PAGE_SHIFT);
	}
	if (err)
		return err;
	*prefilled = dev->caps.sw_cq_init &&
		     (!udata || fill_user_ring(req.buf_addr, cq->cqes.ring->umem->length));
	err = hermon_record_get(dev, &cq->record, udata, req.db_addr,
				sizeof(struct hermon_cq_db));
	if (err)
		hermon_ring_free(dev, cq->cqes.ring);
	return err;
}

static __be32 encode_size(u32 entries)
{
	return cpu_to_be32(FIELD_PREP(HERMON_CQC_LOG_ENTRIES, ilog2(entries)));
}

static int give_to_card(struct hermon_dev *dev, struct hermon_cq *cq, u32 uar, bool timestamps,
			bool prefilled)
{
	struct hermon_cqc ctx = {
		.flags = cpu_to_be32(timestamps ? HERMON_CQC_TIMESTAMPS : 0),
		.size_uar = encode_size(cq->cqes.entries) | cpu_to_be32(uar),
		.eqn = cq->queue.eq->eqn,
		.ring = hermon_buf_addr(cq->cqes.ring),
		.db_addr = cpu_to_be64(cq->record.bus),
	};
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SW2HW_CQ,
		.op_mod = prefilled ? HERMON_SW2HW_CQ_PREFILLED : 0,
		.in_mod = cq->queue.number,
		.in = &ctx,
		.in_len = sizeof(ctx),
	};

	return hermon_cmd(dev, &cmd);
}

static void init_cq(struct hermon_dev *dev, struct hermon_cq *cq, u32 entries, bool user)
{
	spin_lock_init(&cq->lock);
	mutex_init(&cq->resize_lock);
	INIT_LIST_HEAD(&cq->send_queues);
	INIT_LIST_HEAD(&cq->recv_queues);
	hermon_cq_init_events(cq);
	cq->cqes.entries = entries;
	cq->ibcq.cqe = entries - 1;
	cq->cqes.stride = dev->caps.cqe_size;
	/* The card starts at 0, and ignores an arming that repeats its number. */
	cq->sequence = 1;
	cq->last_qpn = HERMON_NO_QPN;
	cq->user = user;
	strscpy(cq->owner, user ? current->comm : "the kernel", sizeof(cq->owner));
	cq->pid = user ? task_tgid_nr(current) : 0;
}

int hermon_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr, hermon_cq_args *args)
{
	struct ib_udata *udata = hermon_cq_udata(args);
	struct hermon_dev *dev = to_hdev(ibcq->device);
	struct mlx4_ib_create_cq_resp resp = {};
	struct hermon_cq *cq = to_hcq(ibcq);
	int entries = entries_for(dev, attr->cqe), err;
	bool prefilled;

	/* A timestamp takes the place of the source LID, which kernel consumers rely on. */
	if (attr->flags & ~(udata && dev->caps.core_clock_khz ?
			    IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION : 0))
		return -EOPNOTSUPP;
	if (entries < 0 || attr->comp_vector >= dev->num_comp_vectors)
		return -EINVAL;
	init_cq(dev, cq, entries, udata);
	cq->comp_vector = attr->comp_vector;

	err = get_memory(dev, cq, udata, &prefilled);
	if (err)
		return err;
	err = hermon_pool_alloc(dev, &dev->cqs, &cq->queue.number);
	if (err)
		goto free_memory;
	cq->queue.eq = hermon_eq_get(dev, cq->comp_vector, udata);
	err = PTR_ERR_OR_ZERO(cq->queue.eq);
	if (err)
		goto free_number;
	resp.cqn = cq->queue.number;
	err = hermon_udata_out(udata, &resp, sizeof(resp), sizeof(resp.cqn)) ?:
	      give_to_card(dev, cq, hermon_uar_of(udata), attr->flags, prefilled);
	if (err)
		goto put_eq;
	hermon_pool_publish(&dev->cqs, cq->queue.number, &cq->queue);
	return 0;

put_eq:
	hermon_eq_put(dev, cq->queue.eq);
free_number:
	hermon_pool_free(dev, &dev->cqs, cq->queue.number);
free_memory:
	hermon_record_put(dev, &cq->record);
	hermon_ring_free(dev, cq->cqes.ring);
	return err;
}

int hermon_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibcq->device);
	struct hermon_cq *cq = to_hcq(ibcq);

	/* Handlers and pollers ring the doorbell, so they end before the card gives the CQ back. */
	if (!cq->destroying)
		hermon_cq_stop_events(ibcq);
	hermon_cq_cancel_work(cq);

	hermon_fw_take_back(dev, HERMON_CMD_HW2SW_CQ, cq->queue.number, 0);
	hermon_drain_async_events(dev);
	hermon_eq_put(dev, cq->queue.eq);
	hermon_pool_free(dev, &dev->cqs, cq->queue.number);
	hermon_record_put(dev, &cq->record);
	hermon_ring_free(dev, cq->cqes.ring);
	return 0;
}

static int modify(struct hermon_cq *cq, u8 op_mod, const struct hermon_cqc *ctx)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_MODIFY_CQ,
		.op_mod = op_mod,
		.in_mod = cq->queue.number,
		.in = ctx,
		.in_len = sizeof(*ctx),
	};
	int err = hermon_cmd(to_hdev(cq->ibcq.device), &cmd);

	/* More completions are waiting than the new size holds. */
	return err == -ENOSPC ? -EINVAL : err;
}

int hermon_modify_cq(struct ib_cq *ibcq, u16 count, u16 period)
{
	struct hermon_cqc ctx = {
		.period_us = cpu_to_be16(period),
		.max_count = cpu_to_be16(count),
	};

	return modify(to_hcq(ibcq), HERMON_MODIFY_CQ_MODERATE, &ctx);
}

static u32 count_unread(const struct hermon_cq *cq)
{
	struct hermon_reader ahead = cq->cqes;
	u32 n;

	for (n = 0; n < ahead.entries && hermon_reader_ready(&ahead); n++)
		hermon_reader_advance(&ahead);
	/* Read those entries only after their owner bits. */
	dma_rmb();
	return n;
}

/* Makes @cqe entry @n of a ring. */
static void move_cqe(const struct hermon_cqe *cqe, struct hermon_cqe *to, u32 n, u32 entries)
{
	*to = *cqe;
	u8p_replace_bits(&to->owner_op, !!(n & entries), HERMON_ENTRY_OWNER);
}

/* For whoever comes first to the CQE that ends the old ring: the poller, or the resizer. */
void hermon_cq_swap_rings(struct hermon_cq *cq)
{
	lockdep_assert_held(&cq->lock);
	swap(cq->cqes.ring, cq->other_ring);
	cq->cqes.entries = cq->new_entries;
	cq->new_entries = 0;
	if (!cq->user)
		hermon_reader_seek(&cq->cqes, cq->cqes.consumer);
}

/* Counting goes on in the new ring, so unread entries move up by one, over the marker. */
static bool move_unread(struct hermon_cq *cq)
{
	u32 unread = count_unread(cq), entries = cq->new_entries, n;

	for (n = cq->cqes.consumer; n != cq->cqes.consumer + unread; n++) {
		const struct hermon_cqe *cqe = hermon_cqe_at(cq, n);

		if ((cqe->owner_op & HERMON_CQE_OP) == HERMON_CQE_OP_RESIZE) {
			hermon_cq_swap_rings(cq);
			hermon_reader_advance(&cq->cqes);
			hermon_cq_consumed(cq);
			return true;
		}
		move_cqe(cqe, hermon_entry_at(cq->other_ring, n + 1, entries, cq->cqes.stride),
			 n + 1, entries);
	}
	return false;
}

/* Leaves in cq->other_ring whichever ring is no longer needed. */
static int switch_ring(struct hermon_dev *dev, struct hermon_cq *cq, struct hermon_ring *ring,
		       u32 entries)
{
	struct hermon_cqc ctx = {
		.size_uar = encode_size(entries),
		.ring = hermon_buf_addr(ring),
	};
	bool lost = false;
	int err;

	spin_lock_irq(&cq->lock);
	cq->other_ring = ring;
	cq->new_entries = entries;
	err = !cq->user && count_unread(cq) >= entries ? -EINVAL : 0;
	spin_unlock_irq(&cq->lock);

	err = err ?: modify(cq, HERMON_MODIFY_CQ_RESIZE, &ctx);

	spin_lock_irq(&cq->lock);
	/* The provider moves a user's entries. */
	if (!err && cq->user)
		hermon_cq_swap_rings(cq);
	else if (!err && cq->new_entries)
		lost = !move_unread(cq);
	cq->new_entries = 0;
	cq->ibcq.cqe = cq->cqes.entries - 1;
	spin_unlock_irq(&cq->lock);

	if (lost)
		hermon_kill(dev, "it resized CQ %#x and left no mark", cq->queue.number);
	return lost ? -EIO : err;
}

int hermon_resize_cq(struct ib_cq *ibcq, hermon_cqe_count cqes, struct ib_udata *udata)
{
	struct hermon_dev *dev = to_hdev(ibcq->device);
	int entries = entries_for(dev, cqes), err = 0;
	struct hermon_cq *cq = to_hcq(ibcq);
	struct mlx4_ib_resize_cq req;
	struct hermon_ring *ring;

	if (entries < 0)
		return entries;
	if (cq->user)
		err = hermon_udata_in(udata, &req, sizeof(req));
	if (err)
		return err;

	mutex_lock(&cq->resize_lock);
	if (entries != cq->cqes.entries) {
		/* Only the card knows which lap the new ring starts on, so it sets the owners. */
		if (cq->user)
			ring = pin_ring(dev, req.buf_addr, entries);
		else
			ring = hermon_ring_alloc(dev, (size_t)entries * cq->cqes.stride,
						 HERMON_MAX_PAGE_SHIFT);
		err = PTR_ERR_OR_ZERO(ring) ?: switch_ring(dev, cq, ring, entries);
		hermon_ring_free(dev, cq->other_ring);
		cq->other_ring = NULL;
	}
	mutex_unlock(&cq->resize_lock);
	return err;
}

/* Lets the CQ's poller use the QP, or forbids it. The caller holds the CQ's lock. */
static void set_attached(struct hermon_cq *cq, struct hermon_qp *qp, bool attached)
{
	struct hermon_pool *qps = &to_hdev(cq->ibcq.device)->qps;
	u32 index = qp->queue.number & (qps->end - 1), cqn = attached ? cq->queue.number : 0;
	struct hermon_pollers *pollers =
		&hermon_pool_leaf(qps, index)->pollers[index % HERMON_LEAF_SIZE];

	lockdep_assert_held(&cq->lock);
	if (cq == qp->send_cq) {
		WRITE_ONCE(pollers->send_cqn, cqn);
		list_del_init(&qp->sq.cq_link);
		if (attached)
			list_add_tail(&qp->sq.cq_link, &cq->send_queues);
	}
	if (cq == qp->recv_cq) {
		WRITE_ONCE(pollers->recv_cqn, cqn);
		list_del_init(&qp->rq.cq_link);
		if (attached)
			list_add_tail(&qp->rq.cq_link, &cq->recv_queues);
	}
}

/* For a kernel QP that is leaving RESET. hermon_cq_purge() undoes it. */
void hermon_cq_add_qp(struct hermon_cq *cq, struct hermon_qp *qp)
{
	spin_lock_irq(&cq->lock);
	set_attached(cq, qp, true);
	spin_unlock_irq(&cq->lock);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_cq_add_qp);

/*
 * Removes the CQEs of a kernel QP that the card has let go of. The card may be
 * adding others at the far end, so those that stay close up towards it.
 */
void hermon_cq_purge(struct hermon_cq *cq, struct hermon_qp *qp)
{
	struct hermon_srq *srq = qp->ibqp.srq ? to_hsrq(qp->ibqp.srq) : NULL;
	u32 from, to;
	u64 wr_id;

	mutex_lock(&cq->resize_lock);
	spin_lock_irq(&cq->lock);
	cq->last_qpn = HERMON_NO_QPN;
	to = cq->cqes.consumer + count_unread(cq);
	for (from = to; from != cq->cqes.consumer;) {
		const struct hermon_cqe *cqe = hermon_cqe_at(cq, --from);

		if ((be32_to_cpu(cqe->qpn) & HERMON_24BIT) == qp->queue.number) {
			if (srq && !(cqe->owner_op & HERMON_CQE_SEND))
				hermon_srq_release(srq, be16_to_cpu(cqe->wqe_index), &wr_id);
		} else if (--to != from) {
			move_cqe(cqe, hermon_cqe_at(cq, to), to, cq->cqes.entries);
		}
	}
	hermon_reader_seek(&cq->cqes, to);
	hermon_cq_consumed(cq);

	/* Its outstanding requests go too, so a dead card's poller must not flush them. */
	set_attached(cq, qp, false);
	spin_unlock_irq(&cq->lock);
	mutex_unlock(&cq->resize_lock);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_cq_purge);
