/* SPDX-License-Identifier: GPL-2.0-only */
/* Delivering a CQ's events to its consumer. */
#ifndef HERMON_IB_CQ_EVENT_H
#define HERMON_IB_CQ_EVENT_H

#include "ib/verbs_cq.h"

void hermon_ib_cq_init_events(struct hermon_ib_cq *cq);
void hermon_ib_cq_wake(struct hermon_ib_cq *cq);
bool hermon_ib_owns_cq(const struct hermon_queue *queue);
int hermon_ib_pre_destroy_cq(struct ib_cq *ibcq);
void hermon_ib_cq_cancel_work(struct hermon_ib_cq *cq);

#endif
