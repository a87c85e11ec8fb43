/* SPDX-License-Identifier: GPL-2.0-only */
/* Completions that software makes for the kernel's queues, when the HCA cannot. */
#ifndef HERMON_IB_SOFT_WC_H
#define HERMON_IB_SOFT_WC_H

#include "ib/verbs_qp.h"

/**
 * struct hermon_ib_soft_wc - a completion that waits outside a CQ's ring
 * @link: in the CQ's backlog
 * @wc: the completion
 */
struct hermon_ib_soft_wc {
	struct list_head link;
	struct ib_wc wc;
};

int hermon_ib_post_to_software(struct hermon_ib_qp *qp, const struct ib_send_wr *wr,
			       const struct ib_send_wr **bad_wr);
int hermon_ib_qp_drop_sends(struct hermon_ib_qp *qp);
void hermon_ib_qp_flush_in_software(struct hermon_ib_qp *qp);
int hermon_ib_cq_take_backlog(struct hermon_ib_cq *cq, int max, struct ib_wc *wc);
int hermon_ib_cq_flush_lost(struct hermon_ib_cq *cq, int max, struct ib_wc *wc);
bool hermon_ib_cq_has_soft_wcs(struct hermon_ib_cq *cq);
void hermon_ib_cq_forget_qp(struct hermon_ib_cq *cq, struct hermon_ib_qp *qp);

#endif
