/* SPDX-License-Identifier: GPL-2.0-only */
/* InfiniBand framing: packets that begin with a local route header. */
#ifndef EMU_IB_LRH_H
#define EMU_IB_LRH_H

#include "emu/ib/headers.h"
#include "emu/ib/mad.h"
#include "emu/link/packet.h"

#define LRH_SIZE		8
#define VL_MANAGEMENT		15
#define LID_MULTICAST		0xc000
#define LID_PERMISSIVE		0xffff

#define MAX_PACKET_SIZE	(MAX_HEADERS + MAX_MTU + ICRC_SIZE)

/**
 * lrh_build() - build a packet, apart from its payload
 * @h: the packet's headers
 * @len: bytes of payload, at most MAX_MTU
 * @payload: returns where the caller must put the payload
 *
 * Return: the packet, to be sent or freed.
 */
struct packet *lrh_build(const struct headers *h, u32 len, u8 **payload);

/* Builds the UD packet in which an agent sends @mad to QP @qpn, in the default partition. */
struct packet *lrh_build_mad(const struct mad *mad, u16 slid, u16 dlid, u32 qpn);

/* Fills in all of @h, whose pointers then point into @pkt. False if the packet is malformed. */
bool lrh_parse(const struct packet *pkt, struct headers *h);

static inline u8 packet_vl(const struct packet *pkt) { return pkt->data[0] >> 4; }
static inline u16 packet_dlid(const struct packet *pkt) { return load_be(pkt->data + 2, 2); }

static inline bool lid_is_multicast(u16 lid)
{
	return lid >= LID_MULTICAST && lid != LID_PERMISSIVE;
}

#endif
