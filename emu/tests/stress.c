// SPDX-License-Identifier: GPL-2.0-only
/* What a card under stress does to a correct driver, the four models, and the trace. */
#include "emu/card/check/trace.h"
#include "rig/probe.h"

/*
 * A digest of the order in which 100 commands complete on card @index. A second card runs a command
 * between any two of them, if @busy_neighbour is set.
 */
static u64 order_of_completion(unsigned int index, u64 seed, bool busy_neighbour)
{
	struct machine *m = machine_boot(index), *neighbour = machine_boot(index + 1);
	const struct hermon_eqe *eqe;
	u64 digest = 0;
	int overtaken = 0, last = -1;

	card_set_stress(m->card, true);
	card_set_stress(neighbour->card, true);
	card_seed(m->card, seed);
	card_seed(neighbour->card, seed);
	for (int token = 0; token < 100; token++) {
		command_post(m, HERMON_HCR_EVENT | HERMON_CMD_NOP, 0, 0, 0, token);
		if (busy_neighbour)
			command_post(neighbour, HERMON_HCR_EVENT | HERMON_CMD_NOP, 0, 0, 0, token);
		pass_time(50 * NS_PER_US);
	}
	pass_time(NS_PER_MS);
	for (int n = 0; n < 100; n++) {
		eqe = expect_event(m, HERMON_EV_COMMAND);
		overtaken += be16(eqe->cmd.token) < last;
		last = be16(eqe->cmd.token);
		digest = digest * 101 + last;
	}
	assert_true(overtaken);
	card_set_stress(m->card, false);
	test_undo();
	return digest;
}

TEST(commands_complete_out_of_order_by_seed)
{
	u64 order = order_of_completion(0, 1, false);

	assert_int_equal(order_of_completion(0, 1, false), order);
	assert_int_not_equal(order_of_completion(0, 2, false), order);
}

TEST(a_busy_card_does_not_shift_the_choices_of_another)
{
	assert_int_equal(order_of_completion(0, 1, true), order_of_completion(0, 1, false));
}

TEST(two_cards_make_different_choices_from_one_seed)
{
	assert_int_not_equal(order_of_completion(0, 1, false), order_of_completion(1, 1, false));
}

TEST(a_wqe_may_start_before_its_doorbell)
{
	struct test_qp qp;
	int early = 0;

	qp_with_probe(&qp, HERMON_ST_UC);
	card_set_stress(qp.m->card, true);
	for (int n = 0; n < 100; n++) {
		sq_write(&qp, WORK(SEND, .unsignalled = true));
		pass_time(NS_PER_MS);
		early += probe_drain();
		sq_ring(&qp);
		probe_drain();
	}
	assert_in_range(early, 1, 50);
}

TEST(firmware_scribbles_over_a_context)
{
	struct machine *m = machine_boot(0);
	struct ring cq;

	card_set_stress(m->card, true);
	cq_create(m, &cq, 4);
	assert_false(is_zero(m->tables[CQC] + cq.number * 128, 128));
}

TEST(real_delays_are_an_option)
{
	struct machine *m = machine_with_card(0, "cx2");
	u64 start;

	card_set_real_delays(m->card, true);
	enable_pci(m);
	reg_write(m, HERMON_REG_RESET, HERMON_RESET_GO);
	enable_pci(m);
	assert_int_equal(reg_read(m, HERMON_REG_HCR + HERMON_HCR_CTRL), UINT32_MAX);
	assert_true(was_logged("warning: a BAR is used 0 ms after a reset"));
	pass_time(NS_PER_S);
	start = test_loop.now;
	start_firmware(m);
	assert_int_equal(test_loop.now - start, 700 * NS_PER_MS);
}

TEST(old_firmware_has_too_few_buffers_for_eight_lanes)
{
	struct machine *m = machine_boot_card(0, "cx");
	struct hermon_set_port in = {
		to_be32(HERMON_SET_PORT_NEW_MTU | HERMON_SET_PORT_NEW_VLS |
			FIELD_PREP(HERMON_SET_PORT_MTU, 5) | FIELD_PREP(HERMON_SET_PORT_VLS, 8)),
	};

	assert_status(FW(m, SET_PORT, 0, 1, BOX(m, in)), TOO_SMALL);
	SET_FIELD(in.flags, HERMON_SET_PORT_VLS, 4);
	assert_ok(FW(m, SET_PORT, 0, 1, BOX(m, in)));
}

TEST(a_connectx2_clears_intx_in_its_second_bar_and_shows_three_speeds)
{
	struct machine *m = machine_boot_card(0, "cx2");

	uar_write(m, 1, 0, 1);
	assert_false(was_violated(m));
	reg_write(m, 0xf0058, 1);
	expect_violation(m, V_UNKNOWN_REGISTER);
	assert_int_equal(nibble_hi(port_info_of(m, 1).speed_enabled), 7);
}

TEST(a_connectx3_fills_a_new_cq)
{
	struct ring cq;

	cq_create(machine_boot(0), &cq, 2);
	assert_int_equal(cq.slots[0], 0xcc);
	assert_int_equal(cq.slots[4 * cq.stride - 1], 0xcc);
}

struct trace {
	struct card *card;
	FILE *file;
	char *text;
	size_t len;
};

static void stop_tracing(void *arg)
{
	struct trace *trace = arg;

	card_set_trace(trace->card, NULL);
	fclose(trace->file);
	free(trace->text);
}

TEST(the_trace_shows_even_bits_that_no_field_has)
{
	static struct trace trace;
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_UC);
	struct hermon_mpt mpt = mpt_prepare(m, qp.data, 100, HERMON_MPT_LOCAL_READ);
	u64 box = BOX(m, mpt);

	trace.card = m->card;
	trace.file = open_memstream(&trace.text, &trace.len);
	card_set_trace(m->card, trace.file);
	test_defer(stop_tracing, &trace);
	((u8 *)m->inbox)[0x2b] = 0x40;
	((u8 *)m->inbox)[PAGE - 1] = 1;
	assert_ok(FW(m, SW2HW_MPT, 0, be32(mpt.key), box));
	post_send(&qp, WORK(SEND_IMM, .len = 9, .imm = 5));
	trace_mark(trace.file, "here");
	assert_non_null(strstr(trace.text, "0 command SW2HW_MPT/0 number=@0x101 in_param=@"));
	assert_non_null(strstr(trace.text, " flags=0xf0000500 key=@0x101 pd=@0x7 start=@"));
	assert_non_null(strstr(trace.text, " page_shift=0xc +0x28=0x40 +0xffc=0x1\n"));
	assert_non_null(strstr(trace.text, "0 doorbell send uar=@0x83 qpn=@0x48\n"));
	assert_non_null(strstr(trace.text,
			       "0 send UC/0xb op=0xb size=0x2 flags=0xc imm=0x5 sge0.len=0x9 "));
	assert_non_null(strstr(trace.text, "\n- mark here\n"));
}

TEST(an_eq_can_be_disarmed_after_software_has_emptied_and_armed_it)
{
	struct machine *m = machine_boot(0);
	unsigned int *interrupts = &m->interrupts[ASYNC_VECTOR], before;

	card_set_stress(m->card, true);
	for (int tries = 0;; tries++) {
		assert_true(tries < 1000);
		before = *interrupts;
		card_warn(m->card, WARN_ECC);
		expect_event(m, HERMON_EV_ECC);
		eq_ring(&m->events, true);
		if (*interrupts == before)
			break;
	}
	pass_time(NS_PER_MS);
	assert_int_equal(*interrupts, before + 1);
	assert_null(ring_peek(&m->events));

	/* A handler that leaves the empty EQ alone never hears of the next event. */
	card_warn(m->card, WARN_ECC);
	pass_time(NS_PER_S);
	assert_int_equal(*interrupts, before + 1);
	eq_ring(&m->events, true);
	pass_time(NS_PER_MS);
	assert_int_equal(*interrupts, before + 2);
}
