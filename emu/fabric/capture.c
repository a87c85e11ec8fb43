// SPDX-License-Identifier: GPL-2.0-only
/* The fabric's packets as a pcap file of ERF records, the form in which ibdump gives them. */
#include <time.h>

#include "node.h"

#define PCAP_MAGIC_NS		0xa1b23c4d
#define LINKTYPE_ERF		197
#define ERF_INFINIBAND		21
#define ERF_VARYING_LENGTH	4
#define VCRC_SIZE		2

struct pcap_header {
	u32 magic;
	u16 major, minor;
	u32 unused[2], longest, link_type;
};

struct record {
	u32 seconds, nanoseconds, kept, len;
	struct {
		u64 time;		/* little-endian, in units of 2^-32 s */
		u8 type, flags;
		__be16 len, lost, wire_len;
	} erf;
};

static FILE *file;

void capture_start(FILE *to)
{
	const struct pcap_header header = { PCAP_MAGIC_NS, 2, 4, {}, UINT16_MAX, LINKTYPE_ERF };

	file = to;
	if (file)
		fwrite(&header, sizeof(header), 1, file);
}

void capture(const struct packet *pkt)
{
	static const u8 vcrc[VCRC_SIZE];
	struct timespec now;
	struct record r = {};

	if (!file)
		return;
	clock_gettime(CLOCK_REALTIME, &now);
	r.seconds = now.tv_sec;
	r.nanoseconds = now.tv_nsec;
	r.len = sizeof(r.erf) + pkt->len + sizeof(vcrc);
	r.kept = r.len;
	r.erf.time = htole64(((u64)now.tv_sec << 32) + ((u64)now.tv_nsec << 32) / NS_PER_S);
	r.erf.type = ERF_INFINIBAND;
	r.erf.flags = ERF_VARYING_LENGTH;
	r.erf.len = to_be16(r.len);
	r.erf.wire_len = to_be16(pkt->len + sizeof(vcrc));
	fwrite(&r, sizeof(r), 1, file);
	fwrite(pkt->data, pkt->len, 1, file);
	fwrite(vcrc, sizeof(vcrc), 1, file);
}
