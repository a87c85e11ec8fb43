// SPDX-License-Identifier: GPL-2.0-only
/* The switch, with the probe as its subnet manager. */
#include "rig/probe.h"

#define UD_SEND		(TRANSPORT_UD | OP_SEND_ONLY)

/* A card on the switch, and a QP with receives posted. */
static void add_card(struct ib_node *sw, unsigned int index, struct test_qp *qp,
		     enum hermon_service service)
{
	qp_prepare(machine_on_switch(sw, index), qp, service);
	if (service == HERMON_ST_MLX)
		qp->qpn = SPECIAL_QPN;
	probe_connect(qp);
	for (int n = 0; n < WQES; n++)
		post_receive(qp, 0, PAGE);
}

static bool reaches(struct test_qp *qp)
{
	inject(qp, HEADERS(.opcode = UD_SEND), NULL, 0);
	return ring_take(&qp->recv_cq);
}

TEST(it_answers_by_directed_route)
{
	struct mad mad = directed_request(MAD_GET, SMP_NODE_INFO, 0, 1);

	switch_with_probe();
	mad.tid = to_be64(99);
	assert_int_equal(agent_ask(THE_SWITCH, &mad), MAD_OK);
	assert_int_equal(be16(mad.status), SMP_DIRECTION);
	assert_int_equal(be64(mad.tid), 99);
	assert_int_equal(mad.data[2], NODE_SWITCH);
	assert_int_equal(mad.data[3], 8);
	assert_int_equal(mad.data[36], PROBE_PORT);
}

TEST(it_relays_directed_routes_both_ways)
{
	struct mad mad = directed_request(MAD_GET, SMP_NODE_INFO, 0, 2);
	struct test_qp qp0;

	add_card(switch_with_probe(), 1, &qp0, HERMON_ST_MLX);
	mad.initial_path[2] = 2;
	probe_send_mad(&mad, LID_PERMISSIVE);
	expect_receive(&qp0, HERMON_RECV_SEND, GRH_SIZE + sizeof(mad));
	memcpy(&mad, qp0.data + GRH_SIZE, sizeof(mad));
	assert_int_equal(mad.hop_ptr, 2);
	assert_int_equal(mad.return_path[1], PROBE_PORT);

	mad.status = to_be16(SMP_DIRECTION);
	probe_send_mad(&mad, LID_PERMISSIVE);
	assert_int_equal(expect_mad().hop_ptr, 1);
}

TEST(broken_routes_are_dropped)
{
	/* Hop pointer, hop count, and the port to leave by. */
	static const u8 cases[][3] = {
		{ 0, 1 }, { 2, 1 }, { 255, 255 }, { 1, 64, PROBE_PORT }, { 1, 2, 0 }, { 1, 2, 7 },
		{ 1, 2, 255 },
	};

	switch_with_probe();
	for_each(c, cases) {
		struct mad mad = directed_request(MAD_GET, SMP_NODE_INFO, 0, (*c)[1]);

		mad.hop_ptr = (*c)[0];
		mad.initial_path[2] = (*c)[2];
		probe_send_mad(&mad, LID_PERMISSIVE);
		assert_null(probe_take());
	}
}

TEST(it_forwards_by_its_table_and_not_before)
{
	u8 table[SMP_DATA_SIZE] = { [CARD_LID] = 2 }, info[SMP_DATA_SIZE] = {};
	struct test_qp qp;

	add_card(switch_with_probe(), 0, &qp, HERMON_ST_UD);
	assert_false(reaches(&qp));
	switch_program();
	assert_true(reaches(&qp));
	smp(THE_SWITCH, MAD_SET, SMP_LINEAR_TABLE, 0, table);
	assert_false(reaches(&qp));
	switch_program();
	smp(THE_SWITCH, MAD_SET, SMP_SWITCH_INFO, 0, info);
	assert_false(reaches(&qp));
}

TEST(data_needs_active_ports)
{
	struct test_qp qp;

	add_card(switch_with_probe(), 0, &qp, HERMON_ST_UD);
	switch_program();
	assert_int_equal(port_move(THE_SWITCH, 1, PORT_DOWN), MAD_OK);
	port_activate(qp.m, 1);
	assert_false(reaches(&qp));
	port_activate(THE_SWITCH, 1);
	assert_true(reaches(&qp));
}

TEST(multicast_goes_to_the_masked_ports_but_not_back)
{
	__be16 masks[32] = { [1] = to_be16(BIT(2) | BIT(PROBE_PORT)) };
	struct ib_node *sw = switch_with_probe();
	const u64 *left_out = card_port(machine_on_switch(sw, 0)->card, 1)->counters;
	const u64 *member = card_port(machine_on_switch(sw, 1)->card, 1)->counters;

	assert_int_equal(smp(THE_SWITCH, MAD_SET, SMP_MULTICAST_TABLE, 0, masks), MAD_OK);
	for (u16 group = 0; group < 3; group++)
		probe_send(HEADERS(.opcode = UD_SEND, .dlid = LID_MULTICAST + group), NULL, 0);
	probe_send(HEADERS(.opcode = UD_SEND, .dlid = LID_PERMISSIVE - 1), NULL, 0);
	assert_int_equal(left_out[CTR_RCV_MULTICAST], 0);
	assert_int_equal(member[CTR_RCV_MULTICAST], 1);
	assert_null(probe_take());
}

TEST(its_agents_answer_at_its_lid)
{
	struct mad mad = mad_request(MAD_CLASS_PERF, MAD_GET, 0x12, 0);
	u8 data[SMP_DATA_SIZE];

	switch_with_probe();
	switch_program();
	probe_send(HEADERS(.opcode = UD_SEND, .dlid = 777), NULL, 0);
	mad.perf_data[1] = PROBE_PORT;
	assert_int_equal(agent_ask(THE_SWITCH, &mad), MAD_OK);
	assert_int_equal(load_be(mad.perf_data + 12, 2), 1);
	assert_int_equal(smp(THE_SWITCH, MAD_GET, SMP_LINEAR_TABLE, 768, data), MAD_BAD_VALUE);
	assert_int_equal(smp(THE_SWITCH, MAD_GET, SMP_MULTICAST_TABLE, 511, data), MAD_BAD_VALUE);
}

TEST(a_pulled_cable_raises_a_trap)
{
	struct ib_node *sw = switch_with_probe();
	struct machine *m = machine_on_switch(sw, 0);
	u8 info[SMP_DATA_SIZE] = { [7] = PROBE_LID, [11] = BIT(2) };
	struct mad trap;

	switch_program();
	smp(THE_SWITCH, MAD_SET, SMP_SWITCH_INFO, 0, info);
	assert_int_equal(info[11], 0);
	link_plug(&card_port(m->card, 1)->link, false);
	pass_time(10 * NS_PER_MS);
	trap = expect_mad();
	assert_int_equal(trap.method, MAD_TRAP);
	assert_int_equal(load_be(trap.data + 4, 2), 128);
	smp(THE_SWITCH, MAD_GET, SMP_SWITCH_INFO, 0, info);
	assert_int_equal(info[11], BIT(2));
}

/* A bit for each of 64 packets that arrives. */
static u64 survivors(struct test_qp *qp, u64 seed)
{
	u64 bits = 0;

	subnet_seed(&test_subnet, seed);
	for (int n = 0; n < 64; n++) {
		post_receive(qp, 0, PAGE);
		bits = bits << 1 | reaches(qp);
	}
	return bits;
}

TEST(the_seed_decides_the_losses_and_smps_are_spared)
{
	struct ib_node *sw = switch_with_probe();
	struct test_qp qp;
	u64 first;

	add_card(sw, 0, &qp, HERMON_ST_UD);
	switch_program();
	test_fabric.fault_rates.drop = 500000;
	first = survivors(&qp, 1);
	assert_in_range(__builtin_popcountll(first), 16, 48);
	assert_int_equal(survivors(&qp, 1), first);
	assert_int_not_equal(survivors(&qp, 2), first);
	test_fabric.fault_rates.drop = 1000000;
	assert_int_equal(be16(port_info_of(THE_SWITCH, 0).lid), SWITCH_LID);
}

TEST(traffic_to_one_card_does_not_shift_the_losses_of_another)
{
	struct ib_node *sw = switch_with_probe();
	struct test_qp qp, neighbour;
	u64 alone, in_company = 0;

	add_card(sw, 0, &qp, HERMON_ST_UD);
	add_card(sw, 1, &neighbour, HERMON_ST_UD);
	switch_program();
	test_fabric.fault_rates.drop = 500000;
	alone = survivors(&qp, 1);

	subnet_seed(&test_subnet, 1);
	for (int n = 0; n < 64; n++) {
		inject(&neighbour, HEADERS(.opcode = UD_SEND, .dlid = CARD_LID + 1), NULL, 0);
		post_receive(&qp, 0, PAGE);
		in_company = in_company << 1 | reaches(&qp);
	}
	assert_non_null(ring_take(&neighbour.recv_cq));
	assert_int_equal(in_company, alone);
}
