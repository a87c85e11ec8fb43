// SPDX-License-Identifier: GPL-2.0-only
/* Several switches, adapters without a guest, and the faults that monitoring must see. */
#include "emu/ib/hostless.h"
#include "emu/ib/pma.h"
#include "rig/probe.h"

#define UD_SEND		(TRANSPORT_UD | OP_SEND_ONLY)
#define LOOPED_LID	40

enum { NEAR, FAR, ADAPTER };

/* The probe is on port 3 of the near switch. Three cables join the switches. */
static const char two_switches[] =
	"Switch 8 \"near\" # \"near\" base port 0 lid 5\n"
	"[1] \"far\"[1]\n[2] \"far\"[2]\n[4] \"far\"[4]\n"
	"Switch 8 \"far\" # \"far\" base port 0 lid 6\n"
	"[5] \"adapter\"[1] # 4xEDR\n"
	"Ca 1 \"adapter\"\n[1] \"far\"[5] # lid 7\n";

static struct ib_port *port_of(unsigned int node, unsigned int number)
{
	return &test_subnet.nodes[node]->ports[number];
}

static void set_attribute(unsigned int node, u16 attribute, const void *data)
{
	struct mad mad = directed_request(MAD_SET, attribute, 0, 1 + node);

	mad.initial_path[2] = 1;
	memcpy(mad.data, data, SMP_DATA_SIZE);
	assert_int_equal(agent_ask(THE_SWITCH, &mad), MAD_OK);
}

static void build(void)
{
	static const u8 info[SMP_DATA_SIZE] = { [7] = LOOPED_LID }, tables[][SMP_DATA_SIZE] = {
		[NEAR] = { [6] = 1, [7] = 1, [PROBE_LID] = PROBE_PORT, [LOOPED_LID] = 1 },
		[FAR] = { [5] = 1, [7] = 5, [PROBE_LID] = 1, [LOOPED_LID] = 2 },
	};

	subnet_with_probe(two_switches, NEAR, PROBE_PORT);
	for (unsigned int node = NEAR; node <= ADAPTER; node++)
		for (unsigned int n = 1; n <= test_subnet.nodes[node]->num_ports; n++)
			if (port_of(node, n)->link.up)
				port_set_state(port_of(node, n), PORT_ACTIVE);
	for (unsigned int node = NEAR; node <= FAR; node++) {
		set_attribute(node, SMP_SWITCH_INFO, info);
		set_attribute(node, SMP_LINEAR_TABLE, tables[node]);
	}
}

TEST(a_route_may_begin_and_end_by_lid)
{
	static const struct {
		u16 first_lid, last_lid;
		u8 hops, path[3];
		const char *answer;
	} cases[] = {
		{ LID_PERMISSIVE, LID_PERMISSIVE, 3, { 1, 2, 5 }, "adapter" },
		{ 6, LID_PERMISSIVE, 1, { 5 }, "adapter" },
		{ 6, LID_PERMISSIVE, 1, { 4 }, "near" },
		{ 6, LID_PERMISSIVE, 0, {}, "far" },
		{ LID_PERMISSIVE, 7, 1, { 1 }, "adapter" },
		{ 6, 7, 1, { 2 }, "adapter" },
	};

	build();
	for_each(c, cases) {
		struct mad mad = directed_request(MAD_GET, SMP_NODE_DESC, 0, c->hops);
		bool by_lid = c->first_lid != LID_PERMISSIVE;

		memcpy(mad.initial_path + 1, c->path, sizeof(c->path));
		mad.hop_ptr = !by_lid;
		mad.dr_slid = to_be16(by_lid ? PROBE_LID : LID_PERMISSIVE);
		mad.dr_dlid = to_be16(c->last_lid);
		probe_send_mad(&mad, c->first_lid);
		mad = expect_mad();
		assert_string_equal((char *)mad.data, c->answer);
		assert_int_equal(mad.hop_ptr, !by_lid);
	}
}

TEST(an_adapter_relays_nothing)
{
	struct mad mad = directed_request(MAD_GET, SMP_NODE_DESC, 0, 4);

	build();
	memcpy(mad.initial_path + 1, (u8[]) { 1, 1, 5, 1 }, 4);
	probe_send_mad(&mad, LID_PERMISSIVE);
	assert_int_equal(port_of(ADAPTER, 1)->counters[CTR_RCV_PACKETS], 1);
	assert_null(probe_take());
}

TEST(loops_in_the_tables_end)
{
	__be16 masks[32] = { to_be16(GENMASK(5, 1)) };

	build();
	probe_send(HEADERS(.opcode = UD_SEND, .dlid = LOOPED_LID), NULL, 0);
	assert_int_equal(port_of(FAR, 1)->counters[CTR_RELAY_ERRORS], 1);

	set_attribute(NEAR, SMP_MULTICAST_TABLE, masks);
	set_attribute(FAR, SMP_MULTICAST_TABLE, masks);
	for (int n = 0; n < 3; n++)
		probe_queue(HEADERS(.opcode = UD_SEND, .dlid = LID_MULTICAST), NULL, 0);
	settle();
	assert_int_equal(port_of(ADAPTER, 1)->counters[CTR_RCV_MULTICAST], 3);
}

TEST(a_degraded_link_shows_at_both_ends_until_the_limit_is_lifted)
{
	const struct port_info *info;

	build();
	info = &port_of(ADAPTER, 1)->info;
	port_degrade(port_of(FAR, 5), (struct link_rate) { 2, SPEED_DDR });
	assert_int_equal(info->width_active, width_bit(1));
	assert_int_equal(nibble_hi(info->speed_enabled), 2);
	assert_int_equal(nibble_hi(info->ext_speed_supported), 0);
	port_degrade(port_of(ADAPTER, 1), (struct link_rate) {});
	assert_int_equal(info->width_active, width_bit(4));
	assert_int_equal(nibble_hi(info->ext_speed_supported), 2);
}

TEST(flapping_ends_with_the_cable_in)
{
	build();
	port_flap(port_of(FAR, 5), 10 * NS_PER_MS);
	for (int n = 0; n < 4; n++)
		pass_time(10 * NS_PER_MS);
	assert_int_equal(port_of(ADAPTER, 1)->counters[CTR_LINK_DOWNED], 3);
	port_flap(port_of(FAR, 5), 0);
	pass_time(NS_PER_S);
	assert_true(port_of(ADAPTER, 1)->link.up);
}

static struct mad counters_of_adapter(u8 method, u16 select)
{
	struct mad mad = mad_request(MAD_CLASS_PERF, method, 0x12, 0);

	store_be(mad.perf_data + 2, 2, select);
	probe_send_mad(&mad, 7);
	return expect_mad();
}

TEST(counters_ramp_saturate_and_are_cleared)
{
	struct ib_port *port;
	struct mad mad;

	build();
	port = port_of(ADAPTER, 1);
	pma_set_counter(port, pma_find_counter("symbolerrorcounter"), 100);
	pma_set_counter(port, CTR_LINK_INTEGRITY, 3);
	pma_ramp_counter(port, CTR_SYMBOL_ERRORS, 3);
	pma_ramp_counter(port, CTR_BUFFER_OVERRUNS, UINT64_MAX);
	/* Looking often must lose no fractions. */
	for (int n = 0; n < 20; n++) {
		pass_time(NS_PER_S / 10);
		mad = counters_of_adapter(MAD_GET, 0);
	}
	assert_int_equal(load_be(mad.perf_data + 4, 2), 106);
	assert_int_equal(mad.perf_data[19], 0x3f);
	mad = counters_of_adapter(MAD_SET, BIT(0) | BIT(9));
	assert_int_equal(load_be(mad.perf_data + 4, 2), 0);
	assert_int_equal(mad.perf_data[19], 0x0f);
}

TEST(a_switch_that_was_off_has_forgotten_its_tables)
{
	struct mad mad = mad_request(MAD_CLASS_SMP, MAD_GET, SMP_NODE_DESC, 0);

	build();
	probe_send_mad(&mad, 7);
	expect_mad();
	hostless_power(test_subnet.nodes[FAR], false);
	assert_false(port_of(NEAR, 1)->link.up);
	hostless_power(test_subnet.nodes[FAR], true);
	assert_int_equal(port_state(port_of(NEAR, 1)), PORT_INIT);
	probe_send_mad(&mad, 7);
	assert_null(probe_take());
}
