// SPDX-License-Identifier: GPL-2.0-only
/* IPoIB checksums and TCP segmentation. */
#include <netinet/in.h>

#include "rig/probe.h"

#define UD_SEND		(TRANSPORT_UD | OP_SEND_ONLY)
#define BOTH_SUMS	(HERMON_WQE_IP_CSUM | HERMON_WQE_L4_CSUM)
#define IP		4
#define TCP_HEADER	20

static const struct family {
	bool v6;
	u8 protocol;
	u32 l4, status;
} families[] = {
	{ false, IPPROTO_TCP, IP + 20, HERMON_CQE_IPV4 | HERMON_CQE_TCP },
	{ true, IPPROTO_TCP, IP + 40, HERMON_CQE_IPV6 | HERMON_CQE_TCP },
	{ false, IPPROTO_UDP, IP + 20, HERMON_CQE_IPV4 | HERMON_CQE_UDP },
	{ true, IPPROTO_UDP, IP + 40, HERMON_CQE_IPV6 | HERMON_CQE_UDP },
};

/* A frame of random bytes, checksums included, apart from the fields that make it an IP packet. */
static void make_frame(u8 *frame, const struct family *f, u32 len)
{
	fill_random(frame, len);
	store_be(frame, 4, f->v6 ? 0x86dd0000 : 0x08000000);
	frame[IP] = f->v6 ? 0x60 : 0x45;
	store_be(frame + IP + 6, 2, 0);
	store_be(frame + IP + (f->v6 ? 4 : 2), 2, len - (f->v6 ? f->l4 : IP));
	frame[IP + (f->v6 ? 6 : 9)] = f->protocol;
}

/* One's complement addition is addition modulo 0xffff, so a right checksum makes this 0. */
static u32 remainder_of(const u8 *bytes, u32 len, u64 sum)
{
	for (u32 i = 0; i < len; i++)
		sum += i % 2 ? bytes[i] : bytes[i] * 256;
	return sum % 0xffff;
}

static void assert_sums_hold(const u8 *frame, const struct family *f, u32 len)
{
	u32 addresses = f->v6 ? 32 : 8;
	u32 pseudo = remainder_of(frame + f->l4 - addresses, addresses, f->protocol + len - f->l4);

	assert_int_equal(remainder_of(frame + f->l4, len - f->l4, pseudo), 0);
	if (!f->v6)
		assert_int_equal(remainder_of(frame + IP, 20, 0), 0);
}

static u32 status_on_receiving(struct test_qp *qp, const u8 *frame, u32 len)
{
	post_receive(qp, PAGE, PAGE);
	inject(qp, HEADERS(.opcode = UD_SEND), frame, len);
	return be32(expect_receive(qp, HERMON_RECV_SEND, GRH_SIZE + len)->ip_status);
}

TEST(checksums_are_made_on_request_and_checked)
{
	const struct hermon_ud_seg ud = ud_seg(PROBE_LID, PROBE_QPN);
	u32 psn = FIRST_PSN;
	struct test_qp qp;
	u8 frame[333];

	qp_with_probe(&qp, HERMON_ST_UD);
	for_each(f, families) {
		make_frame(qp.data, f, sizeof(frame));
		post_send(&qp, WORK(SEND, SEG(ud), .len = sizeof(frame)));
		assert_memory_equal(expect_packet(UD_SEND, psn++, sizeof(frame))->payload, qp.data,
				    sizeof(frame));
		post_send(&qp, WORK(SEND, SEG(ud), .len = sizeof(frame), .flags = BOTH_SUMS));
		memcpy(frame, expect_packet(UD_SEND, psn++, sizeof(frame))->payload, sizeof(frame));
		assert_sums_hold(frame, f, sizeof(frame));

		assert_int_equal(status_on_receiving(&qp, frame, sizeof(frame)),
				 f->status | HERMON_CQE_IP_OK | HERMON_CQE_L4_OK);
		assert_int_equal(status_on_receiving(&qp, frame, sizeof(frame) - 1), 0);
		frame[sizeof(frame) - 1] ^= 1;
		assert_int_equal(status_on_receiving(&qp, frame, sizeof(frame)),
				 f->status | HERMON_CQE_IP_OK);
		frame[IP + 1] ^= 1;
		assert_int_equal(status_on_receiving(&qp, frame, sizeof(frame)),
				 f->status | (f->v6 ? HERMON_CQE_IP_OK : 0));
	}
}

struct lso_segs {
	struct hermon_ud_seg ud;
	__be32 mss_len;
	u8 header[76];
};

static void post_lso(struct test_qp *qp, struct lso_segs *segs, const struct family *f, u32 mss,
		     u32 len)
{
	u32 header_len = f->l4 + TCP_HEADER;

	segs->ud = ud_seg(PROBE_LID, PROBE_QPN);
	segs->mss_len = to_be32(mss << 16 | header_len);
	make_frame(segs->header, f, header_len);
	segs->header[f->l4 + 12] = TCP_HEADER / 4 << 4;
	segs->header[f->l4 + 13] = 0x99;	/* CWR, ACK, PSH and FIN */
	post_send(qp, WORK(LSO, .flags = BOTH_SUMS, .len = len, .seg = segs,
			   .seg_len = roundup(sizeof(segs->ud) + 4 + header_len, HERMON_SEG_SIZE)));
}

TEST(a_large_send_becomes_whole_tcp_segments)
{
	static const u8 tcp_flags[] = { 0x90, 0x10, 0x19 };
	const u32 mss = 1000, len = 2 * mss + 77;
	struct lso_segs segs;
	u32 psn = FIRST_PSN;
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_UD);
	fill_random(qp.data, len);
	for (const struct family *f = families; f->protocol == IPPROTO_TCP; f++) {
		post_lso(&qp, &segs, f, mss, len);
		expect_send(&qp, HERMON_OP_LSO);
		for (u32 n = 0; n < 3; n++) {
			u32 part = MIN(mss, len - n * mss), size = f->l4 + TCP_HEADER + part;
			const u8 *frame = expect_packet(UD_SEND, psn++, size)->payload;

			assert_sums_hold(frame, f, size);
			assert_int_equal(load_be(frame + IP + 4, 2), f->v6 ? TCP_HEADER + part :
					 (u16)(load_be(segs.header + IP + 4, 2) + n));
			assert_int_equal(load_be(frame + f->l4 + 4, 4),
					 (u32)(load_be(segs.header + f->l4 + 4, 4) + n * mss));
			assert_int_equal(frame[f->l4 + 13], tcp_flags[n]);
			assert_memory_equal(frame + size - part, qp.data + n * mss, part);
		}
	}
}

TEST(absurd_large_sends_are_refused)
{
	static const struct { u32 family, mss, len; u8 syndrome; } cases[] = {
		{ 0, 0, 100, HERMON_SYN_LOCAL_QP_OP },
		{ 2, 50, 100, HERMON_SYN_LOCAL_QP_OP },
		{ 0, 2048, 4096, HERMON_SYN_LOCAL_LENGTH },
		{ 0, 1000, DATA_SIZE, HERMON_SYN_LOCAL_LENGTH },
		{ 0, 1, 65536, HERMON_SYN_LOCAL_LENGTH },
	};
	struct lso_segs segs;
	struct test_qp qp;

	qp_with_probe(&qp, HERMON_ST_UD);
	for_each(c, cases) {
		post_lso(&qp, &segs, &families[c->family], c->mss, c->len);
		expect_error(&qp.send_cq, c->syndrome);
		assert_null(probe_take());
		assert_ok(qp_modify(&qp, HERMON_CMD_SQERR2RTS_QP, 0));
	}
}
