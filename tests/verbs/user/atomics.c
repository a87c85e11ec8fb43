// SPDX-License-Identifier: GPL-2.0-only
/* Atomics. Their operands and results are in the host's byte order. */
#include "fixture.h"

static void expect_atomic(struct pair *p, bool swap, u64 operand, u64 swapped, u64 result)
{
	struct ibv_send_wr *wr =
		request(p, swap ? IBV_WR_ATOMIC_CMP_AND_SWP : IBV_WR_ATOMIC_FETCH_AND_ADD, 8, 8);
	u64 *local = (u64 *)a->buf, *remote = (u64 *)b->buf, before = remote[1];
	struct ibv_wc wc;

	wr->wr.atomic.compare_add = operand;
	wr->wr.atomic.swap = swapped;
	wc = perform(p, wr, IBV_WC_SUCCESS);
	require_eq(wc.opcode, swap ? IBV_WC_COMP_SWAP : IBV_WC_FETCH_ADD);
	expect_crossed(&local[1], &before, sizeof(before));
	require_eq(remote[1], result);
	require(!remote[0] && !remote[2] && !local[0] && !local[2]);
}

static void fetch_and_add(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);

	require(a->limits.atomic_cap != IBV_ATOMIC_NONE);
	expect_atomic(p, false, 0x01020304ffffffff, 0, 0x01020304ffffffff);
	expect_atomic(p, false, 1, 0, 0x0102030500000000);
	expect_atomic(p, false, 0, 0, 0x0102030500000000);
	expect_atomic(p, false, -0x0102030500000000 + 7, 0, 7);
}

static void compare_and_swap(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);

	expect_atomic(p, true, 0, 0x1122334455667788, 0x1122334455667788);
	expect_atomic(p, true, 0x1122334455667789, 5, 0x1122334455667788);
	expect_atomic(p, true, 0x9122334455667788, 5, 0x1122334455667788);
	expect_atomic(p, true, 0x1122334455667788, 5, 5);
}

static void contended(long unused)
{
	enum { QPS = 4, TOTAL = QPS * QUEUE_DEPTH };
	u64 *tickets = (u64 *)a->buf;
	struct pair *pairs[QPS];
	bool drawn[TOTAL] = {};

	for (int i = 0; i < QPS; i++)
		pairs[i] = joined(IBV_QPT_RC);
	for (int i = 0; i < TOTAL; i++) {
		struct pair *p = pairs[i % QPS];
		struct ibv_send_wr *wr = request(p, IBV_WR_ATOMIC_FETCH_AND_ADD, i * 8, 8);

		wr->wr.atomic.remote_addr = b->iova;
		post(p, wr);
	}
	for (int i = 0; i < TOTAL; i++)
		require_eq(next_wc(a->cq).status, IBV_WC_SUCCESS);
	for (int i = 0; i < TOTAL; i++) {
		require(tickets[i] < TOTAL && !drawn[tickets[i]]);
		drawn[tickets[i]] = true;
	}
	require_eq(*(u64 *)b->buf, TOTAL);
	bytes_crossed += TOTAL * sizeof(*tickets);
}

const struct test_case atomic_cases[] = {
	{ "fetch and add", fetch_and_add },
	{ "compare and swap", compare_and_swap },
	{ "four QPs draw each number once", contended },
	{}
};
