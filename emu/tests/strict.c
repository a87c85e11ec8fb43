// SPDX-License-Identifier: GPL-2.0-only
/* Each violation, provoked on a card that has one RC QP in RTS. */
#include <linux/pci_regs.h>

#include "rig/probe.h"

#define DEVICE_CONTROL	(0x60 + PCI_EXP_DEVCTL)
#define BLUEFLAME_UAR	(1024 + UAR)
#define BYPASS_KEY	0x8000

static struct machine *m;
static struct test_qp qp, other;

/* Defines a test that must raise that violation, and no other. */
#define PROVOKE(kind, how)						\
	static void how(void);						\
	COVERS(kind, how)						\
	TEST(kind##_by_##how)						\
	{								\
		m = qp_with_probe(&qp, HERMON_ST_RC);			\
		how();							\
		expect_violation(m, V_##kind);				\
	}								\
	static void how(void)

TEST(every_violation_is_provoked_by_some_test)
{
	for (int kind = 0; kind < VIOLATIONS; kind++)
		if (!violation_is_covered[kind])
			fail_msg("nothing provokes %s", violation_name(kind));
}

static void reset_chip(void)
{
	reg_write(m, HERMON_REG_RESET, HERMON_RESET_GO);
	pass_time(NS_PER_S);
}

static void post_command(u32 ctrl, u64 in, u16 token)
{
	command_post(m, ctrl, 1, in, 0, token);
}

/* Starts a command that takes over a millisecond, and completes by event. */
static void post_slow_command(u64 page, u16 token)
{
	struct hermon_map_entry *record = ram_alloc(m, PAGE);

	card_set_real_delays(m->card, true);
	*record = (struct hermon_map_entry) {
		to_be64(TABLE_BASE(MTT) + CHUNK + page * PAGE), to_be64(bus(m, ram_alloc(m, PAGE)))
	};
	m->inbox = record;
	post_command(HERMON_HCR_EVENT | HERMON_CMD_MAP_ICM, bus(m, record), token);
}

PROVOKE(HEADER_NOT_RESTORED, a_bar_that_is_off)
{
	reset_chip();
	reg_read(m, HERMON_REG_HCR);
}

PROVOKE(HEADER_NOT_RESTORED, a_lost_payload_size)
{
	config_write(m, DEVICE_CONTROL, 2, PCI_EXP_DEVCTL_PAYLOAD_256B);
	reset_chip();
	enable_pci(m);
	assert_status(map_block(m, HERMON_CMD_MAP_FA, 0, bus(m, m->ram), 0), INTERNAL);
}

PROVOKE(NO_BUS_MASTER, a_first_command)
{
	reset_chip();
	enable_pci(m);
	config_write(m, PCI_COMMAND, 2, PCI_COMMAND_MEMORY);
	assert_status(FW(m, QUERY_FW, 0, 0, 0), INTERNAL);
}

PROVOKE(SEMAPHORE_BEFORE_RUN, one_read)
{
	reset_chip();
	enable_pci(m);
	reg_read(m, HERMON_REG_FLASH_SEM);
	post_command(HERMON_CMD_RUN_FW, 0, HERMON_HCR_TOKEN_POLLED);
	pass_time(60 * NS_PER_S);
	assert_true(reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL) & HERMON_HCR_GO);
}

PROVOKE(UNKNOWN_REGISTER, a_write)
{
	reg_write(m, 0x1000, 1);
}

PROVOKE(NARROW_ACCESS, half_a_dword)
{
	card_bar_write(m->card, HERMON_BAR_CTRL, HERMON_REG_HCR, m->ram, 2);
}

PROVOKE(HCR_BUSY, not_waiting)
{
	card_set_real_delays(m->card, true);
	post_command(HERMON_CMD_MAP_ICM, bus(m, m->inbox), HERMON_HCR_TOKEN_POLLED);
	reg_write(m, HERMON_REG_HCR, 0);
}

PROVOKE(HCR_TOGGLE, the_same_bit)
{
	m->toggle ^= HERMON_HCR_TOGGLE;
	assert_ok(FW(m, NOP, 0, 0, 0));
}

PROVOKE(MAILBOX_UNALIGNED, an_input)
{
	assert_status(FW(m, MGID_HASH, 0, 0, bus(m, m->inbox) + 64), BAD_PARAM);
}

PROVOKE(MAILBOX_CHANGED, early_reuse)
{
	post_slow_command(0, 1);
	((u8 *)m->inbox)[5] ^= 1;
	pass_time(2 * NS_PER_MS);
}

PROVOKE(TOKEN_REUSED, two_in_flight)
{
	post_slow_command(0, 7);
	post_slow_command(1, 7);
}

PROVOKE(TOO_MANY_COMMANDS, seventeen)
{
	for (int n = 0; n < 16; n++)
		post_slow_command(n, n);
	assert_false(was_violated(m));
	post_slow_command(16, 16);
}

PROVOKE(BAD_COMMAND, an_unknown_opcode)
{
	assert_status(command(m, 0x123, 0, 0, 0), BAD_OP);
}

PROVOKE(START_ORDER, a_second_init_hca)
{
	assert_status(FW(m, INIT_HCA, 0, 0, BOX(m, m->hca)), BAD_SYS_STATE);
}

/* The rig's firmware area is its first block of 8 MiB. */
static u8 *firmware_area(void)
{
	return m->ram + 2048 * PAGE;
}

PROVOKE(FIRMWARE_MEMORY_CHANGED, reuse_before_unmap_fa)
{
	assert_false(is_zero(firmware_area() + 5 * PAGE, PAGE));
	memset(firmware_area() + 5 * PAGE, 0, PAGE);
	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	assert_ok(FW(m, UNMAP_FA, 0, 0, 0));
}

PROVOKE(FIRMWARE_MEMORY_CHANGED, reuse_under_stress)
{
	card_set_stress(m->card, true);
	memset(firmware_area(), 0, 2048 * PAGE);
	for (int n = 0; n < 40; n++)
		assert_ok(FW(m, NOP, 0, 0, 0));
	assert_false(is_zero(firmware_area(), 2048 * PAGE));
}

PROVOKE(BLOCK_UNALIGNED, two_pages)
{
	assert_status(map_block(m, HERMON_CMD_MAP_ICM, TABLE_BASE(MTT) + CHUNK, RAM_BUS + PAGE, 1),
		      BAD_PARAM);
}

PROVOKE(TABLE_UNALIGNED, the_qp_table)
{
	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	m->hca.qpc_base_log |= to_be64(PAGE);
	assert_ok(FW(m, INIT_HCA, 0, 0, BOX(m, m->hca)));
}

PROVOKE(ICM_UNMAPPED, a_qp_without_rdmarc)
{
	qp_prepare(m, &other, HERMON_ST_RC);
	other.qpn = CHUNK / 512;
	assert_status(qp_modify(&other, HERMON_CMD_RST2INIT_QP, 0), ICM_ERROR);
}

PROVOKE(ICM_IN_USE, each_table_of_a_live_object)
{
	const u64 pages[] = {
		TABLE_BASE(ALTC) + qp.qpn * 64, TABLE_BASE(AUXC), TABLE_BASE(RDMARC) + qp.qpn * 512,
		qp.qpn * 64, TABLE_BASE(CQC) + 128 * 128, TABLE_BASE(DMPT) + 256 * 64,
	};

	for_each(page, pages)
		assert_ok(FW(m, UNMAP_ICM, 0, 1, *page / PAGE * PAGE));
	assert_int_equal(card_violations(m->card)[V_ICM_IN_USE], ARRAY_SIZE(pages));
}

PROVOKE(RESERVED_INDEX, a_qp_number)
{
	qp_prepare(m, &other, HERMON_ST_RC);
	other.qpn = 63;
	assert_status(qp_modify(&other, HERMON_CMD_RST2INIT_QP, 0), BAD_RESOURCE);
}

PROVOKE(RESERVED_INDEX, a_pd)
{
	struct hermon_mpt mpt = mpt_prepare(m, qp.data, PAGE, ALL_RIGHTS);

	mpt.pd = to_be32(3);
	mpt_enable(m, &mpt);
}

PROVOKE(RESERVED_MTT, a_region)
{
	m->next_mtt = 63;
	region_create(m, qp.data, PAGE, ALL_RIGHTS);
}

static __be64 *last_mtt(void)
{
	return (__be64 *)m->tables[MTT] + m->next_mtt - 1;
}

PROVOKE(MTT_INVALID, one_that_is_absent)
{
	struct hermon_mpt mpt = mpt_prepare(m, qp.data, 3 * PAGE, ALL_RIGHTS);

	*last_mtt() = 0;
	mpt_enable(m, &mpt);
}

PROVOKE(MTT_INVALID, one_that_is_not_on_a_page)
{
	struct hermon_mpt mpt = mpt_prepare(m, qp.data, PAGE, ALL_RIGHTS);

	*last_mtt() |= to_be64(512);
	mpt_enable(m, &mpt);
}

PROVOKE(MTT_CHANGED, an_edit_that_the_cache_hides)
{
	u32 key = region_create(m, qp.data, PAGE, ALL_RIGHTS);

	fill_random(qp.data, 2 * PAGE);
	*last_mtt() = to_be64(bus(m, qp.data + PAGE) | HERMON_MTT_PRESENT);
	post_send(&qp, WORK(SEND, .len = 32, .lkey = key));
	assert_memory_equal(probe_take()->payload, qp.data, 32);
}

PROVOKE(MTT_CHANGED, a_ring_freed_before_its_qp)
{
	*last_mtt() = 0;
	assert_ok(qp_modify(&qp, HERMON_CMD_2RST_QP, 0));
}

PROVOKE(MPT_CHANGED, an_edit_that_counts_only_after_sync_tpt)
{
	struct hermon_mpt *mpt = (struct hermon_mpt *)m->tables[DMPT] + (qp.key >> 8);

	mpt->length = to_be64(16);
	post_send(&qp, WORK(SEND, .len = 32));
	assert_non_null(probe_take());
	assert_ok(FW(m, SYNC_TPT, 0, 0, 0));
	post_send(&qp, WORK(SEND, .len = 32));
	assert_null(probe_take());
	assert_int_equal(card_violations(m->card)[V_MPT_CHANGED], 1);
}

PROVOKE(RING_NOT_CLEARED, a_missing_stamp)
{
	qp_prepare(m, &other, HERMON_ST_RC);
	other.sq[WQES * SQ_STRIDE - HERMON_WQEBB_SIZE] = 0;
	assert_ok(qp_modify(&other, HERMON_CMD_RST2INIT_QP, 0));
}

PROVOKE(RECORD_NOT_ZEROED, a_qp_back_from_reset)
{
	post_receive(&qp, 0, 8);
	assert_ok(qp_modify(&qp, HERMON_CMD_2RST_QP, 0));
	assert_ok(qp_modify(&qp, HERMON_CMD_RST2INIT_QP, 0));
}

PROVOKE(STAMP_MISSING, the_second_lap)
{
	for (int n = 0; n < WQES; n++) {
		sq_write(&qp, WORK(NOP, .unsignalled = true));
		if (qp.sends == WQES - 2)
			qp.sq[6 * SQ_STRIDE + HERMON_WQEBB_SIZE] = 0;
		assert_false(was_violated(m) && n < WQES - 1);
		sq_ring(&qp);
	}
}

/* Plays a driver that overwrites a WQEBB's stamp first, and the rest of the WQEBB later. */
PROVOKE(WQE_WRITTEN_LATE, a_block_that_was_prefetched)
{
	struct hermon_data_seg segs[4] = {
		data_seg(&qp, 0, 1), data_seg(&qp, 1, 1), data_seg(&qp, 2, 1),
		data_seg(&qp, 100, 1),
	};

	card_set_stress(m->card, true);
	fill_random(qp.data, PAGE);
	memcpy(qp.sq + HERMON_WQEBB_SIZE, &segs[3], sizeof(*segs));
	for (int n = 0; n < 50; n++)
		sq_ring(&qp);
	segs[3] = data_seg(&qp, 3, 1);
	post_send(&qp, WORK(SEND, SEG(segs)));
	assert_int_equal(probe_take()->payload[3], qp.data[100]);
	card_power_cycle(m->card);
}

PROVOKE(WQE_WRITTEN_LATE, an_owner_bit_that_came_first)
{
	struct hermon_ctrl_seg *ctrl = sq_write(&qp, WORK(SEND_IMM, .len = 8));

	sq_ring(&qp);
	ctrl->imm = to_be32(1);
	inject_ack(&qp, FIRST_PSN, AETH_ACK);
}

PROVOKE(WQE_MALFORMED, inline_data_across_blocks)
{
	const __be32 seg[16] = { to_be32(HERMON_SEG_INLINE | 45) };

	post_send(&qp, WORK(SEND, SEG(seg)));
}

PROVOKE(EMPTY_SEGMENT, a_count_of_zero)
{
	const struct hermon_data_seg seg = data_seg(&qp, 0, 0);

	post_send(&qp, WORK(SEND, SEG(seg)));
}

PROVOKE(WEAK_ORDER, an_invalidation)
{
	const struct hermon_inv_seg seg = { .key = to_be32(qp.key) };

	sq_write(&qp, WORK(LOCAL_INV, SEG(seg)))->flags = 0;
	sq_ring(&qp);
}

PROVOKE(FAST_REG, an_ordinary_region)
{
	const struct hermon_fast_reg_seg seg = { .key = to_be32(qp.key) };

	post_send(&qp, WORK(FAST_REG, SEG(seg)));
}

PROVOKE(FOREIGN_UAR, a_send_doorbell)
{
	uar_write(m, UAR + 1, HERMON_UAR_SEND, FIELD_PREP(HERMON_SEND_DB_QPN, qp.qpn));
}

PROVOKE(RESERVED_LKEY, a_user_qp)
{
	post_send(&qp, WORK(SEND, .len = 8, .lkey = BYPASS_KEY));
}

PROVOKE(FOREIGN_ADDRESS, another_pd)
{
	struct hermon_ud_seg seg = ud_seg(PROBE_LID, PROBE_QPN);

	seg.av.port_pd ^= to_be32(1);
	qp_prepare(m, &other, HERMON_ST_UD);
	probe_connect(&other);
	post_send(&other, WORK(SEND, SEG(seg)));
}

PROVOKE(RECORD_UNALIGNED, a_cq)
{
	struct ring cq;
	struct hermon_cqc ctx = cq_prepare(m, &cq, 4);

	ctx.db_addr |= to_be64(4);
	assert_status(FW(m, SW2HW_CQ, 0, cq.number, BOX(m, ctx)), BAD_PARAM);
}

static void write_cq_doorbell(int half)
{
	uar_write(m, UAR, HERMON_UAR_CQ + 4 * half,
		  half ? 0 : FIELD_PREP(HERMON_CQ_ARM_SEQ, 1) | qp.send_cq.number |
			     FIELD_PREP(HERMON_CQ_ARM_CMD, HERMON_CQ_ARM_ANY));
}

PROVOKE(RECORD_STALE, a_doorbell_alone)
{
	write_cq_doorbell(0);
	write_cq_doorbell(1);
}

PROVOKE(DOORBELL_HALVES, two_cpus_at_once)
{
	write_cq_doorbell(0);
	write_cq_doorbell(0);
}

/* Copies the first @len bytes of a new WQE to that half of the register. */
static void blueflame(u32 half, u32 len, u32 damage)
{
	struct hermon_ctrl_seg *ctrl = sq_write(&qp, WORK(SEND_IMM, .len = 8));

	ctrl->owner_op |= to_be32(FIELD_PREP(HERMON_WQE_BF_INDEX, qp.sends - 1));
	ctrl->size |= to_be32(FIELD_PREP(HERMON_WQE_BF_QPN, qp.qpn));
	for (u32 at = 0; at < len; at += 4)
		uar_write(m, BLUEFLAME_UAR, 256 * half + at,
			  load_be((u8 *)ctrl + at, 4) ^ (at == 12 ? damage : 0));
}

PROVOKE(BLUEFLAME, the_same_half_twice)
{
	blueflame(0, 64, 0);
	blueflame(1, 64, 0);
	assert_false(was_violated(m));
	assert_int_equal(probe_drain(), 2);
	blueflame(1, 64, 0);
}

PROVOKE(BLUEFLAME, half_a_block)
{
	blueflame(0, 32, 0);
	blueflame(1, 64, 0);
}

PROVOKE(BLUEFLAME, a_store_out_of_order)
{
	blueflame(0, 8, 0);
	uar_write(m, BLUEFLAME_UAR, 16, 0);
}

PROVOKE(BLUEFLAME, a_copy_that_differs)
{
	blueflame(0, 64, 1);
}

PROVOKE(QUEUE_FULL, the_last_slot_of_a_cq)
{
	for (u32 n = 1; n < qp.send_cq.entries; n++)
		post_send(&qp, WORK(NOP));
	assert_false(was_violated(m));
	post_send(&qp, WORK(NOP));
}

PROVOKE(COUNTER_AHEAD, an_eq)
{
	ring_drain(&m->events);
	m->events.cons_index++;
	eq_ring(&m->events, false);
	card_power_cycle(m->card);
}

PROVOKE(STILL_IN_USE, a_cq_before_its_qp)
{
	assert_ok(FW(m, HW2SW_CQ, HERMON_HW2SW_NO_MAILBOX, qp.recv_cq.number, 0));
}

PROVOKE(STILL_IN_USE, an_eq_before_its_cq)
{
	assert_ok(FW(m, HW2SW_EQ, HERMON_HW2SW_NO_MAILBOX, m->events.number, 0));
	card_power_cycle(m->card);
}

PROVOKE(SPECIAL_QP, an_unaligned_base)
{
	assert_status(FW(m, CONF_SPECIAL_QP, 0, SPECIAL_QPN + 4, 0), BAD_PARAM);
}

PROVOKE(SPECIAL_QP, vl15_on_qp1)
{
	qp_prepare(m, &other, HERMON_ST_MLX);
	other.qpn = SPECIAL_QPN + 2;
	probe_connect(&other);
	other.data[0] = VL_MANAGEMENT << 4;
	post_send(&other, WORK(SEND, .flags = HERMON_WQE_MLX_VL15, .len = 32));
}

PROVOKE(MULTICAST_CHAIN, a_loop)
{
	const struct hermon_mgm group = {
		.next = to_be32(FIELD_PREP(HERMON_MGM_NEXT, 40)),
		.members = to_be32(1), .gid = { 1 },
	};

	for (u32 index = 0; index <= 40; index++)
		assert_ok(FW(m, WRITE_MCG, 0, index, BOX(m, group)));
	probe_send(HEADERS(.opcode = TRANSPORT_UD | OP_SEND_ONLY, .dlid = LID_MULTICAST,
			   .dest_qp = QPN_MULTICAST, .has_grh = true), "", 0);
}

PROVOKE(DMA_UNMAPPED, a_mailbox)
{
	assert_status(FW(m, MGID_HASH, 0, 0, NOWHERE), INTERNAL);
}

PROVOKE(ICM_UNMAPPED, a_multicast_table_with_memory_for_its_buckets_only)
{
	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	m->hca.log_mgms = __builtin_ctz(2 * CHUNK / MGM_SIZE);
	assert_ok(FW(m, INIT_HCA, 0, 0, BOX(m, m->hca)));
}

PROVOKE(ICM_IN_USE, the_end_of_the_multicast_table)
{
	assert_ok(FW(m, UNMAP_ICM, 0, 1, TABLE_BASE(MGM) + (MGM_SIZE << LOG_MGMS) - PAGE));
}

/* Each of these pages has an entry for the last eight QPs, and for no QP that is in use. */
static const u64 last_qp_pages[] = {
	TABLE_BASE(QPC) + 63 * PAGE, TABLE_BASE(ALTC) + 15 * PAGE, 15 * PAGE,
};

PROVOKE(ICM_UNMAPPED, special_qps_without_contexts)
{
	for_each(page, last_qp_pages) {
		assert_ok(FW(m, UNMAP_ICM, 0, 1, *page));
		assert_ok(FW(m, CONF_SPECIAL_QP, 0, BIT(LOG_QPS) - HERMON_SPECIAL_QPS, 0));
		assert_true(was_violated(m));
		assert_ok(map_block(m, HERMON_CMD_MAP_ICM, *page, bus(m, ram_alloc(m, PAGE)), 0));
	}
}

PROVOKE(ICM_IN_USE, the_contexts_of_special_qps_that_are_in_reset)
{
	assert_ok(FW(m, CONF_SPECIAL_QP, 0, BIT(LOG_QPS) - HERMON_SPECIAL_QPS, 0));
	for_each(page, last_qp_pages) {
		assert_ok(FW(m, UNMAP_ICM, 0, 1, *page));
		assert_true(was_violated(m));
	}
}

PROVOKE(NO_FRESH_RESET, a_late_doorbell)
{
	reset_chip();
	enable_pci(m);
	start_firmware(m);
	assert_false(was_violated(m));
	reset_chip();
	enable_pci(m);
	sq_ring(&qp);
	start_firmware(m);
}

PROVOKE(EQ_GONE, a_doorbell_after_hw2sw_eq)
{
	struct ring eq;

	eq_create(m, &eq, 4, 0);
	eq_ring(&eq, true);
	assert_ok(FW(m, HW2SW_EQ, HERMON_HW2SW_NO_MAILBOX, eq.number, 0));
	assert_false(was_violated(m));
	eq_ring(&eq, true);
}

static void make_eqs_127_and_128(const char *model)
{
	struct ring eq;

	m = machine_boot_card(1, model);
	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	m->hca.eqc_base_log = to_be64(TABLE_BASE(EQC) | 8);
	start_hca(m);
	m->next_eqn = 127;
	eq_create(m, &eq, 4, 0);
	assert_false(was_violated(m));
	eq_create(m, &eq, 4, 0);
}

PROVOKE(EQ_NUMBER, the_129th_without_system_eqs)
{
	make_eqs_127_and_128("cx3pro");
	assert_false(was_violated(m));
	make_eqs_127_and_128("cx2");
}

static struct hermon_buf_addr one_page_of(unsigned int kib)
{
	struct hermon_buf_addr addr = ring_addr(m, ram_alloc(m, kib * 1024), PAGE);

	addr.log_pages = __builtin_ctz(kib * 1024 / PAGE);
	return addr;
}

PROVOKE(RING_PAGE_SIZE, an_eq_in_128_kib)
{
	for (unsigned int kib = 64; kib <= 128; kib *= 2) {
		struct ring eq;
		struct hermon_eqc ctx = eq_prepare(m, &eq, 4, 0);

		assert_false(was_violated(m));
		ctx.ring = one_page_of(kib);
		assert_ok(FW(m, SW2HW_EQ, 0, eq.number, BOX(m, ctx)));
	}
}

PROVOKE(RING_PAGE_SIZE, an_srq_in_256_kib)
{
	for (unsigned int kib = 128, srqn = 64; kib <= 256; kib *= 2, srqn++) {
		const struct hermon_srqc ctx = {
			.log_stride = 1, .ring = one_page_of(kib), .pd = to_be32(PD),
			.db_addr = to_be64(bus(m, ram_alloc(m, PAGE))),
		};

		assert_false(was_violated(m));
		assert_ok(FW(m, SW2HW_SRQ, 0, srqn, BOX(m, ctx)));
	}
}

PROVOKE(OP_REQUIRED_UNMAPPED, b0_steering)
{
	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	m->hca.steering = HERMON_HCA_STEERING_B0;
	start_hca(m);
	assert_ok(FW(m, INIT_PORT, 0, 1, 0));
	assert_false(was_violated(m));
	assert_ok(FW(m, MAP_EQ, 0, HERMON_MAP_EQ_UNMAP | m->events.number,
		     BIT(HERMON_EV_OP_REQUIRED)));
	assert_ok(FW(m, INIT_PORT, 0, 2, 0));
}
