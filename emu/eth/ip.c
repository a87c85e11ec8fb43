// SPDX-License-Identifier: GPL-2.0-only
/* Finding one's way in an IP packet, and the Internet checksum. */

#include <linux/if_ether.h>
#include <netinet/in.h>

#include "emu/eth/ip.h"
#include "emu/ib/mad.h"

bool ip_dissect(u16 type, const u8 *bytes, u32 len, struct ip_packet *ip)
{
	u32 total;

	if (len < IPV4_HEADER)
		return false;
	if (type == ETH_P_IP && nibble_hi(bytes[0]) == 4) {
		*ip = (struct ip_packet) {
			.fragment = load_be(bytes + 6, 2) & 0x3fff, .protocol = bytes[9],
			.addresses = 12, .addresses_len = 8, .header_len = nibble_lo(bytes[0]) * 4,
		};
		total = load_be(bytes + 2, 2);
	} else if (type == ETH_P_IPV6 && nibble_hi(bytes[0]) == 6) {
		*ip = (struct ip_packet) {
			.v6 = true, .protocol = bytes[6],
			.addresses = 8, .addresses_len = 32, .header_len = IPV6_HEADER,
		};
		total = IPV6_HEADER + load_be(bytes + 4, 2);
	} else {
		return false;
	}
	if (ip->header_len < IPV4_HEADER || total < ip->header_len || total > len)
		return false;

	ip->payload_len = total - ip->header_len;
	if (!ip->fragment && ((ip->protocol == IPPROTO_TCP && ip->payload_len >= TCP_HEADER) ||
			      (ip->protocol == IPPROTO_UDP && ip->payload_len >= UDP_HEADER)))
		ip->l4 = ip->header_len;
	return true;
}

u16 ip_sum(const u8 *data, u32 len, u32 total)
{
	for (u32 i = 0; i + 1 < len; i += 2)
		total += data[i] << 8 | data[i + 1];
	if (len % 2)
		total += data[len - 1] << 8;
	while (total >> 16)
		total = (total & UINT16_MAX) + (total >> 16);
	return total;
}
