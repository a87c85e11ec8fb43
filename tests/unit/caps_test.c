// SPDX-License-Identifier: GPL-2.0-only
/* Capability decoding, against mailboxes that a real card's owner has published. */
#include "test.h"

static void fill(void *raw, size_t size, const u32 *dwords, size_t count)
{
	memset(raw, 0, size);
	cpu_to_be32_array(raw, dwords, count);
}

void real_dev_cap(struct hermon_query_dev_cap_out *raw)
{
	static const u32 dwords[] = {
		0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x0e0e0618, 0x60180508, 0x08160718,
		0x16180309, 0x60400823, 0x00000400, 0x00070007, 0x0011381f, 0x00010000, 0x802f0102,
		0x1e00007f, 0x00008000, 0xeeff1f9d, 0xf677fbef, 0x20020009, 0x80090310, 0x003e03f0,
		0x00200200, 0x00000000, 0x0c030000, 0x00094017, 0x40114010, 0x00000100, 0x00000080,
		0xb5fd0000, 0xfd00e0f4, 0x3000ff01, 0x00000000, 0x00200100, 0x00010040, 0x00800080,
		0x00800040, 0x00080040, 0x3d5b8ec2, 0x00008000, 0x5e5ffff7, 0x00100000, 0x00000000,
		0x00000040, 0x000000fe, 0x00000001, 0x00000000, 0x00000000, 0x00000000, 0xc0000039,
	};

	fill(raw, sizeof(*raw), dwords, ARRAY_SIZE(dwords));
}

static void real_fw(struct hermon_query_fw_out *raw)
{
	static const u32 dwords[] = {
		0x06060002, 0x1388002a, 3, 4, [0x24 / 4] = 0xf0058, [0x34 / 4] = 0x1f020, 0x10,
		[0x54 / 4] = 0x78f50,
	};

	fill(raw, sizeof(*raw), dwords, ARRAY_SIZE(dwords));
}

static void blank_caps(struct hermon_caps *caps)
{
	*caps = (struct hermon_caps) {};
}

void real_caps(struct kunit *test, struct hermon_caps *caps)
{
	struct hermon_query_dev_cap_out raw;

	blank_caps(caps);
	real_dev_cap(&raw);
	KUNIT_ASSERT_NULL(test, hermon_decode_dev_cap(caps, &raw, UAR_BAR_SIZE).field);
}

static void expect_refused(struct kunit *test, struct hermon_bad_cap bad, const char *field)
{
	KUNIT_EXPECT_STREQ(test, bad.field ?: "nothing", field);
}

/* The first value that the last decoder has noted. "nothing" stands for none. */
static void expect_noted(struct kunit *test, struct hermon_caps *caps, const char *field)
{
	KUNIT_EXPECT_STREQ(test, caps->num_clamped ? caps->clamped[0].field : "nothing", field);
	caps->num_clamped = 0;
}

static void decodes_dev_cap(struct kunit *test)
{
	static const struct {
		size_t offset;
		u32 value;
	} expected[] = {
#define IS(field, value)	{ offsetof(struct hermon_caps, field), value }
		IS(num_ports, 2), IS(bmme_flags, 0x3d5b8ec2), IS(reserved_lkey, 0x8000),
		IS(rdmarc_entry_size, 32), IS(qpc_entry_size, 256), IS(auxc_entry_size, 1),
		IS(altc_entry_size, 64), IS(eqc_entry_size, 128), IS(cqc_entry_size, 128),
		IS(srqc_entry_size, 128), IS(cmpt_entry_size, 64), IS(mtt_entry_size, 8),
		IS(dmpt_entry_size, 64), IS(max_qps, SZ_16M), IS(max_cqs, SZ_16M),
		IS(max_srqs, SZ_16M), IS(max_mpts, SZ_16M), IS(max_pds, SZ_128K), IS(max_eqs, 512),
		IS(sys_eqs, 1024), IS(reserved_qps, 64), IS(reserved_srqs, 64),
		IS(reserved_cqs, 128), IS(reserved_eqs, 8), IS(reserved_mrws, 256),
		IS(reserved_mtts, 64), IS(reserved_pds, 4), IS(reserved_uars, 2),
		IS(max_cqes, SZ_4M), IS(max_qp_wqes, 16384), IS(max_srq_wqes, 16384),
		IS(max_sq_desc_size, 1008), IS(max_sq_sge, 62), IS(max_rq_desc_size, 512),
		IS(max_rq_sge, 32), IS(min_page_size, 512), IS(uar_mib, 4), IS(max_msg_size, SZ_1G),
		IS(max_lso_size, SZ_128K), IS(max_init_rd, 128), IS(max_resp_rd, 128),
		IS(max_mcgs, SZ_8M), IS(max_qps_per_mcg, 512), IS(max_xrcds, SZ_64K),
		IS(reserved_xrcds, 4), IS(bf_reg_size, 512), IS(bf_regs_per_page, 8),
		IS(ack_delay, 15), IS(timestamps, 1), IS(user_clock, 0), IS(mad_demux, 1),
		IS(cable_event, 1), IS(sw_cq_init, 1), IS(cqe_size, 64), IS(eqe_size, 64),
	};
	struct hermon_caps caps;
	size_t i;

	real_caps(test, &caps);
	expect_noted(test, &caps, "nothing");
	KUNIT_EXPECT_EQ(test, caps.flags, 0xeeff1f9df677fbefULL);
	KUNIT_EXPECT_EQ(test, caps.max_icm_size, BIT_ULL(52));
	for (i = 0; i < ARRAY_SIZE(expected); i++)
		KUNIT_EXPECT_EQ_MSG(test, *(u32 *)((void *)&caps + expected[i].offset),
				    expected[i].value, "row %zu", i);
}

static void names_the_impossible_field(struct kunit *test)
{
	static const struct {
		u8 offset, byte;
		const char *field;
	} cases[] = {
		{ 0x37, 0x00, "num_ports" },		{ 0x37, 0x03, "num_ports" },
		{ 0x82, 0x00, "qpc_entry_size" },	{ 0x83, 0x01, "qpc_entry_size" },
		{ 0x91, 0x10, "mtt_entry_size" },	{ 0x93, 0x20, "dmpt_entry_size" },
		{ 0x4b, 0x0d, "min_page_size" },	{ 0x49, 0x04, "uar_mib" },
	};
	struct hermon_query_dev_cap_out raw;
	struct hermon_caps caps;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		blank_caps(&caps);
		real_dev_cap(&raw);
		((u8 *)&raw)[cases[i].offset] = cases[i].byte;
		expect_refused(test, hermon_decode_dev_cap(&caps, &raw, UAR_BAR_SIZE),
			       cases[i].field);
	}
}

static void clamps_what_mlx4_would_not_refuse(struct kunit *test)
{
	static const struct {
		u8 offset, byte;
		const char *field;
		size_t member;
		u32 value;
	} cases[] = {
#define BECOMES(field, value)	#field, offsetof(struct hermon_caps, field), value
		{ 0x13, 0x1f, BECOMES(max_qps, SZ_16M) },
		{ 0x19, 0xff, BECOMES(max_cqes, SZ_8M) },
		{ 0x1c, 0x00, BECOMES(max_eqes, SZ_128K) },
		{ 0x1d, 0x08, BECOMES(max_mpts, 512) },
		{ 0x4d, 0x1f, BECOMES(bf_reg_size, 4096) },
		{ 0x52, 0x04, BECOMES(max_sq_desc_size, 1008) },
		{ 0x55, 0x40, BECOMES(max_rq_sge, 32) },
		{ 0x55, 0x1f, BECOMES(max_rq_sge, 16) },
		{ 0x47, 0xee, "flags", offsetof(struct hermon_caps, num_ports), 2 },
		{ 0x99, 0x01, "reserved_lkey", offsetof(struct hermon_caps, bmme_flags),
		  0x3d5b8ec2 & ~HERMON_BMME_RESERVED_LKEY },
	};
	struct hermon_query_dev_cap_out raw;
	struct hermon_caps caps;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		blank_caps(&caps);
		real_dev_cap(&raw);
		((u8 *)&raw)[cases[i].offset] = cases[i].byte;
		expect_refused(test, hermon_decode_dev_cap(&caps, &raw, UAR_BAR_SIZE), "nothing");
		expect_noted(test, &caps, cases[i].field);
		KUNIT_EXPECT_EQ(test, *(u32 *)((void *)&caps + cases[i].member), cases[i].value);
	}
}

/* Firmware 2.6: no system EQs, and more BlueFlame registers than fit in a page. */
static void copes_with_old_firmware(struct kunit *test)
{
	struct hermon_query_dev_cap_out raw;
	struct hermon_caps caps;

	blank_caps(&caps);
	real_dev_cap(&raw);
	raw.sys_eqs = 0;
	raw.rsvd_uars = 7 << 4;
	raw.log_max_eqs = 5;
	raw.log_bf_regs_per_page = 8;
	KUNIT_ASSERT_NULL(test, hermon_decode_dev_cap(&caps, &raw, UAR_BAR_SIZE).field);
	KUNIT_EXPECT_EQ(test, caps.first_eq, 28);
	KUNIT_EXPECT_EQ(test, caps.end_eq, 32);
	KUNIT_EXPECT_EQ(test, caps.bf_regs_per_page, 8);

	raw.rsvd_uars = 8 << 4;
	expect_refused(test, hermon_decode_dev_cap(&caps, &raw, UAR_BAR_SIZE), "reserved_eqs");

	raw.log_max_eqs = 9;
	KUNIT_ASSERT_NULL(test, hermon_decode_dev_cap(&caps, &raw, UAR_BAR_SIZE).field);
	KUNIT_EXPECT_EQ(test, caps.end_eq, 128);
}

static void decodes_fw(struct kunit *test)
{
	struct hermon_query_fw_out raw;
	struct hermon_caps caps;

	blank_caps(&caps);
	real_fw(&raw);
	KUNIT_ASSERT_NULL(test, hermon_decode_fw(&caps, &raw).field);
	KUNIT_EXPECT_EQ(test, caps.fw_major, 2);
	KUNIT_EXPECT_EQ(test, caps.fw_minor, 42);
	KUNIT_EXPECT_EQ(test, caps.fw_subminor, 5000);
	KUNIT_EXPECT_EQ(test, caps.fw_pages, 1542);
	KUNIT_EXPECT_EQ(test, caps.max_commands, 16);
	KUNIT_EXPECT_EQ(test, caps.catas_buffer.offset, 0x1f020);
	KUNIT_EXPECT_EQ(test, caps.clock.offset, 0x78f50);

	/* One real card has this register in the doorbell BAR. */
	raw.clr_int_bar = 0x40;
	raw.clr_int_offset = cpu_to_be64(0x1000);
	KUNIT_ASSERT_NULL(test, hermon_decode_fw(&caps, &raw).field);
	KUNIT_EXPECT_EQ(test, caps.clear_int.bar, 2);

	/* The driver does without a register that is out of its reach. */
	raw.clr_int_bar = 0x80;
	raw.clock_bar = 0xc0;
	KUNIT_ASSERT_NULL(test, hermon_decode_fw(&caps, &raw).field);
	expect_noted(test, &caps, "clear_int");
	KUNIT_EXPECT_FALSE(test, caps.clear_int.mapped || caps.clock.mapped);
	KUNIT_EXPECT_TRUE(test, caps.catas_buffer.mapped);
	raw.catas_offset = cpu_to_be64(SZ_1M - 4);
	KUNIT_ASSERT_NULL(test, hermon_decode_fw(&caps, &raw).field);
	expect_noted(test, &caps, "catas_buffer");
	KUNIT_EXPECT_FALSE(test, caps.catas_buffer.mapped);

	raw.cmd_if_rev = cpu_to_be16(4);
	expect_refused(test, hermon_decode_fw(&caps, &raw), "cmd_interface_rev");
}

static void decodes_port_and_function(struct kunit *test)
{
	struct hermon_query_port_out port = {
		.type = 3, .mtu = 5, .log_gids_pkeys = 0x76, .vls = 8,
		.eth_mtu = cpu_to_be16(9900), .log_vlans_macs = 0x77,
	};
	struct hermon_query_func_out func = {
		.rsvd_eqs = cpu_to_be16(28), .max_eqs = cpu_to_be16(156),
	};
	struct hermon_caps caps;

	real_caps(test, &caps);
	hermon_decode_port(&caps, 1, &port);
	KUNIT_EXPECT_TRUE(test, caps.ports[0].supports_ib);
	KUNIT_EXPECT_EQ(test, caps.ports[0].gids, 128);
	KUNIT_EXPECT_EQ(test, caps.ports[0].pkeys, 64);
	port.log_gids_pkeys = 0x78;
	hermon_decode_port(&caps, 1, &port);
	expect_noted(test, &caps, "pkeys");
	KUNIT_EXPECT_EQ(test, caps.ports[0].pkeys, 128);
	/* What an Ethernet port says of InfiniBand does not matter. */
	port.type = 2;
	hermon_decode_port(&caps, 1, &port);
	expect_noted(test, &caps, "nothing");
	KUNIT_EXPECT_FALSE(test, caps.ports[0].supports_ib);
	KUNIT_EXPECT_EQ(test, caps.ports[0].macs, 128);
	port.eth_mtu = 0;
	hermon_decode_port(&caps, 1, &port);
	expect_noted(test, &caps, "eth_mtu");
	KUNIT_EXPECT_EQ(test, caps.ports[0].eth_mtu, 1500);

	KUNIT_ASSERT_NULL(test, hermon_decode_func(&caps, &func).field);
	KUNIT_EXPECT_EQ(test, caps.end_eq - caps.first_eq, 128);
	func.max_eqs = cpu_to_be16(29);
	expect_refused(test, hermon_decode_func(&caps, &func), "reserved_eqs");
}

static void keeps_the_board_id_printable(struct kunit *test)
{
	struct hermon_query_adapter_out raw = { .inta_pin = 63 };
	struct hermon_caps caps = {};

	memcpy(raw.board_id, "1_TM0011\033111\0\0\0009", HERMON_BOARD_ID_LEN);
	hermon_decode_adapter(&caps, &raw);
	expect_noted(test, &caps, "nothing");
	KUNIT_EXPECT_STREQ(test, caps.board_id, "MT_11100111?9");
	raw.inta_pin = 64;
	hermon_decode_adapter(&caps, &raw);
	expect_noted(test, &caps, "inta_pin");
}

static void notices_what_firmware_did_not_take(struct kunit *test)
{
	struct hermon_init_hca *asked = kunit_kzalloc(test, 2 * sizeof(*asked), GFP_KERNEL);
	struct hermon_init_hca *taken = asked + 1;
	struct hermon_caps caps;

	KUNIT_ASSERT_NOT_NULL(test, asked);
	real_caps(test, &caps);
	asked->qpc_base_log = cpu_to_be64(SZ_1G | 18);
	*taken = *asked;
	taken->clock_mhz = cpu_to_be16(427);
	hermon_decode_hca(&caps, asked, taken);
	expect_noted(test, &caps, "nothing");
	KUNIT_EXPECT_EQ(test, caps.core_clock_khz, 427000);

	taken->qpc_base_log = cpu_to_be64(SZ_1G | 17);
	hermon_decode_hca(&caps, asked, taken);
	expect_noted(test, &caps, "qpc_base_log");
	KUNIT_EXPECT_EQ(test, caps.core_clock_khz, 427000);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(decodes_dev_cap),
	KUNIT_CASE(names_the_impossible_field),
	KUNIT_CASE(clamps_what_mlx4_would_not_refuse),
	KUNIT_CASE(copes_with_old_firmware),
	KUNIT_CASE(decodes_fw),
	KUNIT_CASE(decodes_port_and_function),
	KUNIT_CASE(keeps_the_board_id_printable),
	KUNIT_CASE(notices_what_firmware_did_not_take),
	{}
};

static struct kunit_suite suite = { .name = "hermon_caps", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("KUnit tests for ib_hermon");
MODULE_LICENSE("GPL");
HERMON_IMPORT_NS(EXPORTED_FOR_KUNIT_TESTING);
