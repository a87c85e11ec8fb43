// SPDX-License-Identifier: GPL-2.0-only
/* Building and parsing RoCE packets, and their invariant CRC. */

#include <netinet/in.h>

#include "emu/eth/frame.h"
#include "emu/eth/ip.h"
#include "emu/eth/roce.h"

#define IPV4_NO_OPTIONS		0x45
#define IPV4_DONT_FRAGMENT	0x4000
#define FLOW_TCLASS		GENMASK(27, 20)
/* Where an IPv4 address lies in a GID. */
#define GID_IPV4_AT		12
/* The ICRC begins with as many bytes of ones as InfiniBand's LRH has. */
#define ABSENT_LRH_SIZE		8

/**
 * struct layout - where the parts of a RoCE frame lie
 * @type: the frame's type, after any tag
 * @network: the offset of the GRH or the IP header
 * @bth: that of the BTH
 * @end: that of the end of the ICRC; a short frame has padding after it
 */
struct layout {
	u16 type;
	u32 network, bth, end;
};

static bool find_layout(const struct packet *pkt, struct layout *at)
{
	struct frame frame = frame_parse(pkt->data, pkt->len);
	const u8 *bytes = pkt->data + frame.header_len;
	u32 len = pkt->len - frame.header_len;
	struct ip_packet ip;

	*at = (struct layout) { frame.type, frame.header_len };
	if (frame.type == ETH_P_ROCE && len >= GRH_SIZE && bytes[6] == GRH_NEXT_BTH) {
		at->bth = at->network + GRH_SIZE;
		at->end = at->bth + load_be(bytes + 4, 2);
	} else if (ip_dissect(frame.type, bytes, len, &ip) && ip.protocol == IPPROTO_UDP &&
		   ip.l4 == (ip.v6 ? IPV6_HEADER : IPV4_HEADER)) {
		at->bth = at->network + ip.l4 + UDP_HEADER;
		at->end = at->network + ip.l4 + ip.payload_len;
	} else {
		return false;
	}
	return at->end <= pkt->len && at->end >= at->bth + BTH_SIZE + ICRC_SIZE;
}

/* The fields that a switch or a router may change count as all ones. */
static u32 invariant_crc(const struct packet *pkt, const struct layout *at)
{
	u8 masked[ABSENT_LRH_SIZE + IPV6_HEADER + UDP_HEADER + BTH_SIZE];
	u8 *network = masked + ABSENT_LRH_SIZE, *bth = network + at->bth - at->network;
	u32 rest = at->bth + BTH_SIZE;

	memset(masked, 0xff, ABSENT_LRH_SIZE);
	memcpy(network, pkt->data + at->network, rest - at->network);
	if (at->type == ETH_P_IP) {
		network[1] = 0xff;
		network[8] = 0xff;
		store_be(network + 10, 2, UINT16_MAX);
	} else {
		store_be(network, 4, load_be(network, 4) | GENMASK(27, 0));
		network[7] = 0xff;
	}
	if (at->type != ETH_P_ROCE)
		store_be(bth - 2, 2, UINT16_MAX);
	bth[4] = 0xff;
	return crc32_add(crc32_add(0, masked, bth + BTH_SIZE - masked), pkt->data + rest,
			 at->end - ICRC_SIZE - rest);
}

void roce_seal(struct packet *pkt)
{
	struct layout at;

	if (find_layout(pkt, &at))
		store_be(pkt->data + at.end - ICRC_SIZE, 4, __bswap_32(invariant_crc(pkt, &at)));
}

bool roce_icrc_is_good(const struct packet *pkt)
{
	struct layout at;

	return find_layout(pkt, &at) &&
	       load_be(pkt->data + at.end - ICRC_SIZE, 4) == __bswap_32(invariant_crc(pkt, &at));
}

static void ipv4_build(u8 *ip, const struct headers *h, u32 payload_len)
{
	ip[0] = IPV4_NO_OPTIONS;
	ip[1] = FIELD_GET(FLOW_TCLASS, h->flow);
	store_be(ip + 2, 2, IPV4_HEADER + payload_len);
	store_be(ip + 6, 2, IPV4_DONT_FRAGMENT);
	ip[8] = h->hop_limit;
	ip[9] = IPPROTO_UDP;
	memcpy(ip + 12, h->sgid + GID_IPV4_AT, 4);
	memcpy(ip + 16, h->dgid + GID_IPV4_AT, 4);
	store_be(ip + 10, 2, ~ip_sum(ip, IPV4_HEADER, 0));
}

static void ipv4_parse(const u8 *ip, struct headers *h)
{
	h->grh = ip;
	h->grh_len = IPV4_HEADER;
	h->flow = FIELD_PREP(FLOW_TCLASS, ip[1]);
	h->hop_limit = ip[8];
	store_be(h->sgid + 8, 8, (u64)UINT16_MAX << 32 | load_be(ip + 12, 4));
	store_be(h->dgid + 8, 8, (u64)UINT16_MAX << 32 | load_be(ip + 16, 4));
}

/* Returns where the frame's payload goes. */
static u8 *ethernet_build(u8 *at, const struct headers *h, u16 type)
{
	store_be(at, ETH_ALEN, h->link.dmac);
	store_be(at + ETH_ALEN, ETH_ALEN, h->link.smac);
	at += FRAME_TYPE_AT;
	if (h->link.tagged) {
		store_be(at, VLAN_TAG_SIZE, (u32)ETH_P_8021Q << 16 | h->link.tag);
		at += VLAN_TAG_SIZE;
	}
	store_be(at, 2, type);
	return at + 2;
}

struct packet *roce_build(const struct headers *h, u32 len, u8 **payload)
{
	u16 type = !h->link.v2 ? ETH_P_ROCE : gid_is_ipv4(h->sgid) ? ETH_P_IP : ETH_P_IPV6;
	struct packet *pkt = frame_alloc(ETH_HLEN + VLAN_TAG_SIZE + UDP_HEADER + MAX_HEADERS + len);
	u8 *network = ethernet_build(pkt->data, h, type);
	u8 *next = network + (type == ETH_P_IP ? IPV4_HEADER : GRH_SIZE);
	u8 *end = bth_build(next + (h->link.v2 ? UDP_HEADER : 0), h, len, payload);

	pkt->len = MAX(end - pkt->data, ETH_ZLEN);
	if (type == ETH_P_IP)
		ipv4_build(network, h, end - next);
	else
		grh_build(network, h, end - next);
	/* An IPv6 header differs from a GRH only in what it says comes next. */
	if (type == ETH_P_IPV6)
		network[6] = IPPROTO_UDP;
	if (h->link.v2) {
		store_be(next, 2, h->link.udp_source);
		store_be(next + 2, 2, h->link.udp_destination);
		store_be(next + 4, 2, end - next);
	}
	return pkt;
}

bool roce_parse(const struct packet *pkt, struct headers *h)
{
	struct frame frame = frame_parse(pkt->data, pkt->len);
	struct layout at;

	memset(h, 0, sizeof(*h));
	if (!find_layout(pkt, &at) || at.network > ETH_HLEN + VLAN_TAG_SIZE ||
	    frame.tag_type == ETH_P_8021AD)
		return false;
	h->link.dmac = frame_destination(pkt->data);
	h->link.smac = load_be(pkt->data + ETH_ALEN, ETH_ALEN);
	h->link.tagged = frame.tag_type;
	h->link.tag = frame.tag;
	h->link.v2 = at.type != ETH_P_ROCE;
	h->multicast = mac_is_multicast(h->link.dmac);
	h->has_grh = true;
	if (at.type == ETH_P_IP)
		ipv4_parse(pkt->data + at.network, h);
	else
		grh_parse(pkt->data + at.network, h);
	if (h->link.v2) {
		h->link.udp_source = load_be(pkt->data + at.bth - UDP_HEADER, 2);
		h->link.udp_destination = load_be(pkt->data + at.bth - UDP_HEADER + 2, 2);
	}
	return bth_parse(pkt->data + at.bth, pkt->data + at.end, h);
}
