// SPDX-License-Identifier: GPL-2.0-only
/* Sends, writes and reads on each transport. */
#include <infiniband/mlx4dv.h>

#include "fixture.h"

#define UD_MTU		4096

static const enum ibv_wr_opcode opcodes[] = {
	IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_WRITE_WITH_IMM,
	IBV_WR_RDMA_READ,
};

/* How many of the opcodes above a transport has. */
static int opcodes_of(enum ibv_qp_type type)
{
	return type == IBV_QPT_UD ? 2 : type == IBV_QPT_UC ? 4 : 5;
}

static void with_events(struct pair *p, enum ibv_wr_opcode op, u32 len, int pieces)
{
	succeeds(ibv_req_notify_cq(a->cq, 0));
	succeeds(ibv_req_notify_cq(b->cq, 0));
	exchange_list(p, op, len, pieces, 0);
	expect_cq_event(a, a->cq);
	if (op != IBV_WR_RDMA_WRITE && op != IBV_WR_RDMA_READ)
		expect_cq_event(b, b->cq);
}

static void every_size(long type)
{
	static const u32 sizes[] = { 0, 1, 3, 1023, 1024, 1025, 2048, 4095, 4096, 4097, 300001 };
	struct pair *p = joined(type);

	for (int op = 0; op < opcodes_of(type); op++) {
		for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
			if (type == IBV_QPT_UD && sizes[i] > UD_MTU)
				break;
			with_events(p, opcodes[op], sizes[i], 1);
			with_events(p, opcodes[op], sizes[i], 4);
		}
	}
	exchange(reversed(p), IBV_WR_SEND, 3000);
}

static void every_mtu(long unused)
{
	for (enum ibv_mtu mtu = IBV_MTU_256; mtu <= IBV_MTU_4096; mtu++) {
		u64 before = device_number(b, "ports/1/counters/port_rcv_packets");
		struct pair *p = plan(IBV_QPT_RC);
		u32 len = 32 * KIB;

		p->tx.attr.path_mtu = mtu;
		p->rx.attr.path_mtu = mtu;
		exchange_all(join(p), len + 1);
		require(device_number(b, "ports/1/counters/port_rcv_packets") - before >
			2 * len / (128 << mtu));
	}
}

static struct pair *with_inline(enum ibv_qp_type type, u32 bytes)
{
	struct pair *p = plan(type);

	p->tx.init.cap.max_inline_data = bytes;
	join(p);
	require(p->tx.init.cap.max_inline_data >= bytes);
	/* The card must ignore the lkey of inline data. */
	a->lkey = 0;
	return p;
}

static void inline_data(long type)
{
	/* The provider grants more, but cannot encode the size of a WQE that fills 1 KiB. */
	const u32 most = 880;
	struct pair *p = with_inline(type, most);

	for (u32 len = 1; len < most; len += len < 64 ? 3 : 61)
		exchange_list(p, IBV_WR_SEND, len, 1 + len % 3, IBV_SEND_INLINE);
	for (int op = 0; op < MIN(opcodes_of(type), 4); op++)
		exchange_list(p, opcodes[op], most, 3, IBV_SEND_INLINE);
}

/* The provider puts the QPN in a WQE only when it posts that WQE through BlueFlame. */
static void blueflame(long unused)
{
	struct pair *p = with_inline(IBV_QPT_RC, 200);
	struct mlx4dv_qp qp = {};
	struct mlx4dv_obj object = { .qp = { p->tx.qp, &qp } };

	succeeds(mlx4dv_init_obj(&object, MLX4DV_OBJ_QP));
	for (u32 n = 0; n < 2 * qp.sq.wqe_cnt; n++) {
		struct mlx4_wqe_ctrl_seg *ctrl =
			qp.buf.buf + qp.sq.offset + (n % qp.sq.wqe_cnt << qp.sq.wqe_shift);

		exchange_list(p, IBV_WR_SEND, 1 + n % 200, 1, IBV_SEND_INLINE);
		require_eq(be32toh(ctrl->bf_qpn) >> 8, p->tx.qp->qp_num);
	}
}

static void unsignaled(long unused)
{
	const u32 len = 1500, batch = 50;
	struct pair *p = joined(IBV_QPT_RC);

	for (int round = 0; round < 8; round++) {
		scramble(a->buf, batch * len);
		for (u32 i = 1; i <= batch; i++) {
			struct ibv_send_wr *wr = request(p, IBV_WR_RDMA_WRITE, (i - 1) * len, len);

			wr->send_flags = i == batch ? IBV_SEND_SIGNALED : 0;
			post(p, wr);
		}
		expect_wc(&p->tx, (batch - 1) * len, IBV_WC_SUCCESS);
		expect_crossed(b->buf, a->buf, batch * len);
	}
	expect_no_wc(&p->tx);
}

/* The write sends back the tail of what the read fetches, so it must not start early. */
static void fence(long unused)
{
	const u32 len = 200 * KIB, tail = 100;
	struct pair *p = joined(IBV_QPT_RC);
	struct ibv_send_wr *wr = request(p, IBV_WR_RDMA_WRITE, len - tail, tail);

	wr->wr.rdma.remote_addr += tail;
	wr->send_flags |= IBV_SEND_FENCE;
	post_behind_read(p, len, wr);
	expect_wc(&p->tx, len - tail, IBV_WC_SUCCESS);
	expect_crossed(b->buf + len, b->buf + len - tail, tail);
}

static void late_receive(long type)
{
	struct pair *p = joined(type);

	scramble(a->buf, 3000);
	post(p, request(p, IBV_WR_SEND, 0, 3000));
	if (type != IBV_QPT_RC) {
		expect_wc(&p->tx, 0, IBV_WC_SUCCESS);
		expect_no_wc(&p->rx);
		exchange(p, IBV_WR_SEND, 2000);
		return;
	}
	expect_no_wc(&p->tx);
	post_receive(&p->rx, 0, 3000);
	expect_wc(&p->tx, 0, IBV_WC_SUCCESS);
	expect_wc(&p->rx, 0, IBV_WC_SUCCESS);
	expect_crossed(b->buf, a->buf, 3000);
}

static void within_a_card(long unused)
{
	struct side *twin = second_context(a);

	exchange_all(join(plan_between(a, twin, IBV_QPT_RC)), 5000);
	exchange(join(plan_between(a, twin, IBV_QPT_UD)), IBV_WR_SEND, 2000);
}

const struct test_case transfer_cases[] = {
	{ "RC: each opcode and size, with lists and events", every_size, IBV_QPT_RC },
	{ "UC: each opcode and size, with lists and events", every_size, IBV_QPT_UC },
	{ "UD: each opcode and size, with lists and events", every_size, IBV_QPT_UD },
	{ "each path MTU", every_mtu },
	{ "RC: inline data", inline_data, IBV_QPT_RC },
	{ "UC: inline data", inline_data, IBV_QPT_UC },
	{ "UD: inline data", inline_data, IBV_QPT_UD },
	{ "BlueFlame", blueflame },
	{ "unsignaled requests leave no completion", unsignaled },
	{ "a fence waits for a read", fence },
	{ "RC: a send waits for a late receive", late_receive, IBV_QPT_RC },
	{ "UC: a send without a receive is dropped", late_receive, IBV_QPT_UC },
	{ "UD: a send without a receive is dropped", late_receive, IBV_QPT_UD },
	{ "two contexts of one card", within_a_card },
	{}
};
