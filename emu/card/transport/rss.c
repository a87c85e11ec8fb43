// SPDX-License-Identifier: GPL-2.0-only
/* Receive-side scaling. There is no indirection table: the hash's low bits select the member. */
#include <netinet/in.h>

#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/queue/qp.h"
#include "emu/card/transport/rss.h"
#include "emu/eth/frame.h"
#include "emu/eth/ip.h"
#include "hw/eth.h"

#define PORTS_SIZE	4

static const struct hermon_rss *rss_context(const struct qp *qp)
{
	return (const void *)((const u8 *)&qp->ctx + HERMON_RSS_OFFSET);
}

static u32 rss_members(const struct hermon_rss *rss)
{
	return BIT(FIELD_GET(HERMON_RSS_LOG_MEMBERS, be32(rss->members)));
}

enum hermon_status rss_check(struct qp *qp)
{
	const struct hermon_rss *rss = rss_context(qp);
	u32 first = be32(rss->members) & HERMON_24BIT;
	struct card *card = qp->card;

	if (rss->function > HERMON_RSS_TOEPLITZ)
		return bad_param(card, "the RSS function %u is not implemented", rss->function);
	/* No frame has inner headers here, because CONFIG_DEV refuses to set VXLAN's port. */
	if ((rss->fields & HERMON_RSS_INNER) &&
	    !(be32(card->cap.diagnostics) & HERMON_DEV_CAP_VXLAN))
		return bad_param(card, "QUERY_DEV_CAP does not offer RSS by inner headers");
	if ((rss->fields & (HERMON_RSS_UDP4 | HERMON_RSS_UDP6)) &&
	    !card_has(card, HERMON_CAP_UDP_RSS))
		return bad_param(card, "QUERY_DEV_CAP does not offer RSS for UDP");
	if (first % rss_members(rss))
		violate(card, V_RSS_MEMBERS, "the first of %u members is QP %#x", rss_members(rss),
			first);
	for (u32 qpn = first; qpn < first + rss_members(rss); qpn++) {
		if (!qp_takes_frames(qp_find(card, qpn))) {
			violate(card, V_RSS_MEMBERS, "QP %#x is not ready to receive frames", qpn);
			break;
		}
	}
	return HERMON_STAT_OK;
}

static u32 toeplitz(const u8 *key, const u8 *input, size_t len)
{
	u32 hash = 0;

	for (size_t at = 0; at < len; at++) {
		u64 window = load_be(key + at, 5);

		for (int bit = 0; bit < 8; bit++)
			if (input[at] & 0x80 >> bit)
				hash ^= window >> (8 - bit);
	}
	return hash;
}

/* The card's own XOR function is not public. This one only spreads flows as well. */
static u32 xor_fold(const u8 *input, size_t len)
{
	u32 hash = 0;

	for (size_t at = 0; at < len; at += 4)
		hash ^= load_be(input + at, 4);
	hash ^= hash >> 16;
	return hash ^ hash >> 8;
}

/* The bit of hermon_rss.fields that adds this packet's ports to the hash, or 0. */
static u8 ports_field(const struct ip_packet *ip)
{
	if (!ip->l4)
		return 0;
	if (ip->protocol == IPPROTO_TCP)
		return ip->v6 ? HERMON_RSS_TCP6 : HERMON_RSS_TCP4;
	return ip->v6 ? HERMON_RSS_UDP6 : HERMON_RSS_UDP4;
}

u32 rss_choose(const struct qp *qp, const struct packet *pkt, u32 *hash)
{
	struct frame frame = frame_parse(pkt->data, pkt->len);
	const u8 *bytes = pkt->data + frame.header_len;
	const struct hermon_rss *rss = rss_context(qp);
	u8 input[HERMON_RSS_KEY_SIZE - sizeof(*hash)];
	__be32 first = rss->members;
	struct ip_packet ip;
	size_t len;

	*hash = 0;
	if (!ip_dissect(frame.type, bytes, pkt->len - frame.header_len, &ip) ||
	    !(rss->fields & (ip.v6 ? HERMON_RSS_IPV6 : HERMON_RSS_IPV4)))
		return be32(rss->default_qpn) & HERMON_24BIT;
	len = ip.addresses_len;
	memcpy(input, bytes + ip.addresses, len);
	if (rss->fields & ports_field(&ip)) {
		memcpy(input + len, bytes + ip.l4, PORTS_SIZE);
		len += PORTS_SIZE;
		if (ip.protocol == IPPROTO_UDP)
			first = rss->udp_members;
	}
	*hash = rss->function == HERMON_RSS_TOEPLITZ ? toeplitz(rss->key, input, len) :
						       xor_fold(input, len);
	return (be32(first) & HERMON_24BIT) + *hash % rss_members(rss);
}
