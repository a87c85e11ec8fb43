/* SPDX-License-Identifier: GPL-2.0-only */
/* IP packets. Each function takes the bytes that follow the link layer's header. */
#ifndef EMU_ETH_IP_H
#define EMU_ETH_IP_H

#include "emu/base/util.h"

#define IPV4_HEADER	20
#define IPV6_HEADER	40
#define TCP_HEADER	20
#define UDP_HEADER	8

/**
 * struct ip_packet - the layout of an IP packet
 * @v6: it is IPv6, and not IPv4
 * @fragment: it is a fragment of an IPv4 packet
 * @protocol: of its payload. IPv6 extension headers are not skipped.
 * @addresses: the offset of the source address, which the destination follows
 * @addresses_len: the length of both
 * @header_len: the length of the IP header
 * @payload_len: the length of the rest, by that header
 * @l4: the offset of a whole TCP or UDP header; 0 for fragments and other protocols
 */
struct ip_packet {
	bool v6, fragment;
	u8 protocol;
	u32 addresses, addresses_len;
	u32 header_len, payload_len;
	u32 l4;
};

/* False unless the bytes are a whole IP packet. */
bool ip_dissect(u16 type, const u8 *bytes, u32 len, struct ip_packet *ip);

/* Adds @len bytes to the ones' complement sum @total. */
u16 ip_sum(const u8 *data, u32 len, u32 total);

#endif
