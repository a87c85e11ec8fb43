// SPDX-License-Identifier: GPL-2.0-only
/* Two cards on the switch: RC stays exact while packets are lost, doubled and overtaken. */
#include "rig/probe.h"

#define PERCENT		10000
#define SEEDS		6
#define ROUNDS		10
#define BATCH		8

/* A QP's data has a place for each request of a batch, and for each from its peer. */
#define PLACE		(48 * MTU)
#define OWN(n)		((n) * PLACE)
#define PEERS(n)	((BATCH + (n)) * PLACE)
#define COUNTER		(2 * BATCH * PLACE)

struct side {
	struct test_qp qp;
	struct side *peer;
	struct work batch[BATCH];
	u8 expected[BATCH][PLACE];
	u64 additions;
};

static bool needs_receive(const struct work *work)
{
	return work->op == HERMON_OP_SEND_IMM || work->op == HERMON_OP_RDMA_WRITE_IMM;
}

static void post_batch(struct side *side)
{
	static const enum hermon_send_op ops[] = {
		HERMON_OP_SEND_IMM, HERMON_OP_RDMA_WRITE, HERMON_OP_RDMA_WRITE_IMM,
		HERMON_OP_RDMA_READ,
		HERMON_OP_RDMA_READ, HERMON_OP_FETCH_ADD,
	};
	const struct hermon_atomic_seg one = { .swap_add = to_be64(1) };
	struct test_qp *qp = &side->qp, *peer = &side->peer->qp;

	for (u32 n = 0; n < BATCH; n++) {
		struct work *work = &side->batch[n];

		*work = (struct work) {
			.op = ops[random_below(ARRAY_SIZE(ops))], .imm = random_below(UINT32_MAX),
			.at = OWN(n), .len = random_below(random_below(2) ? PLACE : 2 * MTU),
			.raddr = data_addr(peer, PEERS(n)), .rkey = peer->key,
		};
		fill_random(side->expected[n], work->len);
		memcpy(work->op == HERMON_OP_RDMA_READ ? peer->data + PEERS(n) : qp->data + OWN(n),
		       side->expected[n], work->len);
		if (work->op == HERMON_OP_SEND_IMM)
			work->rkey = 0;
		if (work->op == HERMON_OP_FETCH_ADD)
			*work = *WORK(FETCH_ADD, SEG(one), .at = OWN(n), .len = sizeof(u64),
				      .raddr = data_addr(peer, COUNTER), .rkey = peer->key);
		sq_write(qp, work);
	}
	sq_ring(qp);
}

/* These come after the requests, so that RNR NAKs are part of the exchange. */
static void post_receives(struct side *side)
{
	for (u32 n = 0; n < BATCH; n++)
		if (needs_receive(&side->batch[n]))
			post_receive(&side->peer->qp, PEERS(n), PLACE);
}

static void check_batch(struct side *side)
{
	struct test_qp *qp = &side->qp, *peer = &side->peer->qp;

	for (u32 n = 0; n < BATCH; n++) {
		const struct work *work = &side->batch[n];
		enum hermon_recv_op op = work->rkey ? HERMON_RECV_WRITE_IMM : HERMON_RECV_SEND_IMM;

		expect_send(qp, work->op);
		if (needs_receive(work))
			assert_int_equal(be32(expect_receive(peer, op, work->len)->imm), work->imm);
		if (work->op == HERMON_OP_FETCH_ADD) {
			assert_int_equal(le64toh(*(u64 *)(qp->data + OWN(n))), side->additions++);
		} else {
			assert_memory_equal(qp->data + OWN(n), side->expected[n], work->len);
			assert_memory_equal(peer->data + PEERS(n), side->expected[n], work->len);
		}
	}
	assert_null(ring_peek(&qp->send_cq));
	assert_null(ring_peek(&peer->recv_cq));
	assert_int_equal(le64toh(*(u64 *)(peer->data + COUNTER)), side->additions);
}

static bool batch_is_done(const struct side *side)
{
	struct ring last = side->qp.send_cq;

	last.cons_index += BATCH - 1;
	return ring_peek(&last);
}

/* Each round begins while late packets of the one before are still under way. */
static void exchange(struct machine **machines, unsigned int log_depth)
{
	static struct side sides[2];

	for (int i = 0; i < 2; i++) {
		struct hermon_qpc *ctx = &sides[i].qp.ctx;

		qp_prepare(machines[i], &sides[i].qp, HERMON_ST_RC);
		sides[i].peer = &sides[!i];
		sides[i].additions = 0;
		ctx->send_psn = to_be32(0xffff00);
		SET_FIELD(ctx->rnr_psn, HERMON_24BIT, 0xffff00);
		SET_FIELD(ctx->requester, HERMON_QPC_LOG_RD, log_depth);
		SET_FIELD(ctx->responder, HERMON_QPC_LOG_RD, log_depth);
	}
	for (int i = 0; i < 2; i++)
		qp_connect(&sides[i].qp, CARD_LID + !i, sides[!i].qp.qpn);

	for (int round = 0; round < ROUNDS; round++) {
		u64 deadline = test_loop.now + 10 * NS_PER_S;

		for_each(side, sides)
			post_batch(side);
		for_each(side, sides)
			post_receives(side);
		while (!(batch_is_done(&sides[0]) && batch_is_done(&sides[1])) &&
		       test_loop.now < deadline)
			pass_time(200 * NS_PER_US);
		for_each(side, sides)
			check_batch(side);
	}
}

/* Returns how often the first card saw @symptom. */
static u32 run_with(struct link_faults faults, enum hermon_diag symptom)
{
	struct ib_node *sw = switch_with_probe();
	struct machine *machines[] = { machine_on_switch(sw, 0), machine_on_switch(sw, 1) };

	switch_program();
	test_fabric.fault_rates = faults;
	for (int seed = 0; seed < SEEDS; seed++) {
		subnet_seed(&test_subnet, seed);
		exchange(machines, seed % 3);
	}
	assert_ok(FW(machines[0], DIAG_RPRT, HERMON_DIAG_TRANSPORT, 0, 0));
	return load_be((u8 *)machines[0]->outbox + symptom, 4);
}

TEST(good_links_need_no_timeout)
{
	assert_int_equal(run_with((struct link_faults) {}, HERMON_DIAG_SQ_TIMEOUT), 0);
}

TEST(exact_under_loss)
{
	assert_true(run_with((struct link_faults) { .drop = 5 * PERCENT }, HERMON_DIAG_SQ_TIMEOUT));
}

TEST(exact_under_duplication)
{
	assert_true(run_with((struct link_faults) { .duplicate = 30 * PERCENT },
			     HERMON_DIAG_RQ_DUPLICATE));
}

TEST(exact_under_reordering)
{
	assert_true(run_with((struct link_faults) { .delay = 10 * PERCENT },
			     HERMON_DIAG_RQ_OUT_OF_SEQ));
}

TEST(exact_under_all_three)
{
	assert_true(run_with((struct link_faults) { 3 * PERCENT, 20 * PERCENT, 10 * PERCENT },
			     HERMON_DIAG_SQ_OUT_OF_SEQ));
}
