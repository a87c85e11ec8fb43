/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The offloads of IPoIB and Ethernet. Each function takes the type from the link layer's header,
 * and the bytes that follow that header.
 */
#ifndef EMU_CARD_TRANSPORT_OFFLOAD_H
#define EMU_CARD_TRANSPORT_OFFLOAD_H

#include "emu/base/util.h"

/* A WQE's packets are all built at once, so limit them. TCP's smallest MSS stays below this. */
#define MAX_LSO_PACKETS	8192

/* Fills in the IPv4 header checksum if @l3 is set, and the TCP or UDP checksum if @l4 is. */
void offload_checksum(u16 type, u8 *bytes, u32 len, bool l3, bool l4);
/* Adjusts a copy of an LSO WQE's headers for segment number @index. False unless it is TCP. */
bool offload_segment(u16 type, u8 *bytes, u32 header_len, u32 len, u32 index, u32 mss, bool last);
/*
 * Checks the checksums, and returns the IP status word for the receive CQE. @l4_sum receives the
 * sum over a TCP or UDP payload and its pseudo-header, which is all ones if that is right, or 0.
 */
u32 offload_verify(u16 type, const u8 *bytes, u32 len, u16 *l4_sum);

#endif
