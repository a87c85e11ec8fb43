/* SPDX-License-Identifier: GPL-2.0-only */
/* Completion queues, as verbs see them. */
#ifndef HERMON_IB_VERBS_CQ_H
#define HERMON_IB_VERBS_CQ_H

#include "cq.h"
#include "ib/umem.h"

#define HERMON_NO_QPN	cpu_to_be32(U32_MAX)

/**
 * struct hermon_ib_cq - a completion queue
 * @ibcq: ib_core's part
 * @hw: the HCA's part
 * @lock: protects @hw.cqes, the members from @last_qp to @lost_arming, and the tail of each
 *	  work queue that uses the CQ
 * @last_qp: the QP that the last CQE named, unless @last_qpn is HERMON_NO_QPN
 * @last_qpn: its QPN, as a CQE has it
 * @buf: the ring
 * @resize_buf: during a resize, the new ring; after the rings are swapped, the old one
 * @resize_entries: the size of the new ring; 0 once the rings are swapped
 * @backlog: the struct hermon_ib_soft_wc that are to be polled before the ring's CQEs
 * @lost_sqs: the send queues whose requests the poller is to flush
 * @lost_rqs: likewise the receive queues
 * @in_software: those three may have work, or firmware does not have the CQ; arming reads
 *		 this without @lock. For a process's CQ: it has been told of a fatal error.
 * @ring_is_away: the ring's CQEs are in @backlog, and the ring waits for the next firmware
 * @lost_arming: the CQ may have been armed without firmware's knowledge
 * @db_page: for a process's CQ, the page of its doorbell record
 * @comp_vector: the vector that gets its events
 * @resize_lock: serializes resizes with each other and with hermon_ib_cq_remove_qp()
 * @flush_work: raises the completion event for what software completes
 * @user: a process polls the CQ, and the kernel does not
 * @destroying: its events have been stopped
 * @error_reported: IB_EVENT_CQ_ERR has been raised; set under the async EQ's irq->lock
 * @comm: the name of the process that created it, for the log
 * @pid: and that process's id
 */
struct hermon_ib_cq {
	struct ib_cq ibcq;
	struct hermon_cq hw;
	spinlock_t lock;		/* serializes pollers */
	struct hermon_ib_qp *last_qp;
	__be32 last_qpn;
	struct hermon_ib_buf *buf, *resize_buf;
	u32 resize_entries;
	struct list_head backlog, lost_sqs, lost_rqs;
	bool in_software, ring_is_away, lost_arming;

	struct hermon_ib_db_page *db_page;
	unsigned int comp_vector;
	struct mutex resize_lock;	/* serializes resizes */
	struct work_struct flush_work;
	bool user, destroying, error_reported;
	char comm[TASK_COMM_LEN];
	pid_t pid;
};

#define to_hcq(p)			container_of(p, struct hermon_ib_cq, ibcq)
#define hermon_ib_queue_to_cq(p)	container_of(p, struct hermon_ib_cq, hw.queue)

/* Has the consumer woken, if the CQ is armed and software has completions for it. */
static inline void hermon_ib_cq_schedule_flush(struct hermon_ib_cq *cq)
{
	queue_work(cq->hw.dev->wq, &cq->flush_work);
}

int hermon_ib_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			struct uverbs_attr_bundle *attrs);
int hermon_ib_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);
int hermon_ib_modify_cq(struct ib_cq *ibcq, u16 count, u16 period);
int hermon_ib_resize_cq(struct ib_cq *ibcq, unsigned int cqe, struct ib_udata *udata);
void hermon_ib_cq_swap_rings(struct hermon_ib_cq *cq);
void hermon_ib_cq_add_qp(struct hermon_ib_cq *cq, struct hermon_ib_qp *qp);
void hermon_ib_cq_remove_qp(struct hermon_ib_cq *cq, struct hermon_ib_qp *qp);

#endif
