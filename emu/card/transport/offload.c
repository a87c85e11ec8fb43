// SPDX-License-Identifier: GPL-2.0-only
/* IPoIB offloads: checksums both ways, and TCP segmentation. */
#include <netinet/in.h>

#include "emu/card/transport/offload.h"
#include "emu/ib/mad.h"
#include "hw/ring.h"

#define IPOIB_HEADER	4
#define TYPE_IPV4	0x0800
#define TYPE_IPV6	0x86dd
#define IPV4_HEADER	20
#define IPV6_HEADER	40
#define TCP_HEADER	20
#define UDP_HEADER	8
#define TCP_FIN_PUSH	0x09
#define TCP_CWR		0x80

/*
 * The layout of a frame. l4 is the TCP or UDP header's offset; 0 for fragments and other
 * protocols.
 */
struct layout {
	bool v6;
	u8 protocol;
	u32 ip_len, l4, l4_len;
};

static bool dissect(const u8 *frame, u32 len, struct layout *l)
{
	const u8 *ip = frame + IPOIB_HEADER;
	bool fragment = false;
	u32 total;

	*l = (struct layout) {};
	if (len < IPOIB_HEADER + IPV4_HEADER)
		return false;
	if (load_be(frame, 2) == TYPE_IPV4 && nibble_hi(ip[0]) == 4) {
		l->ip_len = nibble_lo(ip[0]) * 4;
		l->protocol = ip[9];
		total = load_be(ip + 2, 2);
		fragment = load_be(ip + 6, 2) & 0x3fff;
	} else if (load_be(frame, 2) == TYPE_IPV6 && nibble_hi(ip[0]) == 6) {
		l->v6 = true;
		l->ip_len = IPV6_HEADER;
		l->protocol = ip[6];
		total = IPV6_HEADER + load_be(ip + 4, 2);
	} else {
		return false;
	}
	if (l->ip_len < IPV4_HEADER || total < l->ip_len || total > len - IPOIB_HEADER)
		return false;

	l->l4_len = total - l->ip_len;
	if (!fragment && ((l->protocol == IPPROTO_TCP && l->l4_len >= TCP_HEADER) ||
			  (l->protocol == IPPROTO_UDP && l->l4_len >= UDP_HEADER)))
		l->l4 = IPOIB_HEADER + l->ip_len;
	return true;
}

static u16 sum(const u8 *data, u32 len, u32 total)
{
	for (u32 i = 0; i + 1 < len; i += 2)
		total += data[i] << 8 | data[i + 1];
	if (len % 2)
		total += data[len - 1] << 8;
	while (total >> 16)
		total = (total & UINT16_MAX) + (total >> 16);
	return total;
}

static u16 l4_sum(const u8 *frame, const struct layout *l)
{
	const u8 *ip = frame + IPOIB_HEADER;
	u16 pseudo = sum(ip + (l->v6 ? 8 : 12), l->v6 ? 32 : 8, l->protocol + l->l4_len);

	return sum(frame + l->l4, l->l4_len, pseudo);
}

void offload_checksum(u8 *frame, u32 len, bool ip, bool l4)
{
	struct layout l;
	u8 *field;

	if (!(ip || l4) || !dissect(frame, len, &l))
		return;
	if (ip && !l.v6) {
		field = frame + IPOIB_HEADER + 10;
		store_be(field, 2, 0);
		store_be(field, 2, ~sum(frame + IPOIB_HEADER, l.ip_len, 0));
	}
	if (l4 && l.l4) {
		field = frame + l.l4 + (l.protocol == IPPROTO_TCP ? 16 : 6);
		store_be(field, 2, 0);
		/* In UDP a checksum of zero means "none", so send its other representation. */
		store_be(field, 2, (u16)~l4_sum(frame, &l) ?: UINT16_MAX);
	}
}

bool offload_segment(u8 *frame, u32 header_len, u32 len, u32 index, u32 mss, bool last)
{
	u8 *ip = frame + IPOIB_HEADER, *tcp;
	struct layout l;

	if (header_len < IPOIB_HEADER + IPV4_HEADER + TCP_HEADER)
		return false;
	if (load_be(frame, 2) == TYPE_IPV6) {
		store_be(ip + 4, 2, len - IPOIB_HEADER - IPV6_HEADER);
	} else {
		store_be(ip + 2, 2, len - IPOIB_HEADER);
		store_be(ip + 4, 2, load_be(ip + 4, 2) + index);
	}
	if (!dissect(frame, len, &l) || !l.l4 || l.protocol != IPPROTO_TCP)
		return false;

	tcp = frame + l.l4;
	store_be(tcp + 4, 4, load_be(tcp + 4, 4) + index * mss);
	tcp[13] &= ~((last ? 0 : TCP_FIN_PUSH) | (index ? TCP_CWR : 0));
	return true;
}

u32 offload_verify(const u8 *frame, u32 len)
{
	struct layout l;
	u32 status;

	if (!dissect(frame, len, &l))
		return 0;
	status = l.v6 ? HERMON_CQE_IPV6 : HERMON_CQE_IPV4;
	if (l.l4)
		status |= l.protocol == IPPROTO_TCP ? HERMON_CQE_TCP : HERMON_CQE_UDP;
	if (!l.v6 && sum(frame + IPOIB_HEADER, l.ip_len, 0) != UINT16_MAX)
		return status;
	status |= HERMON_CQE_IP_OK;
	if (l.l4 && l4_sum(frame, &l) == UINT16_MAX)
		status |= HERMON_CQE_L4_OK;
	return status;
}
