/* SPDX-License-Identifier: GPL-2.0-only */
/* Counters for one QP or for a group of them: "rdma statistic qp". */
#ifndef HERMON_IB_QP_COUNTER_H
#define HERMON_IB_QP_COUNTER_H

#include "ib/verbs_qp.h"

/**
 * struct hermon_ib_counter_set - one of firmware's counter sets, while it is in use
 * @link: in the device's list of sets
 * @number: firmware's name for it
 * @port: the port of its QPs
 * @users: the QPs whose contexts name it, and one for ib_core's counter
 * @totals: all that has been read from it
 *
 * The device's counter_lock protects all of these.
 */
struct hermon_ib_counter_set {
	struct list_head link;
	u32 number, port, users;
	u64 totals[HERMON_IB_QP_COUNTS];
};

/**
 * struct hermon_ib_counter - what ib_core binds QPs to
 * @ibcounter: ib_core's part, whose id is the number of the set
 */
struct hermon_ib_counter {
	struct rdma_counter ibcounter;
};

bool hermon_ib_has_qp_counters(const struct hermon_dev *dev);
int hermon_ib_counter_bind_qp(struct rdma_counter *counter, struct ib_qp *ibqp, u32 port);
int hermon_ib_counter_unbind_qp(struct ib_qp *ibqp, u32 port);
int hermon_ib_counter_update_stats(struct rdma_counter *counter);
int hermon_ib_counter_dealloc(struct rdma_counter *counter);
void hermon_ib_qp_put_counter_set(struct hermon_ib_qp *qp);
void hermon_ib_add_qp_counts(struct hermon_ib_dev *idev, u32 port, struct hermon_if_stat *stat);

#endif
