/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adapters from older kernels' struct ib_device_ops to the verbs, which have the newest
 * kernel's signatures. Only verbs.c includes this, after the verbs' own headers. Each
 * adapter then takes the place of its verb, under the verb's name.
 */
#ifndef HERMON_IB_COMPAT_OPS_H
#define HERMON_IB_COMPAT_OPS_H

#include "ib/qp_counter.h"
#include "ib/verbs_cq.h"
#include "ib/verbs_mr.h"

#ifdef HAVE_CREATE_CQ_UDATA
static inline int hermon_ib_create_cq_compat(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
					     struct ib_udata *udata)
{
	struct uverbs_attr_bundle *attrs = NULL;

	if (udata)
		attrs = container_of(udata, struct uverbs_attr_bundle, driver_udata);
	return hermon_ib_create_cq(ibcq, attr, attrs);
}

#define hermon_ib_create_cq	hermon_ib_create_cq_compat
#endif

/* Older kernels have one operation, resize_cq, for kernel CQs too. */
#ifndef HAVE_RESIZE_USER_CQ
static inline int hermon_ib_resize_cq_compat(struct ib_cq *ibcq, int cqe, struct ib_udata *udata)
{
	return hermon_ib_resize_cq(ibcq, cqe, udata);
}

#define resize_user_cq		resize_cq
#define hermon_ib_resize_cq	hermon_ib_resize_cq_compat
#endif

#ifndef HAVE_COUNTER_PORT
static inline int hermon_ib_counter_bind_qp_compat(struct rdma_counter *counter, struct ib_qp *ibqp)
{
	return hermon_ib_counter_bind_qp(counter, ibqp, counter->port);
}

static inline int hermon_ib_counter_unbind_qp_compat(struct ib_qp *ibqp)
{
	return hermon_ib_counter_unbind_qp(ibqp, ibqp->port);
}

#define hermon_ib_counter_bind_qp	hermon_ib_counter_bind_qp_compat
#define hermon_ib_counter_unbind_qp	hermon_ib_counter_unbind_qp_compat
#endif

#ifndef HAVE_DMAH
static inline struct ib_mr *hermon_ib_reg_user_mr_compat(struct ib_pd *pd, u64 start, u64 length,
							 u64 iova, int access,
							 struct ib_udata *udata)
{
	return hermon_ib_reg_user_mr(pd, start, length, iova, access, NULL, udata);
}

#define hermon_ib_reg_user_mr	hermon_ib_reg_user_mr_compat
#endif

#endif
