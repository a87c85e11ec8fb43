// SPDX-License-Identifier: GPL-2.0-only
/* The command register, the order of bring-up, and what firmware says of itself. */
#include "rig/queues.h"

static struct machine *firmware_running(void)
{
	struct machine *m = machine_create(0);

	enable_pci(m);
	start_firmware(m);
	return m;
}

TEST(query_fw_is_the_real_answer)
{
	struct machine *m = machine_create(0);
	const struct hermon_query_fw_out *fw = m->outbox;

	enable_pci(m);
	assert_ok(FW(m, QUERY_FW, 0, 0, 0));
	assert_memory_equal(fw, "\x06\x06\0\x02\x13\x88\0\x2a\0\0\0\x03\0\0\0\x04", 16);
	assert_int_equal(be64(fw->clr_int_offset), 0xf0058);
	assert_int_equal(be64(fw->catas_offset), 0x1f020);
	assert_int_equal(be32(fw->catas_dwords), 16);
	assert_int_equal(be64(fw->clock_offset), 0x78f50);
}

/* The figures that real cards log, rather than a second copy of the mailbox. */
TEST(query_dev_cap_has_the_real_limits)
{
	struct machine *m = firmware_running();
	const struct hermon_query_dev_cap_out *cap = m->outbox;
	static const u16 entry_sizes[] = { 32, 256, 1, 64, 128, 128, 128, 64, 8, 64 };

	assert_ok(FW(m, QUERY_DEV_CAP, 0, 0, 0));
	assert_int_equal(be64(cap->flags), 0xeeff1f9df677fbef);
	assert_int_equal(be32(cap->bmme_flags), 0x3d5b8ec2);
	assert_int_equal(nibble_lo(cap->ports), 2);
	assert_int_equal(BIT(cap->log_max_qps), 16777216);
	assert_int_equal(BIT(cap->log_max_cqes), 4194304);
	assert_int_equal(BIT(cap->log_max_qp_wqes), 16384);
	assert_int_equal(BIT(nibble_lo(cap->log_rsvd_qps)), 64);
	assert_int_equal(BIT(nibble_hi(cap->log_rsvd_srqs)), 64);
	assert_int_equal(BIT(nibble_lo(cap->log_rsvd_cqs)), 128);
	assert_int_equal(BIT(nibble_lo(cap->log_rsvd_mpts)), 256);
	assert_int_equal(BIT(nibble_hi(cap->log_rsvd_mtts)), 64);
	assert_int_equal(be16(cap->sys_eqs), 1024);
	assert_int_equal(be16(cap->max_sq_desc), 1008);
	assert_int_equal(cap->max_sq_sge, 62);
	assert_int_equal(be16(cap->max_rq_desc), 512);
	assert_int_equal(cap->max_rq_sge, 32);
	assert_int_equal(BIT(cap->log_min_page), 512);
	assert_int_equal(BIT(cap->log_max_lso), 131072);
	assert_int_equal(BIT(cap->log_bf_reg_size), 512);
	assert_int_equal(be32(cap->reserved_lkey), 0x8000);
	assert_int_equal(be64(cap->max_icm_size), BIT_ULL(52));
	for (size_t i = 0; i < ARRAY_SIZE(entry_sizes); i++)
		assert_int_equal(load_be((const u8 *)cap + 0x80 + 2 * i, 2), entry_sizes[i]);
}

TEST(the_other_queries)
{
	struct machine *m = machine_boot(0);
	const struct hermon_query_adapter_out *adapter = m->outbox;
	const struct hermon_query_func_out *func = m->outbox;
	const struct hermon_query_port_out *port = m->outbox;

	assert_ok(FW(m, QUERY_FUNC, 0, 0, 0));
	assert_int_equal(be16(func->max_eqs), 156);
	assert_int_equal(be16(func->rsvd_eqs), 28);
	assert_int_equal(func->rsvd_uars, 7);
	assert_ok(FW(m, QUERY_ADAPTER, 0, 0, 0));
	assert_int_equal(adapter->inta_pin, 63);
	assert_memory_equal(adapter->board_id, "1_TM1090", 8);
	assert_ok(FW(m, QUERY_PORT, 0, 2, 0));
	assert_int_equal(port->type, HERMON_PORT_CAN_IB);
	assert_int_equal(port->log_gids_pkeys, 0x77);
	assert_status(FW(m, QUERY_PORT, 0, 0, 0), BAD_PARAM);
	assert_status(FW(m, QUERY_PORT, 0, 3, 0), BAD_PARAM);
}

TEST(query_hca_repeats_only_the_bases_that_were_measured)
{
	struct machine *m = machine_boot(0);
	const struct hermon_init_hca *hca = m->outbox;

	assert_ok(FW(m, QUERY_HCA, 0, 0, 0));
	assert_int_equal(be16(hca->clock_mhz), 427);
	assert_int_equal(be64(hca->qpc_base_log), TABLE_BASE(QPC) | LOG_QPS);
	assert_int_equal(be64(hca->mtt_base), TABLE_BASE(MTT));
	assert_int_equal(be64(hca->altc_base | hca->auxc_base), 0);

	m = machine_boot_card(1, "cx2");
	hca = m->outbox;
	assert_ok(FW(m, QUERY_HCA, 0, 0, 0));
	assert_int_equal(be64(hca->qpc_base_log), LOG_QPS);
	assert_int_equal(be64(hca->mtt_base), 0);
	assert_int_equal(hca->log_mpts, LOG_MPTS);
}

TEST(capabilities_change_only_while_firmware_is_down)
{
	struct machine *m = machine_create(0);

	assert_true(card_patch_cap(m->card, offsetof(struct hermon_query_dev_cap_out, ports), 1));
	enable_pci(m);
	start_firmware(m);
	assert_false(card_patch_cap(m->card, offsetof(struct hermon_query_dev_cap_out, ports), 2));
	assert_ok(FW(m, QUERY_PORT, 0, 1, 0));
	assert_status(FW(m, QUERY_PORT, 0, 2, 0), BAD_PARAM);
}

TEST(unknown_commands_fail_and_are_logged)
{
	struct machine *m = machine_boot(0);

	assert_status(command(m, 0x7ab, 0, 0, 0), BAD_OP);
	assert_true(was_logged("unknown command (opcode 0x7ab"));
	assert_status(FW(m, QUERY_FW, 9, 0, 0), BAD_OP);
	assert_int_equal(card_violation_total(m->card), 2);
	assert_ok(FW(m, NOP, 0, 0, 0));
}

TEST(a_toggle_that_stays_is_a_violation)
{
	struct machine *m = machine_boot(0);

	m->toggle ^= HERMON_HCR_TOGGLE;
	FW(m, NOP, 0, 0, 0);
	assert_true(was_violated(m));
}

TEST(mailboxes_must_be_aligned_memory)
{
	struct machine *m = machine_boot(0);

	assert_status(FW(m, MGID_HASH, 0, 0, bus(m, m->inbox) + 16), BAD_PARAM);
	assert_status(FW(m, MGID_HASH, 0, 0, NOWHERE), INTERNAL);
	command_post(m, HERMON_CMD_QUERY_FW, 0, 0, NOWHERE, 0);
	assert_status(reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL) >> 24, INTERNAL);
	assert_true(was_violated(m));
}

TEST(a_command_event_is_the_real_one)
{
	struct machine *m = machine_boot(0);

	assert_null(ring_peek(&m->events));
	command_post(m, HERMON_HCR_EVENT | HERMON_CMD_NOP, 0x1f, 0, 0, 0x1234);
	assert_int_equal(reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL) & HERMON_HCR_GO, 0);
	assert_int_equal(m->interrupts[ASYNC_VECTOR], 1);
	assert_memory_equal(expect_event(m, HERMON_EV_COMMAND),
			    "\0\x0a\0\0\0\x31\x12\x34\0\0\0\x1f\0\0\0\0", 16);
}

TEST(command_events_carry_status_and_result)
{
	struct machine *m = machine_boot(0);
	const struct hermon_eqe *eqe;
	const u8 gid[GID_SIZE] = { 0xff, 0x12 };

	assert_ok(FW(m, MGID_HASH, 0, 0, BOX(m, gid)));
	command_post(m, HERMON_HCR_EVENT | HERMON_CMD_MGID_HASH, 0, BOX(m, gid), UINT64_MAX, 1);
	command_post(m, HERMON_HCR_EVENT | HERMON_CMD_RUN_FW, 0, 0, 0, 0xfffe);
	eqe = expect_event(m, HERMON_EV_COMMAND);
	assert_ok(eqe->cmd.status);
	assert_int_equal((u64)be32(eqe->cmd.out_hi) << 32 | be32(eqe->cmd.out_lo), m->result);
	eqe = expect_event(m, HERMON_EV_COMMAND);
	assert_status(eqe->cmd.status, BAD_SYS_STATE);
	assert_int_equal(be16(eqe->cmd.token), 0xfffe);
	assert_true(was_violated(m));
}

TEST(bring_up_has_one_order)
{
	struct machine *m = machine_create(0);

	enable_pci(m);
	assert_status(FW(m, QUERY_DEV_CAP, 0, 0, 0), BAD_SYS_STATE);
	assert_ok(map_block(m, HERMON_CMD_MAP_FA, 0, RAM_BUS, 10));
	assert_status(FW(m, RUN_FW, 0, 0, 0), BAD_SYS_STATE);
	start_firmware(m);
	assert_status(map_block(m, HERMON_CMD_MAP_ICM_AUX, 0, RAM_BUS, 0), BAD_SYS_STATE);
	assert_ok(FW(m, SET_ICM_SIZE, 0, 0, TABLE_BASE(0) + BIT(20)));
	assert_int_equal(m->result, 2082);
	assert_status(map_block(m, HERMON_CMD_MAP_ICM, 0, RAM_BUS, 0), BAD_SYS_STATE);
	assert_status(FW(m, INIT_HCA, 0, 0, BOX(m, m->hca)), BAD_SYS_STATE);
	map_tables(m);
	assert_status(FW(m, INIT_PORT, 0, 1, 0), BAD_SYS_STATE);
	start_hca(m);
	assert_status(FW(m, INIT_HCA, 0, 0, BOX(m, m->hca)), BAD_SYS_STATE);
	assert_status(FW(m, UNMAP_ICM_AUX, 0, 0, 0), BAD_SYS_STATE);
	assert_status(FW(m, UNMAP_FA, 0, 0, 0), BAD_SYS_STATE);
}

TEST(a_card_goes_down_and_comes_up_again)
{
	struct machine *m = machine_boot(0);

	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	assert_status(FW(m, CLOSE_HCA, 0, 0, 0), BAD_SYS_STATE);
	assert_ok(FW(m, UNMAP_ICM_AUX, 0, 0, 0));
	assert_ok(FW(m, UNMAP_FA, 0, 0, 0));
	assert_status(FW(m, RUN_FW, 0, 0, 0), BAD_SYS_STATE);
	start_firmware(m);
	map_tables(m);
	start_hca(m);
}

TEST(init_hca_checks_its_mailbox)
{
	static const struct { u16 offset; u8 value, status; } cases[] = {
#define AT(member, byte)	(offsetof(struct hermon_init_hca, member) + (byte))
		{ AT(version, 0), 1, HERMON_STAT_BAD_PARAM },
		{ AT(flags, 3), HERMON_HCA_FLOW_STEERING, HERMON_STAT_BAD_PARAM },
		{ AT(qpc_base_log, 7), 25, HERMON_STAT_OVER_LIMIT },
		{ AT(qpc_base_log, 7), 5, HERMON_STAT_BAD_PARAM },	/* all reserved */
		{ AT(cqc_base_log, 6), 1, HERMON_STAT_BAD_PARAM },	/* unaligned */
		{ AT(dmpt_base, 0), 1, HERMON_STAT_BAD_PARAM },		/* past the end */
		{ AT(dmpt_base, 5), 0x78, HERMON_STAT_ICM_ERROR },
		{ AT(mgm_base, 5), 0x88, HERMON_STAT_ICM_ERROR },
		{ AT(log_mgm_size, 0), 13, HERMON_STAT_BAD_PARAM },
		{ AT(log_mgm_hash, 0), LOG_MGMS + 1, HERMON_STAT_BAD_PARAM },
	};
	struct machine *m = firmware_running();

	map_tables(m);
	for_each(c, cases) {
		u64 in = BOX(m, m->hca);

		((u8 *)m->inbox)[c->offset] = c->value;
		assert_int_equal(FW(m, INIT_HCA, 0, 0, in), c->status);
	}
	start_hca(m);
}

TEST(a_refusal_names_its_field)
{
	struct machine *m = machine_boot(0);
	struct ring eq;
	struct hermon_eqc ctx = eq_prepare(m, &eq, 4, 200);

	assert_status(FW(m, SW2HW_EQ, 0, eq.number, BOX(m, ctx)), BAD_PARAM);
	assert_true(was_logged("SW2HW_EQ (opcode 0x13, modifiers 0 and 0x9): BAD_PARAM"));
	assert_true(was_logged("vector 200 is past the MSI-X table"));
}

TEST(a_violation_does_not_hide_the_refusal_of_its_command)
{
	struct machine *m = firmware_running();

	map_tables(m);
	m->hca.qpc_base_log |= to_be64(PAGE);
	m->hca.log_mpts = 2;
	assert_status(FW(m, INIT_HCA, 0, 0, BOX(m, m->hca)), BAD_PARAM);
	assert_true(was_logged("violation table-unaligned: INIT_HCA: "));
	assert_true(was_logged("the dMPT table has 4 entries, and 256 are reserved"));
}
