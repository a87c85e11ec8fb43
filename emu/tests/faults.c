// SPDX-License-Identifier: GPL-2.0-only
/* Faults on request. */
#include <linux/pci_regs.h>

#include "rig/probe.h"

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
	assert_string_equal(card_fault_triggered(m->card), "NOP");

	assert_true(card_fault_command(m->card, "any", 2, COMMAND_FAILS, HERMON_STAT_BUSY));
	assert_ok(FW(m, QUERY_FW, 0, 0, 0));
	assert_string_equal(card_fault_triggered(m->card), "none");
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
	struct hermon_query_dev_cap_out good;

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

TEST(lost_msix_messages_leave_intx_working)
{
	struct machine *m = machine_boot(0);

	card_lose_msix(m->card, true);
	config_write(m, CARD_CAP_MSIX + PCI_MSIX_FLAGS, 2, PCI_MSIX_FLAGS_ENABLE);
	post_nop(m, HERMON_HCR_EVENT);
	expect_event(m, HERMON_EV_COMMAND);
	assert_int_equal(m->interrupts[ASYNC_VECTOR], 0);

	config_write(m, CARD_CAP_MSIX + PCI_MSIX_FLAGS, 2, 0);
	eq_ring(&m->events, true);
	post_nop(m, HERMON_HCR_EVENT);
	assert_true(card_asserts_intx(m->card));
}

TEST(warnings_come_only_if_they_are_asked_for)
{
	struct machine *m = machine_boot(0);
	const struct hermon_eqe *eqe;

	card_warn(m->card, WARN_TEMPERATURE);
	eqe = expect_event(m, HERMON_EV_WARNING);
	assert_true(be16(eqe->temperature.celsius) > be16(eqe->temperature.threshold));
	card_warn(m->card, WARN_ECC);
	expect_event(m, HERMON_EV_ECC);
	assert_ok(FW(m, MAP_EQ, 0, HERMON_MAP_EQ_UNMAP | m->events.number, BIT(HERMON_EV_ECC)));
	card_warn(m->card, WARN_ECC);
	card_warn(m->card, WARN_BAD_CABLE);
	assert_null(ring_peek(&m->events));

	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	m->hca.events = to_be32(HERMON_HCA_CABLE_EVENT);
	start_hca(m);
	card_warn(m->card, WARN_BAD_CABLE);
	eqe = expect_event(m, HERMON_EV_CABLE);
	assert_int_equal(eqe->subtype, HERMON_CABLE_EV_BAD);
	assert_int_equal(eqe->cable.port, 1);
	card_warn(m->card, WARN_UNSUPPORTED_CABLE);
	assert_int_equal(expect_event(m, HERMON_EV_CABLE)->subtype, HERMON_CABLE_EV_UNSUPPORTED);
}

TEST(a_late_event_comes_as_its_cq_goes)
{
	struct machine *m = machine_boot(0);
	struct ring cq;

	cq_create(m, &cq, 4);
	card_send_late_events(m->card, true);
	command_post(m, HERMON_CMD_HW2SW_CQ | HERMON_HCR_EVENT |
		     FIELD_PREP(HERMON_HCR_OP_MOD, HERMON_HW2SW_NO_MAILBOX), cq.number, 0, 0, 1);
	expect_queue_event(m, HERMON_EV_COMPLETION, cq.number);
	expect_event(m, HERMON_EV_COMMAND);
}

TEST(stray_cqes_go_to_the_cqs_of_others)
{
	struct machine *m = machine_boot(0);
	struct test_qp qp;
	struct ring other;

	cq_create(m, &other, 1);
	qp_prepare(m, &qp, HERMON_ST_RC);
	card_send_stray_cqes(m->card, true);
	for (int n = 0; n < 3; n++) {
		qp_connect(&qp, 1, 1);
		assert_ok(FW(m, 2RST_QP, HERMON_2RST_NO_MAILBOX, qp.qpn, 0));
	}
	assert_int_equal(be32(((const struct hermon_cqe *)ring_take(&other))->qpn), qp.qpn);
	assert_null(ring_peek(&other));
	assert_null(ring_peek(&qp.send_cq));
	assert_null(ring_peek(&qp.recv_cq));
}

TEST(a_small_guid_cap_refuses_the_later_blocks)
{
	struct machine *m = machine_boot(0);
	const struct hermon_query_port_out *port = m->outbox;
	u8 block[SMP_DATA_SIZE];

	card_set_guid_cap(m->card, 32);
	assert_ok(FW(m, CLOSE_HCA, 0, 0, 0));
	start_hca(m);
	assert_int_equal(port_info_of(m, 1).guid_cap, 32);
	assert_int_equal(smp(m, MAD_GET, SMP_GUID_INFO, 3, block), MAD_OK);
	assert_int_equal(smp(m, MAD_GET, SMP_GUID_INFO, 4, block), MAD_BAD_VALUE);
	assert_ok(FW(m, QUERY_PORT, 0, 1, 0));
	assert_int_equal(BIT(nibble_hi(port->log_gids_pkeys)), 128);
}

TEST(narrow_counters_stop_at_32_bits)
{
	struct mad info = mad_request(MAD_CLASS_PERF, MAD_GET, 0x01, 0);
	struct mad basic = mad_request(MAD_CLASS_PERF, MAD_GET, 0x12, 0);
	struct mad extended = mad_request(MAD_CLASS_PERF, MAD_GET, 0x1d, 0);
	struct machine *m = machine_boot(0);

	card_set_narrow_counters(m->card, true);
	card_port(m->card, 1)->counters[CTR_XMIT_WORDS] = BIT_ULL(32) + 5;
	assert_int_equal(agent_ask(m, &info), MAD_OK);
	assert_false(load_be(info.perf_data + 2, 2) & BIT(9));
	assert_int_equal(agent_ask(m, &extended), MAD_BAD_ATTRIBUTE);
	assert_int_equal(agent_ask(m, &basic), MAD_OK);
	assert_int_equal(load_be(basic.perf_data + 24, 4), UINT32_MAX);
}
