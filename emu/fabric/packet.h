/* SPDX-License-Identifier: GPL-2.0-only */
/* InfiniBand packets as they are on the wire, and their headers taken apart. */
#ifndef EMU_PACKET_H
#define EMU_PACKET_H

#include "../loop.h"

#define MAX_MTU			4096
#define MAX_HEADERS		128
#define LRH_SIZE		8
#define GRH_SIZE		40
#define ICRC_SIZE		4
#define GID_SIZE		16

#define VL_MANAGEMENT		15
#define LID_MULTICAST		0xc000
#define LID_PERMISSIVE		0xffff
#define QPN_MULTICAST		0xffffff
#define PKEY_FULL_MEMBER	0x8000
#define PKEY_DEFAULT		0xffff
#define QKEY_GSI		0x80010000

/* An opcode is a transport in its top three bits, and an operation. */
#define OPCODE_TRANSPORT	0xe0
#define OPCODE_OPERATION	0x1f

enum transport {
	TRANSPORT_RC	= 0x00,
	TRANSPORT_UC	= 0x20,
	TRANSPORT_UD	= 0x60,
	TRANSPORT_XRC	= 0xa0,
};

enum operation {
	OP_SEND_FIRST, OP_SEND_MIDDLE, OP_SEND_LAST, OP_SEND_LAST_IMM,
	OP_SEND_ONLY, OP_SEND_ONLY_IMM,
	OP_WRITE_FIRST, OP_WRITE_MIDDLE, OP_WRITE_LAST, OP_WRITE_LAST_IMM,
	OP_WRITE_ONLY, OP_WRITE_ONLY_IMM,
	OP_READ, OP_DATA_FIRST, OP_DATA_MIDDLE, OP_DATA_LAST, OP_DATA_ONLY,
	OP_ACK, OP_ATOMIC_ACK, OP_CMP_SWAP, OP_FETCH_ADD,
	OP_SEND_LAST_INV = 0x16, OP_SEND_ONLY_INV,
	/* How real cards encode masked atomics is not public. These codes are unassigned. */
	OP_MASKED_CMP_SWAP = 0x1e, OP_MASKED_FETCH_ADD,
};

/* What an operation is, where it stands in its message and which headers it has. */
enum trait {
	IS_SEND		= BIT(0),
	IS_WRITE	= BIT(1),
	IS_READ		= BIT(2),
	IS_ATOMIC	= BIT(3),
	IS_DATA		= BIT(4),
	IS_ACK		= BIT(5),
	IS_FIRST	= BIT(6),
	IS_LAST		= BIT(7),
	HAS_RETH	= BIT(8),
	HAS_IMM		= BIT(9),
	HAS_INV		= BIT(10),
	HAS_AETH	= BIT(11),
	HAS_MASKS	= BIT(12),
	HAS_ORIGINAL	= BIT(13),
	IS_ONLY		= IS_FIRST | IS_LAST,
	IS_REQUEST	= IS_SEND | IS_WRITE | IS_READ | IS_ATOMIC,
};

/* AETH syndromes */
#define AETH_KIND		0xe0
#define AETH_DETAIL		0x1f
#define AETH_ACK		0x00
#define AETH_ACK_NO_CREDITS	0x1f
#define AETH_RNR		0x20
#define AETH_NAK_SEQUENCE	0x60
#define AETH_NAK_INVALID	0x61
#define AETH_NAK_ACCESS		0x62
#define AETH_NAK_OPERATION	0x63

struct headers {
	u8 vl, sl;
	u16 dlid, slid;

	bool has_grh;
	u32 flow;		/* traffic class and flow label */
	u8 hop_limit;
	u8 sgid[GID_SIZE], dgid[GID_SIZE];

	u8 opcode;
	bool solicited, migrated, wants_ack;
	u16 pkey;
	u32 dest_qp, psn;

	/* Extended headers. The opcode says which of them count. */
	u64 qkey, src_qp, xrc_srq;
	u64 addr, rkey, dma_len;
	u64 swap_add, compare, swap_mask, compare_mask;
	u64 syndrome, msn, original;
	u64 imm;		/* or the key to invalidate */

	/* Filled in by packet_parse() alone. */
	unsigned int traits;
	const u8 *grh, *payload;
	u32 len;
};

struct packet {
	struct ib_port *to;
	bool looped;		/* it never left its port */
	struct timer delay;
	u32 len;		/* LRH to ICRC. Links never corrupt, so the CRCs stay zero. */

	STAILQ_ENTRY(packet) link;
	u8 data[MAX_HEADERS + MAX_MTU + ICRC_SIZE];
};

/* The operation with exactly these traits, headers that follow from them aside. */
u8 operation_for(unsigned int traits);

/* Makes a packet with room for @len bytes at *payload. Release it with free(). */
struct packet *packet_build(const struct headers *h, u32 len, u8 **payload);
struct packet *packet_from_bytes(const u8 *data, u32 len);
bool packet_parse(const struct packet *pkt, struct headers *h);

static inline u8 packet_vl(const struct packet *pkt) { return pkt->data[0] >> 4; }
static inline u16 packet_dlid(const struct packet *pkt) { return load_be(pkt->data + 2, 2); }

static inline bool lid_is_multicast(u16 lid)
{
	return lid >= LID_MULTICAST && lid != LID_PERMISSIVE;
}

/* How far @psn is ahead of @base, counting round the 24-bit circle. */
static inline u32 psn_after(u32 psn, u32 base) { return (psn - base) & HERMON_24BIT; }
static inline u32 psn_add(u32 psn, u32 n) { return (psn + n) & HERMON_24BIT; }

/* MTU codes run from 1 for 256 bytes to 5 for 4096. */
static inline u32 mtu_bytes(unsigned int code) { return 128U << code; }

#endif
