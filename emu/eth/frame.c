// SPDX-License-Identifier: GPL-2.0-only
/* Parsing and building Ethernet frames. */
#include "emu/eth/frame.h"
#include "emu/link/packet.h"

#define MAX_TAGS	2
#define MAC_PAUSE	0x0180c2000001
#define PAUSE_OPCODE	1

struct frame frame_parse(const u8 *data, u32 len)
{
	struct frame frame = { .type = load_be(data + FRAME_TYPE_AT, 2), .header_len = ETH_HLEN };

	for (int n = 0; n < MAX_TAGS && frame.header_len + VLAN_TAG_SIZE <= len; n++) {
		if (frame.type != ETH_P_8021Q && frame.type != ETH_P_8021AD)
			break;
		if (!n) {
			frame.tag_type = frame.type;
			frame.tag = load_be(data + frame.header_len, 2);
		}
		frame.type = load_be(data + frame.header_len + 2, 2);
		frame.header_len += VLAN_TAG_SIZE;
	}
	return frame;
}

struct packet *frame_alloc(u32 len)
{
	struct packet *pkt = packet_alloc(MAX(len, ETH_ZLEN));

	pkt->len = MAX(len, ETH_ZLEN);
	memset(pkt->data, 0, pkt->len);
	return pkt;
}

struct packet *frame_pause(u64 source)
{
	struct packet *pkt = frame_alloc(0);

	store_be(pkt->data, ETH_ALEN, MAC_PAUSE);
	store_be(pkt->data + ETH_ALEN, ETH_ALEN, source);
	store_be(pkt->data + FRAME_TYPE_AT, 2, ETH_P_PAUSE);
	store_be(pkt->data + ETH_HLEN, 2, PAUSE_OPCODE);
	store_be(pkt->data + ETH_HLEN + 2, 2, UINT16_MAX);
	return pkt;
}

/* The CRC register after one more bit has been shifted out of it, and after four. */
#define CRC_BIT(crc)	((crc) >> 1 ^ ((crc) & 1 ? 0xedb88320 : 0))
#define CRC_NIBBLE(crc)	CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(crc))))
#define CRC_ROW(n)	CRC_NIBBLE(n), CRC_NIBBLE((n) + 1), CRC_NIBBLE((n) + 2), CRC_NIBBLE((n) + 3)

u32 frame_fcs(const u8 *data, u32 len)
{
	static const u32 table[] = { CRC_ROW(0U), CRC_ROW(4U), CRC_ROW(8U), CRC_ROW(12U) };
	u32 crc = UINT32_MAX;

	while (len--) {
		crc ^= *data++;
		crc = crc >> 4 ^ table[crc & 0xf];
		crc = crc >> 4 ^ table[crc & 0xf];
	}
	return ~crc;
}
