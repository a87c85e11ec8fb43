// SPDX-License-Identifier: GPL-2.0-only
/* CQE decoding, with entries written out dword by dword, wrong ones included. */
#include "test.h"

#define SEND_DONE(qpn, index, op)	((u32[8]) { qpn, [6] = (index) << 16, 0x40 | (op) })

/* Requests get the ids 100, 101... on the send side, and 200, 201... on the other. */
static void post(struct kunit *test, int sends, int receives)
{
	struct ib_send_wr send = { .opcode = IB_WR_SEND };
	struct fake *f = test->priv;
	const struct ib_send_wr *bad_send;
	const struct ib_recv_wr *bad_recv;
	struct ib_recv_wr recv = {};

	while (sends--) {
		send.wr_id = 100 + f->qp.sq.head;
		KUNIT_ASSERT_EQ(test, hermon_ib_post_send(&f->qp.ibqp, &send, &bad_send), 0);
	}
	while (receives--) {
		recv.wr_id = 200 + f->qp.rq.head;
		KUNIT_ASSERT_EQ(test, hermon_ib_post_recv(&f->qp.ibqp, &recv, &bad_recv), 0);
	}
}

static struct ib_wc expect_one(struct kunit *test, u64 wr_id, enum ib_wc_status status)
{
	struct fake *f = test->priv;
	struct ib_wc wc = {};

	KUNIT_ASSERT_EQ(test, hermon_ib_poll_cq(&f->cq.ibcq, 1, &wc), 1);
	KUNIT_EXPECT_EQ(test, wc.wr_id, wr_id);
	KUNIT_EXPECT_EQ(test, wc.status, status);
	KUNIT_EXPECT_PTR_EQ(test, wc.qp, &f->qp.ibqp);
	return wc;
}

static void expect_none(struct kunit *test)
{
	struct fake *f = test->priv;
	struct ib_wc wc;

	KUNIT_EXPECT_EQ(test, hermon_ib_poll_cq(&f->cq.ibcq, 1, &wc), 0);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(f->cq_db.set_ci), f->produced);
}

static void decodes_a_datagram(struct kunit *test)
{
	const u32 with_grh[] = { FAKE_QPN, 5, 0x83000456, 0x70000009, 0x14000000, 296, 0xffff, 1 };
	struct fake *f = test->priv;
	struct ib_wc wc;

	f->qp.hw.service = HERMON_ST_UD;
	post(test, 0, 2);
	fake_complete(f, with_grh);
	wc = expect_one(test, 200, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, wc.opcode, IB_WC_RECV);
	KUNIT_EXPECT_EQ(test, wc.wc_flags, IB_WC_GRH | IB_WC_IP_CSUM_OK);
	KUNIT_EXPECT_EQ(test, wc.byte_len, 296);
	KUNIT_EXPECT_EQ(test, wc.src_qp, 0x456);
	KUNIT_EXPECT_EQ(test, wc.slid, 9);
	KUNIT_EXPECT_EQ(test, wc.sl, 7);
	KUNIT_EXPECT_EQ(test, wc.dlid_path_bits, 3);
	KUNIT_EXPECT_EQ(test, wc.pkey_index, 5);

	/* The same status, but a sum that does not come out. */
	fake_complete(f, (u32[8]) { FAKE_QPN, 0xcafe, [4] = 0x14000000, 40, 0x1234, 2 });
	wc = expect_one(test, 201, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, wc.wc_flags, IB_WC_WITH_IMM);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(wc.ex.imm_data), 0xcafe);
}

static void decodes_lengths_keys_and_errors(struct kunit *test)
{
	struct fake *f = test->priv;
	struct ib_wc wc;

	post(test, 5, 1);
	fake_complete(f, (u32[8]) { FAKE_QPN, 0x4242, [7] = 3 });
	wc = expect_one(test, 200, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, wc.wc_flags, IB_WC_WITH_INVALIDATE);
	KUNIT_EXPECT_EQ(test, wc.ex.invalidate_rkey, 0x4242);

	fake_complete(f, (u32[8]) { FAKE_QPN, [5] = 4096, 0, 0x50 });
	KUNIT_EXPECT_EQ(test, expect_one(test, 100, IB_WC_SUCCESS).byte_len, 4096);
	fake_complete(f, SEND_DONE(FAKE_QPN, 1, 0x15));
	KUNIT_EXPECT_EQ(test, expect_one(test, 101, IB_WC_SUCCESS).byte_len, 8);

	fake_complete(f, (u32[8]) { FAKE_QPN, [6] = 0x00028115, 0x5e });
	KUNIT_EXPECT_EQ(test, expect_one(test, 102, IB_WC_RETRY_EXC_ERR).vendor_err, 0x81);
	/* A syndrome of zero and an unknown opcode must not pass for success. */
	fake_complete(f, SEND_DONE(FAKE_QPN, 3, 0x1e));
	expect_one(test, 103, IB_WC_GENERAL_ERR);
	fake_complete(f, SEND_DONE(FAKE_QPN, 4, 0x07));
	expect_one(test, 104, IB_WC_GENERAL_ERR);
}

static void skips_unsignalled_across_every_wrap(struct kunit *test)
{
	struct fake *f = test->priv;
	u32 n;

	f->qp.sq.head = 0xffe0;
	f->qp.sq.tail = 0xffe0;
	for (n = 0xffe0 + 2; n < 0x10040; n += 3) {
		post(test, 3, 0);
		expect_none(test);
		fake_complete(f, SEND_DONE(FAKE_QPN, n & 0xffff, 0x0a));
		expect_one(test, 100 + n, IB_WC_SUCCESS);
		KUNIT_ASSERT_EQ(test, f->qp.sq.tail, n + 1);
	}
}

static void ignores_what_matches_no_request(struct kunit *test)
{
	struct fake *f = test->priv;

	post(test, 1, 0);
	fake_complete(f, SEND_DONE(0xffffff, 0, 0x0a));
	fake_complete(f, SEND_DONE(FAKE_QPN, 1, 0x0a));
	fake_complete(f, (u32[8]) { FAKE_QPN, [7] = 1 });
	fake_complete(f, (u32[8]) { [7] = 0x16 });
	expect_none(test);
	fake_complete(f, SEND_DONE(FAKE_QPN, 0, 0x0a));
	expect_one(test, 100, IB_WC_SUCCESS);
}

/* A poller can find another CQ's QP in the table just before that QP is erased and freed. */
static void leaves_alone_a_qp_that_is_being_freed(struct kunit *test)
{
	struct hermon_ib_qp *other = kzalloc(sizeof(*other), GFP_KERNEL);
	struct fake *f = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, other);
	KUNIT_ASSERT_EQ(test, hermon_pool_claim(&f->dev, &f->dev.qps, FAKE_QPN + 1), 0);
	hermon_pool_insert(&f->dev.qps, FAKE_QPN + 1, &other->hw.queue);
	/* From here on, KASAN reports any access to it. */
	kfree(other);
	fake_complete(f, SEND_DONE(FAKE_QPN + 1, 0, 0x0a));
	expect_none(test);
	hermon_pool_erase(&f->dev.qps, FAKE_QPN + 1);
	hermon_pool_free(&f->dev, &f->dev.qps, FAKE_QPN + 1);
}

/* The CM would take a flush for a cancellation, and its consumer would wait for ever. */
static void fails_the_mads_after_a_fatal_error(struct kunit *test)
{
	struct ib_ud_wr mad = { .wr.opcode = IB_WR_SEND };
	const struct ib_send_wr *bad;
	struct fake *f = test->priv;

	post(test, 1, 1);
	f->qp.hw.service = HERMON_ST_MLX;
	hermon_ib_qp_flush_in_software(&f->qp);
	expect_one(test, 100, IB_WC_FATAL_ERR);
	expect_one(test, 200, IB_WC_WR_FLUSH_ERR);
	f->dev.wq = system_unbound_wq;
	hermon_ib_cq_init_events(&f->cq);
	KUNIT_EXPECT_EQ(test, hermon_ib_post_send(&f->qp.ibqp, &mad.wr, &bad), -EIO);
	cancel_work_sync(&f->cq.flush_work);
	expect_none(test);
}

static void flushes_after_the_last_real_completion(struct kunit *test)
{
	struct fake *f = test->priv;

	post(test, 3, 1);
	fake_complete(f, SEND_DONE(FAKE_QPN, 0, 0x0a));
	hermon_ib_qp_flush_in_software(&f->qp);
	expect_one(test, 100, IB_WC_SUCCESS);
	expect_one(test, 101, IB_WC_WR_FLUSH_ERR);
	expect_one(test, 102, IB_WC_WR_FLUSH_ERR);
	expect_one(test, 200, IB_WC_WR_FLUSH_ERR);
	expect_none(test);
}

static void purges_one_qp_across_the_wrap(struct kunit *test)
{
	struct hermon_ib_qp *other = kunit_kzalloc(test, sizeof(*other), GFP_KERNEL);
	struct fake *f = test->priv;
	u32 n;

	KUNIT_ASSERT_NOT_NULL(test, other);
	other->hw.dev = &f->dev;
	other->hw.queue.number = FAKE_QPN + 1;
	post(test, 9, 0);
	for (n = 0; n < 9; n++) {
		fake_complete(f, SEND_DONE(FAKE_QPN, n, 0x0a));
		if (n < 6)
			expect_one(test, 100 + n, IB_WC_SUCCESS);
		else
			fake_complete(f, SEND_DONE(FAKE_QPN + 1, 0, 0x0a));
	}
	hermon_ib_cq_remove_qp(&f->cq, other);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(f->cq_db.set_ci), 9);
	for (n = 6; n < 9; n++)
		expect_one(test, 100 + n, IB_WC_SUCCESS);
	expect_none(test);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(decodes_a_datagram),
	KUNIT_CASE(decodes_lengths_keys_and_errors),
	KUNIT_CASE(skips_unsignalled_across_every_wrap),
	KUNIT_CASE(ignores_what_matches_no_request),
	KUNIT_CASE(leaves_alone_a_qp_that_is_being_freed),
	KUNIT_CASE(fails_the_mads_after_a_fatal_error),
	KUNIT_CASE(flushes_after_the_last_real_completion),
	KUNIT_CASE(purges_one_qp_across_the_wrap),
	{}
};

static struct kunit_suite suite = {
	.name = "hermon_poll", .init = fake_init, .exit = fake_exit, .test_cases = cases,
};

kunit_test_suite(suite);
