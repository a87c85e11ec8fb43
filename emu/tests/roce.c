// SPDX-License-Identifier: GPL-2.0-only
/* What stock drivers cannot show of RoCE and managed steering: a real capture, and broken rules. */
#include "emu/eth/roce.h"
#include "rig/ethernet.h"

#define LEN	100

static struct machine *m;
static struct tap *tap;

/* A congestion notification from a ConnectX-4 Lx. The capture is in Scapy's tests. */
TEST(the_icrc_is_that_of_a_real_card)
{
	static const u8 capture[] = {
		0xe4, 0x1d, 0x2d, 0xab, 0x2b, 0xc2, 0x7c, 0xfe, 0x90, 0x64, 0x3b, 0x32, 0x08, 0x00,
		0x45, 0xc2, 0x00, 0x3c, 0x71, 0x8c, 0x40, 0x00, 0x40, 0x11, 0x91, 0x61,
		10, 0, 17, 1, 10, 0, 18, 1, 0x00, 0x00, 0x12, 0xb7, 0x00, 0x28, 0x00, 0x00,
		0x81, 0x00, 0xff, 0xff, 0x40, 0x00, 0x01, 0x18, [70] = 0x82, 0xfd, 0x00, 0x2a,
	};
	struct packet *pkt = frame_alloc(sizeof(capture));

	test_defer(free, pkt);
	memcpy(pkt->data, capture, sizeof(capture));
	assert_true(roce_icrc_is_good(pkt));
	/* A router changes the TTL, and must not change the identification. */
	pkt->data[ETH_HLEN + 8]--;
	assert_true(roce_icrc_is_good(pkt));
	pkt->data[ETH_HLEN + 5]--;
	assert_false(roce_icrc_is_good(pkt));
}

static void start_roce(struct test_qp *qp)
{
	m = machine_with_tap(&tap);
	open_roce(m);
	roce_qp_prepare(m, qp, HERMON_ST_RC, HERMON_ROCE_V2);
}

TEST(a_packet_with_a_wrong_icrc_is_dropped)
{
	static u8 answer[MAX_FRAME_SIZE];
	struct test_qp qp;
	u32 len;

	start_roce(&qp);
	qp_connect(&qp, 0, qp.qpn);
	post_receive(&qp, 0, LEN);
	post_send(&qp, WORK(SEND, .len = LEN));
	len = reflect_last_frame(tap, answer);
	answer[len - 1] ^= 1;
	tap_send(tap, answer, len);
	assert_null(ring_peek(&qp.recv_cq));
	answer[len - 1] ^= 1;
	tap_send(tap, answer, len);
	expect_receive(&qp, HERMON_RECV_SEND, LEN);
}

COVERS(ROCE_PATH, roce_path)
TEST(a_path_must_be_whole_and_name_entries_that_are_in_use)
{
	static const struct { u16 offset; u8 flipped; } cases[] = {
#define AT(member)	offsetof(struct hermon_qpc, member)
		{ AT(path.grh_path_bits), 5 }, { AT(path.grh_path_bits), HERMON_HAS_GRH },
		{ AT(path.timeout), HERMON_PATH_LINK_ETHERNET },
		{ AT(path.force), HERMON_PATH_FORCE_PRIORITY },
		{ AT(path.flags), HERMON_PATH_HAS_VLAN }, { AT(rlkey), 1 << 6 },
#undef AT
	};
	struct test_qp qp;

	for_each(it, cases) {
		start_roce(&qp);
		((u8 *)&qp.ctx)[it->offset] ^= it->flipped;
		qp_connect(&qp, 0, qp.qpn);
		expect_violation(m, V_ROCE_PATH);
		test_undo();
	}
}

TEST(rules_need_managed_steering)
{
	struct test_rule rule = tcp_rule(0x100, 0);

	m = machine_with_tap(&tap);
	assert_status(attach_rule(m, &rule), BAD_OP);
}

TEST(the_matching_rule_with_the_lowest_number_gets_the_frame)
{
	struct test_rule rules[3];
	struct test_qp qps[3];
	u64 handles[3];
	u8 frame[LEN];

	m = machine_with_rules(&tap);
	write_tcp_frame(frame, LEN);
	for (int i = 0; i < 3; i++) {
		eth_qp_prepare(m, &qps[i]);
		qp_connect(&qps[i], 0, 0);
		post_receive(&qps[i], 0, MAX_FRAME);
		rules[i] = tcp_rule(qps[i].qpn, i);
	}
	rules[0].tcp.dst ^= to_be16(1);
	for (int i = 0; i < 3; i++) {
		assert_ok(attach_rule(m, &rules[i]));
		handles[i] = m->result;
	}
	for (int i = 1; i < 3; i++) {
		tap_send(tap, frame, LEN);
		expect_receive(&qps[i], HERMON_RECV_SEND, LEN);
		for_each(qp, qps)
			assert_null(ring_peek(&qp->recv_cq));
		assert_ok(FW(m, FLOW_DETACH, 0, 0, handles[i]));
	}
	assert_status(FW(m, FLOW_DETACH, 0, 0, handles[1]), BAD_PARAM);
}

TEST(a_malformed_rule_is_refused)
{
	struct test_rule rules[5];

	m = machine_with_rules(&tap);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		rules[i] = tcp_rule(0x100, 0);
	rules[0].header.port = 3;
	rules[1].header.type = 2;
	rules[2].ip.head.id = to_be16(0xe003);
	rules[3].ip.head.id = rules[3].tcp.head.id;
	rules[4].tcp.head.dwords++;
	for_each(rule, rules)
		assert_status(attach_rule(m, rule), BAD_PARAM);
}
