/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing packets to a pcap file, for --capture. */
#ifndef EMU_LINK_CAPTURE_H
#define EMU_LINK_CAPTURE_H

#include <stdio.h>

#include "emu/link/packet.h"

/**
 * struct capture_format - how the packets of one link layer appear in the file
 * @erf_type: the ERF record type
 * @header_len: zero bytes that this type of record has before the packet
 * @trailer_len: zero bytes to append, for a link-level CRC that packets do not carry here
 */
struct capture_format {
	u8 erf_type;
	u8 header_len, trailer_len;
};

/* Writes the file's header. */
void capture_start(FILE *file);
void capture_packet(FILE *file, const struct capture_format *format, const struct packet *pkt);

#endif
