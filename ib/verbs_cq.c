// SPDX-License-Identifier: GPL-2.0-only
/* The verbs that create, resize and destroy CQs, and the removal of a QP's CQEs from a CQ. */
#include <linux/cred.h>
#include <rdma/mlx4-abi.h>

#include "eq.h"
#include "ib/cq_event.h"
#include "ib/soft_wc.h"
#include "ib/ucontext.h"
#include "ib/verbs_srq.h"

/*
 * The size of the ring for @cqe completions, or -EINVAL. One entry is added for the CQE
 * that marks a resize. The provider sizes a process's ring in the same way.
 */
static int hermon_ib_cq_entries(const struct hermon_dev *dev, unsigned int cqe)
{
	return cqe && cqe < dev->caps.max_cqes ? roundup_pow_of_two(cqe + 1) : -EINVAL;
}

static struct hermon_ib_buf *hermon_ib_get_cq_buf(struct hermon_ib_cq *cq, struct ib_udata *udata,
						  u64 addr, u32 entries)
{
	return hermon_ib_buf_get(cq->ibcq.device, udata, addr, (size_t)entries * cq->hw.cqes.stride,
				 IB_ACCESS_LOCAL_WRITE, HERMON_MAX_PAGE_SHIFT);
}

/* Marks every CQE of a process's new ring as empty. Returns false if that is not possible. */
static bool hermon_ib_fill_user_ring(u64 addr, size_t size)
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

/*
 * Firmware is slow to fill a large ring. If it allows the host to do that instead, and
 * the host has, @prefilled is set.
 */
static int hermon_ib_get_cq_memory(struct hermon_dev *dev, struct hermon_ib_cq *cq,
				   struct ib_udata *udata, bool *prefilled)
{
	struct mlx4_ib_create_cq req = {};
	int err;

	if (udata) {
		err = ib_copy_validate_udata_in(udata, req, db_addr);
		if (err)
			return err;
	}
	cq->buf = hermon_ib_get_cq_buf(cq, udata, req.buf_addr, cq->hw.cqes.entries);
	if (IS_ERR(cq->buf))
		return PTR_ERR(cq->buf);
	cq->hw.cqes.buf = &cq->buf->hw;

	*prefilled = dev->caps.sw_cq_init;
	if (!udata)
		hermon_cursor_start(&cq->hw.cqes);
	else if (*prefilled)
		*prefilled = hermon_ib_fill_user_ring(req.buf_addr, cq->buf->umem->length);

	err = hermon_ib_db_get(dev, udata, req.db_addr, sizeof(struct hermon_cq_db), &cq->hw.db,
			       &cq->db_page);
	if (err)
		hermon_ib_buf_put(dev, cq->buf);
	return err;
}

static void hermon_ib_put_cq_memory(struct hermon_dev *dev, struct hermon_ib_cq *cq)
{
	hermon_ib_db_put(dev, &cq->hw.db, cq->db_page);
	hermon_ib_buf_put(dev, cq->buf);
}

static void hermon_ib_init_cq(struct hermon_dev *dev, struct hermon_ib_cq *cq, u32 entries,
			      struct ib_udata *udata)
{
	spin_lock_init(&cq->lock);
	mutex_init(&cq->resize_lock);
	INIT_LIST_HEAD(&cq->backlog);
	INIT_LIST_HEAD(&cq->lost_sqs);
	INIT_LIST_HEAD(&cq->lost_rqs);
	hermon_ib_cq_init_events(cq);
	cq->hw.cqes.entries = entries;
	cq->hw.cqes.stride = dev->caps.cqe_size;
	cq->ibcq.cqe = entries - 1;
	cq->last_qpn = HERMON_NO_QPN;
	cq->user = !!udata;
	strscpy(cq->comm, udata ? current->comm : "the kernel", sizeof(cq->comm));
	cq->pid = udata ? task_tgid_nr(current) : 0;
}

int hermon_ib_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct hermon_dev *dev = to_hdev(ibcq->device);
	struct hermon_cq_attr hw_attr = {
		.comp_vector = attr->comp_vector,
		/* With EQs for each user, nobody can overrun the EQ of another. */
		.eq_owner = udata ? __kuid_val(current_uid()) : HERMON_EQ_KERNEL,
		.uar = hermon_ib_uar(udata),
		.run = hermon_ib_user_run(udata),
		.timestamps = attr->flags & IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION,
	};
	int entries = hermon_ib_cq_entries(dev, attr->cqe), err;
	struct mlx4_ib_create_cq_resp resp = {};
	struct hermon_ib_cq *cq = to_hcq(ibcq);

	if (attr->flags & ~IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION)
		return -EOPNOTSUPP;
	/* A timestamp takes the place of the source LID, which kernel consumers rely on. */
	if (hw_attr.timestamps && (!udata || !dev->caps.core_clock_khz))
		return -EOPNOTSUPP;
	if (entries < 0 || attr->comp_vector >= dev->num_comp_vectors)
		return -EINVAL;
	err = hermon_ib_begin_verb(dev, udata);
	if (err)
		return err;
	hermon_ib_init_cq(dev, cq, entries, udata);
	cq->comp_vector = attr->comp_vector;

	err = hermon_ib_get_cq_memory(dev, cq, udata, &hw_attr.prefilled);
	if (err)
		return hermon_ib_end_verb(dev, udata, err);
	err = hermon_cq_create(dev, &cq->hw, &hw_attr);
	if (err) {
		hermon_ib_put_cq_memory(dev, cq);
		return hermon_ib_end_verb(dev, udata, err);
	}
	resp.cqn = cq->hw.queue.number;
	err = hermon_ib_udata_out(udata, &resp, sizeof(resp), sizeof(resp.cqn));
	/* If firmware has stopped since the command, pause.c may have missed the CQ. */
	if (!hermon_run_goes_on(dev, READ_ONCE(cq->hw.queue.run)))
		err = -EIO;
	if (err)
		hermon_ib_destroy_cq(ibcq, udata);
	return hermon_ib_end_verb(dev, udata, err);
}

int hermon_ib_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct hermon_ib_cq *cq = to_hcq(ibcq);

	/* Event handlers and pollers arm the CQ, and no doorbell may follow HW2SW_CQ. */
	if (!cq->destroying)
		hermon_ib_pre_destroy_cq(ibcq);
	hermon_ib_cq_cancel_work(cq);
	hermon_cq_destroy(&cq->hw);
	hermon_ib_put_cq_memory(cq->hw.dev, cq);
	return 0;
}

int hermon_ib_modify_cq(struct ib_cq *ibcq, u16 count, u16 period)
{
	return hermon_cq_moderate(&to_hcq(ibcq)->hw, count, period);
}

/* How many CQEs of a kernel CQ are waiting to be polled. */
static u32 hermon_ib_count_cqes(struct hermon_ib_cq *cq)
{
	struct hermon_cursor ahead = cq->hw.cqes;
	u32 n;

	lockdep_assert_held(&cq->lock);
	if (cq->ring_is_away)
		return 0;
	for (n = 0; n < ahead.entries && hermon_cursor_ready(&ahead); n++)
		hermon_cursor_advance(&ahead);
	/* The caller may read those CQEs only after their owner bits. */
	dma_rmb();
	return n;
}

/* Copies @cqe to index @n of a ring, with the owner bit that belongs to that index. */
static void hermon_ib_copy_cqe(const struct hermon_cqe *cqe, const struct hermon_buf *buf, u32 n,
			       u32 entries, u32 stride)
{
	struct hermon_cqe *to = hermon_entry_at(buf, n, entries, stride);

	*to = *cqe;
	u8p_replace_bits(&to->owner_op, !!(n & entries), HERMON_ENTRY_OWNER);
}

/*
 * Switches to the new ring. For a kernel CQ, this is done by whichever reaches the RESIZE
 * CQE first: the poller, or hermon_ib_resize_cq().
 */
void hermon_ib_cq_swap_rings(struct hermon_ib_cq *cq)
{
	struct hermon_cursor *cqes = &cq->hw.cqes;

	lockdep_assert_held(&cq->lock);
	swap(cq->buf, cq->resize_buf);
	cqes->buf = &cq->buf->hw;
	cqes->entries = cq->resize_entries;
	cq->resize_entries = 0;
	if (!cq->user)
		hermon_cursor_seek(cqes, cqes->cons_index);
}

/*
 * Copies the unread CQEs to the new ring, and switches to it. The consumer index survives a
 * resize, and the RESIZE CQE uses up one index, so CQE n is copied to index n + 1. Returns
 * false if the HCA has written no RESIZE CQE.
 */
static bool hermon_ib_move_cqes(struct hermon_ib_cq *cq)
{
	struct hermon_cursor *cqes = &cq->hw.cqes;
	u32 end = cqes->cons_index + hermon_ib_count_cqes(cq), n;

	for (n = cqes->cons_index; n != end; n++) {
		const struct hermon_cqe *cqe = hermon_cursor_at(cqes, n);

		if ((cqe->owner_op & HERMON_CQE_OP) == HERMON_CQE_OP_RESIZE) {
			hermon_ib_cq_swap_rings(cq);
			hermon_cursor_advance(cqes);
			hermon_cq_update_ci(&cq->hw);
			return true;
		}
		hermon_ib_copy_cqe(cqe, &cq->resize_buf->hw, n + 1, cq->resize_entries,
				   cqes->stride);
	}
	return false;
}

/* Leaves in cq->resize_buf whichever ring is no longer needed. */
static int hermon_ib_switch_ring(struct hermon_ib_cq *cq, struct hermon_ib_buf *buf, u32 entries)
{
	bool fits, moved = true;
	int err;

	lockdep_assert_held(&cq->resize_lock);
	spin_lock_irq(&cq->lock);
	cq->resize_buf = buf;
	cq->resize_entries = entries;
	fits = cq->user || hermon_ib_count_cqes(cq) < entries;
	spin_unlock_irq(&cq->lock);

	err = fits ? hermon_cq_resize(&cq->hw, &buf->hw, entries) : -EINVAL;

	spin_lock_irq(&cq->lock);
	/* The provider moves a process's CQEs. A kernel poller may have switched rings. */
	if (!err && cq->user)
		hermon_ib_cq_swap_rings(cq);
	else if (!err && cq->resize_entries)
		moved = hermon_ib_move_cqes(cq);
	cq->resize_entries = 0;
	cq->ibcq.cqe = cq->hw.cqes.entries - 1;
	spin_unlock_irq(&cq->lock);

	/* The HCA may now be writing to the new ring, which is about to be freed. */
	if (!moved) {
		hermon_set_fatal_error(cq->hw.dev,
				       "MODIFY_CQ resized CQ %#x but wrote no RESIZE CQE",
				       cq->hw.queue.number);
		return -EIO;
	}
	return err;
}

int hermon_ib_resize_cq(struct ib_cq *ibcq, unsigned int cqe, struct ib_udata *udata)
{
	struct hermon_ib_cq *cq = to_hcq(ibcq);
	int entries = hermon_ib_cq_entries(cq->hw.dev, cqe), err = 0;
	struct mlx4_ib_resize_cq req = {};
	struct hermon_ib_buf *buf;

	if (entries < 0)
		return entries;
	if (cq->user) {
		err = ib_copy_validate_udata_in(udata, req, buf_addr);
		if (err)
			return err;
	}

	mutex_lock(&cq->resize_lock);
	if (entries == cq->hw.cqes.entries)
		goto unlock;
	/* The new ring is not filled here: its owner bits depend on the HCA's producer index. */
	buf = hermon_ib_get_cq_buf(cq, udata, req.buf_addr, entries);
	if (IS_ERR(buf)) {
		err = PTR_ERR(buf);
		goto unlock;
	}
	err = hermon_ib_switch_ring(cq, buf, entries);
	hermon_ib_buf_put(cq->hw.dev, cq->resize_buf);
	cq->resize_buf = NULL;
unlock:
	mutex_unlock(&cq->resize_lock);
	return err;
}

/* Allows or forbids the CQ's poller to use the QP. */
static void hermon_ib_cq_set_attached(struct hermon_ib_cq *cq, struct hermon_ib_qp *qp,
				      bool attached)
{
	struct hermon_qp_cqns *cqns = hermon_qp_cqns(&qp->hw);
	u32 cqn = attached ? cq->hw.queue.number : 0;

	lockdep_assert_held(&cq->lock);
	if (cq == qp->send_cq)
		WRITE_ONCE(cqns->send, cqn);
	if (cq == qp->recv_cq)
		WRITE_ONCE(cqns->recv, cqn);
}

/* For a kernel QP that is leaving RESET. */
void hermon_ib_cq_add_qp(struct hermon_ib_cq *cq, struct hermon_ib_qp *qp)
{
	spin_lock_irq(&cq->lock);
	hermon_ib_cq_set_attached(cq, qp, true);
	spin_unlock_irq(&cq->lock);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_cq_add_qp);

/*
 * For a kernel QP that has returned to RESET: removes its CQEs, and undoes
 * hermon_ib_cq_add_qp(). The HCA may be adding other QPs' CQEs meanwhile. So the CQEs that
 * stay are moved towards the producer, and the consumer index advances over the gap.
 */
void hermon_ib_cq_remove_qp(struct hermon_ib_cq *cq, struct hermon_ib_qp *qp)
{
	struct hermon_ib_srq *srq = qp->ibqp.srq ? to_hsrq(qp->ibqp.srq) : NULL;
	struct hermon_cursor *cqes = &cq->hw.cqes;
	u32 from, to;
	u64 wr_id;

	mutex_lock(&cq->resize_lock);
	spin_lock_irq(&cq->lock);
	cq->last_qpn = HERMON_NO_QPN;
	to = cqes->cons_index + hermon_ib_count_cqes(cq);
	for (from = to; from != cqes->cons_index;) {
		const struct hermon_cqe *cqe = hermon_cursor_at(cqes, --from);

		if ((be32_to_cpu(cqe->qpn) & HERMON_24BIT) == qp->hw.queue.number) {
			if (srq && !(cqe->owner_op & HERMON_CQE_SEND))
				hermon_ib_srq_free_wqe(srq, be16_to_cpu(cqe->wqe_index), &wr_id);
		} else if (--to != from) {
			hermon_ib_copy_cqe(cqe, cqes->buf, to, cqes->entries, cqes->stride);
		}
	}
	if (!cq->ring_is_away) {
		hermon_cursor_seek(cqes, to);
		hermon_cq_update_ci(&cq->hw);
	}
	hermon_ib_cq_forget_qp(cq, qp);

	hermon_ib_cq_set_attached(cq, qp, false);
	spin_unlock_irq(&cq->lock);
	mutex_unlock(&cq->resize_lock);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_cq_remove_qp);
