// SPDX-License-Identifier: GPL-2.0-only
/* What iPXE does to real cards and mlx4 does not. None of it may be a violation. */
#include "rig/probe.h"

#define OFFSET	(PAGE - HERMON_WQEBB_SIZE)

TEST(write_mtt_fills_the_table)
{
	struct machine *m = machine_boot(0);
	const __be64 *table = (__be64 *)m->tables[MTT];
	__be64 in[] = { to_be64(100 * sizeof(__be64)), 0, to_be64(0x1001), to_be64(0x2001) };

	assert_ok(FW(m, WRITE_MTT, 0, 1, BOX(m, in)));
	assert_int_equal(be64(table[100]), 0x1001);
	assert_int_equal(be64(table[101]), 0);
	assert_status(FW(m, WRITE_MTT, 0, 0, BOX(m, in)), BAD_PARAM);
	assert_status(FW(m, WRITE_MTT, 0, 511, BOX(m, in)), BAD_PARAM);
	in[0] = 0;
	assert_status(FW(m, WRITE_MTT, 0, 1, BOX(m, in)), BAD_PARAM);
}

TEST(objects_are_taken_back_with_other_modifiers)
{
	struct machine *m = machine_boot(0);
	const struct hermon_mpt *mpt = m->outbox;
	const struct hermon_cqc *cqc = m->outbox;
	struct test_qp qp;
	u32 key;

	qp_prepare(m, &qp, HERMON_ST_UD);
	qp_connect(&qp, 1, 1);
	assert_ok(FW(m, 2RST_QP, HERMON_2RST_DIRECT, qp.qpn, 0));
	assert_int_equal(qp_state(&qp), HERMON_QP_RST);
	assert_ok(FW(m, HW2SW_CQ, 0, qp.send_cq.number, 0));
	assert_int_equal(be64(cqc->db_addr), bus(m, qp.send_cq.db_record));
	assert_ok(FW(m, HW2SW_MPT, 0, qp.key >> 8, 0));
	assert_int_equal(be64(mpt->length), DATA_SIZE);

	/* This machine has no memory at address 0, so a write there would be a violation. */
	key = region_create(m, qp.data, PAGE, ALL_RIGHTS);
	command_post(m, HERMON_CMD_HW2SW_MPT, key >> 8, 0, 0, HERMON_HCR_TOKEN_POLLED);
	assert_ok(reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL) >> 24);
}

TEST(read_mcg_writes_one_entry_and_no_more)
{
	struct machine *m = machine_boot(0);
	u8 *out = memset(m->outbox, 0x55, PAGE);

	assert_ok(FW(m, READ_MCG, 0, 0, 0));
	assert_int_equal(out[MGM_SIZE - 1], 0);
	assert_int_equal(out[MGM_SIZE], 0x55);
}

TEST(a_small_table_need_not_start_on_a_page)
{
	struct machine *m = machine_boot(0);

	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	m->hca.eqc_base_log = to_be64((TABLE_BASE(EQC) + PAGE / 2) | 4);
	start_hca(m);
}

TEST(an_eq_table_need_not_reach_past_the_reserved_uars)
{
	struct machine *m = machine_with_card(0, "cx3");
	struct hermon_eqc ctx;
	struct ring eq;

	enable_pci(m);
	start_firmware(m);
	map_tables(m);
	m->hca.eqc_base_log = to_be64(TABLE_BASE(EQC) | 4);
	assert_ok(FW(m, INIT_HCA, 0, 0, BOX(m, m->hca)));
	m->next_mtt = 64;
	ctx = eq_prepare(m, &eq, 3, 0);
	assert_status(FW(m, SW2HW_EQ, 0, 8, BOX(m, ctx)), BAD_RESOURCE);
	assert_status(FW(m, SW2HW_EQ, 0, 28, BOX(m, ctx)), BAD_INDEX);
}

/* Moves a ring so that it begins near the end of one page, and goes on in the next. */
static struct hermon_buf_addr straddle(struct machine *m, u8 **ring, size_t len)
{
	*ring = memcpy((u8 *)ram_alloc(m, OFFSET + len) + OFFSET, *ring, len);
	return ring_addr(m, *ring, len);
}

TEST(an_eq_may_start_fired_and_inside_a_page)
{
	struct machine *m = machine_boot(0);
	struct ring eq;
	struct hermon_eqc ctx = eq_prepare(m, &eq, 3, 9);

	SET_FIELD(ctx.flags, HERMON_EQC_STATE, HERMON_EQ_FIRED);
	ctx.page_offset = to_be32(OFFSET);
	ctx.ring = straddle(m, &eq.slots, eq.entries * eq.stride);
	assert_ok(FW(m, SW2HW_EQ, 0, eq.number, BOX(m, ctx)));
	assert_ok(FW(m, MAP_EQ, 0, eq.number, BIT(HERMON_EV_ECC)));
	for (int n = 0; n < 4; n++) {
		card_warn(m->card, WARN_ECC);
		assert_int_equal(((const struct hermon_eqe *)ring_take(&eq))->type, HERMON_EV_ECC);
	}
	assert_int_equal(m->interrupts[9], 0);
}

TEST(a_qp_and_its_cq_may_start_inside_a_page)
{
	struct machine *m = machine_with_probe();
	struct hermon_cqc cqc;
	struct test_qp qp;

	qp_prepare(m, &qp, HERMON_ST_UC);
	cqc = cq_prepare(m, &qp.send_cq, 3);
	SET_FIELD(cqc.flags, HERMON_CQC_STATE, HERMON_CQ_FIRED);
	cqc.page_offset = to_be32(OFFSET);
	cqc.ring = straddle(m, &qp.send_cq.slots, 8 * HERMON_ENTRY_SIZE);
	assert_ok(FW(m, SW2HW_CQ, 0, qp.send_cq.number, BOX(m, cqc)));
	qp.ctx.send_cqn = to_be32(qp.send_cq.number);
	qp.ctx.ring = straddle(m, &qp.sq, WQES * (SQ_STRIDE + RQ_STRIDE));
	qp.ctx.responder |= to_be32(OFFSET);
	qp.ctx.mtu_msg |= FIELD_PREP(HERMON_QPC_LOG_MSG, 31);
	probe_connect(&qp);
	for (int n = 0; n < 4; n++) {
		post_send(&qp, WORK(SEND, .len = 8));
		expect_send(&qp, HERMON_OP_SEND);
	}
}

TEST(a_region_may_cover_all_64_bits)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_UC);
	struct hermon_mpt mpt = mpt_prepare(m, qp.data, PAGE, ALL_RIGHTS | HERMON_MPT_PHYSICAL);
	struct hermon_data_seg seg = { to_be32(8), 0, to_be64(bus(m, qp.data)) };

	mpt.start = 0;
	mpt.length = 0;
	mpt.flags2 = to_be32(HERMON_MPT_LEN64);
	seg.lkey = to_be32(mpt_enable(m, &mpt));
	fill_random(qp.data, 8);
	post_send(&qp, WORK(SEND, SEG(seg)));
	expect_send(&qp, HERMON_OP_SEND);
	assert_memory_equal(probe_take()->payload, qp.data, 8);
}

#define SMALL_STRIDE	(2 * HERMON_WQEBB_SIZE)

/* Fills a ring with slots of two WQEBBs twice with NOPs. Only slot @restamped is stamped again. */
static struct machine *go_round_small_slots(u32 restamped)
{
	struct machine *m = machine_with_probe();
	struct test_qp qp;

	qp_prepare(m, &qp, HERMON_ST_UC);
	qp.ctx.sq_size_stride = FIELD_PREP(HERMON_QPC_LOG_WQES, __builtin_ctz(WQES)) |
			  __builtin_ctz(SMALL_STRIDE / HERMON_SEG_SIZE);
	memset(qp.sq, 0xff, WQES * SMALL_STRIDE);
	probe_connect(&qp);
	for (u32 n = 0; n < 2 * WQES; n++) {
		struct hermon_ctrl_seg *ctrl = memset(qp.sq + n % WQES * SMALL_STRIDE, 0,
						      SMALL_STRIDE);

		ctrl->size = to_be32(1);
		ctrl->owner_op = to_be32(HERMON_OP_NOP | (n & WQES ? HERMON_WQE_OWNER : 0));
		sq_ring(&qp);
		if (n == restamped)
			memset((u8 *)ctrl + HERMON_WQEBB_SIZE, 0xff, sizeof(__be32));
	}
	return m;
}

TEST(slots_of_two_blocks_need_never_be_stamped_again)
{
	assert_false(was_violated(go_round_small_slots(UINT32_MAX)));
}

TEST(but_whoever_stamps_one_of_them_again_must_stamp_all)
{
	expect_violation(go_round_small_slots(3), V_STAMP_MISSING);
}
