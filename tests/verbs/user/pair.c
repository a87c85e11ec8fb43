// SPDX-License-Identifier: GPL-2.0-only
/* Pairs of QPs. plan() sets their attributes, a case may edit those, and join() connects them. */
#include "fixture.h"

/* Makes the path of @end lead from its @port to the peer's. */
void aim(struct end *end, int port, struct side *peer, int peer_port)
{
	struct ibv_ah_attr *ah = &end->attr.ah_attr;

	ah->port_num = port;
	if (!roce_version) {
		ah->dlid = port_of(peer, peer_port).lid;
		return;
	}
	ah->is_global = 1;
	ah->grh.hop_limit = ROUTE_HOP_LIMIT;
	ah->grh.sgid_index = gid_of(end->side, port).gid_index;
	ah->grh.dgid = gid_of(peer, peer_port).gid;
}

static void plan_end(struct end *end, struct side *side, struct side *peer, enum ibv_qp_type type)
{
	end->side = side;
	end->init = (struct ibv_qp_init_attr_ex) {
		.qp_type = type,
		.send_cq = side->cq,
		.recv_cq = side->cq,
		.cap = { QUEUE_DEPTH, QUEUE_DEPTH, 4, 4 },
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = side->pd,
	};
	end->attr = (struct ibv_qp_attr) {
		.port_num = 1,
		.qkey = QKEY,
		.qp_access_flags = REMOTE_ACCESS,
		.path_mtu = IBV_MTU_1024,
		/* Just short of the end, so that nearly every case sees the PSN wrap. */
		.sq_psn = 0xffffff - random_number() % 8,
		.max_rd_atomic = 4,
		.max_dest_rd_atomic = 4,
		.min_rnr_timer = 14,
		.timeout = 16,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
	aim(end, 1, peer, 1);
}

struct pair *plan_between(struct side *from, struct side *to, enum ibv_qp_type type)
{
	struct pair *p = made(calloc(1, sizeof(*p)));

	plan_end(&p->tx, from, to, type);
	plan_end(&p->rx, to, from, type);
	return p;
}

struct pair *plan(enum ibv_qp_type type)
{
	return plan_between(a, b, type);
}

void share_receives(struct end *end, struct ibv_srq *srq)
{
	end->srq = srq;
	end->init.srq = srq;
}

void add_grh(struct end *end, struct side *peer)
{
	struct ibv_ah_attr *ah = &end->attr.ah_attr;

	ah->is_global = 1;
	ah->grh.hop_limit = 9;
	ah->grh.traffic_class = 0x5c;
	ah->grh.flow_label = 0xabcde;
	ah->grh.dgid = gid_of(peer, 1).gid;
}

static void create_qp(struct end *end, struct end *peer)
{
	end->qp = made(ibv_create_qp_ex(end->side->ctx, &end->init));
	if (end->init.qp_type == IBV_QPT_UD)
		end->ah = made(ibv_create_ah(end->init.pd, &end->attr.ah_attr));
	peer->attr.dest_qp_num = end->qp->qp_num;
	peer->attr.rq_psn = end->attr.sq_psn;
}

void create_qps(struct pair *p)
{
	create_qp(&p->tx, &p->rx);
	create_qp(&p->rx, &p->tx);
}

static int required_attributes(enum ibv_qp_type type, enum ibv_qp_state state)
{
	bool datagram = type == IBV_QPT_UD, reliable = !datagram && type != IBV_QPT_UC;

	if (state == IBV_QPS_INIT)
		return IBV_QP_PKEY_INDEX | IBV_QP_PORT |
		       (datagram ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
	if (state == IBV_QPS_RTS)
		return IBV_QP_SQ_PSN | (reliable ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
					IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC : 0);
	if (datagram)
		return 0;
	return IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
	       (reliable ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0);
}

/* One step of the way from RESET to RTS. */
int try_step(struct end *end, enum ibv_qp_state state)
{
	end->attr.qp_state = state;
	return ibv_modify_qp(end->qp, &end->attr,
			     IBV_QP_STATE | required_attributes(end->qp->qp_type, state));
}

void raise_to(struct end *end, enum ibv_qp_state state)
{
	while (end->qp->state < state)
		succeeds(try_step(end, end->qp->state + 1));
}

void modify(struct end *end, enum ibv_qp_state state, int mask)
{
	end->attr.qp_state = state;
	succeeds(ibv_modify_qp(end->qp, &end->attr, IBV_QP_STATE | mask));
}

struct ibv_qp_attr query(struct end *end)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	succeeds(ibv_query_qp(end->qp, &attr, (IBV_QP_DEST_QPN << 1) - 1, &init));
	return attr;
}

struct pair *join(struct pair *p)
{
	if (!p->tx.qp)
		create_qps(p);
	raise_to(&p->tx, IBV_QPS_RTS);
	raise_to(&p->rx, IBV_QPS_RTS);
	return p;
}

struct pair *joined(enum ibv_qp_type type)
{
	return join(plan(type));
}

struct pair *reversed(struct pair *p)
{
	struct pair *back = made(malloc(sizeof(*back)));

	*back = (struct pair) { p->rx, p->tx };
	return back;
}
