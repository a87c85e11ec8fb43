// SPDX-License-Identifier: GPL-2.0-only
/* XRC: one target QP, and SRQs that each request chooses among. */
#include <fcntl.h>

#include "fixture.h"

/* Contexts that name the same file share a domain. With -1 it is private. */
static struct ibv_xrcd *open_domain(struct side *side, int fd)
{
	struct ibv_xrcd_init_attr init = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = fd,
		.oflags = O_CREAT,
	};

	return made(ibv_open_xrcd(side->ctx, &init));
}

/* The same QPs, aimed at a new SRQ of @side. */
static struct pair *to_new_srq(struct pair *p, struct side *side, struct ibv_xrcd *domain)
{
	struct pair *aimed = made(malloc(sizeof(*aimed)));
	struct ibv_srq_init_attr_ex init = {
		.attr = { .max_wr = 7, .max_sge = 3 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
		.srq_type = IBV_SRQT_XRC,
		.pd = side->pd,
		.xrcd = domain,
		.cq = new_cq(side, 15),
	};

	*aimed = *p;
	aimed->rx.side = side;
	aimed->rx.srq = made(ibv_create_srq_ex(side->ctx, &init));
	aimed->rx.init.send_cq = init.cq;
	return aimed;
}

static struct pair *xrc_pair(struct ibv_xrcd *domain)
{
	struct pair *p = plan(IBV_QPT_XRC_SEND);

	p->rx.init = (struct ibv_qp_init_attr_ex) {
		.qp_type = IBV_QPT_XRC_RECV,
		.comp_mask = IBV_QP_INIT_ATTR_XRCD,
		.xrcd = domain,
	};
	return to_new_srq(join(p), b, domain);
}

static void every_opcode(long unused)
{
	struct ibv_xrcd *domain = open_domain(b, -1);
	struct pair *p = xrc_pair(domain);
	u64 before;

	for (u32 len = 0; len < 20000; len += 1999) {
		exchange_all(p, len);
		exchange_list(p, IBV_WR_SEND_WITH_IMM, len, 3, 0);
		exchange(p, IBV_WR_RDMA_WRITE_WITH_IMM, len);
	}
	before = *(u64 *)b->buf;
	perform(p, request(p, IBV_WR_ATOMIC_FETCH_AND_ADD, 0, 8), IBV_WC_SUCCESS);
	require_eq(*(u64 *)a->buf, before);
	require_eq(*(u64 *)b->buf, before + 1);
	require_eq(query(&p->rx).dest_qp_num, p->tx.qp->qp_num);

	succeeds(ibv_destroy_qp(p->rx.qp));
	succeeds(ibv_destroy_srq(p->rx.srq));
	succeeds(ibv_close_xrcd(domain));
}

static void two_contexts(long unused)
{
	int fd = fileno(made(tmpfile()));
	struct side *twin = second_context(b);
	struct ibv_xrcd *domain = open_domain(twin, fd);
	struct pair *first = xrc_pair(open_domain(b, fd));
	struct pair *second = to_new_srq(first, twin, domain);
	struct ibv_qp_open_attr open = {
		.comp_mask = IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE,
		.qp_num = first->rx.qp->qp_num,
		.xrcd = domain,
		.qp_type = IBV_QPT_XRC_RECV,
	};

	for (int i = 0; i < 10; i++)
		exchange_all(i % 2 ? first : second, 2500);
	/* The target lives for as long as anyone has it open. */
	second->rx.qp = made(ibv_open_qp(twin->ctx, &open));
	succeeds(ibv_destroy_qp(first->rx.qp));
	exchange_all(second, 2500);
}

static void foreign_domain(long unused)
{
	struct pair *own = xrc_pair(open_domain(b, -1));
	struct pair *foreign = to_new_srq(own, b, open_domain(b, -1));

	exchange(own, IBV_WR_SEND, 100);
	post_receive(&foreign->rx, 0, 100);
	perform(foreign, request(foreign, IBV_WR_SEND, 0, 100), IBV_WC_REM_INV_REQ_ERR);
	expect_event(b, IBV_EVENT_QP_REQ_ERR, own->rx.qp);
	expect_no_wc(&foreign->rx);
}

/* ib_core accepts an SRQ for a target, and then ignores it and lets it be destroyed. */
static void target_names_an_srq(long unused)
{
	struct ibv_xrcd *domain = open_domain(b, -1);
	struct ibv_qp_init_attr_ex init = {
		.qp_type = IBV_QPT_XRC_RECV,
		.comp_mask = IBV_QP_INIT_ATTR_XRCD,
		.xrcd = domain,
		.srq = to_new_srq(plan(IBV_QPT_XRC_SEND), b, domain)->rx.srq,
	};
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_qp *qp = made(ibv_create_qp_ex(b->ctx, &init));

	succeeds(ibv_destroy_srq(init.srq));
	succeeds(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
					  IBV_QP_ACCESS_FLAGS));
}

const struct test_case xrc_cases[] = {
	{ "each opcode", every_opcode },
	{ "one target serves the SRQs of two contexts", two_contexts },
	{ "an SRQ of another domain is out of reach", foreign_domain },
	{ "a target outlives an SRQ that was named for it", target_names_an_srq },
	{}
};
