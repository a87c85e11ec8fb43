// SPDX-License-Identifier: GPL-2.0-only
/* The RC responder, packet by packet, with the probe as its requester. */
#include "rig/probe.h"

/* More packets than a QP sends in one turn. */
#define LONG_READ	(100 * MTU)

static u8 data[3 * MTU];

/* Request number @n, with @len bytes of data[] from @at. An RDMA request means all of data[]. */
static void request(struct test_qp *qp, u8 opcode, u32 n, u32 at, u32 len)
{
	inject(qp, HEADERS(.opcode = opcode, .psn = psn_add(FIRST_PSN, n), .ack_req = true,
			   .addr = data_addr(qp, 0), .rkey = qp->key, .dma_len = sizeof(data),
			   .imm = 0xfeed, .swap_add = 5), data + at, len);
}

static void set_up(struct test_qp *qp)
{
	qp_with_probe(qp, HERMON_ST_RC);
	fill_random(data, sizeof(data));
}

/* Puts a read on the wire, and lets the card do nothing yet. */
static void queue_read(struct test_qp *qp, u32 psn, u32 rkey, u32 len)
{
	probe_queue(HEADERS(.opcode = OP_READ, .psn = psn, .dest_qp = qp->qpn, .mig_req = true,
			    .addr = data_addr(qp, 0), .rkey = rkey, .dma_len = len), NULL, 0);
}

TEST(a_send_is_scattered_and_acknowledged)
{
	struct hermon_data_seg *segs;
	const struct hermon_cqe *cqe;
	struct test_qp qp;

	set_up(&qp);
	segs = post_receive(&qp, PAGE, 100);
	segs[1] = data_seg(&qp, 0, PAGE);
	request(&qp, OP_SEND_FIRST, 0, 0, MTU);
	expect_ack(FIRST_PSN, AETH_ACK);
	assert_null(ring_peek(&qp.recv_cq));
	request(&qp, OP_SEND_LAST_IMM, 1, MTU, 7);
	assert_int_equal(expect_packet(OP_ACK, FIRST_PSN + 1, 0)->msn, 1);
	cqe = expect_receive(&qp, HERMON_RECV_SEND_IMM, MTU + 7);
	assert_int_equal(be32(cqe->imm), 0xfeed);
	assert_memory_equal(qp.data + PAGE, data, 100);
	assert_memory_equal(qp.data, data + 100, MTU + 7 - 100);
	assert_true(is_zero(qp.data + MTU + 7 - 100, 100));
}

TEST(a_write_takes_a_wqe_only_for_its_immediate)
{
	struct test_qp qp;

	set_up(&qp);
	request(&qp, OP_WRITE_FIRST, 0, 0, MTU);
	request(&qp, OP_WRITE_MIDDLE, 1, MTU, MTU);
	probe_drain();
	request(&qp, OP_WRITE_LAST_IMM, 2, 2 * MTU, MTU);
	expect_ack(FIRST_PSN + 2, AETH_RNR | RNR_CODE);
	post_receive(&qp, PAGE, 8);
	request(&qp, OP_WRITE_LAST_IMM, 2, 2 * MTU, MTU);
	expect_ack(FIRST_PSN + 2, AETH_ACK);
	expect_receive(&qp, HERMON_RECV_WRITE_IMM, sizeof(data));
	assert_memory_equal(qp.data, data, sizeof(data));
	assert_true(is_zero(qp.data + PAGE, 8));
}

TEST(a_read_is_answered_across_the_psn_wrap_and_again)
{
	static const u8 opcodes[] = { OP_READ_RESP_FIRST, OP_READ_RESP_MIDDLE, OP_READ_RESP_LAST };
	struct test_qp qp;

	qp_prepare(machine_with_probe(), &qp, HERMON_ST_RC);
	SET_FIELD(qp.ctx.rnr_psn, HERMON_24BIT, 0xffffff);
	probe_connect(&qp);
	for (int round = 0; round < 2; round++) {
		fill_random(qp.data, sizeof(data));
		request(&qp, OP_READ, 0xffffff - FIRST_PSN, 0, 0);
		for (u32 n = 0; n < 3; n++)
			assert_memory_equal(expect_packet(opcodes[n], psn_add(n, -1), MTU)->payload,
					    qp.data + n * MTU, MTU);
		assert_int_equal(be32(qp_query(&qp).rnr_psn) & HERMON_24BIT, 2);
	}
}

TEST(a_gap_gets_one_nak)
{
	struct test_qp qp;

	set_up(&qp);
	post_receive(&qp, 0, 8);
	request(&qp, OP_SEND_ONLY, 1, 0, 1);
	request(&qp, OP_SEND_ONLY, 2, 0, 2);
	expect_ack(FIRST_PSN, AETH_NAK_SEQUENCE);
	request(&qp, OP_SEND_ONLY, 0, 0, 3);
	expect_ack(FIRST_PSN, AETH_ACK);
	expect_receive(&qp, HERMON_RECV_SEND, 3);
	request(&qp, OP_SEND_ONLY, 2, 0, 2);
	expect_ack(FIRST_PSN + 1, AETH_NAK_SEQUENCE);
}

TEST(nothing_follows_an_rnr_nak)
{
	struct test_qp qp;

	set_up(&qp);
	request(&qp, OP_SEND_FIRST, 0, 0, MTU);
	request(&qp, OP_SEND_LAST, 1, 0, 1);
	expect_ack(FIRST_PSN, AETH_RNR | RNR_CODE);
	assert_null(probe_take());
}

TEST(duplicates_are_answered_and_not_carried_out)
{
	struct test_qp qp;

	set_up(&qp);
	post_receive(&qp, PAGE, 8);
	post_receive(&qp, PAGE, 8);
	for (int round = 0; round < 2; round++) {
		request(&qp, OP_FETCH_ADD, 0, 0, 0);
		assert_int_equal(expect_packet(OP_ATOMIC_ACK, FIRST_PSN, 0)->original, 0);
		request(&qp, OP_SEND_ONLY, 1, 0, 4);
		expect_ack(FIRST_PSN + 1, AETH_ACK);
	}
	assert_int_equal(le64toh(*(u64 *)qp.data), 5);
	expect_receive(&qp, HERMON_RECV_SEND, 4);
	assert_null(ring_peek(&qp.recv_cq));
}

TEST(a_late_copy_of_a_read_takes_no_place_from_new_ones)
{
	struct test_qp qp;

	set_up(&qp);
	queue_read(&qp, FIRST_PSN, qp.key, LONG_READ);
	settle();
	queue_read(&qp, FIRST_PSN, qp.key, LONG_READ);
	for (u32 n = 1; n <= 4; n++)
		queue_read(&qp, FIRST_PSN + n * LONG_READ / MTU, qp.key, LONG_READ);
	settle();
	assert_int_equal(qp_state(&qp), HERMON_QP_RTS);
	assert_in_range(probe_drain(), 5 * LONG_READ / MTU, 6 * LONG_READ / MTU);
}

TEST(a_late_copy_of_a_read_may_outlive_its_key)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);
	struct hermon_mpt mpt = mpt_prepare(m, qp.data, LONG_READ, ALL_RIGHTS);
	u32 key;

	mpt.pd |= to_be32(HERMON_MPT_INVALIDATE);
	key = mpt_enable(m, &mpt);
	post_receive(&qp, 0, 8);
	queue_read(&qp, FIRST_PSN, key, LONG_READ);
	settle();
	queue_read(&qp, FIRST_PSN, key, LONG_READ);
	inject(&qp, HEADERS(.opcode = OP_SEND_ONLY_INV, .psn = FIRST_PSN + LONG_READ / MTU,
			    .imm = key), NULL, 0);
	expect_receive(&qp, HERMON_RECV_SEND_INV, 0);
	assert_int_equal(qp_state(&qp), HERMON_QP_RTS);
}

TEST(a_fatal_nak_waits_for_earlier_answers)
{
	const u32 packets = LONG_READ / MTU;
	struct test_qp qp;

	set_up(&qp);
	queue_read(&qp, FIRST_PSN, qp.key, LONG_READ);
	queue_read(&qp, FIRST_PSN + packets, qp.key ^ 1, 8);
	settle();
	for (u32 n = 0; n < packets; n++)
		expect_packet(!n ? OP_READ_RESP_FIRST :
			      n < packets - 1 ? OP_READ_RESP_MIDDLE : OP_READ_RESP_LAST,
			      FIRST_PSN + n, MTU);
	expect_ack(FIRST_PSN + packets, AETH_NAK_ACCESS);
}

TEST(invalid_requests_end_the_qp)
{
	static const struct { u8 opcode; u32 len, withheld; } cases[] = {
		{ OP_SEND_MIDDLE, MTU },
		{ OP_WRITE_LAST, 4 },
		{ OP_WRITE_FIRST, MTU - 4 },
		{ OP_WRITE_ONLY, MTU },			/* less than it announces */
		{ OP_WRITE_ONLY, sizeof(data) },	/* more than the MTU */
		{ OP_WRITE_FIRST, MTU, HERMON_QPC_REMOTE_WRITE },
		{ OP_READ, 0, HERMON_QPC_REMOTE_READ },
		{ OP_FETCH_ADD, 0, HERMON_QPC_REMOTE_ATOMIC },
	};
	struct machine *m = machine_with_probe();
	struct test_qp qp;

	fill_random(data, sizeof(data));
	for_each(c, cases) {
		qp_prepare(m, &qp, HERMON_ST_RC);
		qp.ctx.responder &= ~to_be32(c->withheld);
		probe_connect(&qp);
		request(&qp, c->opcode, 0, 0, c->len);
		expect_ack(FIRST_PSN, AETH_NAK_INVALID);
		expect_queue_event(m, HERMON_EV_QP_INVALID_REQUEST, qp.qpn);
		assert_int_equal(qp_state(&qp), HERMON_QP_ERR);
		assert_true(is_zero(qp.data, PAGE));
	}
}

TEST(a_short_buffer_is_a_length_error)
{
	struct test_qp qp;

	set_up(&qp);
	post_receive(&qp, 0, 8);
	post_receive(&qp, 0, 100);
	request(&qp, OP_SEND_ONLY, 0, 0, 9);
	expect_ack(FIRST_PSN, AETH_NAK_INVALID);
	expect_error(&qp.recv_cq, HERMON_SYN_LOCAL_LENGTH);
	expect_error(&qp.recv_cq, HERMON_SYN_FLUSHED);
	assert_int_equal(qp.data[8], 0);
}

TEST(a_bad_lkey_is_a_protection_error)
{
	struct test_qp qp;

	set_up(&qp);
	post_receive(&qp, 0, 8)->lkey ^= to_be32(1);
	request(&qp, OP_SEND_ONLY, 0, 0, 8);
	expect_ack(FIRST_PSN, AETH_NAK_OPERATION);
	expect_error(&qp.recv_cq, HERMON_SYN_LOCAL_PROT);
	assert_true(is_zero(qp.data, 8));
}

TEST(strangers_are_ignored)
{
	struct headers strangers[] = {
		{ .opcode = OP_SEND_ONLY, .slid = PROBE_LID + 1 },
		{ .opcode = OP_SEND_ONLY, .dlid = CARD_LID + 1 },
		{ .opcode = OP_SEND_ONLY, .pkey = 0x8001 },
		{ .opcode = TRANSPORT_UC | OP_SEND_ONLY },
		{ .opcode = TRANSPORT_UD | OP_SEND_ONLY },
	};
	struct test_qp qp;

	set_up(&qp);
	post_receive(&qp, 0, 100);
	for_each(h, strangers) {
		h->psn = FIRST_PSN;
		inject(&qp, h, data, 1);
	}
	assert_int_equal(be16(port_info_of(qp.m, 1).pkey_violations), 1);
	request(&qp, OP_SEND_ONLY, 0, 0, 2);
	expect_receive(&qp, HERMON_RECV_SEND, 2);
}
