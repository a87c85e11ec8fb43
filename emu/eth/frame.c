// SPDX-License-Identifier: GPL-2.0-only
/* Parsing and building Ethernet frames. */
#include "emu/eth/frame.h"
#include "emu/link/packet.h"

#define MAX_TAGS	2
#define MAC_PAUSE	0x0180c2000001
#define PAUSE_OPCODE	0x0001
#define PFC_OPCODE	0x0101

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

struct packet *frame_pause(u64 source, u8 priorities)
{
	struct packet *pkt = frame_alloc(0);

	store_be(pkt->data, ETH_ALEN, MAC_PAUSE);
	store_be(pkt->data + ETH_ALEN, ETH_ALEN, source);
	store_be(pkt->data + FRAME_TYPE_AT, 2, ETH_P_PAUSE);
	store_be(pkt->data + ETH_HLEN, 2, priorities ? PFC_OPCODE : PAUSE_OPCODE);
	/* PFC has the mask where a plain pause has its time, and then a time for each priority. */
	store_be(pkt->data + ETH_HLEN + 2, 2, priorities ?: UINT16_MAX);
	for (int n = 0; n < 8; n++)
		store_be(pkt->data + ETH_HLEN + 4 + 2 * n, 2, priorities & BIT(n) ? UINT16_MAX : 0);
	return pkt;
}

u8 frame_paused_priorities(const u8 *data)
{
	return load_be(data + ETH_HLEN, 2) == PFC_OPCODE ? data[ETH_HLEN + 3] : 0;
}

#define CRC32_POLYNOMIAL	0xedb88320

u32 crc32_add(u32 crc, const u8 *data, u32 len)
{
	static u32 table[256];

	/* Entry N is what is left of N after its eight bits have been shifted out. */
	for (u32 n = 0; !table[255]; n++) {
		u32 rest = n;

		for (int bit = 0; bit < 8; bit++)
			rest = rest >> 1 ^ (rest & 1 ? CRC32_POLYNOMIAL : 0);
		table[n] = rest;
	}
	crc = ~crc;
	while (len--)
		crc = crc >> 8 ^ table[(crc ^ *data++) & 0xff];
	return ~crc;
}
