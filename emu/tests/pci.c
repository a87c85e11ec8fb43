// SPDX-License-Identifier: GPL-2.0-only
/* Config space, the registers of BAR 0, and the ways to reset a card. */
#include <linux/pci_regs.h>

#include "rig/queues.h"

static u32 find_capability(struct machine *m, u8 id)
{
	u32 at = config_read(m, PCI_CAPABILITY_LIST, 1);

	while (at && config_read(m, at, 1) != id)
		at = config_read(m, at + 1, 1);
	return at;
}

TEST(identity_is_read_only)
{
	struct machine *m = machine_create(0);

	config_write(m, PCI_VENDOR_ID, 4, 0);
	config_write(m, PCI_CLASS_REVISION, 4, UINT32_MAX);
	assert_int_equal(config_read(m, PCI_VENDOR_ID, 4), 0x100715b3);
	assert_int_equal(config_read(m, PCI_CLASS_REVISION, 4), 0x02070000);
	assert_int_equal(config_read(m, PCI_INTERRUPT_PIN, 1), 1);
}

TEST(bars_have_the_real_sizes)
{
	static const u32 sized[] = { 0xfff00004, UINT32_MAX, 0xff80000c, UINT32_MAX, 0, 0 };
	struct machine *m = machine_create(0);

	for (size_t i = 0; i < ARRAY_SIZE(sized); i++) {
		config_write(m, PCI_BASE_ADDRESS_0 + 4 * i, 4, UINT32_MAX);
		assert_int_equal(config_read(m, PCI_BASE_ADDRESS_0 + 4 * i, 4), sized[i]);
	}
}

TEST(capabilities_are_in_the_real_places)
{
	struct machine *m = machine_create(0);

	assert_int_equal(find_capability(m, PCI_CAP_ID_PM), 0x40);
	assert_int_equal(find_capability(m, PCI_CAP_ID_VPD), 0x48);
	assert_int_equal(find_capability(m, PCI_CAP_ID_EXP), 0x60);
	assert_int_equal(find_capability(m, PCI_CAP_ID_MSIX), 0x9c);
	assert_int_equal(find_capability(m, PCI_CAP_ID_MSI), 0);
	assert_int_equal(config_read(m, 0x9c + PCI_MSIX_FLAGS, 2), 127);
	assert_int_equal(config_read(m, 0x9c + PCI_MSIX_TABLE, 4), 0x7c000);
	assert_int_equal(config_read(m, 0x9c + PCI_MSIX_PBA, 4), 0x7d000);
	assert_int_equal(PCI_EXT_CAP_ID(config_read(m, 0x148, 4)), PCI_EXT_CAP_ID_DSN);
	assert_int_not_equal(config_read(m, 0x14c, 4), config_read(machine_create(1), 0x14c, 4));
}

TEST(product_data_names_the_card)
{
	struct machine *m = machine_create(0);
	u8 vpd[28];

	for (u32 at = 0; at < sizeof(vpd); at += 4) {
		config_write(m, 0x48 + PCI_VPD_ADDR, 2, at);
		assert_int_equal(config_read(m, 0x48 + PCI_VPD_ADDR, 2), at | PCI_VPD_ADDR_F);
		card_config_read(m->card, 0x48 + PCI_VPD_DATA, vpd + at, 4);
	}
	assert_memory_equal(vpd, "\x82\x15\0MT4103 ConnectX-3 Pro\x78", 25);
}

TEST(bars_need_memory_decoding)
{
	struct machine *m = machine_create(0);

	assert_int_equal(reg_read(m, HERMON_REG_OWNER), UINT32_MAX);
	reg_write(m, HERMON_REG_OWNER, 1);
	enable_pci(m);
	assert_int_equal(reg_read(m, HERMON_REG_OWNER), 0);
}

TEST(dma_needs_bus_mastering)
{
	struct machine *m = machine_create(0);

	config_write(m, PCI_COMMAND, 2, PCI_COMMAND_MEMORY);
	assert_status(FW(m, QUERY_FW, 0, 0, 0), INTERNAL);
	assert_true(is_zero(m->outbox, PAGE));
}

TEST(reading_takes_a_semaphore)
{
	static const u32 semaphores[] = { HERMON_REG_OWNER, HERMON_REG_FLASH_SEM };
	struct machine *m = machine_create(0);

	enable_pci(m);
	for_each(semaphore, semaphores) {
		assert_int_equal(reg_read(m, *semaphore), 0);
		assert_int_equal(reg_read(m, *semaphore), 1);
		reg_write(m, *semaphore, 0);
		assert_int_equal(reg_read(m, *semaphore), 0);
	}
}

static struct machine *owned_and_running(void)
{
	struct machine *m = machine_boot(0);
	struct test_qp qp;

	qp_prepare(m, &qp, HERMON_ST_RC);
	qp_connect(&qp, 1, 1);
	post_send(&qp, WORK(SEND));
	reg_read(m, HERMON_REG_OWNER);
	reg_read(m, HERMON_REG_FLASH_SEM);
	return m;
}

static void assert_was_reset(struct machine *m, u32 owner)
{
	assert_int_equal(loop_step(&test_loop), LOOP_IDLE);
	assert_int_equal(config_read(m, PCI_COMMAND, 2), 0);
	enable_pci(m);
	assert_int_equal(reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL),
			 owner ? 0 : 0x26451463);
	assert_int_equal(reg_read(m, HERMON_REG_FLASH_SEM), 0);
	assert_int_equal(reg_read(m, HERMON_REG_OWNER), owner);
	assert_status(FW(m, QUERY_DEV_CAP, 0, 0, 0), BAD_SYS_STATE);
}

TEST(chip_reset_keeps_only_the_owner)
{
	struct machine *m = owned_and_running();

	reg_write(m, HERMON_REG_RESET, HERMON_RESET_GO);
	assert_was_reset(m, 1);
}

TEST(function_reset_frees_the_owner)
{
	struct machine *m = owned_and_running();

	config_write(m, 0x60 + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_BCR_FLR);
	assert_was_reset(m, 0);
}

TEST(clock_runs_at_427_mhz)
{
	struct machine *m = machine_boot(0);
	u32 high = reg_read(m, 0x78f50), low = reg_read(m, 0x78f54);

	pass_time(100 * NS_PER_S);
	assert_int_equal(((u64)reg_read(m, 0x78f50) << 32 | reg_read(m, 0x78f54)) -
			 ((u64)high << 32 | low), 100 * 427000000ULL);
}

TEST(stray_accesses_are_violations)
{
	struct machine *m = machine_boot(0);
	u8 bytes[4] = {};

	assert_int_equal(reg_read(m, 0x1f020), 0);
	assert_false(was_violated(m));
	reg_read(m, 0x1000);
	assert_true(was_violated(m));
	reg_write(m, 0x1000, 1);
	assert_true(was_violated(m));
	card_bar_write(m->card, HERMON_BAR_CTRL, HERMON_REG_HCR, bytes, 2);
	assert_true(was_violated(m));
	card_bar_read(m->card, HERMON_BAR_UAR, 0, bytes, 4);
	assert_true(was_violated(m));
	uar_write(m, UAR, 0x100, 0);
	assert_true(was_violated(m));
}

TEST(a_guest_cannot_flood_the_log)
{
	struct machine *m = machine_boot(0);

	for (u32 offset = 0x1000; offset <= 0x2000; offset += 4)
		reg_read(m, offset);
	assert_true(was_logged("read of 0x1000"));
	assert_false(was_logged("read of 0x2000"));
	card_bar_write(m->card, HERMON_BAR_CTRL, HERMON_REG_HCR, m->ram, 2);
	assert_true(was_logged("violation narrow-access"));
	pass_time(NS_PER_S);
	reg_read(m, 0x2000);
	assert_true(was_logged("read of 0x2000"));
	assert_true(was_violated(m));
}

TEST(the_interrupt_line_stays_up_until_it_is_cleared)
{
	struct machine *m = machine_boot(0);
	const struct hermon_query_fw_out *fw = m->outbox;

	assert_ok(FW(m, QUERY_FW, 0, 0, 0));
	assert_false(card_asserts_intx(m->card));
	command_post(m, HERMON_CMD_NOP | HERMON_HCR_EVENT, HERMON_NOP_AT_ONCE, 0, 0, 1);
	reg_read(m, HERMON_REG_HCR);
	assert_true(card_asserts_intx(m->card));
	reg_write(m, be64(fw->clr_int_offset), 1);
	assert_false(card_asserts_intx(m->card));
}

TEST(d3_stops_firmware)
{
	struct machine *m = owned_and_running();

	config_write(m, 0x40 + PCI_PM_CTRL, 2, 3);
	assert_int_equal(loop_step(&test_loop), LOOP_IDLE);
	assert_int_equal(reg_read(m, HERMON_REG_OWNER), UINT32_MAX);
	config_write(m, 0x40 + PCI_PM_CTRL, 2, 0);
	/* This card has the No_Soft_Reset bit, so its config space is as it was. */
	assert_int_equal(config_read(m, PCI_COMMAND, 2), PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	config_write(m, PCI_COMMAND, 2, 0);
	assert_was_reset(m, 0);
}

TEST(an_older_card_loses_its_config_space_in_d3)
{
	struct machine *m = machine_with_card(0, "cx2");

	enable_pci(m);
	config_write(m, 0x40 + PCI_PM_CTRL, 2, 3);
	config_write(m, 0x40 + PCI_PM_CTRL, 2, 0);
	assert_was_reset(m, 0);
}

TEST(only_clearing_or_a_reset_lowers_the_line)
{
	struct machine *m = machine_boot(0);

	command_post(m, HERMON_CMD_NOP | HERMON_HCR_EVENT, HERMON_NOP_AT_ONCE, 0, 0, 1);
	card_crash(m->card);
	config_write(m, PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_INTX_DISABLE);
	assert_true(card_asserts_intx(m->card));
	reg_write(m, HERMON_REG_RESET, HERMON_RESET_GO);
	assert_false(card_asserts_intx(m->card));
}
