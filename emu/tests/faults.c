// SPDX-License-Identifier: GPL-2.0-only
/* Faults on request. */
#include <linux/pci_regs.h>

#include "rig/queues.h"

static void post_nop(struct machine *m, u32 how)
{
	command_post(m, HERMON_CMD_NOP | how, HERMON_NOP_AT_ONCE, 0, 0, 1);
	settle();
}

TEST(the_nth_command_fails_once)
{
	struct machine *m = machine_boot(0);

	assert_true(card_fault_command(m->card, "nop", 2, COMMAND_FAILS, HERMON_STAT_BUSY));
	assert_ok(FW(m, QUERY_FW, 0, 0, 0));
	assert_ok(FW(m, NOP, 0, 0, 0));
	assert_status(FW(m, NOP, 0, 0, 0), BUSY);
	assert_ok(FW(m, NOP, 0, 0, 0));
	assert_string_equal(card_fault_struck(m->card), "NOP");

	assert_true(card_fault_command(m->card, "any", 2, COMMAND_FAILS, HERMON_STAT_BUSY));
	assert_ok(FW(m, QUERY_FW, 0, 0, 0));
	assert_string_equal(card_fault_struck(m->card), "none");
	assert_ok(FW(m, QUERY_FW, 0, 0, 0));
}

TEST(a_hung_command_never_ends)
{
	struct machine *m = machine_boot(0);

	ring_drain(&m->events);
	card_fault_command(m->card, "NOP", 1, COMMAND_HANGS, 0);
	post_nop(m, HERMON_HCR_EVENT);
	pass_time(100 * NS_PER_S);
	assert_null(ring_peek(&m->events));

	card_fault_command(m->card, "NOP", 1, COMMAND_HANGS, 0);
	post_nop(m, 0);
	pass_time(100 * NS_PER_S);
	assert_true(reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL) & HERMON_HCR_GO);
}

TEST(a_corrupt_answer_differs_once)
{
	struct machine *m = machine_boot(0);
	struct hermon_dev_cap good;

	assert_ok(FW(m, QUERY_DEV_CAP, 0, 0, 0));
	memcpy(&good, m->outbox, sizeof(good));
	card_fault_command(m->card, "QUERY_DEV_CAP", 1, COMMAND_CORRUPTS, 0);
	assert_ok(FW(m, QUERY_DEV_CAP, 0, 0, 0));
	assert_memory_not_equal(&good, m->outbox, sizeof(good));
	assert_ok(FW(m, QUERY_DEV_CAP, 0, 0, 0));
	assert_memory_equal(&good, m->outbox, sizeof(good));
}

TEST(interrupts_come_late_or_never)
{
	struct machine *m = machine_boot(0);
	unsigned int before;

	ring_drain(&m->events);
	eq_ring(&m->events, true);
	before = m->interrupts[ASYNC_VECTOR];
	card_delay_interrupts(m->card, 1000);
	post_nop(m, HERMON_HCR_EVENT);
	assert_int_equal(m->interrupts[ASYNC_VECTOR], before);
	pass_time(NS_PER_MS);
	assert_int_equal(m->interrupts[ASYNC_VECTOR], before + 1);

	ring_drain(&m->events);
	eq_ring(&m->events, true);
	card_delay_interrupts(m->card, INTERRUPTS_NEVER);
	post_nop(m, HERMON_HCR_EVENT);
	pass_time(100 * NS_PER_S);
	expect_event(m, HERMON_EV_COMMAND);
	assert_int_equal(m->interrupts[ASYNC_VECTOR], before + 1);
}

TEST(an_absent_card_reads_as_all_ones)
{
	struct machine *m = machine_boot(0);

	card_set_present(m->card, false);
	config_write(m, PCI_COMMAND, 2, PCI_COMMAND_MEMORY);
	assert_int_equal(config_read(m, PCI_VENDOR_ID, 4), UINT32_MAX);
	assert_int_equal(reg_read(m, HERMON_REG_OWNER), UINT32_MAX);
	card_set_present(m->card, true);
	enable_pci(m);
	assert_int_equal(reg_read(m, HERMON_REG_OWNER), 0);
}

TEST(a_hidden_card_hears_nothing_and_forgets_nothing)
{
	struct machine *m = machine_boot(0);

	ring_drain(&m->events);
	card_set_hidden(m->card, true);
	reg_write(m, HERMON_REG_RESET, HERMON_RESET_GO);
	assert_int_equal(reg_read(m, HERMON_REG_OWNER), UINT32_MAX);
	card_set_hidden(m->card, false);
	post_nop(m, HERMON_HCR_EVENT);
	expect_event(m, HERMON_EV_COMMAND);
}

TEST(a_blank_event_only_interrupts)
{
	struct machine *m = machine_boot(0);
	unsigned int before;

	ring_drain(&m->events);
	eq_ring(&m->events, true);
	before = m->interrupts[ASYNC_VECTOR];
	card_blank_events(m->card, true);
	post_nop(m, HERMON_HCR_EVENT);
	assert_int_equal(m->interrupts[ASYNC_VECTOR], before + 1);
	assert_null(ring_peek(&m->events));
}

TEST(a_jammed_flash_semaphore_stays_taken)
{
	struct machine *m = machine_boot(0);

	card_jam_flash(m->card, true);
	reg_write(m, HERMON_REG_FLASH_SEM, 0);
	assert_int_equal(reg_read(m, HERMON_REG_FLASH_SEM), 1);
	card_jam_flash(m->card, false);
	assert_int_equal(reg_read(m, HERMON_REG_FLASH_SEM), 0);
}

TEST(junk_reaches_every_ring)
{
	struct machine *m = machine_boot(0);
	struct ring cq;

	cq_create(m, &cq, 4);
	ring_drain(&m->events);
	card_post_junk(m->card, 3);
	for (int n = 0; n < 3; n++) {
		assert_non_null(ring_take(&m->events));
		assert_non_null(ring_take(&cq));
	}
	assert_null(ring_peek(&cq));
}
