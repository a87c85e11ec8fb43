/* SPDX-License-Identifier: GPL-2.0-only */
/* A process's RSS QP. */
#ifndef HERMON_IB_RAW_RSS_H
#define HERMON_IB_RAW_RSS_H

#include "ib/verbs_qp.h"

u64 hermon_ib_rss_fields(const struct hermon_caps *caps);
int hermon_ib_rss_init(struct hermon_ib_qp *qp, const struct ib_qp_init_attr *init,
		       struct ib_udata *udata);

#endif
