// SPDX-License-Identifier: GPL-2.0-only
/* Work requests and their completions. A request's ID is the offset of its buffer. */
#include "fixture.h"

struct ibv_sge piece(struct side *side, size_t offset, u32 len)
{
	return (struct ibv_sge) { side->iova + offset, len, side->lkey };
}

/* A signaled request, with the same offset at both ends. The next call overwrites it. */
struct ibv_send_wr *request(struct pair *p, enum ibv_wr_opcode op, size_t offset, u32 len)
{
	struct side *peer = p->rx.side;
	static struct ibv_send_wr wr;
	static struct ibv_sge sge;

	sge = piece(p->tx.side, offset, len);
	wr = (struct ibv_send_wr) {
		.wr_id = offset,
		.sg_list = &sge,
		.num_sge = !!len,
		.opcode = op,
		.send_flags = IBV_SEND_SIGNALED,
		.imm_data = random_number(),
	};
	if (p->tx.ah) {
		wr.wr.ud.ah = p->tx.ah;
		wr.wr.ud.remote_qpn = p->tx.attr.dest_qp_num;
		wr.wr.ud.remote_qkey = p->rx.attr.qkey;
	} else if (op == IBV_WR_ATOMIC_CMP_AND_SWP || op == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr.wr.atomic.remote_addr = peer->iova + offset;
		wr.wr.atomic.rkey = peer->rkey;
		wr.wr.atomic.compare_add = 1;
	} else {
		wr.wr.rdma.remote_addr = peer->iova + offset;
		wr.wr.rdma.rkey = peer->rkey;
	}
	if (p->tx.qp->qp_type == IBV_QPT_XRC_SEND)
		succeeds(ibv_get_srq_num(p->rx.srq, &wr.qp_type.xrc.remote_srqn));
	return &wr;
}

void post(struct pair *p, struct ibv_send_wr *wr)
{
	struct ibv_send_wr *bad;

	succeeds(ibv_post_send(p->tx.qp, wr, &bad));
}

int try_receive(struct end *end, u64 id, struct ibv_sge *list, int pieces)
{
	struct ibv_recv_wr wr = { .wr_id = id, .sg_list = list, .num_sge = pieces }, *bad;

	return end->srq ? ibv_post_srq_recv(end->srq, &wr, &bad) :
			  ibv_post_recv(end->qp, &wr, &bad);
}

void post_receive(struct end *end, size_t offset, u32 len)
{
	struct ibv_sge sge = piece(end->side, offset, len);

	succeeds(try_receive(end, offset, &sge, 1));
}

struct ibv_wc next_wc(struct ibv_cq *cq)
{
	/* The provider leaves some fields as it finds them. */
	struct ibv_wc wc = {};
	int polled = ibv_poll_cq(cq, 1, &wc);

	if (!polled)
		wait_until((polled = ibv_poll_cq(cq, 1, &wc)));
	require_eq(polled, 1);
	return wc;
}

struct ibv_wc expect_wc(struct end *end, u64 id, enum ibv_wc_status status)
{
	struct ibv_wc wc = next_wc(end->init.send_cq);

	if (wc.status != status)
		fail("request %#lx ended in '%s', not '%s'", wc.wr_id, ibv_wc_status_str(wc.status),
		     ibv_wc_status_str(status));
	require_eq(wc.wr_id, id);
	require_eq(wc.qp_num, end->qp->qp_num);
	return wc;
}

struct ibv_wc perform(struct pair *p, struct ibv_send_wr *wr, enum ibv_wc_status status)
{
	post(p, wr);
	return expect_wc(&p->tx, wr->wr_id, status);
}

/* Posts a read of B's first bytes and @wr with one doorbell, and waits for the read. */
void post_behind_read(struct pair *p, u32 len, struct ibv_send_wr *wr)
{
	struct ibv_sge sge = piece(a, 0, len);
	struct ibv_send_wr read = {
		.next = wr,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_READ,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { b->iova, b->rkey },
	};

	scramble(b->buf, len);
	perform(p, &read, IBV_WC_SUCCESS);
	expect_crossed(a->buf, b->buf, len);
}

void expect_no_wc(struct end *end)
{
	struct ibv_wc wc;

	settle();
	require_eq(ibv_poll_cq(end->init.send_cq, 1, &wc), 0);
}

/* Tries 8 bytes of B's memory from A, on a new connection because a refusal ends it. */
void expect_access(enum ibv_wr_opcode op, u64 addr, u32 rkey, enum ibv_wc_status status)
{
	struct side target = *b;
	struct pair *p;

	target.iova = addr;
	target.rkey = rkey;
	p = join(plan_between(a, &target, IBV_QPT_RC));
	perform(p, request(p, op, 0, sizeof(u64)), status);
	if (status)
		expect_event(b, IBV_EVENT_QP_ACCESS_ERR, p->rx.qp);
	succeeds(ibv_destroy_qp(p->tx.qp));
	succeeds(ibv_destroy_qp(p->rx.qp));
}

/*
 * Call this before checking that something has not happened. It makes a round trip
 * between the cards on QPs of its own, and then lets the kernel deliver events.
 */
void settle(void)
{
	static struct pair *p;

	if (!p) {
		p = plan(IBV_QPT_RC);
		p->tx.init.send_cq = new_cq(a, 1);
		p->tx.init.recv_cq = p->tx.init.send_cq;
		join(p);
	}
	perform(p, request(p, IBV_WR_RDMA_WRITE, 0, 0), IBV_WC_SUCCESS);
	usleep(10000);
}
