/* SPDX-License-Identifier: GPL-2.0-only */
/* Work queues, and what they share with raw packet QPs. */
#ifndef HERMON_IB_RAW_WQ_H
#define HERMON_IB_RAW_WQ_H

#include "ib/ib_dev.h"
#include "qp.h"

extern const struct ib_device_ops hermon_ib_wq_ops;

void hermon_ib_raw_encode(const struct hermon_dev *dev, u32 port, enum hermon_qp_state from,
			  enum hermon_qp_state to, bool keep_fcs, struct hermon_qp_mailbox *box);
int hermon_ib_wqs_join(struct ib_rwq_ind_table *table, u32 port);
void hermon_ib_wqs_leave(struct ib_rwq_ind_table *table);
struct hermon_buf *hermon_ib_wq_buf(struct ib_wq *ibwq);

#endif
