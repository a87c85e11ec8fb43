/* SPDX-License-Identifier: GPL-2.0-only */
/* The verbs that modify and query a QP. */
#ifndef HERMON_IB_QP_MODIFY_H
#define HERMON_IB_QP_MODIFY_H

#include "ib/verbs_qp.h"

int hermon_ib_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			struct ib_udata *udata);
int hermon_ib_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		       struct ib_qp_init_attr *init);
int hermon_ib_qp_repeat_transition(struct hermon_ib_qp *qp, enum ib_qp_state to);
void hermon_ib_qp_lose_gid(struct hermon_ib_qp *qp, const struct ib_gid_attr *gid);

#endif
