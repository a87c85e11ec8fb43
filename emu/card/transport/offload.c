// SPDX-License-Identifier: GPL-2.0-only
/* The offloads of IPoIB and Ethernet: checksums both ways, and TCP segmentation. */
#include <linux/if_ether.h>
#include <netinet/in.h>

#include "emu/card/transport/offload.h"
#include "emu/eth/ip.h"
#include "emu/ib/mad.h"
#include "hw/ring.h"

#define TCP_FIN_PUSH	0x09
#define TCP_CWR		0x80

static u16 payload_sum(const u8 *bytes, const struct ip_packet *ip)
{
	u16 pseudo = ip_sum(bytes + ip->addresses, ip->addresses_len,
			    ip->protocol + ip->payload_len);

	return ip_sum(bytes + ip->l4, ip->payload_len, pseudo);
}

void offload_checksum(u16 type, u8 *bytes, u32 len, bool l3, bool l4)
{
	struct ip_packet ip;
	u8 *field;

	if (!(l3 || l4) || !ip_dissect(type, bytes, len, &ip))
		return;
	if (l3 && !ip.v6) {
		field = bytes + 10;
		store_be(field, 2, 0);
		store_be(field, 2, ~ip_sum(bytes, ip.header_len, 0));
	}
	if (l4 && ip.l4) {
		field = bytes + ip.l4 + (ip.protocol == IPPROTO_TCP ? 16 : 6);
		store_be(field, 2, 0);
		/* In UDP a checksum of zero means "none", so send its other representation. */
		store_be(field, 2, (u16)~payload_sum(bytes, &ip) ?: UINT16_MAX);
	}
}

bool offload_segment(u16 type, u8 *bytes, u32 header_len, u32 len, u32 index, u32 mss, bool last)
{
	struct ip_packet ip;
	u8 *tcp;

	if (header_len < IPV4_HEADER + TCP_HEADER)
		return false;
	if (type == ETH_P_IPV6) {
		store_be(bytes + 4, 2, len - IPV6_HEADER);
	} else {
		store_be(bytes + 2, 2, len);
		store_be(bytes + 4, 2, load_be(bytes + 4, 2) + index);
	}
	if (!ip_dissect(type, bytes, len, &ip) || !ip.l4 || ip.protocol != IPPROTO_TCP)
		return false;

	tcp = bytes + ip.l4;
	store_be(tcp + 4, 4, load_be(tcp + 4, 4) + index * mss);
	tcp[13] &= ~((last ? 0 : TCP_FIN_PUSH) | (index ? TCP_CWR : 0));
	return ip.l4 + MAX(nibble_hi(tcp[12]) * 4, TCP_HEADER) == header_len;
}

u32 offload_verify(u16 type, const u8 *bytes, u32 len, u16 *l4_sum)
{
	struct ip_packet ip;
	u32 status;

	*l4_sum = 0;
	if (!ip_dissect(type, bytes, len, &ip))
		return 0;
	status = ip.v6 ? HERMON_CQE_IPV6 : HERMON_CQE_IPV4;
	if (ip.l4)
		status |= ip.protocol == IPPROTO_TCP ? HERMON_CQE_TCP : HERMON_CQE_UDP;
	if (!ip.v6 && ip_sum(bytes, ip.header_len, 0) != UINT16_MAX)
		return status;
	if (ip.l4)
		*l4_sum = payload_sum(bytes, &ip);
	return status | HERMON_CQE_IP_OK | (*l4_sum == UINT16_MAX ? HERMON_CQE_L4_OK : 0);
}
