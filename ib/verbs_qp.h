/* SPDX-License-Identifier: GPL-2.0-only */
/* Queue pairs, as verbs see them. */
#ifndef HERMON_IB_VERBS_QP_H
#define HERMON_IB_VERBS_QP_H

#include "ib/roce_path.h"
#include "ib/verbs_cq.h"
#include "qp.h"

/**
 * struct hermon_ib_wq_entry - what the driver keeps about one WQE of a kernel QP
 * @wqe: the WQE. The buffer may lie in many blocks, so its address is worked out once.
 * @wr_id: of the request in it
 */
struct hermon_ib_wq_entry {
	void *wqe;
	u64 wr_id;
};

/**
 * struct hermon_ib_wq - the send queue or the receive queue of a QP
 * @lock: serializes posters; protects @head and the entries that are not outstanding
 * @head: how many requests have been posted
 * @tail: how many have completed; written under the CQ's lock
 * @max_wr: the most requests that may be outstanding
 * @max_sge: the most SGEs of a request
 * @mask: the number of WQEs, minus 1
 * @entries: one for each WQE
 * @stopped: software completes its requests, and not the HCA; protected by @lock
 * @cq_link: if the QP is lost, in the CQ's lost_sqs or lost_rqs
 *
 * Posters read @tail, and the poller reads @head, without the other side's lock. A
 * process keeps all this itself, so for its QPs only the two limits are set.
 */
struct hermon_ib_wq {
	spinlock_t lock;		/* serializes posters */
	u32 head, tail;
	u32 max_wr, max_sge;
	u32 mask;
	struct hermon_ib_wq_entry *entries;
	bool stopped;
	struct list_head cq_link;
};

/**
 * struct hermon_ib_ctrl_bits - what a request's send flags set in its control segment
 * @size: bits of the segment's size word
 * @flags: bits of its flags word
 */
struct hermon_ib_ctrl_bits {
	__be32 size, flags;
};

#define HERMON_IB_SEND_FLAGS	(IB_SEND_FENCE | IB_SEND_SIGNALED | IB_SEND_SOLICITED)

/* Which function posts a kernel QP's sends. A UD QP's is settled when it gets its port. */
enum hermon_ib_poster {
	HERMON_POST_CONNECTED,
	HERMON_POST_DATAGRAMS,
	HERMON_POST_ROCE_DATAGRAMS,
	HERMON_POST_SPECIAL,
};

/* Marks the QP that sends a port's QP1 packets in RoCE v2. It has an ordinary number. */
#define HERMON_IB_QP_CREATE_GSI_V2	IB_QP_CREATE_RESERVED_START

/**
 * struct hermon_ib_qp - a queue pair
 * @ibqp: ib_core's part
 * @hw: the HCA's part
 * @sq: its send queue
 * @rq: its receive queue
 * @doorbell: the kernel's send doorbell
 * @doorbell_word: what to write to it, already byte-swapped for writel()
 * @ctrl_bits: for each combination of HERMON_IB_SEND_FLAGS
 * @send_cq: the CQ of its sends
 * @recv_cq: the CQ of its receives
 * @buf: the WQEs
 * @db_page: for a process's QP, the page of its doorbell record
 * @create_flags: its IB_QP_CREATE_* flags
 * @user: a process posts to it, and the kernel does not
 * @signal_all: every send is to have a completion
 * @poster: an enum hermon_ib_poster
 * @roce: its port runs RoCE
 * @gsi_v2: for QP1 of a port with RoCE v2, the QP that sends for it in that version
 * @rss: for an RSS QP, that part of its context
 * @lock: serializes transitions and queries; protects the members from @state to @qkey
 * @state: the state in which the driver last put it or found it
 * @port: its port. The event of a path migration changes this and @sl without @lock.
 * @sl: the SL of its primary path
 * @alt_port: the port of its alternate path, or 0 if it has none
 * @alt_sl: the SL of that path
 * @resp_depth: its max_dest_rd_atomic
 * @access: its IB_ACCESS_* flags
 * @first_rq_psn: its receive PSN at RTR, which shows whether it has received anything since
 * @dest_qpn: its peer's QPN
 * @roce_path: on a RoCE port, its entries in the port's tables
 * @counter_set: where "rdma statistic qp" has its traffic counted, or NULL
 * @pkey_index: for the headers of QP0's packets
 * @qkey: for the headers of QP0's and QP1's packets
 * @psn: likewise; protected by the send queue's lock
 * @pending_events: a bit for each enum hermon_event that @event_work has yet to deliver
 * @awaited_events: likewise for those that the HCA may still raise
 * @inferred_events: likewise for those that the recheck after an EQ overrun has delivered,
 *		     and that may still be received
 * @event_work: calls the consumer's event handler
 */
struct hermon_ib_qp {
	struct ib_qp ibqp;
	struct hermon_qp hw;
	struct hermon_ib_wq sq, rq;
	void __iomem *doorbell;
	u32 doorbell_word;
	struct hermon_ib_ctrl_bits ctrl_bits[HERMON_IB_SEND_FLAGS + 1];
	struct hermon_ib_cq *send_cq, *recv_cq;

	struct hermon_ib_buf *buf;
	struct hermon_ib_db_page *db_page;
	u32 create_flags;
	bool user, signal_all;
	u8 poster;
	bool roce;
	struct ib_qp *gsi_v2;
	struct hermon_rss *rss;

	struct mutex lock;		/* serializes transitions */
	enum ib_qp_state state;
	u8 port, sl, alt_port, alt_sl, resp_depth;
	int access;
	u32 first_rq_psn, dest_qpn;
	struct hermon_ib_roce_path roce_path;
	struct hermon_ib_counter_set *counter_set;
	u16 pkey_index;
	u32 qkey, psn;

	unsigned long pending_events, awaited_events, inferred_events;
	struct work_struct event_work;
};

#define to_hqp(p)			container_of(p, struct hermon_ib_qp, ibqp)
#define hermon_ib_queue_to_qp(p)	container_of(p, struct hermon_ib_qp, hw.queue)

/* The entry of the request with number @n, as the head and the tail count. */
static inline struct hermon_ib_wq_entry *hermon_ib_wq_entry(const struct hermon_ib_wq *wq, u32 n)
{
	return &wq->entries[n & wq->mask];
}

/*
 * Completes a request, and with it the @skipped requests before it, which were not signalled.
 * Returns false if fewer requests are outstanding.
 */
static __always_inline bool hermon_ib_retire(struct hermon_ib_wq *wq, u32 skipped, struct ib_wc *wc)
{
	u32 tail = wq->tail;

	/* Pairs with post.c, which fills in an entry's wr_id before it moves the head past it. */
	if (unlikely(skipped >= smp_load_acquire(&wq->head) - tail))
		return false;
	wc->wr_id = hermon_ib_wq_entry(wq, tail + skipped)->wr_id;
	/* Pairs with hermon_ib_wq_limit(): from here on, the entry may be used again. */
	smp_store_release(&wq->tail, tail + skipped + 1);
	return true;
}

static inline bool hermon_ib_is_datagram(const struct hermon_ib_qp *qp)
{
	return qp->hw.service == HERMON_ST_UD || qp->hw.service == HERMON_ST_MLX;
}

/* Whether the next run of firmware is to get the QP, if it is in that @state. */
static inline bool hermon_ib_qp_is_kept(const struct hermon_ib_qp *qp, enum ib_qp_state state)
{
	return !qp->user && hermon_ib_is_datagram(qp) &&
	       !READ_ONCE(to_idev(qp->ibqp.device)->gives_up) && state != IB_QPS_RESET &&
	       state != IB_QPS_SQD && state != IB_QPS_ERR;
}

/* These two are constant in a driver without Ethernet, so that their callers' code goes too. */
static inline bool hermon_ib_qp_is_raw(const struct hermon_ib_qp *qp)
{
	return IS_ENABLED(CONFIG_INFINIBAND_HERMON_ETH) && qp->ibqp.qp_type == IB_QPT_RAW_PACKET;
}

static inline bool hermon_ib_qp_is_roce(const struct hermon_ib_qp *qp)
{
	return IS_ENABLED(CONFIG_INFINIBAND_HERMON_ETH) && qp->roce;
}

/* Less the largest prefetch headroom of a send queue, which is that of 64-byte WQEs. */
static inline u32 hermon_ib_max_qp_wr(const struct hermon_dev *dev)
{
	return dev->caps.max_qp_wqes - hermon_sq_headroom(HERMON_WQEBB_SHIFT);
}

/* User verbs have one limit for both queues. */
static inline u32 hermon_ib_max_sge(const struct hermon_dev *dev)
{
	return min(dev->caps.max_sq_sge, dev->caps.max_rq_sge);
}

int hermon_ib_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata);
int hermon_ib_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);
int hermon_ib_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
int hermon_ib_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
void hermon_ib_prepare_kernel_qp(struct hermon_ib_qp *qp);
void hermon_ib_qp_set_port(struct hermon_ib_qp *qp, u32 port);
void hermon_ib_reset_qp(struct hermon_ib_qp *qp);

#endif
