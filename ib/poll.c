// SPDX-License-Identifier: GPL-2.0-only
/*
 * Polling and arming the CQs of kernel consumers. Nothing here sleeps, allocates or runs a
 * command. Each number in a CQE is checked before it is used as an index.
 */
#include <linux/if_vlan.h>

#include "core/trace.h"
#include "ib/poll.h"
#include "ib/soft_wc.h"
#include "ib/verbs_srq.h"

#define SENT(op)	(HERMON_CQE_SEND | HERMON_OP_##op)

enum { CQE_OTHER, CQE_SEND, CQE_RECV, CQE_ATOMIC };

/* What each CQE means. The index is the CQE's last byte, without the owner bit. */
static const struct hermon_ib_cqe_kind {
	u8 class, opcode;
	u16 flags;
} hermon_ib_cqe_kinds[HERMON_ENTRY_OWNER] = {
	[HERMON_RECV_WRITE_IMM]		= { CQE_RECV, IB_WC_RECV_RDMA_WITH_IMM, IB_WC_WITH_IMM },
	[HERMON_RECV_SEND]		= { CQE_RECV, IB_WC_RECV },
	[HERMON_RECV_SEND_IMM]		= { CQE_RECV, IB_WC_RECV, IB_WC_WITH_IMM },
	[HERMON_RECV_SEND_INV]		= { CQE_RECV, IB_WC_RECV, IB_WC_WITH_INVALIDATE },
	[SENT(SEND)]			= { CQE_SEND, IB_WC_SEND },
	[SENT(SEND_IMM)]		= { CQE_SEND, IB_WC_SEND, IB_WC_WITH_IMM },
	[SENT(SEND_INV)]		= { CQE_SEND, IB_WC_SEND },
	[SENT(LSO)]			= { CQE_SEND, IB_WC_LSO },
	[SENT(RDMA_WRITE)]		= { CQE_SEND, IB_WC_RDMA_WRITE },
	[SENT(RDMA_WRITE_IMM)]		= { CQE_SEND, IB_WC_RDMA_WRITE, IB_WC_WITH_IMM },
	[SENT(RDMA_READ)]		= { CQE_SEND, IB_WC_RDMA_READ },
	[SENT(FAST_REG)]		= { CQE_SEND, IB_WC_REG_MR },
	[SENT(LOCAL_INV)]		= { CQE_SEND, IB_WC_LOCAL_INV },
	[SENT(CMP_SWAP)]		= { CQE_ATOMIC, IB_WC_COMP_SWAP },
	[SENT(FETCH_ADD)]		= { CQE_ATOMIC, IB_WC_FETCH_ADD },
	[SENT(MASKED_CMP_SWAP)]		= { CQE_ATOMIC, IB_WC_MASKED_COMP_SWAP },
	[SENT(MASKED_FETCH_ADD)]	= { CQE_ATOMIC, IB_WC_MASKED_FETCH_ADD },
};

static enum ib_wc_status hermon_ib_syndrome_to_status(u8 syndrome)
{
	static const u8 statuses[] = {
		[HERMON_SYN_LOCAL_LENGTH]	= IB_WC_LOC_LEN_ERR,
		[HERMON_SYN_LOCAL_QP_OP]	= IB_WC_LOC_QP_OP_ERR,
		[HERMON_SYN_LOCAL_PROT]		= IB_WC_LOC_PROT_ERR,
		[HERMON_SYN_FLUSHED]		= IB_WC_WR_FLUSH_ERR,
		[HERMON_SYN_BIND]		= IB_WC_MW_BIND_ERR,
		[HERMON_SYN_BAD_RESPONSE]	= IB_WC_BAD_RESP_ERR,
		[HERMON_SYN_LOCAL_ACCESS]	= IB_WC_LOC_ACCESS_ERR,
		[HERMON_SYN_REMOTE_INVALID]	= IB_WC_REM_INV_REQ_ERR,
		[HERMON_SYN_REMOTE_ACCESS]	= IB_WC_REM_ACCESS_ERR,
		[HERMON_SYN_REMOTE_OP]		= IB_WC_REM_OP_ERR,
		[HERMON_SYN_RETRY_EXCEEDED]	= IB_WC_RETRY_EXC_ERR,
		[HERMON_SYN_RNR_EXCEEDED]	= IB_WC_RNR_RETRY_EXC_ERR,
		[HERMON_SYN_REMOTE_ABORT]	= IB_WC_REM_ABORT_ERR,
	};

	return syndrome < ARRAY_SIZE(statuses) && statuses[syndrome] ? statuses[syndrome] :
								       IB_WC_GENERAL_ERR;
}

/* Makes cq->last_qp the QP with this @qpn. Returns false if no such QP uses the CQ. */
static __always_inline bool hermon_ib_find_qp(struct hermon_ib_cq *cq, __be32 qpn)
{
	struct hermon_queue *queue;

	lockdep_assert_held(&cq->lock);
	if (likely(qpn == cq->last_qpn))
		return true;
	if (!hermon_qp_find_polled(cq->hw.dev, be32_to_cpu(qpn), cq->hw.queue.number, &queue))
		return false;
	cq->last_qpn = qpn;
	cq->last_qp = hermon_ib_queue_to_qp(queue);
	return true;
}

/* Sets the completion's qp and wr_id. Returns false if the CQE matches no request. */
static __always_inline bool hermon_ib_match_request(struct hermon_ib_cq *cq,
						    const struct hermon_cqe *cqe, bool send,
						    struct ib_wc *wc)
{
	struct hermon_ib_qp *qp;

	if (unlikely(!hermon_ib_find_qp(cq, cqe->qpn & cpu_to_be32(HERMON_24BIT))))
		return false;
	qp = cq->last_qp;
	if (unlikely((send ? qp->send_cq : qp->recv_cq) != cq))
		return false;
	wc->qp = &qp->ibqp;
	if (send)
		return hermon_ib_retire(&qp->sq, (u16)(be16_to_cpu(cqe->wqe_index) - qp->sq.tail),
					wc);
	if (qp->ibqp.srq)
		return hermon_ib_srq_free_wqe(to_hsrq(qp->ibqp.srq), be16_to_cpu(cqe->wqe_index),
					      &wc->wr_id);
	return hermon_ib_retire(&qp->rq, 0, wc);
}

static __always_inline bool hermon_ib_checksum_is_good(const struct hermon_cqe *cqe)
{
	u32 status = be32_to_cpu(cqe->ip_status);

	/* Older firmware has no L4_OK bit. It gives the sum instead, which must be all ones. */
	return (status & HERMON_CQE_L4_OK) ||
	       ((status & HERMON_CQE_IP_OK) && (status & (HERMON_CQE_TCP | HERMON_CQE_UDP)) &&
		cqe->checksum == cpu_to_be16(U16_MAX));
}

static __always_inline void hermon_ib_fill_roce_wc(const struct hermon_cqe *cqe, struct ib_wc *wc)
{
	wc->slid = 0;
	wc->pkey_index = 0;
	wc->sl = 0;
	wc->dlid_path_bits = 0;
	wc->vlan_id = U16_MAX;
	if (cqe->qpn & cpu_to_be32(HERMON_CQE_CTAG)) {
		u16 tag = be32_get_bits(cqe->sl_slid, HERMON_CQE_TAG);

		wc->sl = tag >> VLAN_PRIO_SHIFT;
		wc->vlan_id = tag & VLAN_VID_MASK;
	}
	memcpy(wc->smac, (const void *)cqe + HERMON_CQE_SMAC_OFFSET, ETH_ALEN);
	wc->wc_flags |= IB_WC_GRH | IB_WC_WITH_VLAN | IB_WC_WITH_SMAC;
}

static __always_inline void hermon_ib_fill_recv_wc(const struct hermon_ib_qp *qp,
						   const struct hermon_cqe *cqe, struct ib_wc *wc)
{
	u32 source = be32_to_cpu(cqe->source), sl_slid;

	if (wc->wc_flags & IB_WC_WITH_INVALIDATE)
		wc->ex.invalidate_rkey = be32_to_cpu(cqe->imm);
	else
		wc->ex.imm_data = cqe->imm;
	wc->src_qp = source & HERMON_24BIT;
	/* Every RoCE datagram has a GRH, so InfiniBand's usual packets pay nothing for the test. */
	if (source & HERMON_CQE_GRH) {
		if (hermon_ib_qp_is_roce(qp)) {
			hermon_ib_fill_roce_wc(cqe, wc);
			return;
		}
		wc->wc_flags |= IB_WC_GRH;
	}
	sl_slid = be32_to_cpu(cqe->sl_slid);
	wc->dlid_path_bits = FIELD_GET(HERMON_CQE_PATH_BITS, source);
	wc->slid = FIELD_GET(HERMON_CQE_SLID, sl_slid);
	wc->sl = FIELD_GET(HERMON_CQE_SL, sl_slid);
	wc->pkey_index = be32_get_bits(cqe->imm, HERMON_PKEY_INDEX);
	if (qp->hw.service == HERMON_ST_UD && hermon_ib_checksum_is_good(cqe))
		wc->wc_flags |= IB_WC_IP_CSUM_OK;
}

static __always_inline void hermon_ib_fill_wc(const struct hermon_ib_cqe_kind *kind, u32 len,
					      struct ib_wc *wc)
{
	wc->status = IB_WC_SUCCESS;
	wc->opcode = kind->opcode;
	wc->wc_flags = kind->flags;
	wc->byte_len = len;
}

/* For atomics, errors, the RESIZE CQE, and a CQE that has matched no request. */
static noinline bool hermon_ib_decode_rare_cqe(struct hermon_ib_cq *cq,
					       const struct hermon_cqe *cqe,
					       const struct hermon_ib_cqe_kind *kind,
					       struct ib_wc *wc)
{
	bool send = cqe->owner_op & HERMON_CQE_SEND;
	u8 op = cqe->owner_op & HERMON_CQE_OP;

	if (op == HERMON_CQE_OP_RESIZE && cq->resize_entries) {
		hermon_ib_cq_swap_rings(cq);
		return false;
	}
	if (op == HERMON_CQE_OP_RESIZE || kind->class == CQE_SEND || kind->class == CQE_RECV ||
	    !hermon_ib_match_request(cq, cqe, send, wc)) {
		hermon_warn_ratelimited(cq->hw.dev,
					"ignoring an unmatched CQE in CQ %#x: %32phN\n",
					cq->hw.queue.number, cqe);
		return false;
	}
	/* The HCA reports no length for an atomic. */
	hermon_ib_fill_wc(kind, kind->class == CQE_ATOMIC ? sizeof(u64) : 0, wc);
	if (kind->class == CQE_ATOMIC)
		return true;

	/* An unknown opcode is reported as an error too. */
	wc->status = op == HERMON_CQE_OP_ERROR ? hermon_ib_syndrome_to_status(cqe->syndrome) :
						 IB_WC_GENERAL_ERR;
	wc->vendor_err = cqe->vendor_error;
	trace_hermon_error_completion(cq->hw.dev, cq->hw.queue.number,
				      cq->last_qp->hw.queue.number, send, wc->status,
				      wc->vendor_err);
	return true;
}

/* Returns false if the CQE gives no work completion. */
static __always_inline bool hermon_ib_decode_cqe(struct hermon_ib_cq *cq,
						 const struct hermon_cqe *cqe, struct ib_wc *wc)
{
	unsigned long op = cqe->owner_op & (HERMON_CQE_SEND | HERMON_CQE_OP);
	const struct hermon_ib_cqe_kind *kind = &hermon_ib_cqe_kinds[op];

	if (kind->class == CQE_SEND && likely(hermon_ib_match_request(cq, cqe, true, wc))) {
		hermon_ib_fill_wc(kind, be32_to_cpu(cqe->len), wc);
		return true;
	}
	if (kind->class == CQE_RECV && likely(hermon_ib_match_request(cq, cqe, false, wc))) {
		hermon_ib_fill_wc(kind, be32_to_cpu(cqe->len), wc);
		hermon_ib_fill_recv_wc(to_hqp(wc->qp), cqe, wc);
		return true;
	}
	return hermon_ib_decode_rare_cqe(cq, cqe, kind, wc);
}

/* Returns the end of the completions that it has added from @next on. */
static __always_inline struct ib_wc *hermon_ib_poll_ring(struct hermon_ib_cq *cq,
							 struct ib_wc *next, struct ib_wc *end)
{
	struct hermon_cursor *cqes = &cq->hw.cqes;
	u32 first = cqes->cons_index;

	while (next < end && hermon_cursor_ready(cqes)) {
		const struct hermon_cqe *cqe = cqes->next;

		/* Read the rest of the CQE, and the data that it reports, after its owner bit. */
		dma_rmb();
		hermon_cursor_advance(cqes);
		if (likely(hermon_ib_decode_cqe(cq, cqe, next)))
			next++;
	}
	if (cqes->cons_index != first)
		hermon_cq_update_ci(&cq->hw);
	return next;
}

/* The one copy of that function which is not on the fast path. */
static noinline int hermon_ib_take_cqes(struct hermon_ib_cq *cq, int max, struct ib_wc *wc)
{
	return cq->ring_is_away ? 0 : hermon_ib_poll_ring(cq, wc, wc + max) - wc;
}

static noinline int hermon_ib_poll_with_software(struct hermon_ib_cq *cq, int max, struct ib_wc *wc)
{
	int n = hermon_ib_cq_take_backlog(cq, max, wc);

	n += hermon_ib_take_cqes(cq, max - n, wc + n);
	n += hermon_ib_cq_flush_lost(cq, max - n, wc + n);
	if (list_empty(&cq->backlog) && list_empty(&cq->lost_sqs) && list_empty(&cq->lost_rqs) &&
	    !READ_ONCE(cq->hw.dev->doorbells_off) && !cq->destroying)
		WRITE_ONCE(cq->in_software, false);
	return n;
}

int hermon_ib_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct hermon_ib_cq *cq = to_hcq(ibcq);
	unsigned long flags;
	int n;

	spin_lock_irqsave(&cq->lock, flags);
	if (unlikely(cq->in_software))
		n = hermon_ib_poll_with_software(cq, max, wc);
	else
		n = hermon_ib_poll_ring(cq, wc, wc + max) - wc;
	spin_unlock_irqrestore(&cq->lock, flags);
	return n;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_ib_poll_cq);

/*
 * Firmware has stopped, and the next one will start the ring at index 0. So this moves the CQEs
 * that have not been polled to the backlog. If memory runs out, the rest stay in the ring. Unlike
 * all else in this file, it sleeps.
 */
int hermon_ib_cq_save_cqes(struct hermon_ib_cq *cq)
{
	struct hermon_ib_soft_wc *soft = NULL;

	for (;;) {
		spin_lock_irq(&cq->lock);
		WRITE_ONCE(cq->in_software, true);
		if (soft && hermon_ib_take_cqes(cq, 1, &soft->wc))
			list_add_tail(&soft->link, &cq->backlog);
		else
			kfree(soft);
		cq->ring_is_away = cq->ring_is_away || !hermon_cursor_ready(&cq->hw.cqes);
		spin_unlock_irq(&cq->lock);
		if (cq->ring_is_away)
			return 0;
		soft = kmalloc(sizeof(*soft), GFP_NOIO | __GFP_HIGH);
		if (!soft)
			return -ENOMEM;
	}
}

static noinline void hermon_ib_arm_with_software(struct hermon_ib_cq *cq, bool solicited)
{
	if (!READ_ONCE(cq->destroying))
		hermon_cq_arm(&cq->hw, solicited);
	hermon_ib_cq_schedule_flush(cq);
}

int hermon_ib_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	bool solicited = (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED;
	struct hermon_ib_cq *cq = to_hcq(ibcq);

	if (unlikely(!hermon_cq_arm_unless(&cq->hw, solicited, &cq->in_software)))
		hermon_ib_arm_with_software(cq, solicited);
	/* No event is ever missed: arming a CQ that has unpolled CQEs raises one at once. */
	return 0;
}
