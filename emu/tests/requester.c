// SPDX-License-Identifier: GPL-2.0-only
/* The RC requester, packet by packet, with the probe as its responder. */
#include "rig/probe.h"

#define RADDR	0x1122334455667788
#define RKEY	0xabcdef01
#define REMOTE	.raddr = RADDR, .rkey = RKEY

static void answer(struct test_qp *qp, u8 opcode, u32 psn, const void *data, u32 len)
{
	inject(qp, HEADERS(.opcode = opcode, .psn = psn), data, len);
}

/* A QP with these retry counts, and one send outstanding. */
static void send_one(struct test_qp *qp, u32 retries, u32 rnr_retries)
{
	qp_prepare(machine_with_probe(), qp, HERMON_ST_RC);
	SET_FIELD(qp->ctx.requester, HERMON_QPC_RETRIES, retries);
	SET_FIELD(qp->ctx.requester, HERMON_QPC_RNR_RETRIES, rnr_retries);
	probe_connect(qp);
	post_send(qp, WORK(SEND));
	expect_packet(OP_SEND_ONLY, FIRST_PSN, 0);
}

static void expect_resend_after(u64 ns)
{
	pass_time(ns - 1);
	assert_null(probe_take());
	pass_time(1);
	expect_packet(OP_SEND_ONLY, FIRST_PSN, 0);
}

TEST(a_send_is_cut_at_the_mtu)
{
	static const u8 opcodes[] = { OP_SEND_FIRST, OP_SEND_MIDDLE, OP_SEND_LAST_IMM };
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_RC);
	fill_random(qp.data, 2 * PAGE);
	post_send(&qp, WORK(SEND_IMM, .at = PAGE - 300, .len = 2 * MTU + 3, .imm = 0xfeed,
			    .flags = HERMON_WQE_SOLICITED));
	for (u32 n = 0; n < 3; n++) {
		const struct headers *h = expect_packet(opcodes[n], FIRST_PSN + n, n < 2 ? MTU : 3);

		assert_int_equal(h->slid, CARD_LID);
		assert_int_equal(h->dlid, PROBE_LID);
		assert_int_equal(h->dest_qp, PROBE_QPN);
		assert_int_equal(h->solicited, n == 2);
		assert_int_equal(h->imm, n == 2 ? 0xfeed : 0);
		assert_true(h->ack_req || n < 2);
		assert_memory_equal(h->payload, qp.data + PAGE - 300 + n * MTU, h->len);
	}
	inject_ack(&qp, FIRST_PSN + 1, AETH_ACK);
	assert_null(ring_peek(&qp.send_cq));
	inject_ack(&qp, FIRST_PSN + 2, AETH_ACK);
	expect_send(&qp, HERMON_OP_SEND_IMM);
	pass_time(NS_PER_S);
	assert_null(probe_take());
}

TEST(segments_are_gathered_in_order)
{
	struct { __be32 len; char text[12]; struct hermon_data_seg data; } segs = {
		to_be32(HERMON_SEG_INLINE | 3), "one"
	};
	const struct headers *h;
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_RC);
	memcpy(qp.data, "threetwo", 8);
	segs.data = data_seg(&qp, 5, 3);
	post_send(&qp, WORK(SEND_INV, SEG(segs), .len = 5, .imm = RKEY));
	h = expect_packet(OP_SEND_ONLY_INV, FIRST_PSN, 11);
	assert_memory_equal(h->payload, "onetwothree", 11);
	assert_int_equal(h->imm, RKEY);
}

TEST(psns_wrap_and_one_ack_completes_many)
{
	const struct headers *h;
	struct test_qp qp;

	qp_prepare(machine_with_probe(), &qp, HERMON_ST_RC);
	qp.ctx.send_psn = to_be32(0xffffff);
	probe_connect(&qp);
	post_send(&qp, WORK(RDMA_WRITE, REMOTE, .len = 2 * MTU));
	post_send(&qp, WORK(RDMA_WRITE, REMOTE, .len = MTU, .unsignalled = true));
	post_send(&qp, WORK(RDMA_WRITE_IMM, REMOTE));
	h = expect_packet(OP_WRITE_FIRST, 0xffffff, MTU);
	assert_int_equal(h->addr, RADDR);
	assert_int_equal(h->rkey, RKEY);
	assert_int_equal(h->dma_len, 2 * MTU);
	expect_packet(OP_WRITE_LAST, 0, MTU);
	expect_packet(OP_WRITE_ONLY, 1, MTU);
	expect_packet(OP_WRITE_ONLY_IMM, 2, 0);

	inject_ack(&qp, 0xfffffe, AETH_ACK);
	inject_ack(&qp, 3, AETH_ACK);
	assert_null(ring_peek(&qp.send_cq));
	inject_ack(&qp, 2, AETH_ACK);
	assert_int_equal(be16(expect_send(&qp, HERMON_OP_RDMA_WRITE)->wqe_index), 0);
	assert_int_equal(be16(expect_send(&qp, HERMON_OP_RDMA_WRITE_IMM)->wqe_index), 2);
}

TEST(a_long_message_waits_for_acks)
{
	struct test_qp qp;
	u32 sent = 0;

	qp_with_probe(&qp, HERMON_ST_RC);
	post_send(&qp, WORK(RDMA_WRITE, REMOTE, .len = DATA_SIZE));
	for (u32 burst; (burst = probe_drain());) {
		assert_in_range(burst, 1, 256);
		sent += burst;
		inject_ack(&qp, FIRST_PSN + sent - 1, AETH_ACK);
	}
	assert_int_equal(sent, DATA_SIZE / MTU);
	expect_send(&qp, HERMON_OP_RDMA_WRITE);
}

TEST(a_sequence_nak_sends_the_rest_again_once)
{
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_RC);
	fill_random(qp.data, PAGE);
	post_send(&qp, WORK(SEND));
	post_send(&qp, WORK(SEND, .len = 3 * MTU));
	assert_int_equal(probe_drain(), 4);
	inject_ack(&qp, FIRST_PSN + 2, AETH_NAK_SEQUENCE);
	inject_ack(&qp, FIRST_PSN + 2, AETH_NAK_SEQUENCE);
	expect_send(&qp, HERMON_OP_SEND);
	assert_memory_equal(expect_packet(OP_SEND_MIDDLE, FIRST_PSN + 2, MTU)->payload,
			    qp.data + MTU, MTU);
	expect_packet(OP_SEND_LAST, FIRST_PSN + 3, MTU);
	assert_null(probe_take());
}

TEST(timeouts_use_up_the_retry_count)
{
	struct test_qp qp;

	send_one(&qp, 2, 0);
	expect_resend_after(TIMEOUT_NS);
	expect_resend_after(TIMEOUT_NS);
	assert_null(ring_peek(&qp.send_cq));
	pass_time(TIMEOUT_NS);
	expect_error(&qp.send_cq, HERMON_SYN_RETRY_EXCEEDED);
	assert_int_equal(qp_state(&qp), HERMON_QP_ERR);
	assert_null(probe_take());
}

TEST(progress_restores_the_retry_count)
{
	struct test_qp qp;

	send_one(&qp, 1, 0);
	for (u32 n = 0; n < 3; n++) {
		post_send(&qp, WORK(SEND));
		pass_time(TIMEOUT_NS);
		assert_int_equal(probe_drain(), 3);
		inject_ack(&qp, FIRST_PSN + n, AETH_ACK);
		expect_send(&qp, HERMON_OP_SEND);
	}
}

TEST(rnr_naks_use_up_their_own_count)
{
	struct test_qp qp;

	send_one(&qp, 0, 1);
	inject_ack(&qp, FIRST_PSN, AETH_RNR | RNR_CODE);
	expect_resend_after(RNR_NS);
	inject_ack(&qp, FIRST_PSN, AETH_RNR | RNR_CODE);
	expect_error(&qp.send_cq, HERMON_SYN_RNR_EXCEEDED);
}

TEST(an_rnr_count_of_seven_never_runs_out)
{
	/* By timer code, from the specification's table. */
	static const u32 waits_us[] = { 655360, 10, 20, 30, 40, 60, 80, 120, 160, 240, 320, 480 };
	struct test_qp qp;

	send_one(&qp, 0, 7);
	for_each(wait, waits_us) {
		inject_ack(&qp, FIRST_PSN, AETH_RNR | (wait - waits_us));
		expect_resend_after(*wait * NS_PER_US);
	}
	inject_ack(&qp, FIRST_PSN, AETH_ACK);
	expect_send(&qp, HERMON_OP_SEND);
}

TEST(a_nak_fails_the_request_that_it_names)
{
	static const u8 cases[][2] = {
		{ AETH_NAK_INVALID, HERMON_SYN_REMOTE_INVALID },
		{ AETH_NAK_ACCESS, HERMON_SYN_REMOTE_ACCESS },
		{ AETH_NAK_OPERATION, HERMON_SYN_REMOTE_OP },
	};
	struct machine *m = machine_with_probe();
	struct test_qp qp;

	for_each(c, cases) {
		qp_prepare(m, &qp, HERMON_ST_RC);
		probe_connect(&qp);
		for (int n = 0; n < 3; n++)
			post_send(&qp, WORK(SEND, .unsignalled = n));
		inject_ack(&qp, FIRST_PSN + 1, (*c)[0]);
		expect_send(&qp, HERMON_OP_SEND);
		expect_error(&qp.send_cq, (*c)[1]);
		expect_error(&qp.send_cq, HERMON_SYN_FLUSHED);
	}
}

TEST(a_read_asks_again_for_what_was_lost)
{
	const struct headers *h;
	struct test_qp qp;
	u8 data[2 * MTU + 9];

	qp_with_probe(&qp, HERMON_ST_RC);
	fill_random(data, sizeof(data));
	post_send(&qp, WORK(RDMA_READ, REMOTE, .len = sizeof(data)));
	assert_int_equal(expect_packet(OP_READ, FIRST_PSN, 0)->dma_len, sizeof(data));
	answer(&qp, OP_READ_RESP_FIRST, FIRST_PSN, data, MTU);
	answer(&qp, OP_READ_RESP_LAST, FIRST_PSN + 2, data + 2 * MTU, 9);

	h = expect_packet(OP_READ, FIRST_PSN + 1, 0);
	assert_int_equal(h->addr, RADDR + MTU);
	assert_int_equal(h->dma_len, MTU + 9);
	answer(&qp, OP_READ_RESP_FIRST, FIRST_PSN + 1, data + MTU, MTU);
	answer(&qp, OP_READ_RESP_FIRST, FIRST_PSN, data + 1, MTU);
	answer(&qp, OP_READ_RESP_LAST, FIRST_PSN + 2, data + 2 * MTU, 9);
	assert_int_equal(be32(expect_send(&qp, HERMON_OP_RDMA_READ)->len), sizeof(data));
	assert_memory_equal(qp.data, data, sizeof(data));
}

TEST(an_ack_cannot_stand_for_read_data)
{
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_RC);
	post_send(&qp, WORK(RDMA_READ, REMOTE, .len = 2 * MTU));
	post_send(&qp, WORK(SEND));
	probe_drain();
	inject_ack(&qp, FIRST_PSN + 2, AETH_ACK);
	assert_null(ring_peek(&qp.send_cq));
	expect_packet(OP_READ, FIRST_PSN, 0);
	expect_packet(OP_SEND_ONLY, FIRST_PSN + 2, 0);
}

TEST(depth_and_fences_hold_requests_back)
{
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_RC);
	for (int n = 0; n < 5; n++)
		post_send(&qp, WORK(RDMA_READ, REMOTE));
	post_send(&qp, WORK(SEND, .fenced = true));
	assert_int_equal(probe_drain(), 4);
	for (int n = 0; n < 4; n++)
		answer(&qp, OP_READ_RESP_ONLY, FIRST_PSN + n, NULL, 0);
	expect_packet(OP_READ, FIRST_PSN + 4, 0);
	assert_null(probe_take());
	answer(&qp, OP_READ_RESP_ONLY, FIRST_PSN + 4, NULL, 0);
	expect_packet(OP_SEND_ONLY, FIRST_PSN + 5, 0);
}

TEST(data_for_a_send_is_a_bad_response)
{
	struct test_qp qp;

	send_one(&qp, 7, 7);
	answer(&qp, OP_READ_RESP_ONLY, FIRST_PSN, NULL, 0);
	expect_error(&qp.send_cq, HERMON_SYN_BAD_RESPONSE);
}

TEST(read_data_needs_a_writable_buffer)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);

	post_send(&qp, WORK(RDMA_READ, REMOTE, .len = 4,
			    .lkey = region_create(m, qp.data, 4, HERMON_MPT_LOCAL_READ)));
	answer(&qp, OP_READ_RESP_ONLY, FIRST_PSN, "data", 4);
	expect_error(&qp.send_cq, HERMON_SYN_LOCAL_PROT);
	assert_true(is_zero(qp.data, 4));
}
