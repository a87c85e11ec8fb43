/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared receive queues, as the HCA sees them. */
#ifndef HERMON_SRQ_H
#define HERMON_SRQ_H

#include "core/buf.h"
#include "core/device.h"

/**
 * struct hermon_srq - a shared receive queue
 * @queue: its SRQN and its consumer's handlers
 * @dev: the device
 * @buf: its WQEs, each of which starts with a struct hermon_srq_next_seg
 * @db: its doorbell record, which counts the WQEs that have been posted
 * @wqe_cnt: how many WQEs it has, a power of two
 * @wqe_shift: log2 of a WQE's size
 * @pdn: its protection domain
 * @xrcdn: its XRC domain, or hermon_no_xrcd()
 * @cqn: for XRC, the CQ that gets its completions; otherwise 0
 */
struct hermon_srq {
	struct hermon_queue queue;
	struct hermon_dev *dev;
	struct hermon_buf *buf;
	struct hermon_db db;
	u32 wqe_cnt, wqe_shift;
	u32 pdn, xrcdn, cqn;
};

/* The XRC domain of an SRQ that is not for XRC. No QP is ever given this domain. */
static inline u32 hermon_no_xrcd(const struct hermon_dev *dev)
{
	return dev->caps.reserved_xrcds;
}

int hermon_srq_create(struct hermon_dev *dev, struct hermon_srq *srq);
int hermon_srq_replay(struct hermon_srq *srq);
void hermon_srq_destroy(struct hermon_srq *srq);
int hermon_srq_arm(struct hermon_srq *srq, u32 limit);
int hermon_srq_query_limit(struct hermon_srq *srq, u32 *limit);

#endif
