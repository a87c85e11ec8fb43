// SPDX-License-Identifier: GPL-2.0-only
/*
 * Values that owners of real cards have published. Documentation/emulator.rst
 * names the sources, and the few values that had to be pieced together.
 */
#include "emu/card/model/model.h"
#include "emu/ib/port.h"
#include "hw/eth.h"

#define COMMON_CONFIG(id, class, subsystem)					\
	[0x00 / 4] = id, 0x00100000, class,					\
	[0x10 / 4] = 0x00000004, 0x00000000, 0x0000000c,			\
	[0x2c / 4] = subsystem, 0x00000000, 0x00000040, 0x00000000, 0x000001ff,	\
	[0x40 / 4] = 0x00034801,						\
	[0x48 / 4] = 0x00009c03,						\
	[0x84 / 4] = 0x0000001f,						\
	[0xa0 / 4] = 0x0007c000, 0x0007d000, 0x008a0005

/* PCIe 2, 256 vectors, and no function-level reset. */
#define OLDER_CONFIG(device, revision) {					\
	COMMON_CONFIG((device) << 16 | 0x15b3, 0x0c060000 | (revision), 0x002215b3), \
	[0x60 / 4] = 0x00020010, 0x00008e01, 0x00002000, 0x0803f482, 0x00820000, \
	[0x90 / 4] = 0x00000002,						\
	[0x9c / 4] = 0x00ff6011,						\
}

#define CX3_CONFIG(class, subsystem) {					\
	COMMON_CONFIG(0x100315b3, class, subsystem),			\
	[0x60 / 4] = 0x00020010, 0x11d08e01, 0x00002000, 0x0843f483,	\
	[0x70 / 4] = 0x10830000,					\
	[0x8c / 4] = 0x0000000e, 0x001e0003,				\
	[0x9c / 4] = 0x007f6011,					\
}

#define CX3_FIRMWARE							\
	.query_fw = {							\
		0x06060002, 0x01f4000b, 0x00000003, 0x00000004,		\
		0x00000000, 0x00000000, 0x00000000, 0x00000000,		\
		0x00000000, 0x000f0058, 0x00000000, 0x00000000,		\
		0x00000000, 0x0001f020, 0x00000010, 0x00000000,		\
		0x00000000, 0x00000800, 0x40000000, 0x00000000,		\
	},								\
	.dev_cap = {							\
		0x00000000, 0x00000000, 0x00000000, 0x00000000,		\
		0x0e0e0618, 0x60180508, 0x08160718, 0x16180305,		\
		0x50400823, 0x00000000, 0x00070007, 0x0011081f,		\
		0x00010000, 0x000f0102, 0x1e00007f, 0x00000000,		\
		0x68010705, 0x423693df, 0x70020009, 0x80090310,		\
		0x003e03f0, 0x00200200, 0x00000000, 0x00000000,		\
		0x00094017, 0x40114010, 0x00000100, 0x00000000,		\
		0x00000000, 0x000080f4, 0x00000000, 0x00000000,		\
		0x00200100, 0x00010040, 0x00800080, 0x00800040,		\
		0x00080040, 0x00104cc0, 0x00008000, 0x00000000,		\
		0x00100000, 0x00000000, 0x00000000, 0x00000000,		\
	}

#define MODE(name)		BIT(HERMON_LINK_##name)
#define ETHERNET_PORT		{ 0x020526ac, 0x00000377, 0x00007708 }
#define INFINIBAND_PORT		{ 0x010526ac, 0x00000377, 0x00007708 }

const struct card_model card_models[] = {
	{
		.name = "cx3pro",
		.description = "MT4103 ConnectX-3 Pro",
		.board_id = "MT_1090111019",
		.config = {
			COMMON_CONFIG(0x100715b3, 0x02070000, 0x000315b3),
			[0x44 / 4] = 0x00000008,
			[0x4c / 4] = 0x78000000,
			[0x58 / 4] = 0x000f0014, 0x000001f7,
			[0x60 / 4] = 0x0002c010, 0x11d08e02, 0x00002000, 0x0843f483,
			[0x70 / 4] = 0x10830000,
			[0x8c / 4] = 0x0000000e, 0x001e0003,
			[0x9c / 4] = 0x007f6011,
			[0xc0 / 4] = 0x00180009, 0x00000000, 0x00000001,
		},
		.uar_bar_size = 8 << 20,
		.query_fw = {
			0x06060002, 0x1388002a, 0x00000003, 0x00000004,
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
			0x00000000, 0x000f0058, 0x00000000, 0x00000000,
			0x00000000, 0x0001f020, 0x00000010, 0x00000000,
			0x00000000, 0x00000800, 0x40000000, 0x00000000,
			0x00000000, 0x00078f50, 0x00000000, 0x00000000,
		},
		.dev_cap = {
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
			0x0e0e0618, 0x60180508, 0x08160718, 0x16180309,
			0x60400823, 0x00000400, 0x00070007, 0x0011381f,
			0x00010000, 0x802f0102, 0x1e00007f, 0x00008000,
			0xeeff1f9d, 0xf677fbef, 0x20020009, 0x80090310,
			0x003e03f0, 0x00200200, 0x00000000, 0x0c030000,
			0x00094017, 0x40114010, 0x00000100, 0x00000080,
			0xb5fd0000, 0xfd00e0f4, 0x3000ff01, 0x00000000,
			0x00200100, 0x00010040, 0x00800080, 0x00800040,
			0x00080040, 0x3d5b8ec2, 0x00008000, 0x5e5ffff7,
			0x00100000, 0x00000000, 0x00000040, 0x000000fe,
			0x00000001, 0x00000000, 0x00000000, 0x00000000,
			0xc0000039, 0x00000000, 0x00081849, 0x04000fa0,
			0xc0284200, 0xc0000000, 0x803240fa, 0x00000000,
			0x00000000, 0x00001000, 0x00000000, 0x00000000,
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
		},
		.query_port = { INFINIBAND_PORT, INFINIBAND_PORT },
		.func_max_eqs = 156,
		.func_rsvd_eqs = 28,
		.func_rsvd_uars = 7,
		.clock_mhz = 427,
		.inta_pin = 63,
		.extra_aux_pages = 33,
		.port_cap_mask = 0x02504868,
		.speed = SPEED_FDR,
		.link_modes = MODE(1000_KX) | MODE(10G_KR) | MODE(40G_CR4) | MODE(56G_CR4),
		.vls_at_largest_mtu = 8,
		.cq_filler = 0xcc,
		.has_aer = true,
		.repeats_bases = true,
		.delays = { 750, 2660, 29, 1300, 500 },
	},
	{
		.name = "cx",
		.description = "MT26418 ConnectX",
		.board_id = "MT_0A50110002",
		.config = OLDER_CONFIG(0x6732, 0xa0),
		.uar_bar_size = 8 << 20,
		.query_fw = {
			0x06060002, 0x03320006, 0x00000003, 0x00000004,
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
			0x00000000, 0x000f0058, 0x00000000, 0x00000000,
			0x00000000, 0x0001f020, 0x00000010, 0x00000000,
		},
		.dev_cap = {
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
			0x0e0e0618, 0x60180508, 0x08160718, 0x16180209,
			0x40400423, 0x00000000, 0x00070007, 0x0011001f,
			0x00010000, 0x000f0102, 0x1e00007f, 0x00000000,
			0x00000000, 0x423683df, 0x10020009, 0x80090810,
			0x003e03f0, 0x00200200, 0x00000000, 0x00000000,
			0x00094017, 0x40174010, 0x00000000, 0x00000000,
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
			0x00200100, 0x00010040, 0x00800080, 0x00800040,
			0x00080040, 0x00000cc0, 0x00000500, 0x00000000,
			0x00100000, 0x00000000, 0x00000000, 0x00000000,
		},
		.query_port = { INFINIBAND_PORT, INFINIBAND_PORT },
		.inta_pin = 63,
		.extra_aux_pages = 9,
		.port_cap_mask = 0x02500868,
		.speed = SPEED_DDR,
		.link_modes = MODE(10G_CX4),
		.vls_at_largest_mtu = 4,
		.delays = { 1, 620, 21, 1100, 240 },
	},
	{
		.name = "cx2",
		.description = "MT26428 ConnectX-2",
		.board_id = "MT_0D90110009",
		.config = OLDER_CONFIG(0x673c, 0xb0),
		.uar_bar_size = 8 << 20,
		.query_fw = {
			0x06060002, 0x00000008, 0x00000003, 0x00000004,
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
			0x00000000, 0x00001000, 0x40000000, 0x00000000,
			0x00000000, 0x0001f020, 0x00000010, 0x00000000,
			0x00000000, 0x00000800, 0x40000000, 0x00000000,
		},
		.dev_cap = {
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
			0x0e0e0618, 0x60180508, 0x08160718, 0x16180309,
			0x40400423, 0x00000000, 0x00070007, 0x0011081f,
			0x00010000, 0x000f0102, 0x1e00007f, 0x00000000,
			0x00010721, 0x423693df, 0x20020009, 0x80090310,
			0x003e03f0, 0x00200200, 0x00000000, 0x00000000,
			0x00094017, 0x40174010, 0x00000100, 0x00000000,
			0x00000000, 0x00000000, 0x00000000, 0x00000000,
			0x00200100, 0x00010040, 0x00800080, 0x00800040,
			0x00080040, 0x00000cc0, 0x00000500, 0x00000000,
			0x00100000, 0x00000000, 0x00000000, 0x00000000,
		},
		.query_port = { INFINIBAND_PORT, INFINIBAND_PORT },
		.inta_pin = 63,
		.extra_aux_pages = 21,
		.port_cap_mask = 0x02500868,
		.speed = SPEED_QDR,
		.link_modes = MODE(10G_CR),
		.vls_at_largest_mtu = 4,
		.many_speeds_when_down = true,
		.delays = { 750, 700, 28, 1300, 500 },
	},
	{
		.name = "cx3",
		.description = "MT4099 ConnectX-3",
		.board_id = "MT_1090120019",
		.config = CX3_CONFIG(0x02070000, 0x005015b3),
		.uar_bar_size = 8 << 20,
		CX3_FIRMWARE,
		.query_port = { INFINIBAND_PORT, INFINIBAND_PORT },
		.inta_pin = 63,
		.extra_aux_pages = 22,
		.port_cap_mask = 0x02504868,
		.speed = SPEED_FDR10,
		.link_modes = MODE(40G_CR4),
		.vls_at_largest_mtu = 8,
		.cq_filler = 0xcc,
		.has_aer = true,
		.delays = { 750, 2660, 29, 1300, 500 },
	},
	{
		.name = "cx3en",
		.description = "MT4099 ConnectX-3 EN",
		.board_id = "MT_1080120023",
		.config = CX3_CONFIG(0x02000000, 0x004915b3),
		.uar_bar_size = 8 << 20,
		CX3_FIRMWARE,
		.query_port = { ETHERNET_PORT, ETHERNET_PORT },
		.inta_pin = 63,
		.extra_aux_pages = 22,
		.port_cap_mask = 0x02504868,
		.speed = SPEED_QDR,
		.link_modes = MODE(10G_CR),
		.has_sfp_cages = true,
		.vls_at_largest_mtu = 8,
		.cq_filler = 0xcc,
		.has_aer = true,
		.delays = { 750, 2660, 29, 1300, 500 },
	},
	{}
};

const struct card_model *card_model_find(const char *name)
{
	for (const struct card_model *model = card_models; model->name; model++)
		if (!strcmp(model->name, name))
			return model;
	return NULL;
}
