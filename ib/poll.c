// SPDX-License-Identifier: GPL-2.0-only
/*
 * Polling and arming kernel CQs. Nothing here sleeps, allocates or gives a
 * command. A CQE is checked before any of it is used as an index.
 */
#include "ib/objects.h"
#include "core/trace.h"

#define SENT(op)	(HERMON_CQE_SEND | HERMON_OP_##op)

enum { CQE_OTHER, CQE_SEND, CQE_RECV, CQE_ATOMIC };

/* By a CQE's last byte, less the owner bit. */
static const struct cqe_kind {
	u8 class, opcode;
	u16 flags;
} cqe_kinds[HERMON_ENTRY_OWNER] = {
	[HERMON_RECV_WRITE_IMM]		= { CQE_RECV, IB_WC_RECV_RDMA_WITH_IMM, IB_WC_WITH_IMM },
	[HERMON_RECV_SEND]		= { CQE_RECV, IB_WC_RECV },
	[HERMON_RECV_SEND_IMM]		= { CQE_RECV, IB_WC_RECV, IB_WC_WITH_IMM },
	[HERMON_RECV_SEND_INV]		= { CQE_RECV, IB_WC_RECV, IB_WC_WITH_INVALIDATE },
	[SENT(SEND)]			= { CQE_SEND, IB_WC_SEND },
	[SENT(SEND_IMM)]		= { CQE_SEND, IB_WC_SEND, IB_WC_WITH_IMM },
	[SENT(SEND_INV)]		= { CQE_SEND, IB_WC_SEND },
	[SENT(LSO)]			= { CQE_SEND, IB_WC_LSO },
	[SENT(RDMA_WRITE)]			= { CQE_SEND, IB_WC_RDMA_WRITE },
	[SENT(RDMA_WRITE_IMM)]		= { CQE_SEND, IB_WC_RDMA_WRITE, IB_WC_WITH_IMM },
	[SENT(RDMA_READ)]			= { CQE_SEND, IB_WC_RDMA_READ },
	[SENT(FAST_REG)]		= { CQE_SEND, IB_WC_REG_MR },
	[SENT(LOCAL_INV)]		= { CQE_SEND, IB_WC_LOCAL_INV },
	[SENT(CMP_SWAP)]		= { CQE_ATOMIC, IB_WC_COMP_SWAP },
	[SENT(FETCH_ADD)]		= { CQE_ATOMIC, IB_WC_FETCH_ADD },
	[SENT(MASKED_CMP_SWAP)]		= { CQE_ATOMIC, IB_WC_MASKED_COMP_SWAP },
	[SENT(MASKED_FETCH_ADD)]	= { CQE_ATOMIC, IB_WC_MASKED_FETCH_ADD },
};

static enum ib_wc_status error_status(u8 syndrome)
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

/*
 * A false CQE can name any QP, also one that is being freed. So the QP is touched only
 * if it is attached to this CQ: it cannot detach, or be freed, without the CQ's lock.
 */
static __always_inline bool find_qp(struct hermon_cq *cq, __be32 qpn)
{
	u32 number = be32_to_cpu(qpn), n = number % HERMON_LEAF_SIZE, cqn = cq->queue.number;
	struct hermon_leaf *leaf;

	if (likely(qpn == cq->last_qpn))
		return true;
	leaf = hermon_pool_leaf(&to_hdev(cq->ibcq.device)->qps, number);
	if (unlikely(!leaf || (READ_ONCE(leaf->pollers[n].send_cqn) != cqn &&
			       READ_ONCE(leaf->pollers[n].recv_cqn) != cqn)))
		return false;
	cq->last_qpn = qpn;
	cq->last_qp = container_of(rcu_dereference_raw(leaf->queues[n]), struct hermon_qp, queue);
	return true;
}

/* Completes a request, and with it the @skipped before it, which were not signalled. */
static __always_inline bool retire(struct hermon_wq *wq, u32 skipped, struct ib_wc *wc)
{
	u32 tail = wq->tail;

	/* Pairs with the poster, which fills a slot's wr_id before it moves the head past it. */
	if (unlikely(skipped >= smp_load_acquire(&wq->head) - tail))
		return false;
	wc->wr_id = hermon_slot(wq, tail + skipped)->wr_id;
	/* Pairs with end_of_room(): the slot may be used again from here on. */
	smp_store_release(&wq->tail, tail + skipped + 1);
	return true;
}

/* Sets the completion's QP and id. False if the CQE matches no request. */
static __always_inline bool claim(struct hermon_cq *cq, const struct hermon_cqe *cqe, bool send,
				  struct ib_wc *wc)
{
	struct hermon_qp *qp;

	if (unlikely(!find_qp(cq, cqe->qpn & cpu_to_be32(HERMON_24BIT))))
		return false;
	qp = cq->last_qp;
	if (unlikely((send ? qp->send_cq : qp->recv_cq) != cq))
		return false;
	wc->qp = &qp->ibqp;
	if (send)
		return retire(&qp->sq, (u16)(be16_to_cpu(cqe->wqe_index) - qp->sq.tail), wc);
	if (qp->ibqp.srq)
		return hermon_srq_release(to_hsrq(qp->ibqp.srq), be16_to_cpu(cqe->wqe_index),
					  &wc->wr_id);
	return retire(&qp->rq, 0, wc);
}

static __always_inline bool checksum_is_good(const struct hermon_cqe *cqe)
{
	u32 status = be32_to_cpu(cqe->ip_status);

	/* Older firmware has no bit for it, and gives the sum. */
	return (status & HERMON_CQE_L4_OK) ||
	       ((status & HERMON_CQE_IP_OK) && (status & (HERMON_CQE_TCP | HERMON_CQE_UDP)) &&
		cqe->checksum == cpu_to_be16(U16_MAX));
}

static __always_inline void describe_receive(const struct hermon_qp *qp,
					     const struct hermon_cqe *cqe, struct ib_wc *wc)
{
	u32 source = be32_to_cpu(cqe->source), sl_slid = be32_to_cpu(cqe->sl_slid);

	if (wc->wc_flags & IB_WC_WITH_INVALIDATE)
		wc->ex.invalidate_rkey = be32_to_cpu(cqe->imm);
	else
		wc->ex.imm_data = cqe->imm;
	wc->src_qp = source & HERMON_24BIT;
	wc->dlid_path_bits = FIELD_GET(HERMON_CQE_PATH_BITS, source);
	wc->slid = FIELD_GET(HERMON_CQE_SLID, sl_slid);
	wc->sl = FIELD_GET(HERMON_CQE_SL, sl_slid);
	wc->pkey_index = be32_get_bits(cqe->imm, HERMON_PKEY_INDEX);
	if (source & HERMON_CQE_GRH)
		wc->wc_flags |= IB_WC_GRH;
	if (qp->service == HERMON_ST_UD && checksum_is_good(cqe))
		wc->wc_flags |= IB_WC_IP_CSUM_OK;
}

static __always_inline void describe(const struct cqe_kind *kind, u32 len, struct ib_wc *wc)
{
	wc->status = IB_WC_SUCCESS;
	wc->opcode = kind->opcode;
	wc->wc_flags = kind->flags;
	wc->byte_len = len;
}

/* Atomics, errors, the end of a resized ring, and whatever has matched no request. */
static noinline bool decode_rare(struct hermon_cq *cq, const struct hermon_cqe *cqe,
				 const struct cqe_kind *kind, struct ib_wc *wc)
{
	bool send = cqe->owner_op & HERMON_CQE_SEND;
	u8 op = cqe->owner_op & HERMON_CQE_OP;

	if (op == HERMON_CQE_OP_RESIZE && cq->new_entries) {
		hermon_cq_swap_rings(cq);
		return false;
	}
	if (op == HERMON_CQE_OP_RESIZE || kind->class == CQE_SEND || kind->class == CQE_RECV ||
	    !claim(cq, cqe, send, wc)) {
		hermon_warn(to_hdev(cq->ibcq.device), "ignoring a stray entry in CQ %#x: %32phN\n",
			    cq->queue.number, cqe);
		return false;
	}
	/* The card reports no length for an atomic. */
	describe(kind, kind->class == CQE_ATOMIC ? sizeof(u64) : 0, wc);
	if (kind->class == CQE_ATOMIC)
		return true;

	/* Whatever else it is, it is no success. */
	wc->status = op == HERMON_CQE_OP_ERROR ? error_status(cqe->syndrome) : IB_WC_GENERAL_ERR;
	wc->vendor_err = cqe->vendor_error;
	trace_hermon_error_completion(to_hdev(cq->ibcq.device), cq->queue.number,
				      cq->last_qp->queue.number, send, wc);
	return true;
}

/* False if the CQE makes no completion. */
static __always_inline bool decode(struct hermon_cq *cq, const struct hermon_cqe *cqe,
				   struct ib_wc *wc)
{
	unsigned long op = cqe->owner_op & (HERMON_CQE_SEND | HERMON_CQE_OP);
	const struct cqe_kind *kind = &cqe_kinds[op];

	if (kind->class == CQE_SEND && likely(claim(cq, cqe, true, wc))) {
		describe(kind, be32_to_cpu(cqe->len), wc);
		return true;
	}
	if (kind->class == CQE_RECV && likely(claim(cq, cqe, false, wc))) {
		describe(kind, be32_to_cpu(cqe->len), wc);
		describe_receive(to_hqp(wc->qp), cqe, wc);
		return true;
	}
	return decode_rare(cq, cqe, kind, wc);
}

/* All that a dead card had been given is flushed, in order, after what it did complete. */
static int flush(struct list_head *queues, size_t wq_offset, int max, struct ib_wc *wc)
{
	struct hermon_wq *wq;
	int n = 0;

	list_for_each_entry(wq, queues, cq_link) {
		struct hermon_qp *qp = (void *)wq - wq_offset;
		enum ib_wc_status status = IB_WC_WR_FLUSH_ERR;

		/* The CM takes a flushed MAD for one that it has cancelled, and tells nobody. */
		if (qp->service == HERMON_ST_MLX && wq == &qp->sq)
			status = IB_WC_FATAL_ERR;
		for (; n < max && READ_ONCE(wq->head) != wq->tail; n++) {
			wc[n] = (struct ib_wc) { .qp = &qp->ibqp, .status = status };
			retire(wq, 0, &wc[n]);
		}
	}
	return n;
}

static noinline int flush_all(struct hermon_cq *cq, int max, struct ib_wc *wc)
{
	int n = flush(&cq->send_queues, offsetof(struct hermon_qp, sq), max, wc);

	return n + flush(&cq->recv_queues, offsetof(struct hermon_qp, rq), max - n, wc + n);
}

int hermon_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct hermon_cq *cq = to_hcq(ibcq);
	/* Pairs with hermon_kill(): if the card is dead, all that it wrote is in the ring. */
	bool dead = smp_load_acquire(&to_hdev(ibcq->device)->dead);
	struct ib_wc *next = wc, *end = wc + max;
	struct hermon_reader *cqes = &cq->cqes;
	unsigned long flags;
	u32 first;

	spin_lock_irqsave(&cq->lock, flags);
	first = cqes->consumer;
	while (next < end && hermon_reader_ready(cqes)) {
		const struct hermon_cqe *cqe = cqes->next;

		/* Read the entry only after the owner bit that says it is there. */
		dma_rmb();
		hermon_reader_advance(cqes);
		if (likely(decode(cq, cqe, next)))
			next++;
	}
	if (cqes->consumer != first)
		hermon_cq_consumed(cq);
	if (unlikely(dead))
		next += flush_all(cq, end - next, next);
	spin_unlock_irqrestore(&cq->lock, flags);
	return next - wc;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_poll_cq);

static void ring_cq_doorbell(struct hermon_dev *dev, u32 first, u32 second)
{
	void __iomem *doorbell = hermon_kernel_uar(dev) + HERMON_UAR_CQ;
#ifdef CONFIG_64BIT
	writeq(swab64((u64)first << 32 | second), doorbell);
#else
	unsigned long flags;

	raw_spin_lock_irqsave(&dev->doorbell_lock, flags);
	hermon_write(first, doorbell);
	hermon_write(second, doorbell + sizeof(u32));
	raw_spin_unlock_irqrestore(&dev->doorbell_lock, flags);
#endif
}

/* No event can be missed: the card raises one at once if entries are waiting. */
int hermon_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct hermon_dev *dev = to_hdev(ibcq->device);
	struct hermon_cq *cq = to_hcq(ibcq);
	struct hermon_cq_db *record = cq->record.cpu;
	u32 consumer = READ_ONCE(cq->cqes.consumer) & HERMON_24BIT;
	u32 arm = FIELD_PREP(HERMON_CQ_ARM_SEQ, READ_ONCE(cq->sequence)) |
		  FIELD_PREP(HERMON_CQ_ARM_CMD, (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED ?
						HERMON_CQ_ARM_SOLICITED : HERMON_CQ_ARM_ANY);
	bool dead;

	/*
	 * health.c waits for this section, so it finds the CQ armed or we find the card dead.
	 * Plain rcu_read_lock() would do, but on a preemptible kernel it nearly doubles the cost.
	 */
	rcu_read_lock_sched();
	WRITE_ONCE(cq->armed, true);
	WRITE_ONCE(record->arm, cpu_to_be32(arm | consumer));
	dead = hermon_is_dead(dev);
	/* The card may read the record instead, so that comes first, by the doorbell's barrier. */
	if (!dead)
		ring_cq_doorbell(dev, arm | cq->queue.number, consumer);
	rcu_read_unlock_sched();
	if (dead)
		queue_work(dev->wq, &cq->flush_work);
	return 0;
}
