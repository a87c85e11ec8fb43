// SPDX-License-Identifier: GPL-2.0-only
/* Mapping ICM, and what happens where it is not mapped. */
#include "rig/probe.h"

#define VACANT	(TABLE_BASE(MTT) + CHUNK)

static u8 map_icm(struct machine *m, u64 icm, u64 bus_addr, unsigned int log_pages)
{
	return map_block(m, HERMON_CMD_MAP_ICM, icm, bus_addr, log_pages);
}

TEST(bad_blocks_are_refused)
{
	struct machine *m = machine_boot(0);

	assert_status(map_icm(m, VACANT, RAM_BUS + PAGE, 1), BAD_PARAM);
	assert_status(map_icm(m, VACANT + 64, RAM_BUS, 0), BAD_PARAM);
	assert_status(map_icm(m, VACANT, RAM_BUS, 0xfff), BAD_PARAM);
	assert_status(map_icm(m, -(u64)PAGE, RAM_BUS, 1), BAD_PARAM);
	assert_status(map_icm(m, VACANT, NOWHERE, 0), INTERNAL);
	assert_status(map_icm(m, VACANT - PAGE, RAM_BUS, 1), ICM_ERROR);
	assert_status(FW(m, MAP_ICM, 0, 0, bus(m, m->inbox)), BAD_PARAM);
	assert_status(FW(m, MAP_ICM, 0, HERMON_MAP_ENTRIES + 1, bus(m, m->inbox)), BAD_PARAM);
	assert_status(FW(m, UNMAP_ICM, 0, 1, VACANT), BAD_PARAM);
	assert_ok(map_icm(m, VACANT, RAM_BUS, 0));
}

TEST(blocks_that_overlap_each_other_map_nothing)
{
	const struct hermon_map_entry records[] = {
		{ to_be64(VACANT), to_be64(RAM_BUS | 1) },
		{ to_be64(VACANT + PAGE), to_be64(RAM_BUS) },
	};
	struct machine *m = machine_boot(0);

	assert_status(FW(m, MAP_ICM, 0, 2, BOX(m, records)), ICM_ERROR);
	assert_ok(FW(m, MAP_ICM, 0, 1, BOX(m, records)));
}

TEST(its_size_has_a_limit)
{
	struct machine *m = machine_create(0);

	enable_pci(m);
	start_firmware(m);
	assert_status(FW(m, SET_ICM_SIZE, 0, 0, UINT64_MAX), OVER_LIMIT);
	assert_status(FW(m, SET_ICM_SIZE, 0, 0, BIT_ULL(52)), OVER_LIMIT);
}

TEST(a_qp_needs_all_five_of_its_entries)
{
	static const u64 bases[] = {
		TABLE_BASE(QPC), TABLE_BASE(ALTC), TABLE_BASE(AUXC), TABLE_BASE(RDMARC), 0
	};
	struct machine *m = machine_boot(0);
	struct test_qp qp;

	qp_prepare(m, &qp, HERMON_ST_RC);
	/* The special QPs have their entries in the same pages. */
	assert_ok(FW(m, CONF_SPECIAL_QP, 0, 0, 0));
	for_each(base, bases) {
		assert_ok(FW(m, UNMAP_ICM, 0, CHUNK / PAGE, *base));
		assert_status(qp_modify(&qp, HERMON_CMD_RST2INIT_QP, 0), ICM_ERROR);
		assert_ok(map_icm(m, *base, bus(m, ram_alloc(m, CHUNK)), 6));
	}
	assert_ok(qp_modify(&qp, HERMON_CMD_RST2INIT_QP, 0));
}

TEST(a_cq_needs_a_mapped_entry_of_its_own)
{
	struct machine *m = machine_boot(0);
	struct ring cq;
	struct hermon_cqc ctx = cq_prepare(m, &cq, 4);

	assert_status(FW(m, SW2HW_CQ, 0, 127, BOX(m, ctx)), BAD_RESOURCE);
	assert_status(FW(m, SW2HW_CQ, 0, BIT(LOG_CQS), BOX(m, ctx)), BAD_INDEX);
	assert_ok(FW(m, UNMAP_ICM, 0, 1, TABLE_BASE(CQC) + 128 * 128));
	assert_status(FW(m, SW2HW_CQ, 0, 128 + PAGE / 128 - 1, BOX(m, ctx)), ICM_ERROR);
	assert_ok(FW(m, SW2HW_CQ, 0, 128 + PAGE / 128, BOX(m, ctx)));
}

TEST(mtts_are_read_from_the_page_that_is_mapped_at_the_hand_over)
{
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_UC);
	__be64 *moved = ram_alloc(m, PAGE);
	u8 *other = ram_alloc(m, PAGE);
	struct hermon_mpt mpt;
	u32 key;

	m->next_mtt = PAGE / sizeof(*moved);
	mpt = mpt_prepare(m, qp.data, PAGE, LOCAL_RIGHTS);
	fill_random(other, PAGE);
	moved[0] = to_be64(bus(m, other) | HERMON_MTT_PRESENT);
	assert_ok(FW(m, UNMAP_ICM, 0, 1, TABLE_BASE(MTT) + PAGE));
	assert_ok(map_icm(m, TABLE_BASE(MTT) + PAGE, bus(m, moved), 0));
	key = mpt_enable(m, &mpt);
	post_send(&qp, WORK(SEND, .len = 32, .lkey = key));
	expect_send(&qp, HERMON_OP_SEND);
	assert_memory_equal(probe_take()->payload, other, 32);

	assert_ok(FW(m, UNMAP_ICM, 0, 1, TABLE_BASE(MTT) + PAGE));
	post_send(&qp, WORK(SEND, .len = 32, .lkey = key));
	expect_error(&qp.send_cq, HERMON_SYN_LOCAL_PROT);
	assert_true(was_violated(m));
}

TEST(rings_need_present_mtts_outside_the_reserve)
{
	struct machine *m = machine_boot(0);
	struct ring cq;
	struct hermon_cqc ctx = cq_prepare(m, &cq, 8), reserved = ctx;
	__be64 *table = (__be64 *)m->tables[MTT];

	memcpy(table, table + m->next_mtt - 2, 2 * sizeof(*table));
	reserved.ring.mtt_lo = 0;
	assert_status(FW(m, SW2HW_CQ, 0, cq.number, BOX(m, reserved)), BAD_PARAM);
	table[m->next_mtt - 1] ^= to_be64(HERMON_MTT_PRESENT);
	assert_status(FW(m, SW2HW_CQ, 0, cq.number, BOX(m, ctx)), BAD_PARAM);
	table[m->next_mtt - 1] ^= to_be64(HERMON_MTT_PRESENT);
	assert_ok(FW(m, SW2HW_CQ, 0, cq.number, BOX(m, ctx)));
}
