/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethernet frames. On a cable a frame is padded to the least length, and has no FCS. */
#ifndef EMU_ETH_FRAME_H
#define EMU_ETH_FRAME_H

#include <linux/if_ether.h>

#include "emu/link/capture.h"
#include "emu/link/packet.h"

#define VLAN_TAG_SIZE	4
#define VLAN_ID		GENMASK(11, 0)
#define VLAN_PRIORITY	GENMASK(15, 13)
/* Where the type lies in an untagged frame, and the first tag in a tagged one. */
#define FRAME_TYPE_AT	(2 * ETH_ALEN)
/* More than any card's port accepts, so that one can be sent a frame that is too long. */
#define MAX_FRAME_SIZE	16384

/* ERF records of Ethernet have two bytes before the frame, and end with the FCS. */
#define ETH_CAPTURE_FORMAT	{ .erf_type = 2, .header_len = 2, .trailer_len = ETH_FCS_LEN }

/**
 * struct frame - the link-layer headers of a frame
 * @tag_type: of the outermost tag, ETH_P_8021Q or ETH_P_8021AD; 0 if there is none
 * @tag: that tag's priority and VLAN
 * @type: the type that follows the tags
 * @header_len: where the payload starts
 */
struct frame {
	u16 tag_type, tag;
	u16 type;
	u32 header_len;
};

/* @len is at least ETH_HLEN. At most two tags are skipped. */
struct frame frame_parse(const u8 *data, u32 len);
/* A zeroed frame of @len bytes, or of the least length if that is more. */
struct packet *frame_alloc(u32 len);

/*
 * A frame by which @source asks the far end of its cable to stop sending for a moment. With a mask
 * of @priorities it is a PFC frame for those alone. With 0 it is for all traffic.
 */
struct packet *frame_pause(u64 source, u8 priorities);
/* Reverses that, for a frame of the type ETH_P_PAUSE. */
u8 frame_paused_priorities(const u8 *data);
/* Ethernet's CRC-32 of some bytes, continued over @len more. That of no bytes is 0. */
u32 crc32_add(u32 crc, const u8 *data, u32 len);

/* The FCS is sent with its low byte first. */
static inline u32 frame_fcs(const u8 *data, u32 len)
{
	return crc32_add(0, data, len);
}

static inline u64 frame_destination(const u8 *data)
{
	return load_be(data, ETH_ALEN);
}

static inline bool mac_is_multicast(u64 mac)
{
	return mac & BIT_ULL(40);
}

#define MAC_BROADCAST	0xffffffffffffULL

#endif
