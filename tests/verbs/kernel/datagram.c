// SPDX-License-Identifier: GPL-2.0-only
/* What only UD has: address handles, Q_Keys and multicast. */
#include <net/ip.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_sa.h>

#include "kverbs.h"

#define LEN		200
#define FLOW_LABEL	0xabcde
#define TRAFFIC_CLASS	0x24
#define HOP_LIMIT	5
/* The SM gives out the low multicast LIDs, so no switch forwards this one. */
#define UNROUTED_MLID	0xc3f0

static void completion_tells_the_source(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_UD);
	struct ib_wc wc;

	rdma_ah_set_sl(&a->attr.ah_attr, 5);
	a->ah = kv_ah(&kv_a, &a->attr.ah_attr);
	wc = kv_exchange(a, LEN);
	kv_equal(wc.src_qp, a->qp->qp_num);
	kv_equal(wc.slid, kv_a.lid);
	kv_equal(wc.sl, 5);
	kv_equal(wc.dlid_path_bits, 0);
	kv_equal(wc.pkey_index, 0);
	kv_equal(wc.wc_flags & IB_WC_GRH, 0);
}

/* @gid is card B's or a group's. */
static void find_mac(const union ib_gid *gid, u8 *mac)
{
	struct in6_addr *address = (struct in6_addr *)gid;

	if (!rdma_is_multicast_addr(address))
		memcpy(mac, kv_b.mac, ETH_ALEN);
	else if (ipv6_addr_v4mapped(address))
		ip_eth_mc_map(address->s6_addr32[3], mac);
	else
		ipv6_eth_mc_map(address, mac);
}

static struct ib_ah *global_ah(struct kv_card *card, u16 lid, union ib_gid *gid)
{
	struct rdma_ah_attr attr = { .type = rdma_ah_find_type(card->dev, 1), .port_num = 1 };

	if (kv_roce)
		find_mac(gid, attr.roce.dmac);
	else
		rdma_ah_set_dlid(&attr, lid);
	rdma_ah_set_grh(&attr, gid, FLOW_LABEL, card->gid_index, HOP_LIMIT, TRAFFIC_CLASS);
	return kv_ah(card, &attr);
}

static void query_ah(void)
{
	struct rdma_ah_attr local = kv_path(&kv_b, 2), got;
	const struct ib_global_route *grh = rdma_ah_read_grh(&got);

	rdma_ah_set_sl(&local, 11);
	rdma_ah_set_path_bits(&local, 3);
	/* A driver may lower a rate to one that its card has, but there is none below this. */
	rdma_ah_set_static_rate(&local, IB_RATE_2_5_GBPS);
	kv_ok(rdma_query_ah(kv_ah(&kv_a, &local), &got));
	kv_equal(rdma_ah_get_dlid(&got), rdma_ah_get_dlid(&local));
	kv_equal(rdma_ah_get_port_num(&got), 2);
	kv_equal(rdma_ah_get_sl(&got), 11);
	kv_equal(rdma_ah_get_path_bits(&got), 3);
	kv_equal(rdma_ah_get_static_rate(&got), IB_RATE_2_5_GBPS);
	kv_equal(rdma_ah_get_ah_flags(&got), 0);

	kv_ok(rdma_query_ah(global_ah(&kv_a, kv_b.lid, &kv_b.gid), &got));
	kv_equal(rdma_ah_get_ah_flags(&got), IB_AH_GRH);
	kv_equal(grh->flow_label, FLOW_LABEL);
	kv_equal(grh->traffic_class, TRAFFIC_CLASS);
	kv_equal(grh->hop_limit, HOP_LIMIT);
	kv_ok(memcmp(&grh->dgid, &kv_b.gid, sizeof(kv_b.gid)));
}

static void check_grh(const struct ib_grh *grh)
{
	kv_equal(be32_to_cpu(grh->version_tclass_flow), 6 << 28 | TRAFFIC_CLASS << 20 | FLOW_LABEL);
	kv_equal(grh->hop_limit, HOP_LIMIT);
	kv_ok(memcmp(&grh->sgid, &kv_a.gid, sizeof(kv_a.gid)));
	kv_ok(memcmp(&grh->dgid, &kv_b.gid, sizeof(kv_b.gid)));
}

/* It fills the last 20 bytes of the room for a GRH. */
static void check_ipv4_header(const union rdma_network_hdr *room)
{
	const struct iphdr *ip = &room->roce4grh;

	kv_equal(ib_get_rdma_header_version(room), 4);
	kv_assert(!ip_fast_csum(ip, 5));
	kv_equal(ip->tos, TRAFFIC_CLASS);
	kv_equal(ip->ttl, HOP_LIMIT);
	kv_ok(memcmp(&ip->saddr, kv_a.gid.raw + 12, sizeof(ip->saddr)));
	kv_ok(memcmp(&ip->daddr, kv_b.gid.raw + 12, sizeof(ip->daddr)));
}

static void answer_by_the_grh(void)
{
	const struct ib_grh *grh = (void *)(kv_b.buf + KV_GRH_AT);
	struct kv_qp *a = kv_pair(IB_QPT_UD);
	struct rdma_ah_attr back;
	struct ib_wc wc;

	a->ah = global_ah(&kv_a, kv_b.lid, &kv_b.gid);
	wc = kv_exchange(a, LEN);
	kv_assert(wc.wc_flags & IB_WC_GRH);
	if (kv_over_ipv4())
		check_ipv4_header((const void *)grh);
	else
		check_grh(grh);

	kv_ok(ib_init_ah_attr_from_wc(kv_b.dev, 1, &wc, grh, &back));
	a->peer->ah = kv_ah(&kv_b, &back);
	rdma_destroy_ah_attr(&back);
	kv_assert(kv_exchange(a->peer, LEN).wc_flags & IB_WC_GRH);
}

static void send_with_qkey(struct kv_qp *a, u32 qkey, u32 at)
{
	struct kv_wr w;

	kv_prepare(&w, a, IB_WR_SEND, 1, at, LEN);
	w.ud.remote_qkey = qkey;
	kv_submit(a, &w);
}

static u32 qkey_violations(void)
{
	struct ib_port_attr attr;

	kv_ok(ib_query_port(kv_b.dev, 1, &attr));
	return attr.qkey_viol_cntr;
}

static void qkeys(void)
{
	struct kv_qp *a = kv_pair(IB_QPT_UD), *b = a->peer;
	u32 before = qkey_violations();

	b->attr.qkey = KV_QKEY + 1;
	kv_move(b, IB_QPS_RTS, IB_QP_QKEY);
	kv_equal(kv_query(b).qkey, KV_QKEY + 1);
	kv_recv(b, 1, 0, LEN);
	send_with_qkey(a, KV_QKEY, SZ_4K);
	kv_sent(a, 1, IB_WC_SEND);
	send_with_qkey(a, KV_QKEY + 1, 0);
	kv_delivered(a, 1, 0, LEN);
	/* The counter is part of PortInfo, which a RoCE port lacks. */
	if (!kv_roce)
		kv_equal(qkey_violations(), before + 1);

	/* With its top bit set, a Q_Key stands for the sender's own. */
	kv_recv(a, 1, 0, LEN);
	b->attr.qkey = KV_QKEY;
	kv_move(b, IB_QPS_RTS, IB_QP_QKEY);
	send_with_qkey(b, BIT(31), 0);
	kv_delivered(b, 1, 0, LEN);
}

struct group {
	union ib_gid gid;
	u16 lid;
};

struct member {
	struct kv_qp *q;
	struct group group;
};

static struct group group_number(u32 n)
{
	struct group group = { .lid = UNROUTED_MLID };

	if (kv_over_ipv4()) {
		/* In 239.0.0.0/8. */
		group.gid.global.interface_id = cpu_to_be64(0xffffef000001 + n * 0x203ULL);
		return group;
	}
	group.gid.global.subnet_prefix = cpu_to_be64(0xff15000000000000);
	group.gid.global.interface_id = cpu_to_be64(0x6b76000000000000 + n * 0x10203ULL);
	return group;
}

static int detach(void *object)
{
	struct member *m = object;

	return ib_detach_mcast(m->q->qp, &m->group.gid, m->group.lid);
}

static struct member *attach(struct kv_qp *q, struct group group)
{
	struct member *m = kv_alloc(1, sizeof(*m));

	*m = (struct member) { q, group };
	kv_ok(ib_attach_mcast(q->qp, &group.gid, group.lid));
	return kv_own(m, detach);
}

static struct kv_qp *lone_qp(struct kv_card *card, u32 flags)
{
	struct kv_qp *q = kv_qp(card, KV_INIT(IB_QPT_UD, .create_flags = flags));

	q->peer = q;
	kv_start(q);
	return q;
}

static void multicast(struct kv_qp *q, struct group group, u32 at)
{
	q->ah = global_ah(q->card, group.lid, &group.gid);
	q->attr.dest_qp_num = IB_MULTICAST_QPN;
	kv_post(q, IB_WR_SEND, 1, at, LEN);
	kv_sent(q, 1, IB_WC_SEND);
	kv_destroy(q->ah);
}

/* Receive @n has slot @n. */
static void listen(struct kv_qp *q, u32 n)
{
	kv_recv(q, n, n * LEN, LEN);
}

static void heard(struct kv_qp *q, u32 n, u32 from_at)
{
	kv_assert(kv_received(q, n, LEN).wc_flags & IB_WC_GRH);
	kv_copied(q->card, n * LEN, &kv_a, from_at, LEN);
}

static struct ib_sa_client sa_client;

static int joined(int status, struct ib_sa_multicast *membership)
{
	WRITE_ONCE(*(int *)membership->context, status);
	return 0;
}

static int leave(void *membership)
{
	ib_sa_free_multicast(membership);
	return 0;
}

static int unregister_client(void *client)
{
	ib_sa_unregister_client(client);
	return 0;
}

static void join(struct kv_card *card, struct group *group)
{
	const ib_sa_comp_mask given = IB_SA_MCMEMBER_REC_MGID | IB_SA_MCMEMBER_REC_PORT_GID |
		IB_SA_MCMEMBER_REC_QKEY | IB_SA_MCMEMBER_REC_PKEY | IB_SA_MCMEMBER_REC_SL |
		IB_SA_MCMEMBER_REC_FLOW_LABEL | IB_SA_MCMEMBER_REC_TRAFFIC_CLASS |
		IB_SA_MCMEMBER_REC_JOIN_STATE;
	struct ib_sa_mcmember_rec rec = {
		.mgid = group->gid,
		.port_gid = card->gid,
		.qkey = cpu_to_be32(KV_QKEY),
		.pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL),
		.join_state = 1,
	};
	int *status = kv_alloc(1, sizeof(*status));
	struct ib_sa_multicast *membership;

	*status = -EINPROGRESS;
	membership = kv_own(ib_sa_join_multicast(&sa_client, card->dev, 1, &rec, given, GFP_KERNEL,
						 joined, status), leave);
	kv_until(READ_ONCE(*status) != -EINPROGRESS);
	kv_ok(*status);
	group->lid = be16_to_cpu(membership->rec.mlid);
}

/* The SM answers a join first, and tells the switch afterwards. */
static struct group routed_group(struct kv_qp *sender)
{
	struct kv_qp *a = kv_pair(IB_QPT_UD), *probe = lone_qp(&kv_b, 0);
	struct group group = group_number(0);
	unsigned long since = jiffies;
	struct member *member;

	ib_sa_register_client(kv_own(&sa_client, unregister_client));
	join(&kv_a, &group);
	join(&kv_b, &group);
	member = attach(probe, group);
	listen(probe, 9);
	do {
		kv_pause(since, "the SM to route the group");
		multicast(sender, group, 0);
		/* Once this message has arrived, no earlier probe is still on its way. */
		kv_exchange(a, 0);
		kv_settle();
	} while (kv_is_empty(probe->qp->recv_cq));
	kv_copied(&kv_b, 9 * LEN, &kv_a, 0, LEN);
	kv_destroy(member);
	return group;
}

static void multicast_reaches_the_members(void)
{
	struct kv_qp *sender = lone_qp(&kv_a, 0), *b[3];
	/* An Ethernet switch floods every group. */
	struct group group = kv_roce ? group_number(0) : routed_group(sender);
	struct member *first;
	int i;

	for (i = 0; i < ARRAY_SIZE(b); i++) {
		b[i] = lone_qp(&kv_b, 0);
		listen(b[i], i);
	}
	first = attach(b[0], group);
	attach(b[1], group);
	attach(b[2], group_number(1));
	multicast(sender, group, 1);
	heard(b[0], 0, 1);
	heard(b[1], 1, 1);
	/* Both copies were of one packet. */
	kv_crossed -= LEN;

	kv_destroy(first);
	listen(b[0], 0);
	listen(b[1], 1);
	multicast(sender, group, 2);
	heard(b[1], 1, 2);
}

static void multicast_loopback(void)
{
	struct kv_qp *blocks = lone_qp(&kv_a, IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK);
	struct kv_qp *hears = lone_qp(&kv_a, 0);
	struct group group = group_number(0);

	attach(blocks, group);
	attach(hears, group);
	listen(blocks, 10);
	listen(hears, 11);
	listen(hears, 12);
	multicast(blocks, group, 1);
	heard(hears, 11, 1);
	multicast(hears, group, 2);
	heard(hears, 12, 2);
	heard(blocks, 10, 2);
}

/* Enough for some to share a bucket of a hash table, whose chains detaching then cuts. */
static void many_groups(void)
{
	const int count = 400;
	struct kv_qp *sender = lone_qp(&kv_a, 0), *q = lone_qp(&kv_a, 0);
	struct member **members = kv_alloc(count, sizeof(*members));
	int i;

	for (i = 0; i < count; i++)
		members[i] = attach(q, group_number(i));
	for (i = 0; i < count; i += 2)
		kv_destroy(members[i]);
	for (i = 0; i < count; i += 2) {
		listen(q, 10);
		multicast(sender, group_number(i), 0);
		multicast(sender, group_number(i + 1), i + 1);
		heard(q, 10, i + 1);
	}
}

static void fullest_group(void)
{
	int most = kv_a.dev->attrs.max_mcast_qp_attach, i;
	struct ib_cq *cq = kv_cq(&kv_a, 1);
	struct kv_qp *last = lone_qp(&kv_a, 0), *excess = lone_qp(&kv_a, 0);
	struct group group = group_number(0);

	for (i = 1; i < most; i++)
		attach(kv_qp(&kv_a, KV_INIT(IB_QPT_UD, .send_cq = cq, .recv_cq = cq)), group);
	attach(last, group);
	kv_equal(ib_attach_mcast(excess->qp, &group.gid, group.lid), -ENOMEM);
	listen(last, 10);
	listen(excess, 11);
	multicast(excess, group, 0);
	heard(last, 10, 0);
}

const struct kv_case kv_datagram_cases[] = {
	KV_CASE(completion_tells_the_source),
	KV_CASE(query_ah),
	KV_CASE(answer_by_the_grh),
	KV_CASE(qkeys),
	KV_CASE(multicast_reaches_the_members),
	KV_CASE(multicast_loopback),
	KV_CASE(many_groups),
	KV_CASE(fullest_group),
	{}
};
