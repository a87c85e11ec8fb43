/* SPDX-License-Identifier: GPL-2.0-only */
/* IPoIB offloads. Each @frame begins with the 4-byte IPoIB header. */
#ifndef EMU_CARD_TRANSPORT_OFFLOAD_H
#define EMU_CARD_TRANSPORT_OFFLOAD_H

#include "emu/base/util.h"

/* Fills in the IPv4 header checksum if @ip is set, and the TCP or UDP checksum if @l4 is. */
void offload_checksum(u8 *frame, u32 len, bool ip, bool l4);
/* Adjusts a copy of an LSO WQE's headers for segment number @index. False unless it is TCP. */
bool offload_segment(u8 *frame, u32 header_len, u32 len, u32 index, u32 mss, bool last);
/* Checks the checksums, and returns the IP status word for the receive CQE. */
u32 offload_verify(const u8 *frame, u32 len);

#endif
