// SPDX-License-Identifier: GPL-2.0-only
/*
 * Posting work requests. Nothing here sleeps, allocates or gives a command.
 *
 * The card reads send slots ahead of time, a block at a time, and believes any
 * block that does not begin with the stamp. So the first dword of each block
 * is written after the rest of it, and the owner bit after everything.
 */
#include "ib/objects.h"

/* A WQE while it is being built. */
struct wqe {
	struct hermon_ctrl_seg *ctrl;
	size_t size;
	__be32 op, flags;
};

#define OP(name)	cpu_to_be32(HERMON_OP_##name)

static __always_inline void *add_seg(struct wqe *wqe, size_t size)
{
	void *seg = (void *)wqe->ctrl + wqe->size;

	wqe->size += size;
	return seg;
}

/* Appends a struct hermon_KIND_seg with that initializer. */
#define ADD_SEG(wqe, kind, ...)								\
	(*(struct hermon_##kind##_seg *)add_seg(wqe, sizeof(struct hermon_##kind##_seg)) =	\
		(struct hermon_##kind##_seg) { __VA_ARGS__ })

static __always_inline void write_gather(struct hermon_data_seg *seg, const struct ib_sge *sge)
{
	seg->lkey = cpu_to_be32(sge->lkey);
	seg->addr = cpu_to_be64(sge->addr);
	/* The rest of the block, before the dword that may be its stamp. */
	dma_wmb();
	/* Zero would mean 2 GiB. An empty inline segment means nothing. */
	if (likely(sge->length))
		WRITE_ONCE(seg->len, cpu_to_be32(sge->length));
	else
		WRITE_ONCE(seg->len, cpu_to_be32(HERMON_SEG_INLINE));
}

/* From last to first, so that the segment which begins a block is the last written in it. */
static __always_inline void add_data(struct wqe *wqe, const struct ib_send_wr *wr)
{
	const struct ib_sge *sges = wr->sg_list;
	struct hermon_data_seg *segs;
	size_t n = (u32)wr->num_sge;

	if (likely(n == 1)) {
		write_gather(add_seg(wqe, sizeof(*segs)), sges);
		return;
	}
	segs = add_seg(wqe, n * sizeof(*segs));
	while (n--)
		write_gather(&segs[n], &sges[n]);
}

static __always_inline void add_remote(struct wqe *wqe, u64 addr, u32 rkey)
{
	ADD_SEG(wqe, raddr, cpu_to_be64(addr), cpu_to_be32(rkey));
}

static __always_inline void add_atomic(struct wqe *wqe, const struct ib_atomic_wr *wr, __be32 op,
				       u64 swap_add, u64 compare)
{
	wqe->op = op;
	add_remote(wqe, wr->remote_addr, wr->rkey);
	ADD_SEG(wqe, atomic, cpu_to_be64(swap_add), cpu_to_be64(compare));
}

/* Consumers may change the region's iova after mapping it, so it is read only here. */
static __always_inline void add_fast_reg(struct wqe *wqe, const struct ib_reg_wr *wr)
{
	struct hermon_fast_reg_seg *seg = add_seg(wqe, sizeof(*seg));
	const struct ib_mr *mr = wr->mr;

	seg->rights = cpu_to_be32(hermon_rights(wr->access) << HERMON_WQE_ACCESS_SHIFT);
	seg->key = cpu_to_be32(wr->key);
	seg->page_list = cpu_to_be64(to_hmr(mr)->list_bus);
	seg->start = cpu_to_be64(mr->iova);
	seg->length = cpu_to_be64(mr->length);
	seg->offset = 0;
	seg->page_shift = cpu_to_be32(ilog2(mr->page_size));
	memset(seg->rsvd28, 0, sizeof(seg->rsvd28));
}

static __always_inline int build_atomic(struct hermon_qp *qp, const struct ib_atomic_wr *wr,
					struct wqe *wqe)
{
	/* Slots are sized for no more. */
	if (qp->service != HERMON_ST_RC || wr->wr.num_sge != 1)
		return -EINVAL;

	switch (wr->wr.opcode) {
	case IB_WR_ATOMIC_CMP_AND_SWP:
		add_atomic(wqe, wr, OP(CMP_SWAP), wr->swap, wr->compare_add);
		return 0;
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		add_atomic(wqe, wr, OP(FETCH_ADD), wr->compare_add, 0);
		return 0;
	case IB_WR_MASKED_ATOMIC_FETCH_AND_ADD:
		add_atomic(wqe, wr, OP(MASKED_FETCH_ADD), wr->compare_add,
			   wr->compare_add_mask);
		return 0;
	case IB_WR_MASKED_ATOMIC_CMP_AND_SWP:
		add_atomic(wqe, wr, OP(MASKED_CMP_SWAP), wr->swap, wr->compare_add);
		ADD_SEG(wqe, mask, cpu_to_be64(wr->swap_mask), cpu_to_be64(wr->compare_add_mask));
		return 0;
	default:
		return -EINVAL;
	}
}

static __always_inline int build_other(struct hermon_qp *qp, const struct ib_send_wr *wr,
				       struct wqe *wqe)
{
	switch (wr->opcode) {
	case IB_WR_SEND_WITH_IMM:
		wqe->op = OP(SEND_IMM);
		wqe->ctrl->imm = wr->ex.imm_data;
		break;
	case IB_WR_SEND_WITH_INV:
		wqe->op = OP(SEND_INV);
		wqe->ctrl->imm = cpu_to_be32(wr->ex.invalidate_rkey);
		break;
	case IB_WR_RDMA_WRITE_WITH_IMM:
		wqe->op = OP(RDMA_WRITE_IMM);
		wqe->ctrl->imm = wr->ex.imm_data;
		add_remote(wqe, rdma_wr(wr)->remote_addr, rdma_wr(wr)->rkey);
		break;
	/* Without strong order, these two could overtake requests that still use the key. */
	case IB_WR_REG_MR:
		wqe->op = OP(FAST_REG);
		wqe->flags |= cpu_to_be32(HERMON_WQE_STRONG_ORDER);
		add_fast_reg(wqe, reg_wr(wr));
		return 0;
	case IB_WR_LOCAL_INV:
		wqe->op = OP(LOCAL_INV);
		wqe->flags |= cpu_to_be32(HERMON_WQE_STRONG_ORDER);
		ADD_SEG(wqe, inv, .key = cpu_to_be32(wr->ex.invalidate_rkey));
		return 0;
	default:
		if (build_atomic(qp, atomic_wr(wr), wqe))
			return -EINVAL;
	}
	add_data(wqe, wr);
	return 0;
}

/* The commonest three come first, each with a size that is known when it has one buffer. */
static __always_inline int build_connected(struct hermon_qp *qp, const struct ib_send_wr *wr,
					   struct wqe *wqe)
{
	if (likely(wr->opcode == IB_WR_SEND)) {
		wqe->op = OP(SEND);
		add_data(wqe, wr);
	} else if (wr->opcode == IB_WR_RDMA_WRITE) {
		wqe->op = OP(RDMA_WRITE);
		add_remote(wqe, rdma_wr(wr)->remote_addr, rdma_wr(wr)->rkey);
		add_data(wqe, wr);
	} else if (wr->opcode == IB_WR_RDMA_READ) {
		wqe->op = OP(RDMA_READ);
		add_remote(wqe, rdma_wr(wr)->remote_addr, rdma_wr(wr)->rkey);
		add_data(wqe, wr);
	} else {
		return build_other(qp, wr, wqe);
	}
	return 0;
}

static __always_inline void add_address(struct wqe *wqe, const struct ib_ud_wr *wr)
{
	struct hermon_ud_seg *seg = add_seg(wqe, sizeof(*seg));

	seg->av = to_hah(wr->ah)->av;
	seg->qpn = cpu_to_be32(wr->remote_qpn);
	seg->qkey = cpu_to_be32(wr->remote_qkey);
	memset(seg->rsvd28, 0, sizeof(seg->rsvd28));
}

static __always_inline int build_lso(struct hermon_qp *qp, const struct ib_ud_wr *wr,
				     struct wqe *wqe)
{
	size_t size = ALIGN(sizeof(struct hermon_lso_seg) + wr->hlen, HERMON_SEG_SIZE);
	size_t room = min_t(size_t, BIT(qp->sq.shift),
			    FIELD_MAX(HERMON_WQE_SEGS) * HERMON_SEG_SIZE);
	struct hermon_lso_seg *seg = add_seg(wqe, size);

	if (unlikely(wr->hlen < 0 || wqe->size + wr->wr.num_sge * HERMON_SEG_SIZE > room))
		return -EINVAL;
	/* A header that runs into the next block cannot keep its stamp, so the card is warned. */
	wqe->op = OP(LSO) | cpu_to_be32(size > HERMON_WQEBB_SIZE ? HERMON_WQE_BIG_LSO_HEADER : 0);
	memcpy(seg->header, wr->header, wr->hlen);
	add_data(wqe, &wr->wr);
	/* This segment begins a block: the header and data first. */
	dma_wmb();
	WRITE_ONCE(seg->mss_len, cpu_to_be32(FIELD_PREP(HERMON_LSO_MSS, wr->mss) | wr->hlen));
	return 0;
}

/* The core drains any send queue with an empty RDMA write, which is flushed unread. */
static __always_inline int build_drain(struct hermon_qp *qp, const struct ib_send_wr *wr,
				       struct wqe *wqe)
{
	wqe->op = OP(SEND);
	return wr->opcode == IB_WR_RDMA_WRITE && READ_ONCE(qp->state) == IB_QPS_ERR ? 0 : -EINVAL;
}

static __always_inline int build_datagram(struct hermon_qp *qp, const struct ib_send_wr *wr,
					  struct wqe *wqe)
{
	const struct ib_ud_wr *ud = ud_wr(wr);
	enum ib_wr_opcode opcode = wr->opcode;

	if (likely(opcode == IB_WR_SEND) || opcode == IB_WR_LSO) {
		wqe->op = OP(SEND);
	} else if (opcode == IB_WR_SEND_WITH_IMM) {
		wqe->op = OP(SEND_IMM);
		wqe->ctrl->imm = wr->ex.imm_data;
	} else {
		return build_drain(qp, wr, wqe);
	}
	if (wr->send_flags & IB_SEND_IP_CSUM)
		wqe->flags |= cpu_to_be32(HERMON_WQE_IP_CSUM | HERMON_WQE_L4_CSUM);
	add_address(wqe, ud);
	if (opcode == IB_WR_LSO)
		return build_lso(qp, ud, wqe);
	add_data(wqe, wr);
	return 0;
}

/* Returns the dword that heads the segment. The caller writes it, once its block is whole. */
static __be32 *add_inline(struct wqe *wqe, const void *data, size_t len)
{
	__be32 *head = add_seg(wqe, ALIGN(sizeof(*head) + len, HERMON_SEG_SIZE));

	memcpy(head + 1, data, len);
	return head;
}

static void seal_inline(__be32 *head, size_t len)
{
	/* The rest of the block, before the dword that may be its stamp. */
	dma_wmb();
	WRITE_ONCE(*head, cpu_to_be32(HERMON_SEG_INLINE | len));
}

/* Headers, payload, and four inline bytes that the card replaces with the ICRC. */
static int build_special(struct hermon_qp *qp, const struct ib_send_wr *wr, struct wqe *wqe)
{
	/* An inline segment may not leave its block, which the control segment began. */
	const size_t room = HERMON_WQEBB_SIZE - sizeof(*wqe->ctrl) - sizeof(__be32);
	struct hermon_special special;
	__be32 *rest = NULL;
	struct wqe tail;
	u32 icrc = 0;
	size_t first;
	int err;

	if (wr->opcode != IB_WR_SEND && wr->opcode != IB_WR_SEND_WITH_IMM)
		return build_drain(qp, wr, wqe);
	/* A refusal reaches whoever sent the MAD, and ends the MAD layer's retries. */
	if (hermon_is_dead(to_hdev(qp->ibqp.device)))
		return -EIO;
	err = hermon_special_headers(qp, ud_wr(wr), &special);
	if (err)
		return err;
	wqe->op = OP(SEND);
	wqe->flags = (wqe->flags & cpu_to_be32(HERMON_WQE_SIGNAL)) | cpu_to_be32(special.flags);
	wqe->ctrl->imm = be32_encode_bits(special.dlid, HERMON_WQE_MLX_DLID);

	first = min(special.len, room);
	seal_inline(add_inline(wqe, special.headers, first), first);
	if (special.len > first)
		rest = add_inline(wqe, special.headers + first, special.len - first);
	tail = *wqe;
	add_seg(&tail, wr->num_sge * sizeof(struct hermon_data_seg));
	seal_inline(add_inline(&tail, &icrc, sizeof(icrc)), sizeof(icrc));
	add_data(wqe, wr);
	if (rest)
		seal_inline(rest, special.len - first);
	wqe->size = tail.size;
	return 0;
}

/* Stamps each later block that the slot's last WQE reached into. Few reach past the second. */
static __always_inline void restamp(void *wqe)
{
	u32 used = be32_get_bits(((struct hermon_ctrl_seg *)wqe)->size, HERMON_WQE_SEGS), at;

	if (used * HERMON_SEG_SIZE > HERMON_WQEBB_SIZE)
		*(__be32 *)(wqe + HERMON_WQEBB_SIZE) = cpu_to_be32(HERMON_SQ_STAMP);
	for (at = 2 * HERMON_WQEBB_SIZE; unlikely(at < used * HERMON_SEG_SIZE);
	     at += HERMON_WQEBB_SIZE)
		*(__be32 *)(wqe + at) = cpu_to_be32(HERMON_SQ_STAMP);
}

/* The number of the first request that there is no room for. */
static __always_inline u32 end_of_room(const struct hermon_wq *wq)
{
	/* Pairs with the poller, which reads a slot's wr_id before it moves the tail past it. */
	return smp_load_acquire(&wq->tail) + wq->max_wrs;
}

/* A dead card completes nothing, so have the CQ flush what has just been posted. */
static __always_inline bool flush_if_dead(struct hermon_qp *qp, struct hermon_cq *cq)
{
	struct hermon_dev *dev = to_hdev(qp->ibqp.device);

	if (!hermon_is_dead(dev))
		return false;
	queue_work(dev->wq, &cq->flush_work);
	return true;
}

typedef int build_fn(struct hermon_qp *qp, const struct ib_send_wr *wr, struct wqe *wqe);

static __always_inline int post_one(struct hermon_qp *qp, const struct ib_send_wr *wr, u32 n,
				    build_fn *build)
{
	struct hermon_wq *sq = &qp->sq;
	struct hermon_slot *slot = hermon_slot(sq, n);
	struct hermon_ctrl_seg *ctrl = slot->wqe;
	struct hermon_control control = qp->controls[wr->send_flags & HERMON_SEND_FLAGS];
	struct wqe wqe = { ctrl, sizeof(*ctrl), .flags = control.flags };
	int err;

	if (unlikely(n == end_of_room(sq)))
		return -ENOMEM;
	if (unlikely((u32)wr->num_sge > sq->max_sge))
		return -EINVAL;
	slot->wr_id = wr->wr_id;
	ctrl->imm = 0;
	err = build(qp, wr, &wqe);
	if (unlikely(err))
		return err;

	/* The card may complete the request before the doorbell. Pairs with the poller. */
	smp_store_release(&sq->head, n + 1);
	ctrl->flags = wqe.flags;
	ctrl->size = control.size | cpu_to_be32(wqe.size / HERMON_SEG_SIZE);
	/* The whole WQE, before the owner bit that gives it away. */
	dma_wmb();
	WRITE_ONCE(ctrl->owner_op, wqe.op | (n & sq->wqes ? cpu_to_be32(HERMON_WQE_OWNER) : 0));
	/* One more slot is about to come within the card's reach. */
	restamp(hermon_slot(sq, n - sq->max_wrs)->wqe);
	return 0;
}

/* Instantiated once for each kind of QP, so that the loop asks nothing about the kind. */
static __always_inline int post_chain(struct hermon_qp *qp, const struct ib_send_wr *wr,
				      const struct ib_send_wr **bad_wr, build_fn *build)
{
	struct hermon_wq *sq = &qp->sq;
	unsigned long flags;
	u32 first, n;
	int err = 0;

	spin_lock_irqsave(&sq->lock, flags);
	first = sq->head;
	for (n = first; wr; wr = wr->next, n++) {
		err = post_one(qp, wr, n, build);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	}
	/* A dead card may be in reset. The write has the barrier that puts the owner bits first. */
	if (!flush_if_dead(qp, qp->send_cq) && likely(n != first))
		writel(qp->doorbell_word, qp->doorbell);
	spin_unlock_irqrestore(&sq->lock, flags);
	return err;
}

static noinline int post_connected(struct hermon_qp *qp, const struct ib_send_wr *wr,
				   const struct ib_send_wr **bad_wr)
{
	return post_chain(qp, wr, bad_wr, build_connected);
}

static noinline int post_datagrams(struct hermon_qp *qp, const struct ib_send_wr *wr,
				   const struct ib_send_wr **bad_wr)
{
	return post_chain(qp, wr, bad_wr, build_datagram);
}

static noinline int post_special(struct hermon_qp *qp, const struct ib_send_wr *wr,
				 const struct ib_send_wr **bad_wr)
{
	return post_chain(qp, wr, bad_wr, build_special);
}

int hermon_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	struct hermon_qp *qp = to_hqp(ibqp);

	if (qp->service == HERMON_ST_UD)
		return post_datagrams(qp, wr, bad_wr);
	if (unlikely(qp->service == HERMON_ST_MLX))
		return post_special(qp, wr, bad_wr);
	return post_connected(qp, wr, bad_wr);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_post_send);

static __always_inline void add_buffer(struct hermon_data_seg *seg, const struct ib_sge *sge)
{
	seg->len = cpu_to_be32(sge->length);
	seg->lkey = cpu_to_be32(sge->lkey);
	seg->addr = cpu_to_be64(sge->addr);
}

static __always_inline void end_list(struct hermon_data_seg *seg)
{
	*seg = (struct hermon_data_seg) { .lkey = cpu_to_be32(HERMON_INVALID_LKEY) };
}

/* Empty buffers are left out, since the card may take their length for 2 GiB. */
static __always_inline void write_scatter(struct hermon_data_seg *segs, u32 room,
					  const struct ib_recv_wr *wr)
{
	const struct ib_sge *sge = wr->sg_list;
	struct hermon_data_seg *seg = segs;
	u32 left = wr->num_sge;

	if (likely(left == 1)) {
		if (unlikely(!sge->length)) {
			end_list(seg);
			return;
		}
		add_buffer(seg, sge);
		if (room > 1)
			end_list(seg + 1);
		return;
	}
	for (; left; left--, sge++)
		if (likely(sge->length))
			add_buffer(seg++, sge);
	if (seg < segs + room)
		end_list(seg);
}

/* No doorbell: the card reads the record when a packet needs a buffer. */
static __always_inline void count_posted(struct hermon_record *record, u16 posted)
{
	/* The upper half of the record stays zero. */
	__be16 *count = record->cpu + sizeof(*count);

	/* The WQEs, before the count that shows them. */
	dma_wmb();
	WRITE_ONCE(*count, cpu_to_be16(posted));
}

static noinline int refuse(const struct ib_recv_wr *wr, const struct ib_recv_wr **bad_wr,
			   u32 max_sge)
{
	*bad_wr = wr;
	return (u32)wr->num_sge > max_sge ? -EINVAL : -ENOMEM;
}

int hermon_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	struct hermon_qp *qp = to_hqp(ibqp);
	struct hermon_wq *rq = &qp->rq;
	unsigned long flags;
	u32 n;

	/* A QP with an SRQ has no room here, and no record. */
	if (unlikely(!rq->wqes)) {
		*bad_wr = wr;
		return -EINVAL;
	}
	spin_lock_irqsave(&rq->lock, flags);
	for (n = rq->head; wr; wr = wr->next, n++) {
		struct hermon_slot *slot = hermon_slot(rq, n);

		if (unlikely(n == end_of_room(rq) || (u32)wr->num_sge > rq->max_sge))
			break;
		write_scatter(slot->wqe, rq->max_sge, wr);
		slot->wr_id = wr->wr_id;
	}
	/* Pairs with the poller, which trusts only the wr_ids below the head. */
	smp_store_release(&rq->head, n);
	count_posted(&qp->record, n);
	flush_if_dead(qp, qp->recv_cq);
	spin_unlock_irqrestore(&rq->lock, flags);
	return likely(!wr) ? 0 : refuse(wr, bad_wr, rq->max_sge);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_post_recv);

int hermon_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	struct hermon_srq *srq = to_hsrq(ibsrq);
	unsigned long flags;

	spin_lock_irqsave(&srq->lock, flags);
	for (; wr; wr = wr->next) {
		struct hermon_srq_slot *slot = srq->first_free;

		if (unlikely(!slot->next || (u32)wr->num_sge > srq->max_sge))
			break;
		write_scatter((void *)(slot->wqe + 1), srq->max_sge, wr);
		slot->wr_id = wr->wr_id;
		srq->first_free = slot->next;
		slot->next = slot;
		srq->posted++;
	}
	count_posted(&srq->record, srq->posted);
	spin_unlock_irqrestore(&srq->lock, flags);
	return likely(!wr) ? 0 : refuse(wr, bad_wr, srq->max_sge);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_post_srq_recv);
