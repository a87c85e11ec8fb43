// SPDX-License-Identifier: GPL-2.0-only
/* What only a RoCE port does. */
#include <linux/etherdevice.h>

#include "kverbs.h"

#define LEN		200
#define PRIORITIES	8
#define NO_VLAN		0xffff

static void check_source(struct kv_qp *from, struct ib_wc wc)
{
	const int flags = IB_WC_GRH | IB_WC_WITH_SMAC | IB_WC_WITH_VLAN;

	kv_equal(wc.wc_flags & flags, flags);
	kv_equal(wc.src_qp, from->qp->qp_num);
	kv_equal(ether_addr_to_u64(wc.smac), ether_addr_to_u64(from->card->mac));
	kv_equal(wc.vlan_id, from->card->vlan);
	kv_equal(wc.slid, 0);
	kv_equal(wc.pkey_index, 0);
}

static void completion_tells_mac_vlan_and_priority(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_UD);

	for (u8 priority = 0; priority < PRIORITIES; priority++) {
		struct ib_wc wc;

		rdma_ah_set_sl(&a->attr.ah_attr, priority);
		a->ah = kv_ah(&kv_a, &a->attr.ah_attr);
		wc = kv_exchange(a, LEN);
		check_source(a, wc);
		/* Only a tag can carry a priority. */
		kv_equal(wc.sl, kv_a.vlan == NO_VLAN ? 0 : priority);
	}
	check_source(a->peer, kv_exchange(a->peer, LEN));
}

static void loopback(enum ib_qp_type type)
{
	struct kv_qp *q = kv_qp(&kv_a, KV_INIT(type));

	kv_connect(kv_couple(q, kv_qp(&kv_a, KV_INIT(type))));
	kv_recv(q->peer, 1, SZ_4K, LEN);
	kv_post(q, IB_WR_SEND, 1, 0, LEN);
	kv_sent(q, 1, IB_WC_SEND);
	kv_received(q->peer, 1, LEN);
	kv_copied(&kv_a, SZ_4K, &kv_a, 0, LEN);
}

static void no_alternate_path(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_RC);
	struct ib_qp_attr attr = {
		.alt_ah_attr = kv_path(&kv_b, 2),
		.alt_port_num = 2,
		.path_mig_state = IB_MIG_REARM,
	};

	kv_equal(ib_modify_qp(a->qp, &attr, IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE), -EINVAL);
	kv_exchange(a, LEN);
}

/* The card would look the index up in the table of the QP's port, and find another address. */
static void gid_of_the_other_port(void)
{
	const int to_rtr = IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN;
	struct kv_qp *a = kv_idle_pair(IB_QPT_UC);
	struct ib_qp_attr attr = a->attr;

	kv_step(a, IB_QPS_INIT);
	attr.qp_state = IB_QPS_RTR;
	attr.ah_attr = kv_path(&kv_b, 2);
	kv_equal(ib_modify_qp(a->qp, &attr, to_rtr), -EINVAL);
	kv_equal(kv_query(a).qp_state, IB_QPS_INIT);
	kv_exchange(kv_connect(a), LEN);
}

const struct kv_case kv_roce_cases[] = {
	KV_CASE(completion_tells_mac_vlan_and_priority),
	KV_CASE_ON(loopback, RC),
	KV_CASE_ON(loopback, UC),
	KV_CASE_ON(loopback, UD),
	KV_CASE(no_alternate_path),
	KV_CASE(gid_of_the_other_port),
	{}
};
