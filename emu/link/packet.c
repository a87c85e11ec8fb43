// SPDX-License-Identifier: GPL-2.0-only
/* Packet buffers. */
#include "emu/link/packet.h"

struct packet *packet_alloc(u32 room)
{
	struct packet *pkt = xmalloc(sizeof(*pkt) + room);

	memset(pkt, 0, offsetof(struct packet, data));
	return pkt;
}

struct packet *packet_from_bytes(const u8 *data, u32 len)
{
	struct packet *pkt = packet_alloc(len);

	pkt->len = len;
	memcpy(pkt->data, data, len);
	return pkt;
}
