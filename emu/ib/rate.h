/* SPDX-License-Identifier: GPL-2.0-only */
/* The width and speed of a link: as ibnetdiscover writes them, and as PortInfo has them. */
#ifndef EMU_IB_RATE_H
#define EMU_IB_RATE_H

#include "emu/ib/mad.h"

enum link_speed {
	SPEED_SDR, SPEED_DDR, SPEED_QDR, SPEED_FDR10, SPEED_FDR, SPEED_EDR, SPEED_HDR, SPEED_NDR,
	SPEED_XDR,
};

/* With no lanes, it stands for "whatever the two ends can do". */
struct link_rate {
	u8 lanes;
	enum link_speed speed;
};

/* Accepts a width and a speed, such as "4xFDR", in either case. */
bool rate_parse(const char *text, struct link_rate *rate);
/* The narrower width with the slower speed. */
struct link_rate rate_min(struct link_rate a, struct link_rate b);
/* The bit in PortInfo's LinkWidth fields for that many lanes, or 0 if there is no such width. */
u8 width_bit(unsigned int lanes);
/* Fills in the widths and speeds that a port supports and has enabled. */
void rate_show_supported(struct port_info *info, u8 widths, enum link_speed fastest);
void rate_show_active(struct port_info *info, struct link_rate rate);

#endif
