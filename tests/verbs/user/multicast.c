// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multicast. The switch goes by the LID and a card by the GID, so every group
 * here borrows the LID of IPoIB's broadcast group, which both cards must be in.
 * On RoCE the switch floods, and the interfaces must take all multicast frames.
 */
#include "fixture.h"

#define LEN		200
#define SLOT		(GRH_SIZE + LEN)
#define MULTICAST_LID	0xc000
#define MULTICAST_QPN	0xffffff

/* The GIDs are scattered, so that they collide equally often under any hash function. */
static union ibv_gid group_gid(u32 group)
{
	u64 mixed = (group + 1) * 0x9e3779b97f4a7c15;

	/* In 239.0.0.0/8. An odd factor keeps the groups distinct. */
	if (over_ipv4())
		return (union ibv_gid) { .global = {
			0, htobe64(0xffffef000000 | (mixed & 0xffffff)),
		} };
	return (union ibv_gid) { .global = {
		htobe64(0xff12000000000000 | group), (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9,
	} };
}

int try_attach(struct ibv_qp *qp, u32 group)
{
	union ibv_gid gid = group_gid(group);

	return ibv_attach_mcast(qp, &gid, MULTICAST_LID);
}

int try_detach(struct ibv_qp *qp, u32 group)
{
	union ibv_gid gid = group_gid(group);

	return ibv_detach_mcast(qp, &gid, MULTICAST_LID);
}

static void send_to_group(struct pair *p, u32 group)
{
	struct ibv_send_wr *wr = request(p, IBV_WR_SEND_WITH_IMM, BUF_SIZE - LEN, LEN);
	struct ibv_ah_attr attr = {
		.grh.dgid = group_gid(group),
		.dlid = MULTICAST_LID,
		.is_global = 1,
		.port_num = 1,
	};

	if (roce_version) {
		attr.grh.sgid_index = p->tx.attr.ah_attr.grh.sgid_index;
		attr.grh.hop_limit = 1;
	}
	scramble(p->tx.side->buf + BUF_SIZE - LEN, LEN);
	wr->imm_data = group;
	wr->wr.ud.ah = made(ibv_create_ah(p->tx.side->pd, &attr));
	wr->wr.ud.remote_qpn = MULTICAST_QPN;
	perform(p, wr, IBV_WC_SUCCESS);
	succeeds(ibv_destroy_ah(wr->wr.ud.ah));
}

/* Expects what A last sent, in the slot at @offset. */
static void expect_from_group(struct end *end, size_t offset, u32 group)
{
	struct ibv_wc wc = expect_wc(end, offset, IBV_WC_SUCCESS);
	struct ibv_grh *grh = (void *)end->side->buf + offset;

	require_eq(wc.imm_data, group);
	require_eq(wc.byte_len, SLOT);
	require(wc.wc_flags & IBV_WC_GRH);
	expect_route(grh, gid_of(a, 1).gid, group_gid(group));
	expect_same(grh + 1, a->buf + BUF_SIZE - LEN, LEN);
}

void expect_member(struct pair *p, u32 group)
{
	post_receive(&p->rx, 0, SLOT);
	send_to_group(p, group);
	expect_from_group(&p->rx, 0, group);
	bytes_crossed += LEN;
}

/* The SM answers a join before it has told the switch. */
static void route_appears(long unused)
{
	struct pair *p = joined(IBV_QPT_UD);
	struct ibv_wc wc;

	succeeds(try_attach(p->rx.qp, 0));
	post_receive(&p->rx, 0, SLOT);
	wait_until(ibv_poll_cq(b->cq, 1, &wc))
		send_to_group(p, 0);
	require_eq(wc.status, IBV_WC_SUCCESS);
	settle();
	expect_member(p, 0);
}

static void attach_and_detach(long unused)
{
	struct pair *p = joined(IBV_QPT_UD);

	succeeds(try_attach(p->rx.qp, 1));
	succeeds(try_attach(p->rx.qp, 1));
	require_eq(ibv_destroy_qp(p->rx.qp), EBUSY);
	expect_member(p, 1);

	/* One copy came, and one detach undoes both attaches. */
	post_receive(&p->rx, 0, SLOT);
	send_to_group(p, 2);
	succeeds(try_detach(p->rx.qp, 1));
	send_to_group(p, 1);
	expect_no_wc(&p->rx);
	require_eq(try_detach(p->rx.qp, 1), EINVAL);
	require_eq(try_attach(joined(IBV_QPT_RC)->rx.qp, 1), EINVAL);
}

static void loopback(long unused)
{
	struct side *twin = second_context(a);
	struct pair *p = joined(IBV_QPT_UD), *local = join(plan_between(a, twin, IBV_QPT_UD));
	struct pair *self = plan(IBV_QPT_UD);
	struct end own;

	self->tx.init.recv_cq = new_cq(a, 1);
	own = join(self)->tx;
	own.init.send_cq = own.init.recv_cq;
	succeeds(try_attach(own.qp, 3));
	succeeds(try_attach(local->rx.qp, 3));
	succeeds(try_attach(p->rx.qp, 3));
	post_receive(&own, 0, SLOT);
	post_receive(&local->rx, 0, SLOT);
	p->tx = self->tx;
	expect_member(p, 3);
	expect_from_group(&own, 0, 3);
	expect_from_group(&local->rx, 0, 3);
}

/* Even among mlx4's 4,096 buckets, this many groups make some sixty hash chains. */
static void collisions(long unused)
{
	enum { GROUPS = 768 };
	struct pair *p = joined(IBV_QPT_UD);
	bool attached[GROUPS] = {};

	for (int round = 0; round < 3; round++) {
		for (u32 group = 0; group < GROUPS; group++) {
			if (round && random_number() % 2)
				continue;
			succeeds((attached[group] ? try_detach : try_attach)(p->rx.qp, group));
			attached[group] = !attached[group];
		}
		/* A stray datagram would take the receive meant for the next, and so show. */
		post_receive(&p->rx, 0, SLOT);
		for (u32 group = 0; group < GROUPS; group++) {
			note("round %d, group %u", round, group);
			send_to_group(p, group);
			if (!attached[group])
				continue;
			expect_from_group(&p->rx, 0, group);
			post_receive(&p->rx, 0, SLOT);
			bytes_crossed += LEN;
		}
	}
	expect_no_wc(&p->rx);
}

static void expect_copies(struct pair *p, u32 group, int copies, struct ibv_qp *absent)
{
	send_to_group(p, group);
	for (int n = 0; n < copies; n++) {
		struct ibv_wc wc = next_wc(b->cq);

		require(!wc.status && wc.qp_num != absent->qp_num);
		expect_same(b->buf + wc.wr_id + GRH_SIZE, a->buf + BUF_SIZE - LEN, LEN);
	}
	expect_no_wc(&p->rx);
	bytes_crossed += LEN;
}

static void most_members(long unused)
{
	int most = b->limits.max_mcast_qp_attach;
	struct pair *p = joined(IBV_QPT_UD);
	struct end *ends = made(calloc(most + 1, sizeof(*ends)));

	require(most > 0 && most < CQ_SIZE);
	for (int n = 0; n <= most; n++) {
		ends[n] = p->rx;
		ends[n].qp = made(ibv_create_qp_ex(b->ctx, &ends[n].init));
		raise_to(&ends[n], IBV_QPS_RTS);
		post_receive(&ends[n], n * SLOT, SLOT);
		post_receive(&ends[n], n * SLOT, SLOT);
		require_eq(try_attach(ends[n].qp, 4), n < most ? 0 : ENOMEM);
	}
	expect_copies(p, 4, most, ends[most].qp);
	succeeds(try_detach(ends[1].qp, 4));
	succeeds(try_attach(ends[most].qp, 4));
	expect_copies(p, 4, most, ends[1].qp);
}

const struct test_case multicast_cases[] = {
	{ "a member gets what is sent to its group", route_appears },
	{ "attach and detach", attach_and_detach },
	{ "members on the sender's card get a copy, and so does the sender", loopback },
	{ "groups that collide in the hash table come and go", collisions },
	{ "max_mcast_qp_attach members each get a copy, and no more fit", most_members },
	{}
};
