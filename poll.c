// SPDX-License-Identifier: GPL-2.0-only
/*
 * Polling and arming kernel CQs. Nothing here sleeps, allocates or gives a
 * command. A CQE is checked before any of it is used as an index.
 */
#include "objects.h"
#include "trace.h"

/* The atomics have opcodes in a row, and the card reports no length for them. */
#define ATOMIC_OPS	(HERMON_OP_MASKED_FETCH_ADD - HERMON_OP_CMP_SWAP)

#define RECV_OP(op)	(op)
#define SEND_OP(op)	(HERMON_CQE_SEND | (op))
#define WC(op, flags)	{ true, IB_WC_##op, flags }

/* By a CQE's last byte, less the owner bit. */
static const struct cqe_kind {
	bool known;
	u8 opcode;
	u16 flags;
} cqe_kinds[HERMON_ENTRY_OWNER] = {
	[RECV_OP(HERMON_RECV_WRITE_IMM)]	= WC(RECV_RDMA_WITH_IMM, IB_WC_WITH_IMM),
	[RECV_OP(HERMON_RECV_SEND)]		= WC(RECV, 0),
	[RECV_OP(HERMON_RECV_SEND_IMM)]		= WC(RECV, IB_WC_WITH_IMM),
	[RECV_OP(HERMON_RECV_SEND_INV)]		= WC(RECV, IB_WC_WITH_INVALIDATE),
	[SEND_OP(HERMON_OP_SEND)]		= WC(SEND, 0),
	[SEND_OP(HERMON_OP_SEND_IMM)]		= WC(SEND, IB_WC_WITH_IMM),
	[SEND_OP(HERMON_OP_SEND_INV)]		= WC(SEND, 0),
	[SEND_OP(HERMON_OP_LSO)]		= WC(LSO, 0),
	[SEND_OP(HERMON_OP_WRITE)]		= WC(RDMA_WRITE, 0),
	[SEND_OP(HERMON_OP_WRITE_IMM)]		= WC(RDMA_WRITE, IB_WC_WITH_IMM),
	[SEND_OP(HERMON_OP_READ)]		= WC(RDMA_READ, 0),
	[SEND_OP(HERMON_OP_CMP_SWAP)]		= WC(COMP_SWAP, 0),
	[SEND_OP(HERMON_OP_FETCH_ADD)]		= WC(FETCH_ADD, 0),
	[SEND_OP(HERMON_OP_MASKED_CMP_SWAP)]	= WC(MASKED_COMP_SWAP, 0),
	[SEND_OP(HERMON_OP_MASKED_FETCH_ADD)]	= WC(MASKED_FETCH_ADD, 0),
	[SEND_OP(HERMON_OP_FAST_REG)]		= WC(REG_MR, 0),
	[SEND_OP(HERMON_OP_LOCAL_INV)]		= WC(LOCAL_INV, 0),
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

/* A QP leaves the CQ's lists, and last_qp, under the CQ's lock and before it is freed. */
static struct hermon_qp *find_qp(struct hermon_cq *cq, u32 qpn)
{
	struct hermon_queue *queue = xa_load(&to_hdev(cq->ibcq.device)->qps.objects, qpn);
	struct hermon_qp *qp = container_of(queue, struct hermon_qp, queue);

	if (!queue || !((qp->send_cq == cq && !list_empty(&qp->sq.cq_link)) ||
			(qp->recv_cq == cq && !list_empty(&qp->rq.cq_link))))
		return NULL;
	cq->last_qp = qp;
	return qp;
}

/* Completes request number @n, and with it those before that were not signalled. */
static __always_inline bool retire(struct hermon_wq *wq, u32 n, struct ib_wc *wc)
{
	/* Pairs with the poster, which fills a slot's wr_id before it moves the head past it. */
	if (unlikely(n - wq->tail >= smp_load_acquire(&wq->head) - wq->tail))
		return false;
	wc->wr_id = wq->wr_ids[n & (wq->wqes - 1)];
	/* Pairs with is_full(): the slot may be used again from here on. */
	smp_store_release(&wq->tail, n + 1);
	return true;
}

static __always_inline bool claim_request(struct hermon_cq *cq, struct hermon_qp *qp,
					  const struct hermon_cqe *cqe, bool send, struct ib_wc *wc)
{
	u16 index = be16_to_cpu(cqe->wqe_index);

	if (unlikely((send ? qp->send_cq : qp->recv_cq) != cq))
		return false;
	if (send)
		return retire(&qp->sq, qp->sq.tail + (u16)(index - qp->sq.tail), wc);
	if (!qp->ibqp.srq)
		return retire(&qp->rq, qp->rq.tail, wc);
	if (unlikely(index >= to_hsrq(qp->ibqp.srq)->wqes))
		return false;
	wc->wr_id = hermon_srq_release(to_hsrq(qp->ibqp.srq), index);
	return true;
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

/* False if the CQE matches no request. */
static __always_inline bool decode(struct hermon_cq *cq, const struct hermon_cqe *cqe, u8 op,
				   struct ib_wc *wc)
{
	u32 qpn = be32_to_cpu(cqe->qpn) & HERMON_24BIT;
	const struct cqe_kind *kind = &cqe_kinds[op & (HERMON_CQE_SEND | HERMON_CQE_OP)];
	struct hermon_qp *qp = cq->last_qp;
	bool send = op & HERMON_CQE_SEND;

	if (unlikely(!qp || qp->queue.number != qpn))
		qp = find_qp(cq, qpn);
	if (unlikely(!qp || !claim_request(cq, qp, cqe, send, wc)))
		return false;

	wc->qp = &qp->ibqp;
	wc->opcode = kind->opcode;
	wc->wc_flags = kind->flags;
	if (unlikely(!kind->known)) {
		/* Whatever else it is, it is no success. */
		wc->status = (op & HERMON_CQE_OP) == HERMON_CQE_OP_ERROR ?
			     error_status(cqe->syndrome) : IB_WC_GENERAL_ERR;
		wc->vendor_err = cqe->vendor_error;
		trace_hermon_error_completion(to_hdev(cq->ibcq.device), cq->queue.number, qpn, send,
					      wc);
		return true;
	}
	wc->status = IB_WC_SUCCESS;
	wc->byte_len = be32_to_cpu(cqe->len);
	if (!send)
		describe_receive(qp, cqe, wc);
	else if ((op & HERMON_CQE_OP) - HERMON_OP_CMP_SWAP <= ATOMIC_OPS)
		wc->byte_len = sizeof(u64);
	return true;
}

static noinline void not_a_completion(struct hermon_cq *cq, const struct hermon_cqe *cqe)
{
	if ((cqe->owner_op & HERMON_CQE_OP) == HERMON_CQE_OP_RESIZE && cq->new_entries)
		hermon_cq_swap_rings(cq);
	else
		hermon_warn(to_hdev(cq->ibcq.device), "ignoring a stray entry in CQ %#x: %32phN\n",
			    cq->queue.number, cqe);
}

/* All that a dead card had been given is flushed, in order, after what it did complete. */
static int flush(struct list_head *queues, size_t wq_offset, int max, struct ib_wc *wc)
{
	struct hermon_wq *wq;
	int n = 0;

	list_for_each_entry(wq, queues, cq_link) {
		struct hermon_qp *qp = (void *)wq - wq_offset;

		for (; n < max && READ_ONCE(wq->head) != wq->tail; n++) {
			wc[n] = (struct ib_wc) { .qp = &qp->ibqp, .status = IB_WC_WR_FLUSH_ERR };
			retire(wq, wq->tail, &wc[n]);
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
	unsigned long flags;
	u32 first;
	int n = 0;

	spin_lock_irqsave(&cq->lock, flags);
	first = cq->consumer;
	while (n < max) {
		const struct hermon_cqe *cqe = hermon_cqe_at(cq, cq->consumer);
		u8 op;

		if (!hermon_entry_ready(cqe, cq->consumer, cq->entries)) {
			if (unlikely(dead))
				n += flush_all(cq, max - n, wc + n);
			break;
		}
		/* Read the entry only after the owner bit that says it is there. */
		dma_rmb();
		cq->consumer++;
		op = cqe->owner_op;
		if (likely((op & HERMON_CQE_OP) != HERMON_CQE_OP_RESIZE &&
			   decode(cq, cqe, op, wc + n)))
			n++;
		else
			not_a_completion(cq, cqe);
	}
	if (cq->consumer != first)
		hermon_cq_consumed(cq);
	spin_unlock_irqrestore(&cq->lock, flags);
	return n;
}
EXPORT_SYMBOL_IF_KUNIT(hermon_poll_cq);

static void ring_cq_doorbell(struct hermon_dev *dev, u32 first, u32 second)
{
	void __iomem *doorbell = hermon_kernel_uar(dev) + HERMON_UAR_CQ;
#ifdef CONFIG_64BIT
	writeq(swab64((u64)first << 32 | second), doorbell);
#else
	unsigned long flags;

	spin_lock_irqsave(&dev->doorbell_lock, flags);
	hermon_write(first, doorbell);
	hermon_write(second, doorbell + sizeof(u32));
	spin_unlock_irqrestore(&dev->doorbell_lock, flags);
#endif
}

/* No event can be missed: the card raises one at once if entries are waiting. */
int hermon_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct hermon_dev *dev = to_hdev(ibcq->device);
	struct hermon_cq *cq = to_hcq(ibcq);
	struct hermon_cq_record *record = cq->record.cpu;
	u32 consumer = READ_ONCE(cq->consumer) & HERMON_24BIT;
	u32 arm = FIELD_PREP(HERMON_CQ_ARM_SEQ, READ_ONCE(cq->sequence)) |
		  FIELD_PREP(HERMON_CQ_ARM_CMD, (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED ?
						HERMON_CQ_ARM_SOLICITED : HERMON_CQ_ARM_ANY);

	/* health.c waits for this section, so it finds the CQ armed or we find the card dead. */
	rcu_read_lock();
	WRITE_ONCE(cq->armed, true);
	WRITE_ONCE(record->arm, cpu_to_be32(arm | consumer));
	/* The card may read the record instead, so that comes first, by the doorbell's barrier. */
	ring_cq_doorbell(dev, arm | cq->queue.number, consumer);
	if (hermon_is_dead(dev))
		queue_work(dev->wq, &cq->flush_work);
	rcu_read_unlock();
	return 0;
}
