/* SPDX-License-Identifier: GPL-2.0-only */
/* A packet as a cable carries it: bytes of any protocol. */
#ifndef EMU_LINK_PACKET_H
#define EMU_LINK_PACKET_H

#include "emu/base/loop.h"

struct link_port;

/**
 * struct packet - one packet, from the moment it is built until its receiver frees it
 * @to: the port that will receive it
 * @looped: it was looped back, and has never been on a cable
 * @damaged: it counts as having a bad CRC
 * @switches: how many switches have forwarded it
 * @flood: the same number in all copies of one multicast packet; 0 until a switch copies it
 * @delay: runs while the "delay" fault holds it back
 * @len: bytes in @data. Links never corrupt a packet, so its CRCs stay zero.
 * @link: in the fabric's list of packets in flight
 * @data: the packet, from its first link-layer header on
 */
struct packet {
	struct link_port *to;
	bool looped;
	bool damaged;
	u8 switches;
	u32 flood;
	struct timer delay;
	u32 len;

	STAILQ_ENTRY(packet) link;
	u8 data[];
};

/* Release the result of either function with free(). */
struct packet *packet_alloc(u32 room);
struct packet *packet_from_bytes(const u8 *data, u32 len);

#endif
