// SPDX-License-Identifier: GPL-2.0-only
/* The width and speed of a link: as ibnetdiscover writes them, and as PortInfo has them. */
#include <ctype.h>

#include "emu/ib/mad.h"
#include "emu/ib/rate.h"

/*
 * Each speed's bit in LinkSpeed, LinkSpeedExt and LinkSpeedExt2, and the bits of CapabilityMask2
 * that announce it. Only the vendor's ExtendedPortInfo tells FDR10 from QDR.
 */
static const struct speed {
	const char *name;
	u8 plain, extended, extended2;
	u16 cap_mask2;
} speeds[] = {
	[SPEED_SDR]	= { "SDR", 1 },
	[SPEED_DDR]	= { "DDR", 2 },
	[SPEED_QDR]	= { "QDR", 4 },
	[SPEED_FDR10]	= { "FDR10", 4 },
	[SPEED_FDR]	= { "FDR", 4, 1 },
	[SPEED_EDR]	= { "EDR", 4, 2 },
	[SPEED_HDR]	= { "HDR", 4, 4, 0, PORT_CAP2_HDR },
	[SPEED_NDR]	= { "NDR", 4, 8, 0, PORT_CAP2_NDR },
	[SPEED_XDR]	= { "XDR", 4, 0, 1, PORT_CAP2_XDR | PORT_CAP2_EXT_SPEEDS2 },
};

u8 width_bit(unsigned int lanes)
{
	static const u8 bits[] = { [1] = BIT(0), [4] = BIT(1), [8] = BIT(2), [12] = BIT(3),
				   [2] = BIT(4) };

	return lanes < ARRAY_SIZE(bits) ? bits[lanes] : 0;
}

bool rate_parse(const char *text, struct link_rate *rate)
{
	char *x;
	unsigned long lanes = strtoul(text, &x, 10);

	if (lanes > UINT8_MAX || !width_bit(lanes) || tolower((unsigned char)*x) != 'x')
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++) {
		if (!strcasecmp(x + 1, speeds[i].name)) {
			*rate = (struct link_rate) { lanes, i };
			return true;
		}
	}
	return false;
}

struct link_rate rate_min(struct link_rate a, struct link_rate b)
{
	if (!a.lanes || !b.lanes)
		return a.lanes ? a : b;
	return (struct link_rate) { MIN(a.lanes, b.lanes), MIN(a.speed, b.speed) };
}

void rate_show_supported(struct port_info *info, u8 widths, enum link_speed fastest)
{
	struct speed all = { .cap_mask2 = widths & width_bit(2) ? PORT_CAP2_WIDTH_2X : 0 };

	for (const struct speed *speed = speeds; speed <= &speeds[fastest]; speed++) {
		all.plain |= speed->plain;
		all.extended |= speed->extended;
		all.extended2 |= speed->extended2;
		all.cap_mask2 |= speed->cap_mask2;
	}
	info->width_supported = widths;
	info->width_enabled = widths;
	set_nibble_hi(&info->speeds_state, all.plain);
	set_nibble_lo(&info->speed_enabled, all.plain);
	set_nibble_lo(&info->ext_speed_supported, all.extended);
	info->ext_enabled = all.extended;
	info->ext_speeds2 = FIELD_PREP(PORT_EXT2_SUPPORTED, all.extended2) |
			    FIELD_PREP(PORT_EXT2_ENABLED, all.extended2);
	info->cap_mask2 = to_be16(all.cap_mask2);
	if (all.cap_mask2)
		info->cap_mask |= to_be32(PORT_CAP_MASK2);
}

void rate_show_active(struct port_info *info, struct link_rate rate)
{
	const struct speed *speed = &speeds[rate.speed];

	info->width_active = width_bit(rate.lanes);
	set_nibble_hi(&info->speed_enabled, speed->plain);
	set_nibble_hi(&info->ext_speed_supported, speed->extended);
	info->ext_speeds2 = (info->ext_speeds2 & ~PORT_EXT2_ACTIVE) |
			    FIELD_PREP(PORT_EXT2_ACTIVE, speed->extended2);
}
