// SPDX-License-Identifier: GPL-2.0-only
/*
 * The details that "rdma resource show -dd" adds. ib_core may ask while an object is being
 * resized or destroyed, so nothing here follows a pointer out of the object. Any user may
 * ask, so nothing here shows a key or an address.
 */
#include <net/netlink.h>

#include "ib/restrack.h"
#include "ib/verbs_mr.h"
#include "ib/verbs_qp.h"

struct hermon_ib_detail {
	const char *name;
	u32 value;
	bool hidden;
};

static int hermon_ib_put_details(struct sk_buff *msg, const struct hermon_ib_detail *detail,
				 size_t n)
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

/* A process keeps the counters of its own queues, so they are hidden for its QPs and CQs. */
static int hermon_ib_fill_res_qp(struct sk_buff *msg, struct ib_qp *ibqp)
{
	const struct hermon_ib_qp *qp = to_hqp(ibqp);
	const struct hermon_ib_detail details[] = {
		{ "hw_qpn", qp->hw.queue.number },
		{ "send_cqn", qp->hw.send_cqn },
		{ "recv_cqn", qp->hw.recv_cqn },
		{ "uar", qp->hw.uar },
		{ "sq_wqes", qp->hw.sq.wqe_cnt },
		{ "sq_stride", BIT(qp->hw.sq.wqe_shift) },
		{ "sq_posted", READ_ONCE(qp->sq.head), qp->user },
		{ "sq_completed", READ_ONCE(qp->sq.tail), qp->user },
		{ "rq_wqes", qp->hw.rq.wqe_cnt },
		{ "rq_stride", BIT(qp->hw.rq.wqe_shift), !qp->hw.rq.wqe_cnt },
		{ "rq_posted", READ_ONCE(qp->rq.head), qp->user || !qp->hw.rq.wqe_cnt },
		{ "rq_completed", READ_ONCE(qp->rq.tail), qp->user || !qp->hw.rq.wqe_cnt },
	};

	return hermon_ib_put_details(msg, details, ARRAY_SIZE(details));
}

static int hermon_ib_fill_res_cq(struct sk_buff *msg, struct ib_cq *ibcq)
{
	const struct hermon_ib_cq *cq = to_hcq(ibcq);
	const struct hermon_ib_detail details[] = {
		{ "hw_cqn", cq->hw.queue.number },
		{ "entries", READ_ONCE(cq->hw.cqes.entries) },
		{ "entry_size", cq->hw.cqes.stride },
		{ "comp_vector", cq->comp_vector },
		/* The arming sequence number starts at 1, and advances with each event. */
		{ "events", READ_ONCE(cq->hw.arm_sn) - 1 },
		{ "polled", READ_ONCE(cq->hw.cqes.cons_index), cq->user },
		{ "armed", READ_ONCE(cq->hw.armed), cq->user },
	};

	return hermon_ib_put_details(msg, details, ARRAY_SIZE(details));
}

static int hermon_ib_fill_res_mr(struct sk_buff *msg, struct ib_mr *ibmr)
{
	const struct hermon_ib_mr *mr = to_hmr(ibmr);
	const struct hermon_ib_detail details[] = {
		{ "mtts", READ_ONCE(mr->num_mtts) },
		{ "page_size", READ_ONCE(ibmr->page_size), !READ_ONCE(ibmr->page_size) },
		{ "access", READ_ONCE(mr->access), mr->kind != HERMON_MR_USER },
		{ "max_pages", mr->max_list_len, mr->kind != HERMON_MR_FAST },
	};

	return hermon_ib_put_details(msg, details, ARRAY_SIZE(details));
}

const struct ib_device_ops hermon_ib_restrack_ops = {
	.fill_res_qp_entry = hermon_ib_fill_res_qp,
	.fill_res_cq_entry = hermon_ib_fill_res_cq,
	.fill_res_mr_entry = hermon_ib_fill_res_mr,
};
