// SPDX-License-Identifier: GPL-2.0-only
/*
 * Posting the work requests of kernel consumers. Nothing here sleeps, allocates or runs a
 * command.
 *
 * The HCA prefetches send WQEs one WQEBB (64 bytes) at a time, and uses whatever it has
 * fetched unless the WQEBB starts with the stamp. So the first dword of each WQEBB is written
 * after the rest of that WQEBB, and the owner bit after the whole WQE.
 */
#include "ib/ah.h"
#include "ib/post.h"
#include "ib/post_sqp.h"
#include "ib/soft_wc.h"
#include "ib/verbs_mr.h"
#include "ib/verbs_srq.h"

/**
 * struct hermon_ib_wqe - a send WQE while it is being built
 * @ctrl: its control segment, with which it starts
 * @size: bytes so far
 * @op: the opcode, for the control segment
 * @flags: the flags, likewise
 * @size_bits: what the segment's size word has beside the size
 */
struct hermon_ib_wqe {
	struct hermon_ctrl_seg *ctrl;
	size_t size;
	__be32 op, flags, size_bits;
};

#define OP(name)	cpu_to_be32(HERMON_OP_##name)

static __always_inline void *hermon_ib_add_seg(struct hermon_ib_wqe *wqe, size_t size)
{
	void *seg = (void *)wqe->ctrl + wqe->size;

	wqe->size += size;
	return seg;
}

/* Appends a struct hermon_KIND_seg with that initializer. */
#define ADD_SEG(wqe, kind, ...)							\
	do {									\
		struct hermon_##kind##_seg *seg = hermon_ib_add_seg(wqe, sizeof(*seg));	\
										\
		*seg = (struct hermon_##kind##_seg) { __VA_ARGS__ };		\
	} while (0)

static __always_inline void hermon_ib_set_send_sge(struct hermon_data_seg *seg,
						   const struct ib_sge *sge)
{
	seg->lkey = cpu_to_be32(sge->lkey);
	seg->addr = cpu_to_be64(sge->addr);
	/* The length may overwrite a WQEBB's stamp, so the rest must be written first. */
	dma_wmb();
	/* A length of 0 would mean 2 GiB, so an empty SGE becomes an empty inline segment. */
	if (likely(sge->length))
		WRITE_ONCE(seg->len, cpu_to_be32(sge->length));
	else
		WRITE_ONCE(seg->len, cpu_to_be32(HERMON_SEG_INLINE));
}

/* From last to first, so that the segment that starts a WQEBB is the last written in it. */
static __always_inline void hermon_ib_add_data(struct hermon_ib_wqe *wqe,
					       const struct ib_send_wr *wr)
{
	const struct ib_sge *sges = wr->sg_list;
	struct hermon_data_seg *segs;
	size_t n = (u32)wr->num_sge;

	if (likely(n == 1)) {
		hermon_ib_set_send_sge(hermon_ib_add_seg(wqe, sizeof(*segs)), sges);
		return;
	}
	segs = hermon_ib_add_seg(wqe, n * sizeof(*segs));
	while (n--)
		hermon_ib_set_send_sge(&segs[n], &sges[n]);
}

static __always_inline void hermon_ib_add_raddr(struct hermon_ib_wqe *wqe, u64 addr, u32 rkey)
{
	ADD_SEG(wqe, raddr, cpu_to_be64(addr), cpu_to_be32(rkey));
}

static __always_inline void hermon_ib_add_atomic(struct hermon_ib_wqe *wqe,
						 const struct ib_atomic_wr *wr, __be32 op,
						 u64 swap_add, u64 compare)
{
	wqe->op = op;
	hermon_ib_add_raddr(wqe, wr->remote_addr, wr->rkey);
	ADD_SEG(wqe, atomic, cpu_to_be64(swap_add), cpu_to_be64(compare));
}

/* Consumers may change the region's iova after mapping it, so it is read only here. */
static __always_inline void hermon_ib_add_fast_reg(struct hermon_ib_wqe *wqe,
						   const struct ib_reg_wr *wr)
{
	struct hermon_fast_reg_seg *seg = hermon_ib_add_seg(wqe, sizeof(*seg));
	const struct ib_mr *mr = wr->mr;

	seg->rights = cpu_to_be32(hermon_ib_mpt_access(wr->access) << HERMON_WQE_ACCESS_SHIFT);
	seg->key = cpu_to_be32(wr->key);
	seg->page_list = cpu_to_be64(to_hmr(mr)->list_bus);
	seg->start = cpu_to_be64(mr->iova);
	seg->length = cpu_to_be64(mr->length);
	seg->offset = 0;
	seg->page_shift = cpu_to_be32(ilog2(mr->page_size));
	memset(seg->rsvd28, 0, sizeof(seg->rsvd28));
}

static __always_inline int hermon_ib_build_atomic(struct hermon_ib_qp *qp,
						  const struct ib_atomic_wr *wr,
						  struct hermon_ib_wqe *wqe)
{
	/* Only an RC QP's WQEs have room for an atomic, and only with one SGE. */
	if (qp->hw.service != HERMON_ST_RC || wr->wr.num_sge != 1)
		return -EINVAL;

	switch (wr->wr.opcode) {
	case IB_WR_ATOMIC_CMP_AND_SWP:
		hermon_ib_add_atomic(wqe, wr, OP(CMP_SWAP), wr->swap, wr->compare_add);
		return 0;
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		hermon_ib_add_atomic(wqe, wr, OP(FETCH_ADD), wr->compare_add, 0);
		return 0;
	case IB_WR_MASKED_ATOMIC_FETCH_AND_ADD:
		hermon_ib_add_atomic(wqe, wr, OP(MASKED_FETCH_ADD), wr->compare_add,
				     wr->compare_add_mask);
		return 0;
	case IB_WR_MASKED_ATOMIC_CMP_AND_SWP:
		hermon_ib_add_atomic(wqe, wr, OP(MASKED_CMP_SWAP), wr->swap, wr->compare_add);
		ADD_SEG(wqe, mask, cpu_to_be64(wr->swap_mask), cpu_to_be64(wr->compare_add_mask));
		return 0;
	default:
		return -EINVAL;
	}
}

static __always_inline int hermon_ib_build_other(struct hermon_ib_qp *qp,
						 const struct ib_send_wr *wr,
						 struct hermon_ib_wqe *wqe)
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
		hermon_ib_add_raddr(wqe, rdma_wr(wr)->remote_addr, rdma_wr(wr)->rkey);
		break;
	/* Without strong order, these two could overtake requests that still use the key. */
	case IB_WR_REG_MR:
		wqe->op = OP(FAST_REG);
		wqe->flags |= cpu_to_be32(HERMON_WQE_STRONG_ORDER);
		hermon_ib_add_fast_reg(wqe, reg_wr(wr));
		return 0;
	case IB_WR_LOCAL_INV:
		wqe->op = OP(LOCAL_INV);
		wqe->flags |= cpu_to_be32(HERMON_WQE_STRONG_ORDER);
		ADD_SEG(wqe, inv, .key = cpu_to_be32(wr->ex.invalidate_rkey));
		return 0;
	default:
		if (hermon_ib_build_atomic(qp, atomic_wr(wr), wqe))
			return -EINVAL;
	}
	hermon_ib_add_data(wqe, wr);
	return 0;
}

/* The three commonest opcodes have a branch each, so that their offsets are constants. */
static __always_inline int hermon_ib_build_connected(struct hermon_ib_qp *qp,
						     const struct ib_send_wr *wr,
						     struct hermon_ib_wqe *wqe)
{
	if (likely(wr->opcode == IB_WR_SEND)) {
		wqe->op = OP(SEND);
		hermon_ib_add_data(wqe, wr);
	} else if (wr->opcode == IB_WR_RDMA_WRITE) {
		wqe->op = OP(RDMA_WRITE);
		hermon_ib_add_raddr(wqe, rdma_wr(wr)->remote_addr, rdma_wr(wr)->rkey);
		hermon_ib_add_data(wqe, wr);
	} else if (wr->opcode == IB_WR_RDMA_READ) {
		wqe->op = OP(RDMA_READ);
		hermon_ib_add_raddr(wqe, rdma_wr(wr)->remote_addr, rdma_wr(wr)->rkey);
		hermon_ib_add_data(wqe, wr);
	} else {
		return hermon_ib_build_other(qp, wr, wqe);
	}
	return 0;
}

static __always_inline void hermon_ib_add_ud_seg(struct hermon_ib_wqe *wqe,
						 const struct ib_ud_wr *wr, bool roce)
{
	struct hermon_ud_seg *seg = hermon_ib_add_seg(wqe, sizeof(*seg));

	seg->av = to_hah(wr->ah)->av;
	seg->qpn = cpu_to_be32(wr->remote_qpn);
	seg->qkey = cpu_to_be32(wr->remote_qkey);
	seg->l2 = roce ? to_hah(wr->ah)->l2 : (struct hermon_ud_l2) {};
}

static __always_inline int hermon_ib_build_lso(struct hermon_ib_qp *qp, const struct ib_ud_wr *wr,
					       struct hermon_ib_wqe *wqe)
{
	size_t size = ALIGN(sizeof(struct hermon_lso_seg) + wr->hlen, HERMON_SEG_SIZE);
	size_t room = min_t(size_t, BIT(qp->hw.sq.wqe_shift),
			    FIELD_MAX(HERMON_WQE_SEGS) * HERMON_SEG_SIZE);
	struct hermon_lso_seg *seg = hermon_ib_add_seg(wqe, size);

	if (unlikely(wr->hlen < 0 || wqe->size + wr->wr.num_sge * HERMON_SEG_SIZE > room))
		return -EINVAL;
	/* A header that runs into the next WQEBB overwrites its stamp, which the HCA must know. */
	wqe->op = OP(LSO) | cpu_to_be32(size > HERMON_WQEBB_SIZE ? HERMON_WQE_BIG_LSO_HEADER : 0);
	memcpy(seg->header, wr->header, wr->hlen);
	hermon_ib_add_data(wqe, &wr->wr);
	/* mss_len overwrites a WQEBB's stamp, so the header and data must be written first. */
	dma_wmb();
	WRITE_ONCE(seg->mss_len, cpu_to_be32(FIELD_PREP(HERMON_LSO_MSS, wr->mss) | wr->hlen));
	return 0;
}

/*
 * ib_drain_sq() posts an empty RDMA write to any type of QP, after moving it to ERR. The HCA
 * flushes the WQE without executing it, so a send without segments stands in for it.
 */
static __always_inline int hermon_ib_build_drain(struct hermon_ib_qp *qp,
						 const struct ib_send_wr *wr,
						 struct hermon_ib_wqe *wqe)
{
	wqe->op = OP(SEND);
	return wr->opcode == IB_WR_RDMA_WRITE && READ_ONCE(qp->state) == IB_QPS_ERR ? 0 : -EINVAL;
}

static __always_inline int hermon_ib_build_ud(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
					      struct hermon_ib_wqe *wqe, bool roce)
{
	const struct ib_ud_wr *ud = ud_wr(wr);
	enum ib_wr_opcode opcode = wr->opcode;

	if (likely(opcode == IB_WR_SEND) || (opcode == IB_WR_LSO && !roce)) {
		wqe->op = OP(SEND);
	} else if (opcode == IB_WR_SEND_WITH_IMM) {
		wqe->op = OP(SEND_IMM);
		wqe->ctrl->imm = wr->ex.imm_data;
	} else {
		return hermon_ib_build_drain(qp, wr, wqe);
	}
	if ((wr->send_flags & IB_SEND_IP_CSUM) && !roce)
		wqe->flags |= cpu_to_be32(HERMON_WQE_IP_CSUM | HERMON_WQE_L4_CSUM);
	hermon_ib_add_ud_seg(wqe, ud, roce);
	if (opcode == IB_WR_LSO && !roce)
		return hermon_ib_build_lso(qp, ud, wqe);
	hermon_ib_add_data(wqe, wr);
	return 0;
}

static __always_inline int hermon_ib_build_datagram(struct hermon_ib_qp *qp,
						    const struct ib_send_wr *wr,
						    struct hermon_ib_wqe *wqe)
{
	return hermon_ib_build_ud(qp, wr, wqe, false);
}

/* LSO and checksums are for IPoIB, which does not run over RoCE. */
static __always_inline int hermon_ib_build_roce_datagram(struct hermon_ib_qp *qp,
							 const struct ib_send_wr *wr,
							 struct hermon_ib_wqe *wqe)
{
	return hermon_ib_build_ud(qp, wr, wqe, true);
}

/* Returns the segment's length dword, for hermon_ib_seal_inline() once its WQEBB is complete. */
static __be32 *hermon_ib_add_inline(struct hermon_ib_wqe *wqe, const void *data, size_t len)
{
	__be32 *head = hermon_ib_add_seg(wqe, ALIGN(sizeof(*head) + len, HERMON_SEG_SIZE));

	memcpy(head + 1, data, len);
	return head;
}

static void hermon_ib_seal_inline(__be32 *head, size_t len)
{
	/* The length may overwrite a WQEBB's stamp, so the rest must be written first. */
	dma_wmb();
	WRITE_ONCE(*head, cpu_to_be32(HERMON_SEG_INLINE | len));
}

/* For QP0 and QP1: the headers inline, the payload, and four inline bytes for the ICRC. */
static int hermon_ib_build_sqp(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
			       struct hermon_ib_wqe *wqe)
{
	/* An inline segment may not cross a WQEBB, and the control segment is in the first. */
	const size_t room = HERMON_WQEBB_SIZE - sizeof(*wqe->ctrl) - sizeof(__be32);
	struct hermon_ib_sqp_headers headers;
	__be32 *rest = NULL;
	struct hermon_ib_wqe tail;
	u32 icrc = 0;
	size_t first;
	int err;

	if (wr->opcode != IB_WR_SEND && wr->opcode != IB_WR_SEND_WITH_IMM)
		return hermon_ib_build_drain(qp, wr, wqe);
	err = hermon_ib_build_sqp_headers(qp, ud_wr(wr), &headers);
	if (err)
		return err;
	wqe->op = OP(SEND);
	wqe->flags = (wqe->flags & cpu_to_be32(HERMON_WQE_SIGNAL)) | cpu_to_be32(headers.wqe_flags);
	wqe->size_bits |= cpu_to_be32(headers.wqe_size);
	wqe->ctrl->imm = cpu_to_be32(headers.wqe_imm);

	first = min(headers.len, room);
	hermon_ib_seal_inline(hermon_ib_add_inline(wqe, headers.bytes, first), first);
	if (headers.len > first)
		rest = hermon_ib_add_inline(wqe, headers.bytes + first, headers.len - first);
	/* Write from the end backwards: the ICRC's segment, the data, and the headers' length. */
	tail = *wqe;
	hermon_ib_add_seg(&tail, wr->num_sge * sizeof(struct hermon_data_seg));
	hermon_ib_seal_inline(hermon_ib_add_inline(&tail, &icrc, sizeof(icrc)), sizeof(icrc));
	hermon_ib_add_data(wqe, wr);
	if (rest)
		hermon_ib_seal_inline(rest, headers.len - first);
	wqe->size = tail.size;
	return 0;
}

/* The value of the head at which the queue is full. */
static __always_inline u32 hermon_ib_wq_limit(const struct hermon_ib_wq *wq)
{
	/* Pairs with hermon_ib_retire(), which reads an entry's wr_id before it moves the tail. */
	return smp_load_acquire(&wq->tail) + wq->max_wr;
}

typedef int hermon_ib_build_fn(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
			       struct hermon_ib_wqe *wqe);

static __always_inline int hermon_ib_post_one(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
					      u32 n, hermon_ib_build_fn *build)
{
	struct hermon_ib_wq *sq = &qp->sq;
	struct hermon_ib_wq_entry *entry = hermon_ib_wq_entry(sq, n);
	struct hermon_ctrl_seg *ctrl = entry->wqe;
	struct hermon_ib_ctrl_bits bits = qp->ctrl_bits[wr->send_flags & HERMON_IB_SEND_FLAGS];
	struct hermon_ib_wqe wqe = { ctrl, sizeof(*ctrl), 0, bits.flags, bits.size };
	int err;

	lockdep_assert_held(&sq->lock);
	if (unlikely(n == hermon_ib_wq_limit(sq)))
		return -ENOMEM;
	if (unlikely((u32)wr->num_sge > sq->max_sge))
		return -EINVAL;
	entry->wr_id = wr->wr_id;
	ctrl->imm = 0;
	err = build(qp, wr, &wqe);
	if (unlikely(err))
		return err;

	/*
	 * Move the head before the owner bit is set, because the HCA may then complete the
	 * request without waiting for the doorbell. Pairs with hermon_ib_retire().
	 */
	smp_store_release(&sq->head, n + 1);
	ctrl->flags = wqe.flags;
	ctrl->size = wqe.size_bits | cpu_to_be32(wqe.size / HERMON_SEG_SIZE);
	/* The whole WQE must be written before the owner bit gives it to the HCA. */
	dma_wmb();
	WRITE_ONCE(ctrl->owner_op,
		   wqe.op | (n & qp->hw.sq.wqe_cnt ? cpu_to_be32(HERMON_WQE_OWNER) : 0));
	/*
	 * This request moves the HCA's prefetch window on by one WQE, which must be stamped.
	 * It is WQE n + headroom, which modulo the ring's size is n - max_wr.
	 */
	hermon_restamp_wqe(hermon_ib_wq_entry(sq, n - sq->max_wr)->wqe);
	return 0;
}

/* This is inlined once for each type of QP, so that the loop never tests the type. */
static __always_inline int hermon_ib_post_chain(struct hermon_ib_qp *qp,
						const struct ib_send_wr *wr,
						const struct ib_send_wr **bad_wr,
						hermon_ib_build_fn *build)
{
	struct hermon_ib_wq *sq = &qp->sq;
	unsigned long flags;
	u32 first, n;
	int err = 0;

	spin_lock_irqsave(&sq->lock, flags);
	if (unlikely(sq->stopped)) {
		err = hermon_ib_post_to_software(qp, wr, bad_wr);
		goto unlock;
	}
	first = sq->head;
	for (n = first; wr; wr = wr->next, n++) {
		err = hermon_ib_post_one(qp, wr, n, build);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	}
	/* writel() has the barrier that makes the owner bits visible first. */
	if (likely(n != first))
		writel(qp->doorbell_word, qp->doorbell);
unlock:
	spin_unlock_irqrestore(&sq->lock, flags);
	return err;
}

static noinline int hermon_ib_post_connected(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
					     const struct ib_send_wr **bad_wr)
{
	return hermon_ib_post_chain(qp, wr, bad_wr, hermon_ib_build_connected);
}

static noinline int hermon_ib_post_datagrams(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
					     const struct ib_send_wr **bad_wr)
{
	return hermon_ib_post_chain(qp, wr, bad_wr, hermon_ib_build_datagram);
}

static noinline int hermon_ib_post_roce_datagrams(struct hermon_ib_qp *qp,
						  const struct ib_send_wr *wr,
						  const struct ib_send_wr **bad_wr)
{
	return hermon_ib_post_chain(qp, wr, bad_wr, hermon_ib_build_roce_datagram);
}

static bool hermon_ib_is_for_roce_v2(const struct ib_send_wr *wr)
{
	const struct ib_gid_attr *gid;

	if (!wr || (wr->opcode != IB_WR_SEND && wr->opcode != IB_WR_SEND_WITH_IMM))
		return false;
	gid = ud_wr(wr)->ah->sgid_attr;
	return gid && hermon_ib_gid_version(gid) == HERMON_ROCE_V2;
}

/* The first request chooses between QP1 and its twin. The MAD layer posts no chains. */
static noinline int hermon_ib_post_sqp(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
				       const struct ib_send_wr **bad_wr)
{
	if (qp->gsi_v2 && hermon_ib_is_for_roce_v2(wr))
		qp = to_hqp(qp->gsi_v2);
	return hermon_ib_post_chain(qp, wr, bad_wr, hermon_ib_build_sqp);
}

int hermon_ib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			const struct ib_send_wr **bad_wr)
{
	struct hermon_ib_qp *qp = to_hqp(ibqp);

	if (qp->poster == HERMON_POST_DATAGRAMS)
		return hermon_ib_post_datagrams(qp, wr, bad_wr);
	if (likely(qp->poster == HERMON_POST_CONNECTED))
		return hermon_ib_post_connected(qp, wr, bad_wr);
	if (qp->poster == HERMON_POST_ROCE_DATAGRAMS)
		return hermon_ib_post_roce_datagrams(qp, wr, bad_wr);
	return hermon_ib_post_sqp(qp, wr, bad_wr);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_post_send);

static __always_inline void hermon_ib_set_recv_sge(struct hermon_data_seg *seg,
						   const struct ib_sge *sge)
{
	seg->len = cpu_to_be32(sge->length);
	seg->lkey = cpu_to_be32(sge->lkey);
	seg->addr = cpu_to_be64(sge->addr);
}

static __always_inline void hermon_ib_end_scatter(struct hermon_data_seg *seg)
{
	*seg = (struct hermon_data_seg) { .lkey = cpu_to_be32(HERMON_INVALID_LKEY) };
}

/*
 * Writes a receive WQE that has @room segments. Empty SGEs are left out, because the HCA may
 * take a length of 0 for 2 GiB.
 */
static __always_inline void hermon_ib_write_scatter(struct hermon_data_seg *segs, u32 room,
						    const struct ib_recv_wr *wr)
{
	const struct ib_sge *sge = wr->sg_list;
	struct hermon_data_seg *seg = segs;
	u32 left = wr->num_sge;

	if (likely(left == 1)) {
		if (unlikely(!sge->length)) {
			hermon_ib_end_scatter(seg);
			return;
		}
		hermon_ib_set_recv_sge(seg, sge);
		if (room > 1)
			hermon_ib_end_scatter(seg + 1);
		return;
	}
	for (; left; left--, sge++)
		if (likely(sge->length))
			hermon_ib_set_recv_sge(seg++, sge);
	if (seg < segs + room)
		hermon_ib_end_scatter(seg);
}

/* Receives have no MMIO doorbell. The HCA reads the doorbell record when a packet arrives. */
static __always_inline void hermon_ib_update_recv_db(struct hermon_db *db, u16 posted)
{
	/* The counter is the low 16 bits of a big-endian dword, whose high bits stay zero. */
	__be16 *count = db->cpu + sizeof(*count);

	/* The WQEs must be written before the counter that gives them to the HCA. */
	dma_wmb();
	WRITE_ONCE(*count, cpu_to_be16(posted));
}

static noinline int hermon_ib_refuse_recv(const struct ib_recv_wr *wr,
					  const struct ib_recv_wr **bad_wr, u32 max_sge)
{
	*bad_wr = wr;
	return (u32)wr->num_sge > max_sge ? -EINVAL : -ENOMEM;
}

int hermon_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr)
{
	struct hermon_ib_qp *qp = to_hqp(ibqp);
	struct hermon_ib_wq *rq = &qp->rq;
	unsigned long flags;
	u32 n;

	/* A QP with an SRQ has no receive queue, and no doorbell record. */
	if (unlikely(!qp->hw.rq.wqe_cnt)) {
		*bad_wr = wr;
		return -EINVAL;
	}
	spin_lock_irqsave(&rq->lock, flags);
	for (n = rq->head; wr; wr = wr->next, n++) {
		struct hermon_ib_wq_entry *entry = hermon_ib_wq_entry(rq, n);

		if (unlikely(n == hermon_ib_wq_limit(rq) || (u32)wr->num_sge > rq->max_sge))
			break;
		hermon_ib_write_scatter(entry->wqe, rq->max_sge, wr);
		entry->wr_id = wr->wr_id;
	}
	/* Pairs with hermon_ib_retire(), which reads only the wr_ids below the head. */
	smp_store_release(&rq->head, n);
	hermon_ib_update_recv_db(&qp->hw.db, n);
	if (unlikely(rq->stopped))
		hermon_ib_cq_schedule_flush(qp->recv_cq);
	spin_unlock_irqrestore(&rq->lock, flags);
	return likely(!wr) ? 0 : hermon_ib_refuse_recv(wr, bad_wr, rq->max_sge);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_post_recv);

int hermon_ib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			    const struct ib_recv_wr **bad_wr)
{
	struct hermon_ib_srq *srq = to_hsrq(ibsrq);
	unsigned long flags;

	spin_lock_irqsave(&srq->lock, flags);
	for (; wr; wr = wr->next) {
		struct hermon_ib_srq_entry *entry = srq->first_free;

		if (unlikely(!entry->next || (u32)wr->num_sge > srq->max_sge))
			break;
		hermon_ib_write_scatter((void *)(entry->wqe + 1), srq->max_sge, wr);
		entry->wr_id = wr->wr_id;
		srq->first_free = entry->next;
		entry->next = entry;
		srq->posted++;
	}
	hermon_ib_update_recv_db(&srq->hw.db, srq->posted);
	spin_unlock_irqrestore(&srq->lock, flags);
	return likely(!wr) ? 0 : hermon_ib_refuse_recv(wr, bad_wr, srq->max_sge);
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_post_srq_recv);
