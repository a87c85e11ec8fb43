/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared receive queues, as verbs see them. */
#ifndef HERMON_IB_VERBS_SRQ_H
#define HERMON_IB_VERBS_SRQ_H

#include "ib/umem.h"
#include "srq.h"

/**
 * struct hermon_ib_srq_entry - what the driver keeps about one WQE of a kernel SRQ
 * @wqe: the WQE
 * @wr_id: of the request in it
 * @next: the next free entry; NULL in the last free one; the entry itself while it is posted
 */
struct hermon_ib_srq_entry {
	struct hermon_srq_next_seg *wqe;
	u64 wr_id;
	struct hermon_ib_srq_entry *next;
};

/**
 * struct hermon_ib_srq - a shared receive queue
 * @ibsrq: ib_core's part
 * @hw: the HCA's part
 * @lock: protects @posted, @entries, @first_free and @last_free
 * @posted: how many requests have ever been posted
 * @entries: for a kernel SRQ, one for each WQE
 * @first_free: the entry that the next request takes
 * @last_free: the end of the free list. It is never posted, since the HCA follows its link.
 * @max_sge: the most SGEs of a request
 * @buf: the WQEs
 * @db_page: for a process's SRQ, the page of its doorbell record
 * @limit_lock: serializes ARM_SRQ with the recheck after an EQ overrun
 * @limit: the limit with which it was last armed
 * @limit_armed: the limit event has been asked for, and not yet delivered
 * @limit_inferred: a recheck has delivered it, so the HCA's own event must be dropped
 */
struct hermon_ib_srq {
	struct ib_srq ibsrq;
	struct hermon_srq hw;
	spinlock_t lock;		/* protects the free list */
	u32 posted;
	struct hermon_ib_srq_entry *entries, *first_free, *last_free;
	u32 max_sge;

	struct hermon_ib_buf *buf;
	struct hermon_ib_db_page *db_page;
	struct mutex limit_lock;	/* serializes arming */
	u32 limit;
	bool limit_armed, limit_inferred;
};

#define to_hsrq(p)	container_of(p, struct hermon_ib_srq, ibsrq)

int hermon_ib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init,
			 struct ib_udata *udata);
int hermon_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr,
			 enum ib_srq_attr_mask mask, struct ib_udata *udata);
int hermon_ib_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int hermon_ib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);
bool hermon_ib_srq_free_wqe(struct hermon_ib_srq *srq, u32 index, u64 *wr_id);

#endif
