// SPDX-License-Identifier: GPL-2.0-only
/* UD QPs, multicast groups and the special QPs. */
#include "rig/probe.h"

#define UD_SEND		(TRANSPORT_UD | OP_SEND_ONLY)
#define UD_MTU		2048

static const u8 group_gid[GID_SIZE] = { 0xff, 0x12, 0x40, 0x1b, [15] = 1 };

TEST(a_send_goes_where_its_address_says)
{
	struct hermon_ud_seg ud = ud_seg(77, 0x123456);
	const struct headers *h;
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_UD);
	fill_random(qp.data, UD_MTU);
	ud.qkey = to_be32(0x5555);
	SET_FIELD(ud.av.flow, HERMON_FLOW_SL, 3);
	post_send(&qp, WORK(SEND, SEG(ud), .len = UD_MTU));
	expect_send(&qp, HERMON_OP_SEND);
	h = expect_packet(UD_SEND, FIRST_PSN, UD_MTU);
	assert_int_equal(h->dlid, 77);
	assert_int_equal(h->sl, 3);
	assert_int_equal(h->dest_qp, 0x123456);
	assert_int_equal(h->src_qp, qp.qpn);
	assert_int_equal(h->qkey, 0x5555);
	assert_memory_equal(h->payload, qp.data, UD_MTU);

	ud.qkey = to_be32(HERMON_QKEY_USE_OWN);
	ud.av.grh_path_bits = HERMON_HAS_GRH;
	memcpy(ud.av.dgid, group_gid, GID_SIZE);
	post_send(&qp, WORK(SEND_IMM, SEG(ud), .imm = 9));
	h = expect_packet(TRANSPORT_UD | OP_SEND_ONLY_IMM, FIRST_PSN + 1, 0);
	assert_int_equal(h->qkey, QKEY);
	assert_int_equal(h->imm, 9);
	assert_memory_equal(h->sgid, "\xfe\x80\0\0\0\0\0\0\x06\x02\xc9\x03\0\0\x01\x01", GID_SIZE);
	assert_memory_equal(h->dgid, group_gid, GID_SIZE);
}

TEST(a_receive_leaves_room_for_the_grh)
{
	const struct hermon_cqe *cqe;
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_UD);
	for (u32 grh = 0; grh < 2; grh++) {
		post_receive(&qp, 0, GRH_SIZE + 5);
		inject(&qp, HEADERS(.opcode = UD_SEND, .sl = 2, .has_grh = grh), "hello", 5);
		cqe = expect_receive(&qp, HERMON_RECV_SEND, GRH_SIZE + 5);
		assert_int_equal(be32(cqe->source), grh * HERMON_CQE_GRH | PROBE_QPN);
		assert_int_equal(be32(cqe->sl_slid), 2 << 28 | PROBE_LID);
		assert_int_equal(qp.data[0], grh * 0x60);
		assert_memory_equal(qp.data + GRH_SIZE, "hello", 5);
	}
	post_receive(&qp, 0, GRH_SIZE + 4);
	inject(&qp, HEADERS(.opcode = UD_SEND), "hello", 5);
	expect_error(&qp.recv_cq, HERMON_SYN_LOCAL_LENGTH);
	assert_null(probe_take());
}

TEST(no_wqe_or_a_wrong_qkey_drops_the_packet)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_UD);

	inject(&qp, HEADERS(.opcode = UD_SEND), "a", 1);
	post_receive(&qp, 0, 100);
	inject(&qp, HEADERS(.opcode = UD_SEND, .qkey = QKEY + 1), "ab", 2);
	inject(&qp, HEADERS(.opcode = UD_SEND), "abc", 3);
	expect_receive(&qp, HERMON_RECV_SEND, GRH_SIZE + 3);
	assert_int_equal(be16(port_info_of(m, 1).qkey_violations), 1);
}

TEST(a_bad_send_stops_only_the_send_queue)
{
	struct hermon_ud_seg good = ud_seg(CARD_LID, 0), other_pd = good, other_port = good;
	const struct { struct work work; u8 syndrome; } cases[] = {
		{ *WORK(SEND, SEG(good), .len = UD_MTU + 1), HERMON_SYN_LOCAL_LENGTH },
		{ *WORK(SEND, SEG(other_pd)), HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(SEND, SEG(other_port)), HERMON_SYN_LOCAL_QP_OP },
		{ *WORK(RDMA_WRITE, SEG(good)), HERMON_SYN_LOCAL_QP_OP },
	};
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_UD);
	good.qpn = to_be32(qp.qpn);
	other_pd.av.port_pd ^= to_be32(1);
	SET_FIELD(other_port.av.port_pd, HERMON_AV_PORT, 2);
	for_each(c, cases) {
		post_receive(&qp, 0, 100);
		sq_write(&qp, &c->work);
		post_send(&qp, WORK(SEND, SEG(good)));
		expect_error(&qp.send_cq, c->syndrome);
		expect_error(&qp.send_cq, HERMON_SYN_FLUSHED);
		assert_ok(qp_modify(&qp, HERMON_CMD_SQERR2RTS_QP, 0));
		post_send(&qp, WORK(SEND, SEG(good), .len = 1));
		expect_send(&qp, HERMON_OP_SEND);
		expect_receive(&qp, HERMON_RECV_SEND, GRH_SIZE + 1);
	}
	assert_null(probe_take());
	expect_violation(qp.m, V_FOREIGN_ADDRESS);
}

static u8 write_group(struct machine *m, u32 index, const u8 *gid, u32 next, const u32 *members,
		      u32 count)
{
	struct hermon_mgm *mgm = memset(m->inbox, 0, PAGE);

	mgm->next = to_be32(FIELD_PREP(HERMON_MGM_NEXT, next));
	mgm->members = to_be32(count);
	memcpy(mgm->gid, gid, GID_SIZE);
	for (u32 i = 0; i < count; i++)
		mgm->qpn[i] = to_be32(members[i]);
	return FW(m, WRITE_MCG, 0, index, bus(m, mgm));
}

static u32 group_bucket(struct machine *m)
{
	assert_ok(FW(m, MGID_HASH, 0, 0, BOX(m, group_gid)));
	assert_in_range(m->result, 0, BIT(m->hca.log_mgm_hash) - 1);
	return m->result;
}

static void send_to_group(struct test_qp *qp)
{
	struct hermon_ud_seg ud = ud_seg(LID_MULTICAST, QPN_MULTICAST);

	ud.av.grh_path_bits = HERMON_HAS_GRH;
	memcpy(ud.av.dgid, group_gid, GID_SIZE);
	post_send(qp, WORK(SEND, SEG(ud), .len = 4));
	expect_send(qp, HERMON_OP_SEND);
	assert_int_equal(probe_drain(), 1);
}

TEST(multicast_reaches_the_members_down_a_chain)
{
	const u8 other_gid[GID_SIZE] = { 0xff };
	struct machine *m = machine_with_probe();
	struct test_qp qps[3];

	for_each(qp, qps) {
		qp_prepare(m, qp, HERMON_ST_UD);
		probe_connect(qp);
		for (int n = 0; n < 2; n++)
			post_receive(qp, 0, 100);
	}
	assert_ok(write_group(m, group_bucket(m), other_gid, 40, &qps[2].qpn, 1));
	assert_ok(write_group(m, 40, group_gid, 0,
			      (u32[]) { qps[0].qpn | HERMON_MGM_NO_LOOPBACK, qps[1].qpn }, 2));
	assert_ok(FW(m, READ_MCG, 0, 40, 0));
	assert_memory_equal(m->outbox, m->inbox, MGM_SIZE);

	send_to_group(&qps[0]);
	expect_receive(&qps[1], HERMON_RECV_SEND, GRH_SIZE + 4);
	assert_null(ring_peek(&qps[0].recv_cq));
	send_to_group(&qps[1]);
	expect_receive(&qps[0], HERMON_RECV_SEND, GRH_SIZE + 4);
	expect_receive(&qps[1], HERMON_RECV_SEND, GRH_SIZE + 4);
	assert_null(ring_peek(&qps[2].recv_cq));
}

TEST(a_broken_multicast_table_harms_nothing)
{
	const u32 members[MGM_SIZE / 4] = {};
	const u8 other_gid[GID_SIZE] = {};
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_UD);

	assert_status(write_group(m, BIT(LOG_MGMS), group_gid, 0, members, 1), BAD_INDEX);
	assert_status(write_group(m, 40, group_gid, 0, members, 25), BAD_PARAM);
	assert_ok(write_group(m, group_bucket(m), other_gid, 40, members, 1));
	assert_ok(write_group(m, 40, other_gid, 40, members, 1));
	send_to_group(&qp);
	assert_true(was_violated(m));
}

static void special_qp(struct machine *m, struct test_qp *qp, unsigned int number)
{
	qp_prepare(m, qp, HERMON_ST_MLX);
	qp->qpn = SPECIAL_QPN + 2 * number;
	qp->ctx.qkey = to_be32(number ? QKEY_GSI : 0);
	probe_connect(qp);
	post_receive(qp, 0, PAGE);
}

TEST(mads_arrive_on_the_special_qps)
{
	static const u8 classes[] = { MAD_CLASS_SMP, MAD_CLASS_PERF };
	struct machine *m = machine_with_probe();
	struct test_qp qp;

	for (unsigned int number = 0; number < 2; number++) {
		struct mad mad = mad_request(classes[number], MAD_GET, SMP_NODE_INFO, 0);

		special_qp(m, &qp, number);
		probe_send(HEADERS(.opcode = UD_SEND, .dest_qp = number, .qkey = QKEY_GSI,
				   .vl = number ? VL_MANAGEMENT : 0), &mad, sizeof(mad));
		assert_null(ring_peek(&qp.recv_cq));
		probe_send_mad(&mad, CARD_LID);
		expect_receive(&qp, HERMON_RECV_SEND, GRH_SIZE + sizeof(mad));
		assert_memory_equal(qp.data + GRH_SIZE, &mad, sizeof(mad));
	}
}

TEST(a_special_qp_sends_the_headers_that_software_wrote)
{
	struct machine *m = machine_with_probe();
	const struct headers *h;
	struct packet *pkt;
	struct test_qp qp;
	struct work work;
	u8 *payload;

	special_qp(m, &qp, 0);
	pkt = lrh_build(HEADERS(.vl = VL_MANAGEMENT, .dlid = 77, .opcode = UD_SEND, .psn = 5),
			4, &payload);
	memcpy(payload, "SMP!", 4);
	memcpy(qp.data, pkt->data, pkt->len);
	work = *WORK(SEND, .flags = HERMON_WQE_MLX_VL15, .imm = 77 << 16, .len = pkt->len);
	free(pkt);
	post_send(&qp, &work);
	expect_send(&qp, HERMON_OP_SEND);
	h = expect_packet(UD_SEND, 5, 4);
	assert_int_equal(h->slid, CARD_LID);
	assert_memory_equal(h->payload, "SMP!", 4);

	work.imm = 78 << 16;
	post_send(&qp, &work);
	expect_error(&qp.send_cq, HERMON_SYN_LOCAL_QP_OP);
	assert_true(was_violated(m));
}
