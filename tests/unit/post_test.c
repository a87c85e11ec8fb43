// SPDX-License-Identifier: GPL-2.0-only
/* WQE encoding. The expected dwords are written out, so that a mistake in hw/ shows too. */
#include "test.h"

static struct ib_sge sges[8] = {
	{ 0x1122334455667788, 100, 0xaaaa }, { 0x1000, 0, 0xbbbb }, { 0x2000, 3, 0xcccc },
};

static void expect_dwords(struct kunit *test, const __be32 *got, const u32 *want, size_t count)
{
	size_t i;

	for (i = 0; i < count; i++)
		KUNIT_EXPECT_EQ_MSG(test, be32_to_cpu(got[i]), want[i], "dword %zu", i);
}

#define EXPECT_DWORDS(test, memory, ...) do {					\
	static const u32 want[] = { __VA_ARGS__ };				\
										\
	expect_dwords(test, memory, want, ARRAY_SIZE(want));			\
} while (0)

static __be32 *slot(struct fake *f, u32 n)
{
	return f->qp.hw.buf->dma.blocks[n].cpu;
}

static int post(struct fake *f, const struct ib_send_wr *wr)
{
	const struct ib_send_wr *bad;

	return hermon_ib_post_send(&f->qp.ibqp, wr, &bad);
}

static void encodes_send(struct kunit *test)
{
	struct ib_send_wr wr = {
		.opcode = IB_WR_SEND_WITH_IMM, .sg_list = sges, .num_sge = 3,
		.send_flags = IB_SEND_SIGNALED | IB_SEND_SOLICITED | IB_SEND_FENCE,
		.ex.imm_data = cpu_to_be32(0xcafe),
	};
	struct fake *f = test->priv;

	KUNIT_ASSERT_EQ(test, post(f, &wr), 0);
	/* The empty buffer must not have length 0, which the card reads as 2 GiB. */
	EXPECT_DWORDS(test, slot(f, 0), 0x0b, 0x44, 0x0e, 0xcafe,
		      100, 0xaaaa, 0x11223344, 0x55667788, 0x80000000, 0xbbbb, 0, 0x1000,
		      3, 0xcccc, 0, 0x2000);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(f->doorbell), FAKE_QPN << 8);
}

static void encodes_read_and_masked_atomic(struct kunit *test)
{
	struct ib_atomic_wr atomic = {
		.wr = { .opcode = IB_WR_MASKED_ATOMIC_CMP_AND_SWP, .sg_list = sges, .num_sge = 1 },
		.remote_addr = 8, .rkey = 9, .compare_add = 1, .swap = 2, .compare_add_mask = 3,
		.swap_mask = 4,
	};
	struct ib_rdma_wr read = {
		.wr = { .next = &atomic.wr, .opcode = IB_WR_RDMA_READ,
			.sg_list = sges, .num_sge = 1 },
		.remote_addr = 0x500000006, .rkey = 7,
	};
	struct fake *f = test->priv;

	KUNIT_ASSERT_EQ(test, post(f, &read.wr), 0);
	EXPECT_DWORDS(test, slot(f, 0), 0x10, 3, 0, 0, 5, 6, 7, 0, 100);
	EXPECT_DWORDS(test, slot(f, 1), 0x14, 5, 0, 0, 0, 8, 9, 0, 0, 2, 0, 1, 0, 4, 0, 3, 100);
}

static void encodes_memory_operations(struct kunit *test)
{
	struct hermon_ib_mr *mr = kunit_kzalloc(test, sizeof(*mr), GFP_KERNEL);
	struct ib_send_wr inv = { .opcode = IB_WR_LOCAL_INV, .ex.invalidate_rkey = 0x4242 };
	struct ib_reg_wr reg = {
		.wr = { .next = &inv, .opcode = IB_WR_REG_MR }, .key = 0x4242,
		.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE,
	};
	struct fake *f = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, mr);
	mr->ibmr.iova = 0x7010;
	mr->ibmr.length = 0x3000;
	mr->ibmr.page_size = 4096;
	mr->list_bus = 0xabc0;
	reg.mr = &mr->ibmr;
	KUNIT_ASSERT_EQ(test, post(f, &reg.wr), 0);
	EXPECT_DWORDS(test, slot(f, 0), 0x19, 4, 0x80, 0,
		      0x58000000, 0x4242, 0, 0xabc0, 0, 0x7010, 0, 0x3000, 0, 12, 0, 0);
	EXPECT_DWORDS(test, slot(f, 1), 0x1b, 3, 0x80, 0, 0, 0, 0x4242, 0, 0, 0, 0, 0);
}

static void encodes_lso(struct kunit *test)
{
	struct hermon_ib_ah ah = {
		.av = { .port_pd = cpu_to_be32(0x02000005), .dlid = cpu_to_be16(9) },
	};
	u8 header[200] = { 1, 2, 3, 4 };
	struct ib_ud_wr wr = {
		.wr = { .opcode = IB_WR_LSO, .sg_list = sges, .num_sge = 1,
			.send_flags = IB_SEND_IP_CSUM },
		.ah = &ah.ibah, .remote_qpn = 0x77, .remote_qkey = 0xb1b,
		.header = header, .hlen = 64, .mss = 1448,
	};
	struct fake *f = test->priv;

	f->qp.hw.service = HERMON_ST_UD;
	f->qp.poster = HERMON_POST_DATAGRAMS;
	KUNIT_ASSERT_EQ(test, post(f, &wr.wr), 0);
	/* 68 bytes of segment cross into a second block, which bit 6 announces. */
	EXPECT_DWORDS(test, slot(f, 0), 0x4e, 10, 0x30, 0, 0x02000005, 9, 0, 0, 0, 0, 0, 0,
		      0x77, 0xb1b, 0, 0, 1448 << 16 | 64, 0x01020304);
	EXPECT_DWORDS(test, slot(f, 0) + 36, 100, 0xaaaa);

	wr.hlen = sizeof(header);
	KUNIT_EXPECT_EQ(test, post(f, &wr.wr), -EINVAL);
}

static void flips_owner_and_stamps_ahead(struct kunit *test)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = sges, .num_sge = 8 };
	struct fake *f = test->priv;
	u32 n, ahead;

	for (n = 0; n < 3 * FAKE_SQ_WQES; n++) {
		f->qp.sq.tail = n;
		KUNIT_ASSERT_EQ(test, post(f, &wr), 0);
		KUNIT_ASSERT_EQ(test, be32_to_cpu(*slot(f, n % FAKE_SQ_WQES)) >> 31,
				n / FAKE_SQ_WQES % 2);
		/* Once every slot has been used: nothing stale in the next 2 KiB. */
		for (ahead = 1; n >= FAKE_SQ_WQES && ahead <= 2048 >> FAKE_SQ_SHIFT; ahead++) {
			const __be32 *next = slot(f, (n + ahead) % FAKE_SQ_WQES);

			KUNIT_ASSERT_EQ(test, be32_to_cpu(next[16] & next[32]), 0xffffffff);
		}
	}
}

static void refuses_without_ringing(struct kunit *test)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = sges, .num_sge = 9 };
	const struct ib_send_wr *bad = NULL;
	struct fake *f = test->priv;
	u32 posted = 0;

	KUNIT_EXPECT_EQ(test, hermon_ib_post_send(&f->qp.ibqp, &wr, &bad), -EINVAL);
	KUNIT_EXPECT_TRUE(test, bad == &wr);
	wr.num_sge = -1;
	KUNIT_EXPECT_EQ(test, post(f, &wr), -EINVAL);
	wr.num_sge = 1;
	wr.opcode = IB_WR_LSO;
	KUNIT_EXPECT_EQ(test, post(f, &wr), -EINVAL);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(f->doorbell), 0);

	wr.opcode = IB_WR_SEND;
	while (posted < FAKE_SQ_WQES && !post(f, &wr))
		posted++;
	KUNIT_EXPECT_EQ(test, posted, FAKE_SQ_WQES - 9);
}

static void encodes_receives(struct kunit *test)
{
	struct ib_recv_wr full = { .sg_list = sges + 1, .num_sge = 2 };
	struct ib_recv_wr wr = { .next = &full, .sg_list = sges, .num_sge = 1 };
	const struct ib_recv_wr *bad;
	struct fake *f = test->priv;

	KUNIT_ASSERT_EQ(test, hermon_ib_post_recv(&f->qp.ibqp, &wr, &bad), 0);
	EXPECT_DWORDS(test, slot(f, FAKE_SQ_WQES), 100, 0xaaaa, 0x11223344, 0x55667788,
		      0, 0x100, 0, 0, 3, 0xcccc, 0, 0x2000, 0, 0x100, 0, 0);
	KUNIT_ASSERT_EQ(test, hermon_ib_post_recv(&f->qp.ibqp, &full, &bad), 0);
	KUNIT_EXPECT_EQ(test, hermon_ib_post_recv(&f->qp.ibqp, &wr, &bad), -ENOMEM);
	KUNIT_EXPECT_TRUE(test, bad == &full);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(f->rq_db), FAKE_RQ_WQES);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(encodes_send),
	KUNIT_CASE(encodes_read_and_masked_atomic),
	KUNIT_CASE(encodes_memory_operations),
	KUNIT_CASE(encodes_lso),
	KUNIT_CASE(flips_owner_and_stamps_ahead),
	KUNIT_CASE(refuses_without_ringing),
	KUNIT_CASE(encodes_receives),
	{}
};

static struct kunit_suite suite = {
	.name = "hermon_post", .init = fake_init, .exit = fake_exit, .test_cases = cases,
};

kunit_test_suite(suite);
