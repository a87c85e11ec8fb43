/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing packets to a pcap file, for --capture. */
#ifndef EMU_LINK_CAPTURE_H
#define EMU_LINK_CAPTURE_H

#include <stdio.h>

#include "emu/link/packet.h"

/**
 * struct capture_format - how the packets of one link layer appear in the file
 * @erf_type: the ERF record type
 * @trailer_len: zero bytes to append, for a link-level CRC that packets do not carry here
 */
struct capture_format {
	u8 erf_type;
	u8 trailer_len;
};

/* Writes the file's header. */
void capture_start(FILE *file);
void capture_packet(FILE *file, const struct capture_format *format, const struct packet *pkt);

#endif
