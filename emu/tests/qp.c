// SPDX-License-Identifier: GPL-2.0-only
/* QP states, doorbells, and the form of WQEs. */
#include "rig/probe.h"

#define BLUEFLAME_PAGE	(1024 + UAR)

TEST(each_state_takes_only_its_transitions)
{
	static const struct { u16 opcode; enum hermon_qp_state from, to; } path[] = {
		{ HERMON_CMD_RST2INIT_QP, HERMON_QP_RST, HERMON_QP_INIT },
		{ HERMON_CMD_INIT2INIT_QP, HERMON_QP_INIT, HERMON_QP_INIT },
		{ HERMON_CMD_INIT2RTR_QP, HERMON_QP_INIT, HERMON_QP_RTR },
		{ HERMON_CMD_RTR2RTS_QP, HERMON_QP_RTR, HERMON_QP_RTS },
		{ HERMON_CMD_RTS2RTS_QP, HERMON_QP_RTS, HERMON_QP_RTS },
		{ HERMON_CMD_RTS2SQD_QP, HERMON_QP_RTS, HERMON_QP_SQD },
		{ HERMON_CMD_SQD2SQD_QP, HERMON_QP_SQD, HERMON_QP_SQD },
		{ HERMON_CMD_SQD2RTS_QP, HERMON_QP_SQD, HERMON_QP_RTS },
	};
	struct test_qp qp;

	qp_prepare(machine_boot(0), &qp, HERMON_ST_RC);
	for (size_t steps = 0; steps <= ARRAY_SIZE(path); steps++) {
		enum hermon_qp_state now = steps ? path[steps - 1].to : HERMON_QP_RST;

		for (size_t i = 0; i < steps; i++)
			assert_ok(qp_modify(&qp, path[i].opcode, 0));
		for_each(t, path)
			if (t->from != now)
				assert_status(qp_modify(&qp, t->opcode, 0), BAD_QP_STATE);
		assert_int_equal(qp_state(&qp), now);
		assert_ok(qp_modify(&qp, HERMON_CMD_2ERR_QP, 0));
		assert_int_equal(qp_state(&qp), HERMON_QP_ERR);
		assert_ok(qp_modify(&qp, HERMON_CMD_2RST_QP, 0));
	}
}

TEST(a_transition_takes_only_the_fields_that_it_names)
{
	struct hermon_qpc before, after;
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_RC);
	before = qp_query(&qp);
	memset(&qp.ctx, 0, sizeof(qp.ctx));
	assert_ok(qp_modify(&qp, HERMON_CMD_RTS2RTS_QP, HERMON_OPT_REMOTE_WRITE));
	after = qp_query(&qp);
	before.responder ^= to_be32(HERMON_QPC_REMOTE_WRITE);
	assert_memory_equal(&after, &before, sizeof(after));
}

TEST(bad_contexts_are_refused)
{
	static const struct { u16 offset; u8 value, status; } cases[] = {
#define AT(member, byte)	(offsetof(struct hermon_qpc, member) + (byte))
		{ AT(flags, 1), 2, HERMON_STAT_BAD_PARAM },
		{ AT(flags, 1), HERMON_ST_MLX, HERMON_STAT_BAD_PARAM },
		{ AT(sq_size_stride, 0), 0x31, HERMON_STAT_BAD_PARAM },	/* a stride of 32 */
		{ AT(sq_size_stride, 0), 0x7a, HERMON_STAT_BAD_PARAM },	/* 2^15 WQEs */
		{ AT(rq_size_stride, 0), 0x06, HERMON_STAT_BAD_PARAM },
		{ AT(db_addr, 7), 2, HERMON_STAT_BAD_PARAM },
		{ AT(ring, 0), 60, HERMON_STAT_BAD_PARAM },
		{ AT(send_cqn, 3), 200, HERMON_STAT_BAD_RESOURCE },
		{ AT(srqn, 0), 1, HERMON_STAT_BAD_RESOURCE },
	};
	struct test_qp qp;

	qp_prepare(machine_boot(0), &qp, HERMON_ST_RC);
	for_each(c, cases) {
		struct test_qp bad = qp;

		((u8 *)&bad.ctx)[c->offset] = c->value;
		assert_int_equal(qp_modify(&bad, HERMON_CMD_RST2INIT_QP, 0), c->status);
	}
	assert_ok(qp_modify(&qp, HERMON_CMD_RST2INIT_QP, 0));
	qp.ctx.mtu_msg = FIELD_PREP(HERMON_QPC_MTU, 6);
	assert_status(qp_modify(&qp, HERMON_CMD_INIT2RTR_QP, 0), BAD_PARAM);
	assert_int_equal(qp_state(&qp), HERMON_QP_INIT);
}

TEST(it_receives_from_rtr_and_sends_from_rts)
{
	struct headers send = { .opcode = OP_SEND_ONLY, .psn = FIRST_PSN };
	struct machine *m = machine_with_probe();
	struct test_qp qp;

	qp_prepare(m, &qp, HERMON_ST_RC);
	qp.ctx.path.dlid = to_be16(PROBE_LID);
	assert_ok(qp_modify(&qp, HERMON_CMD_RST2INIT_QP, 0));
	post_receive(&qp, 0, 8);
	inject(&qp, &send, NULL, 0);
	assert_null(ring_peek(&qp.recv_cq));
	assert_ok(qp_modify(&qp, HERMON_CMD_INIT2RTR_QP, 0));
	inject(&qp, &send, NULL, 0);
	expect_receive(&qp, HERMON_RECV_SEND, 0);
	expect_queue_event(m, HERMON_EV_ESTABLISHED, qp.qpn);
	post_send(&qp, WORK(SEND));
	assert_null(probe_take());
	assert_ok(qp_modify(&qp, HERMON_CMD_RTR2RTS_QP, 0));
	expect_packet(OP_SEND_ONLY, FIRST_PSN, 0);
}

TEST(draining_finishes_only_what_has_begun)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	post_send(&qp, WORK(SEND));
	assert_ok(FW(m, RTS2SQD_QP, 0, qp.qpn | HERMON_RTS2SQD_NOTIFY, 0));
	post_send(&qp, WORK(SEND));
	assert_int_equal(qp_state(&qp), HERMON_QP_DRAINING);
	inject_ack(&qp, FIRST_PSN, AETH_ACK);
	expect_queue_event(m, HERMON_EV_SQ_DRAINED, qp.qpn);
	assert_int_equal(probe_drain(), 1);
	assert_ok(qp_modify(&qp, HERMON_CMD_SQD2RTS_QP, 0));
	expect_packet(OP_SEND_ONLY, FIRST_PSN + 1, 0);
}

static void expect_flushed(struct ring *cq, u16 index)
{
	assert_int_equal(be16(expect_error(cq, HERMON_SYN_FLUSHED)->wqe_index), index);
}

TEST(the_error_state_flushes_old_and_new_work)
{
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_RC);
	for (int n = 0; n < 3; n++) {
		post_send(&qp, WORK(SEND, .unsignalled = true));
		post_receive(&qp, 0, 8);
	}
	assert_ok(qp_modify(&qp, HERMON_CMD_2ERR_QP, 0));
	pass_time(10 * NS_PER_S);
	post_send(&qp, WORK(SEND));
	post_receive(&qp, 0, 8);
	pass_time(100 * NS_PER_MS);
	for (int n = 0; n < 4; n++) {
		expect_flushed(&qp.send_cq, n);
		expect_flushed(&qp.recv_cq, n);
	}
	assert_null(ring_peek(&qp.send_cq));
	assert_null(ring_peek(&qp.recv_cq));
	assert_int_equal(probe_drain(), 3);
}

TEST(reset_drops_work_without_a_word)
{
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_RC);
	post_send(&qp, WORK(SEND));
	assert_ok(qp_modify(&qp, HERMON_CMD_2RST_QP, 0));
	inject_ack(&qp, FIRST_PSN, AETH_ACK);
	sq_ring(&qp);
	pass_time(NS_PER_S);
	assert_null(ring_peek(&qp.send_cq));
	assert_int_equal(probe_drain(), 1);
}

TEST(only_its_own_uar_rings_for_a_qp)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	sq_write(&qp, WORK(SEND));
	sq_write(&qp, WORK(SEND));
	uar_write(m, UAR + 1, HERMON_UAR_SEND, qp.qpn << 8);
	assert_true(was_violated(m));
	uar_write(m, BLUEFLAME_PAGE + 1, 4, qp.qpn << 8);
	assert_true(was_violated(m));
	assert_null(probe_take());
	sq_ring(&qp);
	assert_int_equal(probe_drain(), 2);
}

TEST(blueflame_needs_no_doorbell)
{
	const struct { __be32 len; char text[12]; } seg = {
		to_be32(HERMON_SEG_INLINE | 5), "flame"
	};
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	for (u32 n = 0; n < 4; n++) {
		struct hermon_ctrl_seg *ctrl = sq_write(&qp, WORK(SEND, SEG(seg)));
		u32 half = BLUEFLAME_PAGE * PAGE + n % 2 * 256;

		ctrl->owner_op |= to_be32(n << 8);
		ctrl->size |= to_be32(qp.qpn << 8);
		for (u32 at = 0; at < HERMON_WQEBB_SIZE; at += 8)
			card_bar_write(m->card, HERMON_BAR_UAR, half + at, (u8 *)ctrl + at, 8);
		settle();
		assert_memory_equal(expect_packet(OP_SEND_ONLY, FIRST_PSN + n, 5)->payload,
				    "flame", 5);
	}
}

TEST(malformed_wqes_complete_in_error)
{
	const __be32 crosses_block[16] = { to_be32(HERMON_SEG_INLINE | 45) };
	const struct hermon_data_seg two_gib = {};
	const struct { struct work work; u32 segs; u8 syndrome; } cases[] = {
		{ { .op = 0x1f }, 1, HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(LSO), 1, HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(SEND), 0, HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(SEND), SQ_STRIDE / HERMON_SEG_SIZE + 1, HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(RDMA_WRITE), 1, HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(FAST_REG), 3, HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(SEND, SEG(crosses_block)), 5, HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(SEND, SEG(two_gib)), 2, HERMON_SYN_LOCAL_LENGTH },
		{ *WORK(SEND, .at = DATA_SIZE - 1, .len = 2), 2, HERMON_SYN_LOCAL_PROT },
	};
	struct machine *m = machine_with_probe();
	struct test_qp qp;

	for_each(c, cases) {
		qp_prepare(m, &qp, HERMON_ST_RC);
		probe_connect(&qp);
		sq_write(&qp, &c->work)->size = to_be32(c->segs);
		post_send(&qp, WORK(SEND));
		expect_error(&qp.send_cq, c->syndrome);
		expect_flushed(&qp.send_cq, 1);
		assert_null(probe_take());
	}
	assert_int_equal(card_violations(m->card)[V_WQE_MALFORMED], 5);
	assert_true(was_violated(m));
}

TEST(a_full_ring_costs_the_host_little)
{
	const u32 wqes = 16384, size = wqes * HERMON_WQEBB_SIZE;
	struct machine *m = machine_with_probe();
	struct hermon_ctrl_seg *ring = ram_alloc(m, size + PAGE);
	struct test_qp qp;
	size_t before;

	/* A send that is never acknowledged, and then nothing but NOPs. */
	for (u32 n = 0; n < wqes; n++)
		ring[n * HERMON_WQEBB_SIZE / sizeof(*ring)].size = to_be32(1);
	ring->owner_op = to_be32(HERMON_OP_SEND);
	qp_prepare(m, &qp, HERMON_ST_RC);
	qp.ctx.sq_size_stride = FIELD_PREP(HERMON_QPC_LOG_WQES, 14) | 2;
	qp.ctx.ring = ring_addr(m, ring, size + PAGE);
	before = __sanitizer_get_current_allocated_bytes();
	probe_connect(&qp);
	expect_packet(OP_SEND_ONLY, FIRST_PSN, 0);
	assert_in_range(__sanitizer_get_current_allocated_bytes() - before, 0, 4 << 20);
	expect_violation(m, V_RING_NOT_CLEARED);
}
