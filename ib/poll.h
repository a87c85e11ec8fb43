/* SPDX-License-Identifier: GPL-2.0-only */
/* Polling and arming the CQs of kernel consumers. */
#ifndef HERMON_IB_POLL_H
#define HERMON_IB_POLL_H

#include "ib/verbs_cq.h"

int hermon_ib_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc);
int hermon_ib_cq_save_cqes(struct hermon_ib_cq *cq);
int hermon_ib_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

#endif
