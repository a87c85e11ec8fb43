// SPDX-License-Identifier: GPL-2.0-only
/* Each completion status that a process can bring about. windows.c has the bind error. */
#include "fixture.h"

#define LEN	3000

/* The request fails, the one behind it is flushed, and the QP stops sending. */
static void expect_failure(struct pair *p, struct ibv_send_wr *wr, enum ibv_wc_status status)
{
	/* An error is reported whether or not it was asked for. */
	wr->send_flags = 0;
	post(p, wr);
	post(p, request(p, IBV_WR_SEND, 1, 1));
	expect_wc(&p->tx, 0, status);
	expect_wc(&p->tx, 1, IBV_WC_WR_FLUSH_ERR);
	require_eq(query(&p->tx).qp_state,
		   p->tx.qp->qp_type == IBV_QPT_RC ? IBV_QPS_ERR : IBV_QPS_SQE);
}

static void expect_receiver_failure(struct pair *p, enum ibv_wc_status status)
{
	expect_wc(&p->rx, 0, status);
	require_eq(query(&p->rx).qp_state, IBV_QPS_ERR);
}

static void too_long_to_send(long type)
{
	struct ibv_port_attr port = port_of(a, 1);
	u32 most = type == IBV_QPT_UD ? 128 << port.max_mtu : port.max_msg_sz;
	struct pair *p = joined(type);

	expect_failure(p, request(p, IBV_WR_SEND, 0, most + 1), IBV_WC_LOC_LEN_ERR);
}

static void short_receive(long type)
{
	struct pair *p = joined(type);
	u32 room = (type == IBV_QPT_UD ? GRH_SIZE : 0) + LEN - 1;

	memset(a->buf, 0xff, LEN);
	post_receive(&p->rx, 0, room);
	perform(p, request(p, IBV_WR_SEND, 0, LEN),
		type == IBV_QPT_RC ? IBV_WC_REM_INV_REQ_ERR : IBV_WC_SUCCESS);
	expect_wc(&p->rx, 0, IBV_WC_LOC_LEN_ERR);
	require_eq(b->buf[room], 0);
}

static void read_on_uc(long unused)
{
	struct pair *p = joined(IBV_QPT_UC);

	expect_failure(p, request(p, IBV_WR_RDMA_READ, 0, LEN), IBV_WC_LOC_QP_OP_ERR);
}

static void address_of_other_port(long unused)
{
	struct pair *p = plan(IBV_QPT_UD);

	require(a->limits.device_cap_flags & IBV_DEVICE_UD_AV_PORT_ENFORCE);
	aim(&p->tx, 2, b, 1);
	join(p);
	expect_failure(p, request(p, IBV_WR_SEND, 0, LEN), IBV_WC_LOC_QP_OP_ERR);
	provoked("foreign-address");
}

enum local_fault { WRONG_KEY, RESERVED_KEY, OTHER_PD, PAST_THE_END, READ_ONLY };

static void bad_local_buffer(long fault)
{
	struct pair *p = joined(IBV_QPT_RC);
	struct ibv_pd *pd = fault == OTHER_PD ? made(ibv_alloc_pd(a->ctx)) : a->pd;

	use_region(a, made(ibv_reg_mr(pd, a->buf, LEN - (fault == PAST_THE_END),
				      fault == READ_ONLY ? 0 : FULL_ACCESS)));
	if (fault == WRONG_KEY)
		a->lkey ^= 1;
	/* With this key, the kernel's QPs reach all memory. */
	if (fault == RESERVED_KEY)
		a->lkey = 0x8000;
	expect_failure(p, request(p, fault == READ_ONLY ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE, 0,
				  LEN), IBV_WC_LOC_PROT_ERR);
	if (fault == RESERVED_KEY)
		provoked("reserved-lkey");
}

static void bad_receive_buffer(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);

	use_region(b, new_region(b, LEN, 0));
	post_receive(&p->rx, 0, LEN);
	expect_failure(p, request(p, IBV_WR_SEND, 0, LEN), IBV_WC_REM_OP_ERR);
	expect_receiver_failure(p, IBV_WC_LOC_PROT_ERR);
}

static void bad_remote_key(long op)
{
	struct pair *p = joined(IBV_QPT_RC);

	b->rkey ^= 1;
	memset(a->buf, 0xff, 8);
	post_receive(&p->rx, 0, LEN);
	expect_failure(p, request(p, op, 0, 8), IBV_WC_REM_ACCESS_ERR);
	require_eq(*(u64 *)b->buf, 0);
	if (op == IBV_WR_RDMA_WRITE_WITH_IMM) {
		expect_receiver_failure(p, IBV_WC_LOC_ACCESS_ERR);
	} else {
		expect_event(b, IBV_EVENT_QP_ACCESS_ERR, p->rx.qp);
		expect_receiver_failure(p, IBV_WC_WR_FLUSH_ERR);
	}
}

static void expect_invalid(struct pair *p, struct ibv_send_wr *wr)
{
	expect_failure(p, wr, IBV_WC_REM_INV_REQ_ERR);
	expect_event(b, IBV_EVENT_QP_REQ_ERR, p->rx.qp);
}

static void closed_qp(long unused)
{
	static const enum ibv_wr_opcode ops[] = {
		IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_ATOMIC_CMP_AND_SWP,
	};

	for (int i = 0; i < ARRAY_SIZE(ops); i++) {
		struct pair *p = plan(IBV_QPT_RC);

		p->rx.attr.qp_access_flags &= ~(IBV_ACCESS_REMOTE_WRITE << i);
		join(p);
		expect_invalid(p, request(p, ops[i], 0, 8));
	}
}

static void no_room_for_reads(long unused)
{
	struct pair *p = plan(IBV_QPT_RC);

	p->rx.attr.max_dest_rd_atomic = 0;
	exchange(join(p), IBV_WR_RDMA_WRITE, LEN);
	expect_invalid(p, request(p, IBV_WR_RDMA_READ, 0, 8));
}

static void misaligned_atomic(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);

	b->iova += 4;
	expect_invalid(p, request(p, IBV_WR_ATOMIC_FETCH_AND_ADD, 0, 8));
}

static void behind_a_read(long unused)
{
	const u32 len = 200 * KIB;
	struct pair *p = joined(IBV_QPT_RC);
	struct ibv_send_wr *wr = request(p, IBV_WR_RDMA_WRITE, len, 8);

	wr->wr.rdma.rkey ^= 1;
	post_behind_read(p, len, wr);
	expect_wc(&p->tx, len, IBV_WC_REM_ACCESS_ERR);
	expect_event(b, IBV_EVENT_QP_ACCESS_ERR, p->rx.qp);
}

static void answer_of_wrong_size(long unused)
{
	struct pair *p = plan(IBV_QPT_RC);

	p->rx.attr.path_mtu = IBV_MTU_2048;
	join(p);
	expect_failure(p, request(p, IBV_WR_RDMA_READ, 0, LEN), IBV_WC_BAD_RESP_ERR);
}

static void never_ready(long unused)
{
	struct pair *p = plan(IBV_QPT_RC);
	double start;

	p->tx.attr.rnr_retry = 3;
	p->rx.attr.min_rnr_timer = 24;	/* 40.96 ms */
	join(p);
	start = now();
	expect_failure(p, request(p, IBV_WR_SEND, 0, LEN), IBV_WC_RNR_RETRY_EXC_ERR);
	require(now() - start > 3 * 0.04);
	require_eq(query(&p->rx).qp_state, IBV_QPS_RTS);
}

enum death { DESTROYED, FAILED, RESET };

static void dead_peer(long death)
{
	struct pair *p = plan(IBV_QPT_RC);
	struct ibv_send_wr *wr;
	double start;

	p->tx.attr.timeout = 13;	/* 33.6 ms */
	p->tx.attr.retry_cnt = 3;
	exchange_all(join(p), LEN);
	wr = request(p, death == FAILED ? IBV_WR_RDMA_READ : IBV_WR_SEND, 0, LEN);
	if (death == DESTROYED)
		succeeds(ibv_destroy_qp(p->rx.qp));
	else
		modify(&p->rx, death == FAILED ? IBV_QPS_ERR : IBV_QPS_RESET, 0);
	start = now();
	expect_failure(p, wr, IBV_WC_RETRY_EXC_ERR);
	require(now() - start > 4 * 0.033);
}

const struct test_case error_cases[] = {
	{ "local length: an RC message over max_msg_sz", too_long_to_send, IBV_QPT_RC },
	{ "local length: a datagram over the MTU", too_long_to_send, IBV_QPT_UD },
	{ "local length: a short RC receive", short_receive, IBV_QPT_RC },
	{ "local length: a short UC receive", short_receive, IBV_QPT_UC },
	{ "local length: a short UD receive", short_receive, IBV_QPT_UD },
	{ "local QP operation: a read on UC", read_on_uc },
	{ "local QP operation: an address on the other port", address_of_other_port },
	{ "local protection: a wrong key", bad_local_buffer, WRONG_KEY },
	{ "local protection: the kernel's key", bad_local_buffer, RESERVED_KEY },
	{ "local protection: another PD", bad_local_buffer, OTHER_PD },
	{ "local protection: a byte past the region", bad_local_buffer, PAST_THE_END },
	{ "local protection: a read into read-only memory", bad_local_buffer, READ_ONLY },
	{ "remote operation: a read-only receive", bad_receive_buffer },
	{ "remote access: a write", bad_remote_key, IBV_WR_RDMA_WRITE },
	{ "remote access: a read", bad_remote_key, IBV_WR_RDMA_READ },
	{ "remote access: an atomic", bad_remote_key, IBV_WR_ATOMIC_FETCH_AND_ADD },
	{ "remote access: the read before it still completes", behind_a_read },
	{ "local access: a write with immediate", bad_remote_key, IBV_WR_RDMA_WRITE_WITH_IMM },
	{ "invalid request: a QP without the right", closed_qp },
	{ "invalid request: a QP without room for reads", no_room_for_reads },
	{ "invalid request: a misaligned atomic", misaligned_atomic },
	{ "bad response: a peer with another MTU", answer_of_wrong_size },
	{ "RNR retries exceeded", never_ready },
	{ "retries exceeded: the peer is destroyed", dead_peer, DESTROYED },
	{ "retries exceeded: the peer has failed", dead_peer, FAILED },
	{ "retries exceeded: the peer is reset", dead_peer, RESET },
	{}
};
