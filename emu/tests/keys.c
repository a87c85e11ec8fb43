// SPDX-License-Identifier: GPL-2.0-only
/* Regions: translation, the checks on each access, fast registration and invalidation. */
#include "rig/probe.h"

#define RESERVED_LKEY	0x8000

static const u8 text[16] = "sixteen letters";

/*
 * A failure puts a QP in the error state, so each attempt has a new QP. True if the write worked.
 */
static bool can_write(struct machine *m, u32 rkey, u64 addr)
{
	struct test_qp qp;
	const struct headers *ack;

	qp_prepare(m, &qp, HERMON_ST_RC);
	probe_connect(&qp);
	inject(&qp, HEADERS(.opcode = OP_WRITE_ONLY, .psn = FIRST_PSN, .ack_req = true,
			    .addr = addr, .rkey = rkey, .dma_len = sizeof(text)),
	       text, sizeof(text));
	ack = expect_packet(OP_ACK, FIRST_PSN, 0);
	if ((ack->syndrome & AETH_KIND) == AETH_ACK)
		return true;
	assert_int_equal(ack->syndrome, AETH_NAK_ACCESS);
	expect_queue_event(m, HERMON_EV_QP_ACCESS, qp.qpn);
	assert_int_equal(qp_state(&qp), HERMON_QP_ERR);
	return false;
}

TEST(bounds_are_exact)
{
	struct machine *m = machine_with_probe();
	u8 *page = ram_alloc(m, PAGE), *buf = page + 100;
	u32 key = region_create(m, buf, 50, ALL_RIGHTS);

	assert_false(can_write(m, key, iova(m, buf) - 1));
	assert_false(can_write(m, key, iova(m, buf) + 35));
	assert_false(can_write(m, key, -8ULL));
	assert_true(is_zero(page, PAGE));
	assert_true(can_write(m, key, iova(m, buf)));
	assert_true(can_write(m, key, iova(m, buf) + 34));
	assert_memory_equal(buf, text, sizeof(text));
	assert_memory_equal(buf + 34, text, sizeof(text));
}

TEST(key_pd_and_rights_must_all_match)
{
	struct machine *m = machine_with_probe();
	u8 *buf = ram_alloc(m, PAGE);
	struct hermon_mpt foreign = mpt_prepare(m, buf, PAGE, ALL_RIGHTS);
	u32 key = region_create(m, buf, PAGE, ALL_RIGHTS);
	u64 addr = iova(m, buf);

	foreign.pd = to_be32(PD + 1);
	assert_false(can_write(m, key ^ 1, addr));
	assert_false(can_write(m, key ^ BIT(31), addr));
	assert_false(can_write(m, mpt_enable(m, &foreign), addr));
	assert_false(can_write(m, region_create(m, buf, PAGE,
						ALL_RIGHTS & ~HERMON_MPT_REMOTE_WRITE), addr));
	assert_false(can_write(m, RESERVED_LKEY, bus(m, buf)));
	assert_true(is_zero(buf, PAGE));
	assert_true(can_write(m, key, addr));
}

TEST(a_key_dies_with_its_region)
{
	struct machine *m = machine_with_probe();
	u8 *buf = ram_alloc(m, PAGE);
	struct hermon_mpt mpt = mpt_prepare(m, buf, PAGE, ALL_RIGHTS);
	u32 key = mpt_enable(m, &mpt);

	assert_status(FW(m, SW2HW_MPT, 0, key >> 8, BOX(m, mpt)), BAD_RES_STATE);
	assert_status(FW(m, SW2HW_MPT, 0, (key >> 8) + 1, BOX(m, mpt)), BAD_PARAM);
	assert_status(FW(m, SW2HW_MPT, 0, 255, BOX(m, mpt)), BAD_RESOURCE);
	assert_ok(FW(m, HW2SW_MPT, HERMON_HW2SW_NO_MAILBOX, key >> 8, 0));
	assert_status(FW(m, HW2SW_MPT, HERMON_HW2SW_NO_MAILBOX, key >> 8, 0), BAD_RES_STATE);
	assert_false(can_write(m, key, iova(m, buf)));
}

TEST(an_edit_in_icm_counts_after_sync_tpt)
{
	struct machine *m = machine_with_probe();
	u8 *buf = ram_alloc(m, PAGE);
	u32 key = region_create(m, buf, PAGE, LOCAL_RIGHTS);
	struct hermon_mpt *in_icm = (struct hermon_mpt *)m->tables[DMPT] + (key >> 8);

	assert_ok(FW(m, HW2SW_MPT, HERMON_HW2SW_NO_MAILBOX, key >> 8, 0));
	in_icm->flags = to_be32(HERMON_MPT_REGION | ALL_RIGHTS);
	assert_false(can_write(m, key, iova(m, buf)));
	assert_ok(FW(m, SYNC_TPT, 0, 0, 0));
	assert_true(can_write(m, key, iova(m, buf)));
}

TEST(pages_of_any_size_lie_anywhere)
{
	static const unsigned int shifts[] = { 9, 12, 16 };
	struct machine *m = machine_with_probe();

	for_each(shift, shifts) {
		size_t size = BIT(*shift);
		u8 *low = ram_alloc(m, 4 * size), *high = low + 2 * size;
		struct hermon_mpt mpt = mpt_prepare(m, low, 2 * PAGE, ALL_RIGHTS);
		__be64 *mtt = (__be64 *)(m->tables[MTT] + be32(mpt.mtt_lo));

		mtt[0] = to_be64(bus(m, high) | HERMON_MTT_PRESENT);
		mtt[1] = to_be64(bus(m, low) | HERMON_MTT_PRESENT);
		mpt.page_shift = to_be32(*shift);
		mpt.start = to_be64(8 * size - 100);
		mpt.length = to_be64(200);
		assert_true(can_write(m, mpt_enable(m, &mpt), 8 * size - 6));
		assert_memory_equal(high + size - 6, text, 6);
		assert_memory_equal(low, text + 6, 10);
	}
}

TEST(a_physical_region_needs_no_mtts)
{
	struct machine *m = machine_with_probe();
	struct hermon_mpt mpt = mpt_prepare(m, m->ram, 0, ALL_RIGHTS | HERMON_MPT_PHYSICAL);
	u8 *buf = ram_alloc(m, PAGE);

	mpt.start = 0;
	mpt.length = to_be64(UINT64_MAX);
	assert_true(can_write(m, mpt_enable(m, &mpt), bus(m, buf)));
	assert_memory_equal(buf, text, sizeof(text));
}

TEST(the_reserved_lkey_needs_privilege)
{
	struct machine *m = machine_with_probe();
	const struct hermon_data_seg seg = {
		to_be32(sizeof(text)), to_be32(RESERVED_LKEY),
		to_be64(bus(m, memcpy(ram_alloc(m, PAGE), text, sizeof(text))))
	};
	struct test_qp user, kernel;

	qp_prepare(m, &user, HERMON_ST_RC);
	qp_prepare(m, &kernel, HERMON_ST_RC);
	kernel.ctx.rlkey = HERMON_QPC_RESERVED_LKEY;
	probe_connect(&user);
	probe_connect(&kernel);
	post_send(&user, WORK(SEND, SEG(seg)));
	expect_error(&user.send_cq, HERMON_SYN_LOCAL_PROT);
	expect_violation(m, V_RESERVED_LKEY);
	assert_null(probe_take());
	post_send(&kernel, WORK(SEND, SEG(seg)));
	assert_memory_equal(probe_take()->payload, text, sizeof(text));
}

/* A free region for two pages, and the segment that gives it @buf's pages in reverse. */
static struct hermon_fast_reg_seg fast_region(struct machine *m, u8 *buf)
{
	struct hermon_mpt mpt = mpt_prepare(m, m->ram, 2 * PAGE, 0);
	__be64 *list = ram_alloc(m, PAGE);

	SET_FIELD(mpt.flags, HERMON_MPT_STATUS, HERMON_MPT_FREE);
	mpt.pd |= to_be32(HERMON_MPT_FAST_REG | HERMON_MPT_REMOTE_OK | HERMON_MPT_INVALIDATE);
	mpt.max_mtts = to_be32(2);
	list[0] = to_be64(bus(m, buf + PAGE) | HERMON_MTT_PRESENT);
	list[1] = to_be64(bus(m, buf) | HERMON_MTT_PRESENT);
	return (struct hermon_fast_reg_seg) {
		.rights = to_be32(ALL_RIGHTS << HERMON_WQE_ACCESS_SHIFT),
		.key = to_be32(mpt_enable(m, &mpt) | 0x5a),
		.page_list = to_be64(bus(m, list)),
		.start = to_be64(PAGE),
		.length = to_be64(2 * PAGE),
		.page_shift = to_be32(HERMON_PAGE_SHIFT),
	};
}

static void fast_register(struct test_qp *qp, const struct hermon_fast_reg_seg *seg)
{
	post_send(qp, WORK(FAST_REG, SEG(*seg), .flags = HERMON_WQE_STRONG_ORDER));
}

TEST(fast_registration_and_local_invalidation)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);
	struct hermon_fast_reg_seg seg = fast_region(m, qp.data);
	struct hermon_inv_seg inv = { .key = seg.key };

	assert_false(can_write(m, be32(seg.key), PAGE));
	for (int round = 0; round < 2; round++) {
		fast_register(&qp, &seg);
		expect_send(&qp, HERMON_OP_FAST_REG);
		assert_false(can_write(m, be32(seg.key) & ~0xff, PAGE));
		assert_true(can_write(m, be32(seg.key), 2 * PAGE - 8));
		post_send(&qp, WORK(LOCAL_INV, SEG(inv), .flags = HERMON_WQE_STRONG_ORDER));
		expect_send(&qp, HERMON_OP_LOCAL_INV);
		assert_false(can_write(m, be32(seg.key), PAGE));
	}
	assert_memory_equal(qp.data + 2 * PAGE - 8, text, 8);
	assert_memory_equal(qp.data, text + 8, 8);
}

TEST(a_send_invalidates_a_key)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_RC);
	struct hermon_fast_reg_seg seg = fast_region(m, qp.data);

	fast_register(&qp, &seg);
	assert_true(can_write(m, be32(seg.key), PAGE));
	post_receive(&qp, 0, 100);
	inject(&qp, HEADERS(.opcode = OP_SEND_ONLY_INV, .psn = FIRST_PSN, .imm = be32(seg.key)),
	       text, 5);
	assert_int_equal(expect_receive(&qp, HERMON_RECV_SEND_INV, 5)->imm, seg.key);
	assert_false(can_write(m, be32(seg.key), PAGE));
}

TEST(bad_fast_registrations_fail)
{
	struct machine *m = machine_with_probe();
	struct hermon_fast_reg_seg good = fast_region(m, m->ram), bad[5];
	struct test_qp qp;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		bad[i] = good;
	bad[0].length = to_be64(2 * PAGE + 1);
	bad[1].length = to_be64(UINT64_MAX);
	bad[2].page_shift = to_be32(64);
	bad[3].page_list |= to_be64(8);
	bad[4].key = to_be32(region_create(m, m->ram, PAGE, ALL_RIGHTS));
	for_each(seg, bad) {
		qp_prepare(m, &qp, HERMON_ST_RC);
		probe_connect(&qp);
		fast_register(&qp, seg);
		expect_error(&qp.send_cq, HERMON_SYN_BIND);
	}

	qp_prepare(m, &qp, HERMON_ST_RC);
	qp.ctx.requester &= ~to_be32(HERMON_QPC_FAST_REG);
	probe_connect(&qp);
	fast_register(&qp, &good);
	expect_error(&qp.send_cq, HERMON_SYN_LOCAL_QP_OP);
	assert_int_equal(card_violations(m->card)[V_FAST_REG], 4);
	expect_violation(m, V_FAST_REG);
}
