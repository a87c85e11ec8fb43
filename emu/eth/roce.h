/* SPDX-License-Identifier: GPL-2.0-only */
/* RoCE framing (IBA annexes 16 and 17): Ethernet, a GRH or IP and UDP, and the transport. */
#ifndef EMU_ETH_ROCE_H
#define EMU_ETH_ROCE_H

#include "emu/ib/headers.h"
#include "emu/link/packet.h"

#define ETH_P_ROCE	0x8915

/* As lrh_build(). The ICRC is left to roce_seal(). */
struct packet *roce_build(const struct headers *h, u32 len, u8 **payload);

/* False unless the frame is a whole packet of RoCE v1, or of UDP with a BTH in it. */
bool roce_parse(const struct packet *pkt, struct headers *h);

/* These two take a frame that roce_parse() would accept. */
void roce_seal(struct packet *pkt);
bool roce_icrc_is_good(const struct packet *pkt);

static inline bool gid_is_zero(const u8 *gid)
{
	return !load_be(gid, 8) && !load_be(gid + 8, 8);
}

/* RoCE v2 writes an IPv4 address as ::ffff:a.b.c.d. */
static inline bool gid_is_ipv4(const u8 *gid)
{
	return !load_be(gid, 8) && load_be(gid + 8, 4) == UINT16_MAX;
}

#endif
