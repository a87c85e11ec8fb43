/* SPDX-License-Identifier: GPL-2.0-only */
/* Delivering a QP's async events to its consumer. */
#ifndef HERMON_IB_QP_EVENT_H
#define HERMON_IB_QP_EVENT_H

#include "ib/verbs_qp.h"

void hermon_ib_qp_lose(struct hermon_ib_qp *qp);
bool hermon_ib_owns_qp(const struct hermon_queue *queue);
void hermon_ib_qp_init_events(struct hermon_ib_qp *qp);
void hermon_ib_qp_await(struct hermon_ib_qp *qp, enum hermon_event type, bool awaited);

#endif
