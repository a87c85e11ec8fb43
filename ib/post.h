/* SPDX-License-Identifier: GPL-2.0-only */
/* Posting the work requests of kernel consumers. */
#ifndef HERMON_IB_POST_H
#define HERMON_IB_POST_H

#include "ib/ib_dev.h"

int hermon_ib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			const struct ib_send_wr **bad_wr);
int hermon_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr);
int hermon_ib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			    const struct ib_recv_wr **bad_wr);

#endif
