// SPDX-License-Identifier: GPL-2.0-only
/* Packets as a pcap file of ERF records, the format that ibdump writes and Wireshark reads. */
#include <stdio.h>
#include <time.h>

#include "emu/base/loop.h"
#include "emu/link/capture.h"
#include "emu/link/packet.h"

#define PCAP_MAGIC_NS		0xa1b23c4d
#define LINKTYPE_ERF		197
#define ERF_VARYING_LENGTH	4

struct pcap_header {
	u32 magic;
	u16 major, minor;
	u32 unused[2], snap_len, link_type;
};

struct pcap_record {
	u32 seconds, nanoseconds, captured_len, len;
	struct {
		u64 time;		/* little-endian, in units of 2^-32 s */
		u8 type, flags;
		__be16 len, lost, wire_len;
	} erf;
};

void capture_start(FILE *file)
{
	const struct pcap_header header = { PCAP_MAGIC_NS, 2, 4, {}, UINT16_MAX, LINKTYPE_ERF };

	fwrite(&header, sizeof(header), 1, file);
}

void capture_packet(FILE *file, const struct capture_format *format, const struct packet *pkt)
{
	u32 wire_len = pkt->len + format->trailer_len;
	struct timespec now;
	struct pcap_record r = {};

	clock_gettime(CLOCK_REALTIME, &now);
	r.seconds = now.tv_sec;
	r.nanoseconds = now.tv_nsec;
	r.len = sizeof(r.erf) + format->header_len + wire_len;
	r.captured_len = r.len;
	r.erf.time = htole64(((u64)now.tv_sec << 32) + ((u64)now.tv_nsec << 32) / NS_PER_S);
	r.erf.type = format->erf_type;
	r.erf.flags = ERF_VARYING_LENGTH;
	r.erf.len = to_be16(r.len);
	r.erf.wire_len = to_be16(wire_len);
	fwrite(&r, sizeof(r), 1, file);
	for (u32 at = 0; at < format->header_len; at++)
		fputc(0, file);
	fwrite(pkt->data, pkt->len, 1, file);
	for (u32 at = pkt->len; at < wire_len; at++)
		fputc(0, file);
}
