// SPDX-License-Identifier: GPL-2.0-only
/*
 * The details that "rdma resource show -dd" adds. The core may ask while an
 * object is being resized or destroyed, so nothing here follows a pointer.
 * Anyone may ask, so nothing here tells of a key or an address.
 */
#include <net/netlink.h>

#include "ib/objects.h"

struct detail {
	const char *name;
	u32 value;
	bool hidden;
};

static int put_details(struct sk_buff *msg, const struct detail *detail, size_t n)
{
	struct nlattr *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_DRIVER);

	if (!table)
		return -EMSGSIZE;
	for (; n--; detail++) {
		if (!detail->hidden && rdma_nl_put_driver_u32(msg, detail->name, detail->value)) {
			nla_nest_cancel(msg, table);
			return -EMSGSIZE;
		}
	}
	nla_nest_end(msg, table);
	return 0;
}

/* Only a process knows how far it has got in its own rings. */
static int fill_qp(struct sk_buff *msg, struct ib_qp *ibqp)
{
	const struct hermon_qp *qp = to_hqp(ibqp);
	const struct detail details[] = {
		{ "hw_qpn", qp->queue.number },
		{ "send_cqn", qp->send_cqn },
		{ "recv_cqn", qp->recv_cqn },
		{ "uar", qp->uar },
		{ "sq_wqes", qp->sq.wqes },
		{ "sq_stride", BIT(qp->sq.shift) },
		{ "sq_posted", READ_ONCE(qp->sq.head), qp->user },
		{ "sq_completed", READ_ONCE(qp->sq.tail), qp->user },
		{ "rq_wqes", qp->rq.wqes },
		{ "rq_stride", BIT(qp->rq.shift), !qp->rq.wqes },
		{ "rq_posted", READ_ONCE(qp->rq.head), qp->user || !qp->rq.wqes },
		{ "rq_completed", READ_ONCE(qp->rq.tail), qp->user || !qp->rq.wqes },
	};

	return put_details(msg, details, ARRAY_SIZE(details));
}

static int fill_cq(struct sk_buff *msg, struct ib_cq *ibcq)
{
	const struct hermon_cq *cq = to_hcq(ibcq);
	const struct detail details[] = {
		{ "hw_cqn", cq->queue.number },
		{ "entries", READ_ONCE(cq->cqes.entries) },
		{ "entry_size", cq->cqes.stride },
		{ "comp_vector", cq->comp_vector },
		/* The arming sequence starts at 1. */
		{ "events", READ_ONCE(cq->sequence) - 1 },
		{ "polled", READ_ONCE(cq->cqes.consumer), cq->user },
		{ "armed", READ_ONCE(cq->armed), cq->user },
	};

	return put_details(msg, details, ARRAY_SIZE(details));
}

static int fill_mr(struct sk_buff *msg, struct ib_mr *ibmr)
{
	const struct hermon_mr *mr = to_hmr(ibmr);
	const struct detail details[] = {
		{ "mtts", READ_ONCE(mr->mtts) },
		{ "page_size", READ_ONCE(ibmr->page_size), !READ_ONCE(ibmr->page_size) },
		{ "access", READ_ONCE(mr->access), mr->kind != HERMON_MR_USER },
		{ "max_pages", mr->max_list_len, mr->kind != HERMON_MR_FAST },
	};

	return put_details(msg, details, ARRAY_SIZE(details));
}

const struct ib_device_ops hermon_restrack_ops = {
	.fill_res_qp_entry = fill_qp,
	.fill_res_cq_entry = fill_cq,
	.fill_res_mr_entry = fill_mr,
};
