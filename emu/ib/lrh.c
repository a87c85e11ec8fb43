// SPDX-License-Identifier: GPL-2.0-only
/* InfiniBand framing: a packet is an LRH, an optional GRH, and the transport headers. */
#include "emu/ib/headers.h"
#include "emu/ib/lrh.h"
#include "emu/ib/mad.h"
#include "emu/link/packet.h"

#define LNH_LOCAL	2
#define LNH_GLOBAL	3

struct packet *lrh_build(const struct headers *h, u32 len, u8 **payload)
{
	struct packet *pkt = packet_alloc(MAX_PACKET_SIZE);
	u8 *lrh = pkt->data, *grh = lrh + LRH_SIZE;

	pkt->len = bth_build(grh + (h->has_grh ? GRH_SIZE : 0), h, len, payload) - lrh;
	lrh[0] = h->vl << 4;
	lrh[1] = h->sl << 4 | (h->has_grh ? LNH_GLOBAL : LNH_LOCAL);
	store_be(lrh + 2, 2, h->dlid);
	store_be(lrh + 4, 2, pkt->len / 4);
	store_be(lrh + 6, 2, h->slid);
	if (h->has_grh)
		grh_build(grh, h, pkt->len - LRH_SIZE - GRH_SIZE);
	return pkt;
}

struct packet *lrh_build_mad(const struct mad *mad, u16 slid, u16 dlid, u32 qpn)
{
	struct headers h = {
		.vl = mad_is_smp(mad) ? VL_MANAGEMENT : 0,
		.slid = slid, .dlid = dlid,
		.opcode = TRANSPORT_UD | OP_SEND_ONLY,
		.pkey = PKEY_DEFAULT, .dest_qp = qpn,
		.src_qp = !mad_is_smp(mad), .qkey = mad_is_smp(mad) ? 0 : QKEY_GSI,
	};
	struct packet *pkt;
	u8 *payload;

	pkt = lrh_build(&h, sizeof(*mad), &payload);
	memcpy(payload, mad, sizeof(*mad));
	return pkt;
}

bool lrh_parse(const struct packet *pkt, struct headers *h)
{
	const u8 *at = pkt->data, *end = at + pkt->len;

	memset(h, 0, sizeof(*h));
	if (end - at < LRH_SIZE || (load_be(at + 4, 2) & 0x7ff) * 4 != pkt->len ||
	    (at[1] & 3) < LNH_LOCAL)
		return false;
	h->vl = packet_vl(pkt);
	h->sl = at[1] >> 4;
	h->has_grh = (at[1] & 3) == LNH_GLOBAL;
	h->dlid = packet_dlid(pkt);
	h->slid = load_be(at + 6, 2);
	h->multicast = lid_is_multicast(h->dlid);
	at += LRH_SIZE;

	if (h->has_grh) {
		if (end - at < GRH_SIZE)
			return false;
		grh_parse(at, h);
		at += GRH_SIZE;
	}
	return bth_parse(at, end, h);
}
