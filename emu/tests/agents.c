// SPDX-License-Identifier: GPL-2.0-only
/* A card's ports, and its subnet and performance management agents. */
#include "rig/probe.h"

#define COUNTERS	0x12
#define COUNTERS_EXT	0x1d

static enum port_state state_of(struct machine *m)
{
	struct port_info info;

	smp(m, MAD_GET, SMP_PORT_INFO, 1, &info);
	return nibble_lo(info.speeds_state);
}

static void expect_port_event(struct machine *m, u8 subtype)
{
	const struct hermon_eqe *eqe = expect_event(m, HERMON_EV_PORT);

	assert_int_equal(eqe->subtype, subtype);
	assert_int_equal(nibble_hi(eqe->port.number), 1);
}

TEST(node_info_and_description)
{
	struct machine *m = machine_boot(0);
	u8 data[SMP_DATA_SIZE];
	u64 guid;

	assert_int_equal(smp(m, MAD_GET, SMP_NODE_INFO, 0, data), MAD_OK);
	guid = load_be(data + 12, 8);
	assert_memory_equal(data, "\x01\x01\x01\x02", 4);
	assert_int_equal(load_be(data + 4, 8), guid + 3);
	assert_int_equal(load_be(data + 20, 8), guid + 1);
	assert_int_equal(load_be(data + 28, 2), 128);
	assert_int_equal(load_be(data + 30, 2), 4103);
	assert_int_equal(load_be(data + 37, 3), 0x02c9);
	assert_ok(FW(m, SET_NODE, 0, 0, BOX(m, "a new name")));
	smp(m, MAD_GET, SMP_NODE_DESC, 0, data);
	assert_string_equal((char *)data, "a new name");
}

TEST(a_port_climbs_one_state_at_a_time)
{
	struct machine *m = machine_boot(0);

	probe_attach(card_port(m->card, 1));
	assert_int_equal(state_of(m), PORT_DOWN);
	assert_int_equal(port_move(m, 1, PORT_ARMED), MAD_BAD_VALUE);
	assert_ok(FW(m, INIT_PORT, 0, 1, 0));
	assert_int_equal(state_of(m), PORT_INIT);
	assert_int_equal(port_move(m, 1, PORT_ACTIVE), MAD_BAD_VALUE);
	assert_null(ring_peek(&m->events));
	port_activate(m, 1);
	assert_int_equal(state_of(m), PORT_ACTIVE);
	expect_port_event(m, HERMON_PORT_EV_ACTIVE);

	link_plug(&card_port(m->card, 1)->link, false);
	expect_port_event(m, HERMON_PORT_EV_DOWN);
	link_plug(&card_port(m->card, 1)->link, true);
	assert_int_equal(state_of(m), PORT_INIT);
	assert_ok(FW(m, CLOSE_PORT, 0, 1, 0));
	assert_int_equal(state_of(m), PORT_DOWN);
}

TEST(what_the_manager_sets_raises_events)
{
	struct machine *m = machine_with_probe();
	__be16 pkeys[32] = { [2] = to_be16(0x8002) };
	const struct hermon_eqe *eqe;

	port_set_lid(m, 1, 33);
	eqe = expect_event(m, HERMON_EV_PORT_MGMT);
	assert_int_equal(eqe->subtype, HERMON_MGMT_EV_PORT_INFO);
	assert_int_equal(be32(eqe->mgmt.changed), HERMON_CHANGED_LID);
	assert_int_equal(be16(eqe->mgmt.lid), 33);
	for (int round = 0; round < 2; round++)
		assert_int_equal(smp(m, MAD_SET, SMP_PKEY_TABLE, 3, pkeys), MAD_OK);
	eqe = expect_event(m, HERMON_EV_PORT_MGMT);
	assert_int_equal(eqe->subtype, HERMON_MGMT_EV_PKEYS);
	assert_int_equal(be32(eqe->mgmt.block), 3);
	assert_int_equal(be32(eqe->mgmt.entries), BIT(2));
	assert_null(ring_peek(&m->events));
}

TEST(bad_mads_get_the_status_that_fits)
{
	static const struct { u8 class, method; u16 attribute, modifier, status; } cases[] = {
		{ MAD_CLASS_SMP, MAD_GET, 0x77, 0, MAD_BAD_ATTRIBUTE },
		{ MAD_CLASS_SMP, MAD_SET, SMP_NODE_INFO, 0, MAD_BAD_ATTRIBUTE },
		{ MAD_CLASS_SMP, 0x33, SMP_NODE_INFO, 0, MAD_BAD_METHOD },
		{ MAD_CLASS_SMP, MAD_GET, SMP_PORT_INFO, 3, MAD_BAD_VALUE },
		{ MAD_CLASS_SMP, MAD_SET, SMP_PKEY_TABLE, 4, MAD_BAD_VALUE },
		{ MAD_CLASS_SMP, MAD_SET, SMP_GUID_INFO, 16, MAD_BAD_VALUE },
		{ MAD_CLASS_SMP, MAD_SET, SMP_VL_ARBITRATION, 0, MAD_BAD_VALUE },
		{ MAD_CLASS_PERF, MAD_GET, 0x77, 0, MAD_BAD_ATTRIBUTE },
		{ 0x21, MAD_GET, 1, 0, MAD_BAD_ATTRIBUTE },
	};
	struct machine *m = machine_boot(0);

	for_each(c, cases) {
		struct mad mad = mad_request(c->class, c->method, c->attribute, c->modifier);

		assert_int_equal(agent_ask(m, &mad), c->status);
	}
}

TEST(an_mkey_guards_the_port_against_the_wire)
{
	struct mad mad = mad_request(MAD_CLASS_SMP, MAD_SET, SMP_PKEY_TABLE, 1);
	struct machine *m = machine_boot(0);
	struct port_info info = port_info_of(m, 1);

	info.mkey = to_be64(42);
	assert_int_equal(smp(m, MAD_SET, SMP_PORT_INFO, 1, &info), MAD_OK);
	assert_status(FW(m, MAD_IFC, 0, 1, BOX(m, mad)), MAD_DROPPED);
	assert_ok(FW(m, MAD_IFC, HERMON_MAD_IFC_NO_MKEY, 1, BOX(m, mad)));
	mad.mkey = to_be64(42);
	assert_int_equal(agent_ask(m, &mad), MAD_OK);
	assert_int_equal(be16(port_info_of(m, 1).mkey_violations), 1);
}

TEST(a_new_capability_traps_through_qp0_until_repressed)
{
	const struct hermon_set_port set = { .cap_mask = to_be32(0x0250486a) };
	struct machine *m = machine_with_probe();
	struct test_qp qp0;
	struct mad trap;

	qp_prepare(m, &qp0, HERMON_ST_MLX);
	qp0.qpn = SPECIAL_QPN;
	probe_connect(&qp0);
	assert_ok(FW(m, SET_PORT, 0, 1, BOX(m, set)));
	assert_int_equal(port_info_of(m, 1).cap_mask, set.cap_mask);
	for (int n = 0; n < 2; n++) {
		post_receive(&qp0, 0, PAGE);
		pass_time(NS_PER_S);
		expect_receive(&qp0, HERMON_RECV_SEND, GRH_SIZE + sizeof(trap));
	}
	memcpy(&trap, qp0.data + GRH_SIZE, sizeof(trap));
	assert_int_equal(trap.method, MAD_TRAP);
	assert_int_equal(load_be(trap.data + 4, 2), 144);
	trap.method = MAD_TRAP_REPRESS;
	assert_ok(FW(m, MAD_IFC, 0, 1, BOX(m, trap)));
	assert_int_equal(loop_step(&test_loop), LOOP_IDLE);
}

static u64 counter(struct machine *m, u16 attribute, u32 offset, u32 bytes, u16 clear)
{
	struct mad mad = mad_request(MAD_CLASS_PERF, clear ? MAD_SET : MAD_GET, attribute, 0);

	mad.perf_data[1] = 1;
	store_be(mad.perf_data + 2, 2, clear);
	assert_int_equal(agent_ask(m, &mad), MAD_OK);
	return load_be(mad.perf_data + offset, bytes);
}

TEST(counters_count_packets_and_words)
{
	const struct hermon_ud_seg ud = ud_seg(PROBE_LID, PROBE_QPN);
	/* LRH, BTH, DETH, payload and ICRC. */
	const u32 words = (8 + 12 + 8 + 100 + 4) / 4;
	struct test_qp qp;
	struct machine *m = qp_with_probe(&qp, HERMON_ST_UD);

	for (int n = 0; n < 3; n++)
		post_send(&qp, WORK(SEND, SEG(ud), .len = 100));
	inject(&qp, HEADERS(.opcode = TRANSPORT_UD | OP_SEND_ONLY), qp.data, 100);
	assert_int_equal(counter(m, COUNTERS, 24, 4, 0), 3 * words);
	assert_int_equal(counter(m, COUNTERS, 28, 4, 0), words);
	assert_int_equal(counter(m, COUNTERS_EXT, 24, 8, 0), 3);
	assert_int_equal(counter(m, COUNTERS_EXT, 48, 8, 0), 1);
	assert_int_equal(counter(m, COUNTERS, 32, 4, BIT(14)), 0);
	assert_int_equal(counter(m, COUNTERS, 36, 4, 0), 1);
	probe_send(HEADERS(.opcode = 0x15), NULL, 0);
	assert_int_equal(counter(m, COUNTERS, 8, 2, 0), 1);
}

TEST(narrow_counters_stop_at_their_top)
{
	struct machine *m = machine_with_probe();

	for (int n = 0; n < 2 * 300; n++) {
		link_plug(&card_port(m->card, 1)->link, n % 2);
		ring_drain(&m->events);
	}
	assert_int_equal(counter(m, COUNTERS, 7, 1, 0), 255);
}
