// SPDX-License-Identifier: GPL-2.0-only
/* What a device advertises: each size can be had, no more can, and it is enough. */
#include <rdma/ib_mad.h>

#include "kverbs.h"

static void qp_is_refused(struct ib_qp_cap cap)
{
	struct ib_cq *cq = kv_cq(&kv_a, 1);
	struct ib_qp_init_attr init = KV_INIT(IB_QPT_RC, .send_cq = cq, .recv_cq = cq, .cap = cap);
	struct ib_qp *qp = ib_create_qp(kv_a.pd, &init);

	if (!IS_ERR(qp))
		ib_destroy_qp(qp);
	kv_equal(PTR_ERR_OR_ZERO(qp), -EINVAL);
}

/* The receives all wait at once, and so do the sends. */
static void fill_and_empty(struct kv_qp *a, int count)
{
	int i;

	for (i = 0; i < count; i++)
		kv_recv(a->peer, i, i * 8, 8);
	for (i = 0; i < count; i++)
		kv_post(a, IB_WR_SEND, i, i * 8, 8);
	for (i = 0; i < count; i++)
		kv_delivered(a, i, i * 8, 8);
}

static void deepest_qp(void)
{
	u32 most = kv_a.dev->attrs.max_qp_wr;

	fill_and_empty(kv_pair_with(KV_INIT(IB_QPT_RC, .cap.max_send_wr = most),
				    KV_INIT(IB_QPT_RC, .cap.max_recv_wr = most)), most);
	qp_is_refused((struct ib_qp_cap) { most + 1, 1, 1, 1 });
	qp_is_refused((struct ib_qp_cap) { 1, most + 1, 1, 1 });
}

static void deepest_and_widest_qp(enum ib_qp_type type)
{
	const struct ib_device_attr *max = &kv_a.dev->attrs;
	struct ib_qp_cap cap = {
		max->max_qp_wr, max->max_qp_wr, max->max_send_sge, max->max_recv_sge
	};
	struct kv_qp *a = kv_pair_with(KV_INIT(type, .cap = cap), KV_INIT(type));

	kv_exchange(a, 100);
	kv_exchange(a->peer, 100);
}

static void one_sge_too_wide(void)
{
	qp_is_refused((struct ib_qp_cap) { 1, 1, kv_a.dev->attrs.max_send_sge + 1, 1 });
	qp_is_refused((struct ib_qp_cap) { 1, 1, 1, kv_a.dev->attrs.max_recv_sge + 1 });
}

static void no_inline_data(void)
{
	kv_equal(kv_qp(&kv_a, KV_INIT(IB_QPT_RC, .cap.max_inline_data = 64))->cap.max_inline_data,
		 0);
}

static void srq_is_refused(u32 wrs, u32 sges)
{
	struct ib_srq_init_attr init = { .attr = { wrs, sges }, .srq_type = IB_SRQT_BASIC };
	struct ib_srq *srq = ib_create_srq(kv_b.pd, &init);

	if (!IS_ERR(srq))
		ib_destroy_srq(srq);
	kv_equal(PTR_ERR_OR_ZERO(srq), -EINVAL);
}

static void largest_srq(void)
{
	const struct ib_device_attr *max = &kv_b.dev->attrs;
	struct ib_srq *srq = kv_srq(&kv_b, max->max_srq_wr, max->max_srq_sge);
	struct ib_cq *cq = kv_cq(&kv_b, max->max_srq_wr);
	struct kv_qp *a = kv_pair_with(KV_INIT(IB_QPT_RC, .cap.max_send_wr = max->max_qp_wr),
				       KV_INIT(IB_QPT_RC, .srq = srq, .recv_cq = cq));
	int i;

	for (i = 0; i < max->max_srq_wr; i++)
		kv_recv(a->peer, i, 0, 8);
	kv_post(a, IB_WR_SEND, 0, 0, 8);
	kv_delivered(a, 0, 0, 8);
	srq_is_refused(max->max_srq_wr + 1, 1);
	srq_is_refused(1, max->max_srq_sge + 1);
}

static void largest_cq(void)
{
	struct ib_cq_init_attr attr = { .cqe = kv_b.dev->attrs.max_cqe + 1 };
	struct ib_cq *cq = ib_create_cq(kv_b.dev, NULL, NULL, NULL, &attr);

	if (!IS_ERR(cq))
		ib_destroy_cq(cq);
	kv_equal(PTR_ERR_OR_ZERO(cq), -EINVAL);

	cq = kv_cq(&kv_b, attr.cqe - 1);
	kv_equal(ib_resize_cq(cq, attr.cqe), -EINVAL);
	kv_exchange(kv_pair_with(KV_INIT(IB_QPT_RC), KV_INIT(IB_QPT_RC, .recv_cq = cq)), 100);
}

static void one_page_too_many(void)
{
	struct ib_mr *mr = ib_alloc_mr(kv_a.pd, IB_MR_TYPE_MEM_REG,
				       kv_a.dev->attrs.max_fast_reg_page_list_len + 1);

	if (!IS_ERR(mr))
		ib_dereg_mr(mr);
	kv_equal(PTR_ERR_OR_ZERO(mr), -EINVAL);
}

static void most_reads_in_flight(void)
{
	const struct ib_device_attr *max = &kv_a.dev->attrs;
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct ib_qp_attr attr = {
		.max_rd_atomic = max->max_qp_init_rd_atom + 1,
		.max_dest_rd_atomic = max->max_qp_rd_atom + 1,
	};

	kv_move(a, IB_QPS_SQD, 0);
	kv_until(!kv_query(a).sq_draining);
	kv_equal(ib_modify_qp(a->qp, &attr, IB_QP_MAX_QP_RD_ATOMIC), -EINVAL);
	kv_equal(ib_modify_qp(a->qp, &attr, IB_QP_MAX_DEST_RD_ATOMIC), -EINVAL);
	a->attr.max_rd_atomic = max->max_qp_init_rd_atom;
	a->attr.max_dest_rd_atomic = max->max_qp_rd_atom;
	kv_move(a, IB_QPS_SQD, IB_QP_MAX_QP_RD_ATOMIC | IB_QP_MAX_DEST_RD_ATOMIC);
	attr = kv_query(a);
	kv_equal(attr.max_rd_atomic, max->max_qp_init_rd_atom);
	kv_equal(attr.max_dest_rd_atomic, max->max_qp_rd_atom);
}

static void what_management_needs(void)
{
	const struct ib_device_ops *ops = &kv_a.dev->ops;
	u32 port;

	kv_assert(kv_a.dev->kverbs_provider && kv_a.dev->num_comp_vectors > 0);
	kv_assert(ops->query_gid && ops->query_pkey && ops->process_mad);
	kv_assert(ops->create_ah && ops->query_ah && ops->destroy_ah);
	kv_assert(ops->modify_port && ops->modify_device);
	kv_assert(kv_a.dev->attrs.local_ca_ack_delay > 0);
	kv_assert(kv_a.dev->attrs.max_qp_rd_atom > 0 && kv_a.dev->attrs.max_qp_init_rd_atom > 0);
	rdma_for_each_port(kv_a.dev, port) {
		u32 flags = kv_a.dev->port_data[port].immutable.core_cap_flags;

		if (kv_roce)
			kv_equal(flags & ~(RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP |
					   RDMA_CORE_PORT_RAW_PACKET), RDMA_CORE_PORT_IBA_ROCE);
		else
			kv_equal(flags, RDMA_CORE_PORT_IBA_IB);
		kv_equal(rdma_max_mad_size(kv_a.dev, port), IB_MGMT_MAD_SIZE);
	}
}

static void what_ipoib_needs(void)
{
	const u64 wanted = IBK_UD_TSO | IBK_BLOCK_MULTICAST_LOOPBACK;
	const struct ib_device_attr *attrs = &kv_a.dev->attrs;
	const struct ib_device_ops *ops = &kv_a.dev->ops;

	kv_assert(ops->attach_mcast && ops->detach_mcast && ops->query_qp && ops->modify_cq);
	kv_assert(attrs->device_cap_flags & IB_DEVICE_UD_IP_CSUM);
	kv_equal(attrs->kernel_cap_flags & wanted, wanted);
	/* A message of 64 KiB in pages, and a header before them. */
	kv_assert(attrs->max_srq_sge >= 16 && attrs->max_send_sge >= 17);
	/* With this flag, IPoIB would ask for a kind of QP that only flow steering has. */
	kv_equal(attrs->device_cap_flags & IB_DEVICE_MANAGED_FLOW_STEERING, 0);
	kv_qp(&kv_a, KV_INIT(IB_QPT_UD, .cap.max_send_sge = 18,
			     .create_flags = IB_QP_CREATE_IPOIB_UD_LSO |
					     IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK));
}

/* NVMe-oF, NFS and SRP, at both ends. */
static void what_storage_needs(void)
{
	const struct ib_device_attr *attrs = &kv_a.dev->attrs;
	const struct ib_device_ops *ops = &kv_a.dev->ops;

	kv_assert(ops->alloc_mr && ops->map_mr_sg);
	kv_assert(ops->create_srq && ops->destroy_srq && ops->post_srq_recv);
	kv_assert(attrs->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS);
	kv_assert(attrs->kernel_cap_flags & IBK_LOCAL_DMA_LKEY);
	kv_equal(attrs->kernel_cap_flags & (IBK_SG_GAPS_REG | IBK_INTEGRITY_HANDOVER), 0);
	/* 1 MiB that does not begin on a page. */
	kv_assert(attrs->max_fast_reg_page_list_len >= 257);
	kv_assert(attrs->max_mr_size >= (u64)attrs->max_fast_reg_page_list_len * PAGE_SIZE);
	kv_assert(attrs->page_size_cap & PAGE_SIZE);
	kv_assert(attrs->max_send_sge >= 3 && attrs->max_recv_sge >= 2 && attrs->max_sge_rd >= 30);
	/* The SRQs of the NVMe and SRP targets have this many entries by default. */
	kv_assert(attrs->max_srq > 0 && attrs->max_srq_wr >= 4095 && attrs->max_qp_wr >= 4096);
}

static void change_srq(struct ib_srq *srq)
{
	struct ib_srq_attr attr = { .srq_limit = 0 };

	kv_ok(ib_modify_srq(srq, &attr, IB_SRQ_LIMIT));
	kv_ok(ib_query_srq(srq, &attr));
}

/* The first member makes the group, the second changes it, and they leave it in the same steps. */
static void join_and_leave_group(struct kv_qp *first, struct kv_qp *second)
{
	static union ib_gid gid = { .raw = { 0xff, 0x15, [15] = 1 } };
	const u16 mlid = 0xc001;
	int err;

	kv_ok(ib_attach_mcast(first->qp, &gid, mlid));
	/* Fail only after both have left, since a QP that is in a group cannot be destroyed. */
	err = ib_attach_mcast(second->qp, &gid, mlid) ?: ib_detach_mcast(second->qp, &gid, mlid);
	kv_ok(ib_detach_mcast(first->qp, &gid, mlid));
	kv_ok(err);
}

/* From RTS through the states that setting a QP up does not reach. */
static void drain_and_reset(struct kv_qp *q)
{
	kv_move(q, IB_QPS_RTS, IB_QP_QKEY);
	kv_move(q, IB_QPS_SQD, 0);
	kv_until(!kv_query(q).sq_draining);
	kv_move(q, IB_QPS_RTS, 0);
	kv_move(q, IB_QPS_ERR, 0);
	kv_move(q, IB_QPS_RESET, 0);
}

/* Changes nothing, but has the driver tell firmware so. */
static void rewrite_port_and_node(struct ib_device *dev)
{
	struct ib_port_modify port = {};
	struct ib_device_modify node;

	memcpy(node.node_desc, dev->node_desc, sizeof(node.node_desc));
	kv_ok(ib_modify_port(dev, 1, 0, &port));
	kv_ok(ib_modify_device(dev, IB_DEVICE_MODIFY_NODE_DESC, &node));
}

/*
 * Calls on card B each kernel verb that gives a command or allocates memory. It moves no data,
 * so that the tests of error paths can run it with any step failing.
 */
static void one_of_each_object(void)
{
	struct ib_srq *srq = kv_srq(&kv_b, KV_DEPTH, 1);
	struct kv_qp *q = kv_pair(IB_QPT_UD)->peer;
	struct ib_cq *cq = q->qp->send_cq;

	kv_qp(&kv_b, KV_INIT(IB_QPT_RC, .srq = srq, .cap.max_send_wr = 8192));
	kv_fast_mr(&kv_b, 256);
	kv_ok(ib_resize_cq(cq, 1000));
	kv_ok(rdma_set_cq_moderation(cq, 1, 1));
	kv_equal(kv_query(q).qp_state, IB_QPS_RTS);
	change_srq(srq);
	join_and_leave_group(q, kv_qp(&kv_b, KV_INIT(IB_QPT_UD, .send_cq = cq, .recv_cq = cq)));
	drain_and_reset(q);
	rewrite_port_and_node(kv_b.dev);
}

const struct kv_case kv_limit_cases[] = {
	KV_CASE(one_of_each_object),
	KV_CASE(deepest_qp),
	KV_CASE_ON(deepest_and_widest_qp, RC),
	KV_CASE_ON(deepest_and_widest_qp, UD),
	KV_CASE(one_sge_too_wide),
	KV_CASE(no_inline_data),
	KV_CASE(largest_srq),
	KV_CASE(largest_cq),
	KV_CASE(one_page_too_many),
	KV_CASE(most_reads_in_flight),
	KV_CASE(what_management_needs),
	KV_CASE(what_ipoib_needs),
	KV_CASE(what_storage_needs),
	{}
};
