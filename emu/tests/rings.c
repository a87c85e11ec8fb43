// SPDX-License-Identifier: GPL-2.0-only
/* EQs and CQs: ownership, arming and overrun. */
#include "rig/probe.h"

static void raise_event(struct machine *m, u16 token)
{
	command_post(m, HERMON_HCR_EVENT | HERMON_CMD_NOP, 0, 0, 0, token);
}

/* Moves command events to a new EQ of four entries, on vector 5. */
static void small_eq(struct machine *m, struct ring *eq)
{
	eq_create(m, eq, 2, 5);
	assert_ok(FW(m, MAP_EQ, 0, eq->number, BIT(HERMON_EV_COMMAND)));
}

/* A QP whose send CQ has four entries. */
static void small_cq(struct machine *m, struct test_qp *qp)
{
	qp_prepare(m, qp, HERMON_ST_RC);
	cq_create(m, &qp->send_cq, 2);
	qp->ctx.send_cqn = to_be32(qp->send_cq.number);
	probe_connect(qp);
}

static void go_round_both_rings(u32 entry_sizes)
{
	struct machine *m = machine_boot(0);
	struct test_qp qp;
	struct ring eq;

	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	m->hca.entry_sizes = to_be32(entry_sizes);
	start_hca(m);
	small_eq(m, &eq);
	small_cq(m, &qp);
	for (int n = 0; n < 3 * WQES; n++) {
		const struct hermon_eqe *eqe;

		assert_null(ring_peek(&eq));
		assert_null(ring_peek(&qp.send_cq));
		raise_event(m, n);
		post_send(&qp, WORK(NOP));
		eqe = ring_take(&eq);
		assert_non_null(eqe);
		assert_int_equal(be16(eqe->cmd.token), n);
		assert_int_equal(be16(expect_send(&qp, HERMON_OP_NOP)->wqe_index), n);
	}
}

TEST(ownership_alternates_by_lap)
{
	go_round_both_rings(0);
}

TEST(wide_entries_are_in_the_second_half)
{
	go_round_both_rings(HERMON_HCA_CQE64 | HERMON_HCA_EQE64);
}

TEST(an_eq_interrupts_once_for_each_arming)
{
	struct machine *m = machine_boot(0);
	struct ring eq;

	small_eq(m, &eq);
	raise_event(m, 0);
	raise_event(m, 1);
	assert_int_equal(m->interrupts[5], 1);
	ring_take(&eq);
	assert_int_equal(m->interrupts[5], 1);
	eq_ring(&eq, true);
	assert_int_equal(m->interrupts[5], 2);
	ring_take(&eq);
	eq_ring(&eq, true);
	assert_int_equal(m->interrupts[5], 2);
	raise_event(m, 2);
	assert_int_equal(m->interrupts[5], 3);
	assert_int_equal(m->interrupts[ASYNC_VECTOR], 0);
}

TEST(an_eq_that_overruns_stops)
{
	struct machine *m = machine_boot(0);
	struct ring eq;

	small_eq(m, &eq);
	for (int n = 0; n < 3; n++)
		raise_event(m, n);
	assert_false(was_violated(m));
	raise_event(m, 4);
	expect_violation(m, V_QUEUE_FULL);
	ring_drain(&eq);
	raise_event(m, 5);
	assert_int_equal(eq.cons_index, 3);
	assert_null(ring_peek(&eq));
}

TEST(unmapped_events_go_nowhere)
{
	struct machine *m = machine_boot(0);

	assert_ok(FW(m, MAP_EQ, 0, m->events.number | HERMON_MAP_EQ_UNMAP, BIT(HERMON_EV_COMMAND)));
	raise_event(m, 0);
	assert_null(ring_peek(&m->events));
}

TEST(bad_eq_and_cq_contexts_are_refused)
{
	struct machine *m = machine_boot(0);
	struct ring eq, cq;
	struct hermon_eqc eqc = eq_prepare(m, &eq, 2, 128);
	struct hermon_cqc cqc = cq_prepare(m, &cq, 2);

	assert_status(FW(m, SW2HW_EQ, 0, eq.number, BOX(m, eqc)), BAD_PARAM);
	eqc.vector = 127;
	assert_status(FW(m, SW2HW_EQ, 0, m->events.number, BOX(m, eqc)), BAD_RES_STATE);
	eqc.log_entries = 255;
	assert_status(FW(m, SW2HW_EQ, 0, eq.number, BOX(m, eqc)), BAD_PARAM);
	assert_status(FW(m, HW2SW_EQ, HERMON_HW2SW_NO_MAILBOX, eq.number, 0), BAD_RES_STATE);
	assert_status(FW(m, MAP_EQ, 0, eq.number, 1), BAD_RES_STATE);

	cqc.eqn = eq.number;
	assert_status(FW(m, SW2HW_CQ, 0, cq.number, BOX(m, cqc)), BAD_RES_STATE);
	cqc.eqn = m->events.number;
	cqc.db_addr |= to_be64(4);
	assert_status(FW(m, SW2HW_CQ, 0, cq.number, BOX(m, cqc)), BAD_PARAM);
	assert_status(FW(m, HW2SW_CQ, HERMON_HW2SW_NO_MAILBOX, cq.number, 0), BAD_RES_STATE);
}

static void expect_completion_event(struct ring *cq)
{
	expect_queue_event(cq->m, HERMON_EV_COMPLETION, cq->number);
	assert_null(ring_peek(&cq->m->events));
}

TEST(a_cq_fires_once_for_each_arming)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	for (unsigned int sequence = 1; sequence < 10; sequence++) {
		post_send(&qp, WORK(NOP));
		ring_drain(&qp.send_cq);
		cq_arm(&qp.send_cq, HERMON_CQ_ARM_ANY, sequence);
		assert_null(ring_peek(&m->events));
		post_send(&qp, WORK(NOP));
		expect_completion_event(&qp.send_cq);
	}
}

TEST(arming_late_fires_at_once_unless_it_is_stale)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	post_send(&qp, WORK(NOP));
	cq_arm(&qp.send_cq, HERMON_CQ_ARM_ANY, 1);
	expect_completion_event(&qp.send_cq);
	cq_arm(&qp.send_cq, HERMON_CQ_ARM_ANY, 1);
	post_send(&qp, WORK(NOP));
	assert_null(ring_peek(&m->events));
	cq_arm(&qp.send_cq, HERMON_CQ_ARM_ANY, 2);
	expect_completion_event(&qp.send_cq);
}

TEST(solicited_arming_waits_for_the_bit_or_an_error)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	for (int n = 0; n < 3; n++)
		post_receive(&qp, 0, 8);
	cq_arm(&qp.recv_cq, HERMON_CQ_ARM_SOLICITED, 1);
	inject(&qp, HEADERS(.opcode = OP_SEND_ONLY, .psn = FIRST_PSN), NULL, 0);
	assert_null(ring_peek(&m->events));
	inject(&qp, HEADERS(.opcode = OP_SEND_ONLY, .psn = FIRST_PSN + 1, .solicited = true),
	       NULL, 0);
	expect_completion_event(&qp.recv_cq);
	ring_drain(&qp.recv_cq);
	cq_arm(&qp.recv_cq, HERMON_CQ_ARM_SOLICITED, 2);
	assert_null(ring_peek(&m->events));
	assert_ok(qp_modify(&qp, HERMON_CMD_2ERR_QP, 0));
	expect_completion_event(&qp.recv_cq);
}

TEST(moderation_waits_for_a_count_or_a_time)
{
	const struct hermon_cqc ctx = { .period_us = to_be16(50), .max_count = to_be16(2) };
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	assert_ok(FW(m, MODIFY_CQ, HERMON_MODIFY_CQ_MODERATE, qp.send_cq.number, BOX(m, ctx)));
	cq_arm(&qp.send_cq, HERMON_CQ_ARM_ANY, 1);
	post_send(&qp, WORK(NOP));
	pass_time(49 * NS_PER_US);
	assert_null(ring_peek(&m->events));
	pass_time(NS_PER_US);
	expect_completion_event(&qp.send_cq);
	post_send(&qp, WORK(NOP));
	cq_arm(&qp.send_cq, HERMON_CQ_ARM_ANY, 2);
	expect_completion_event(&qp.send_cq);
}

TEST(a_cq_that_overruns_fails_its_qp)
{
	struct machine *m = machine_boot(0);
	const struct hermon_eqe *eqe;
	struct test_qp qp;

	small_cq(m, &qp);
	for (int n = 0; n < 5; n++) {
		assert_null(ring_peek(&m->events));
		post_send(&qp, WORK(NOP));
	}
	expect_violation(m, V_QUEUE_FULL);
	eqe = expect_event(m, HERMON_EV_CQ_ERROR);
	assert_int_equal(be32(eqe->queue.number), qp.send_cq.number);
	assert_int_equal(eqe->queue.syndrome, HERMON_CQ_ERR_OVERRUN);
	expect_queue_event(m, HERMON_EV_QP_FATAL, qp.qpn);
	assert_int_equal(qp_state(&qp), HERMON_QP_ERR);
	assert_int_equal(be16(expect_send(&qp, HERMON_OP_NOP)->wqe_index), 0);
}

TEST(only_its_own_uar_arms_a_cq)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	uar_write(m, UAR + 1, HERMON_UAR_CQ, qp.send_cq.number | FIELD_PREP(HERMON_CQ_ARM_SEQ, 1) |
		  FIELD_PREP(HERMON_CQ_ARM_CMD, HERMON_CQ_ARM_ANY));
	uar_write(m, UAR + 1, HERMON_UAR_CQ + 4, 0);
	assert_true(was_violated(m));
	post_send(&qp, WORK(NOP));
	assert_null(ring_peek(&m->events));
}

TEST(an_eq_that_ignores_overrun_overwrites_its_oldest_entries)
{
	struct machine *m = machine_boot(0);
	const struct hermon_eqc *answer = m->outbox;
	struct ring eq;
	struct hermon_eqc ctx = eq_prepare(m, &eq, 2, 9);
	const struct hermon_eqe *slots = (void *)eq.slots;

	ctx.flags |= to_be32(HERMON_EQC_OVERRUN_IGNORE);
	assert_ok(FW(m, SW2HW_EQ, 0, eq.number, BOX(m, ctx)));
	assert_ok(FW(m, MAP_EQ, 0, eq.number, BIT(HERMON_EV_COMMAND)));
	for (u16 token = 0; token < 9; token++)
		command_post(m, HERMON_CMD_NOP | HERMON_HCR_EVENT, 0, 0, 0, token);
	assert_int_equal(be16(slots[0].cmd.token), 8);
	assert_int_equal(be16(slots[1].cmd.token), 5);

	/*
	 * The consumer index is two whole rings behind, which the 24-bit indices must still show.
	 */
	eq.cons_index = 1;
	eq_ring(&eq, true);
	assert_int_equal(m->interrupts[9], 2);
	assert_ok(FW(m, QUERY_EQ, 0, eq.number, 0));
	assert_int_equal(be32(answer->consumer_counter), 1);
	assert_int_equal(be32(answer->producer_counter), 9);
	eq.cons_index = 9;
	eq_ring(&eq, true);
	assert_int_equal(m->interrupts[9], 2);
	assert_status(FW(m, QUERY_EQ, 0, eq.number + 1, 0), BAD_RES_STATE);
}

TEST(query_cq_tells_of_an_overrun)
{
	struct machine *m = machine_boot(0);
	const struct hermon_cqc *answer = m->outbox;
	struct ring cq;

	cq_create(m, &cq, 1);
	assert_ok(FW(m, QUERY_CQ, 0, cq.number, 0));
	assert_int_equal(FIELD_GET(HERMON_CQC_STATUS, be32(answer->flags)), 0);
	card_post_junk(m->card, 3);
	expect_violation(m, V_QUEUE_FULL);
	assert_ok(FW(m, QUERY_CQ, 0, cq.number, 0));
	assert_int_equal(FIELD_GET(HERMON_CQC_STATUS, be32(answer->flags)), HERMON_CQ_OVERFLOW);
	assert_status(FW(m, QUERY_CQ, 0, cq.number + 1, 0), BAD_RES_STATE);
}

static u64 ms_to_make_cq(struct machine *m, u8 log_entries, u8 op_mod)
{
	u64 start = test_loop.now;
	struct ring cq;
	struct hermon_cqc ctx = cq_prepare(m, &cq, log_entries);

	memset(cq.slots, HERMON_ENTRY_FILL, cq.entries * cq.stride);
	assert_ok(FW(m, SW2HW_CQ, op_mod, cq.number, BOX(m, ctx)));
	return (test_loop.now - start) / NS_PER_MS;
}

TEST(filling_a_ring_takes_firmware_time)
{
	struct machine *m = machine_boot(0);
	struct ring eq;
	u64 start;

	card_set_real_delays(m->card, true);
	assert_int_equal(ms_to_make_cq(m, 14, 0), 5);
	assert_int_equal(ms_to_make_cq(m, 16, 0), 17);
	assert_int_equal(ms_to_make_cq(m, 16, HERMON_SW2HW_CQ_PREFILLED), 0);
	start = test_loop.now;
	eq_create(m, &eq, 14, 9);
	assert_int_equal((test_loop.now - start) / NS_PER_MS, 5);
}
