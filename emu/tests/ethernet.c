// SPDX-License-Identifier: GPL-2.0-only
/* What stock drivers cannot show of Ethernet: published vectors, the switch, and broken rules. */
#include "emu/eth/switch.h"
#include "rig/ethernet.h"

#define LEN	100

static struct machine *m;
static struct tap *tap;
static struct test_qp qp;
static u8 frame[LEN];

static void start(void)
{
	m = machine_with_tap(&tap);
	eth_qp_prepare(m, &qp);
	open_ethernet(m, qp.qpn);
	write_tcp_frame(frame, LEN);
}

static void start_connected(void)
{
	start();
	qp_connect(&qp, 0, 0);
}

TEST(the_fcs_has_the_check_value_of_crc_32)
{
	assert_int_equal(frame_fcs((const u8 *)"123456789", 9), 0xcbf43926);
}

/* The key and the two hashes are from Microsoft's suite for verifying RSS. */
TEST(rss_gives_the_published_toeplitz_hashes)
{
	static const u8 key[HERMON_RSS_KEY_SIZE] = {
		0x6d, 0x5a, 0x56, 0xda, 0x25, 0x5b, 0x0e, 0xc2, 0x41, 0x67, 0x25, 0x3d, 0x43, 0xa3,
		0x8f, 0xb0, 0xd0, 0xca, 0x2b, 0xcb, 0xae, 0x7b, 0x30, 0xb4, 0x77, 0xcb, 0x2d, 0xa3,
		0x80, 0x30, 0xf2, 0x0c, 0x6a, 0x42, 0xb7, 0x3b, 0xbe, 0xac, 0x01, 0xfa,
	};
	static const struct { u8 fields; u32 hash; } cases[] = {
		{ HERMON_RSS_IPV4, 0x323e8fc2 }, { HERMON_RSS_IPV4 | HERMON_RSS_TCP4, 0x51ccc178 },
	};
	struct test_qp members[4], parent;

	m = machine_with_tap(&tap);
	write_tcp_frame(frame, LEN);
	for_each(member, members) {
		eth_qp_prepare(m, member);
		qp_connect(member, 0, 0);
		post_receive(member, 0, MAX_FRAME);
	}
	for_each(it, cases) {
		struct hermon_rss *rss = rss_prepare(m, &parent, members[0].qpn, 2);

		rss->fields = it->fields;
		memcpy(rss->key, key, sizeof(key));
		qp_connect(&parent, 0, 0);
		open_ethernet(m, parent.qpn);
		tap_send(tap, frame, LEN);
		assert_int_equal(be32(expect_receive(&members[it->hash % 4], HERMON_RECV_SEND,
						     LEN)->imm), it->hash);
	}
}

COVERS(RSS_MEMBERS, rss_members)
TEST(rss_members_must_be_ready_and_aligned)
{
	struct test_qp others[2], parent;

	start_connected();
	eth_qp_prepare(m, &others[0]);
	eth_qp_prepare(m, &others[1]);
	rss_prepare(m, &parent, qp.qpn, 1);
	qp_connect(&parent, 0, 0);
	expect_violation(m, V_RSS_MEMBERS);

	qp_connect(&others[0], 0, 0);
	qp_connect(&others[1], 0, 0);
	rss_prepare(m, &parent, others[0].qpn, 1);
	qp_connect(&parent, 0, 0);
	expect_violation(m, V_RSS_MEMBERS);
}

COVERS(STEERING, steering)
TEST(a_frame_must_not_be_steered_to_a_qp_in_reset)
{
	start();
	tap_send(tap, frame, LEN);
	expect_violation(m, V_STEERING);
}

COVERS(SHORT_RECEIVE, short_receive)
TEST(a_receive_wqe_must_hold_the_longest_frame)
{
	struct hermon_data_seg *seg;
	struct hermon_mpt mpt;

	/* A process, whose addresses are virtual, may post what it likes. */
	start_connected();
	post_receive(&qp, 0, 2 * LEN);
	tap_send(tap, frame, LEN);
	assert_false(was_violated(m));

	mpt = mpt_prepare(m, qp.data, PAGE, LOCAL_RIGHTS | HERMON_MPT_PHYSICAL);
	mpt.start = to_be64(bus(m, qp.data));
	seg = post_receive(&qp, 0, 2 * LEN);
	seg->lkey = to_be32(mpt_enable(m, &mpt));
	seg->addr = mpt.start;
	tap_send(tap, frame, LEN);
	expect_violation(m, V_SHORT_RECEIVE);
}

COVERS(STAMP_OVER_TAG, stamp_over_tag)
TEST(tags_must_be_kept_if_cqes_have_timestamps)
{
	struct hermon_cqc ctx;

	start();
	ctx = cq_prepare(m, &qp.recv_cq, 7);
	ctx.flags |= to_be32(HERMON_CQC_TIMESTAMPS);
	assert_ok(FW(m, SW2HW_CQ, 0, qp.recv_cq.number, BOX(m, ctx)));
	qp.ctx.recv_cqn = to_be32(qp.recv_cq.number);
	qp_connect(&qp, 0, 0);
	expect_violation(m, V_STAMP_OVER_TAG);
}

COVERS(PORT_TYPE, port_type)
TEST(a_port_changes_its_type_only_while_it_is_closed)
{
	struct hermon_set_port infiniband = {};

	start();
	assert_status(FW(m, SET_PORT, HERMON_SET_PORT_IB, 1, BOX(m, infiniband)), BAD_PARAM);
	assert_true(was_logged("violation port-type: "));
	assert_ok(FW(m, CLOSE_PORT, 0, 1, 0));
	assert_ok(FW(m, SET_PORT, HERMON_SET_PORT_IB, 1, BOX(m, infiniband)));
}

TEST(a_port_needs_its_frame_size_before_it_is_opened)
{
	struct hermon_mac_table macs = {};

	m = machine_with_tap(&tap);
	assert_ok(set_eth(m, HERMON_ETH_MAC_TABLE, &macs, sizeof(macs)));
	assert_status(FW(m, INIT_PORT, 0, 1, 0), BAD_SYS_STATE);
}

TEST(a_frame_is_sent_as_it_is_and_padded)
{
	start_connected();
	memcpy(qp.data, frame, LEN);
	post_send(&qp, WORK(SEND, .flags = HERMON_WQE_NO_ICRC, .len = 17));
	expect_send(&qp, HERMON_OP_SEND);
	assert_int_equal(tap->last_len, ETH_ZLEN);
	assert_memory_equal(tap->last, frame, 17);
	assert_true(is_zero(tap->last + 17, ETH_ZLEN - 17));
}

TEST(a_frame_needs_17_bytes_and_must_not_ask_for_an_icrc)
{
	const struct work *wrong[] = {
		WORK(SEND, .flags = HERMON_WQE_NO_ICRC, .len = 16), WORK(SEND, .len = LEN),
	};

	for_each(work, wrong) {
		start_connected();
		post_send(&qp, *work);
		expect_error(&qp.send_cq, HERMON_SYN_LOCAL_QP_OP);
		expect_violation(m, V_WQE_MALFORMED);
		assert_int_equal(tap->frames, 0);
		test_undo();
	}
}

TEST(the_switch_floods_until_it_has_learned_an_address)
{
	struct eth_switch *sw = eth_switch_create(&test_fabric, 3);
	struct tap *taps[3];
	u8 answer[LEN];

	test_defer(free, sw);
	for (int i = 0; i < 3; i++)
		taps[i] = tap_attach(eth_switch_port(sw, i));
	write_tcp_frame(frame, LEN);
	memcpy(answer, frame, LEN);
	memcpy(answer, frame + ETH_ALEN, ETH_ALEN);
	memcpy(answer + ETH_ALEN, frame, ETH_ALEN);

	tap_send(taps[0], frame, LEN);
	tap_send(taps[1], answer, LEN);
	tap_send(taps[0], frame, LEN);
	assert_int_equal(taps[0]->frames, 1);
	assert_int_equal(taps[1]->frames, 2);
	assert_int_equal(taps[2]->frames, 1);
}
