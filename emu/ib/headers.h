/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The InfiniBand headers that do not depend on the link layer: the GRH, the BTH and the extended
 * transport headers.
 */
#ifndef EMU_IB_HEADERS_H
#define EMU_IB_HEADERS_H

#include "emu/base/util.h"

#define MAX_MTU			4096
#define MAX_HEADERS		128
#define GRH_SIZE		40
#define GRH_NEXT_BTH		0x1b
#define BTH_SIZE		12
#define ICRC_SIZE		4
#define GID_SIZE		16

#define QPN_MULTICAST		0xffffff
#define PKEY_FULL_MEMBER	0x8000
#define PKEY_DEFAULT		0xffff
#define QKEY_GSI		0x80010000

/* A BTH opcode has the transport in its top three bits, and the operation in the rest. */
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
	OP_READ, OP_READ_RESP_FIRST, OP_READ_RESP_MIDDLE, OP_READ_RESP_LAST, OP_READ_RESP_ONLY,
	OP_ACK, OP_ATOMIC_ACK, OP_CMP_SWAP, OP_FETCH_ADD,
	OP_SEND_LAST_INV = 0x16, OP_SEND_ONLY_INV,
	/* How real cards encode masked atomics is not public. These codes are unassigned. */
	OP_MASKED_CMP_SWAP = 0x1e, OP_MASKED_FETCH_ADD,
};

/* What an operation does, its packet's place in the message, and its extended headers. */
enum trait {
	IS_SEND		= BIT(0),
	IS_WRITE	= BIT(1),
	IS_READ		= BIT(2),
	IS_ATOMIC	= BIT(3),
	IS_READ_RESP		= BIT(4),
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

/**
 * struct headers - a packet's headers, in host byte order
 * @vl: LRH virtual lane
 * @sl: LRH service level
 * @dlid: LRH destination
 * @slid: LRH source
 * @link: for RoCE, what takes the place of the LRH
 * @link.dmac: the destination
 * @link.smac: the source
 * @link.tagged: there is a VLAN tag
 * @link.tag: its priority and VLAN
 * @link.v2: IP and UDP take the place of the GRH
 * @link.udp_source: the UDP source port
 * @link.udp_destination: the UDP destination port
 * @has_grh: there is a GRH, or the IP header that stands for it
 * @flow: GRH traffic class and flow label
 * @hop_limit: GRH hop limit
 * @sgid: GRH source
 * @dgid: GRH destination
 * @opcode: BTH opcode: an enum transport and an enum operation
 * @solicited: BTH SE bit
 * @mig_req: BTH MigReq bit
 * @ack_req: BTH AckReq bit
 * @pkey: BTH partition key
 * @dest_qp: BTH destination QP
 * @psn: BTH packet sequence number
 * @qkey: DETH Q_Key
 * @src_qp: DETH source QP
 * @xrc_srq: XRCETH SRQ number
 * @addr: RETH or AtomicETH address
 * @rkey: RETH or AtomicETH R_Key
 * @dma_len: RETH length
 * @swap_add: AtomicETH swap or add data
 * @compare: AtomicETH compare data; for a masked fetch-and-add, the field boundaries
 * @swap_mask: of a masked compare-and-swap
 * @compare_mask: of a masked compare-and-swap
 * @syndrome: AETH syndrome
 * @msn: AETH message sequence number
 * @original: AtomicAckETH original data
 * @imm: immediate data, or the IETH's key to invalidate
 * @traits: what @opcode means, from enum trait
 * @multicast: the link-layer destination is a group
 * @grh: the GRH's bytes in the packet, or NULL; over IPv4, the IP header's bytes
 * @grh_len: how many those are
 * @payload: the payload's bytes in the packet
 * @len: of @payload, without padding
 *
 * The extended headers are all u64 so that one table can describe them. Only those that @opcode
 * calls for are built or parsed. @traits and the members after it are set by parsing alone.
 */
struct headers {
	u8 vl, sl;
	u16 dlid, slid;
	struct {
		u64 dmac, smac;
		bool tagged;
		u16 tag;
		bool v2;
		u16 udp_source, udp_destination;
	} link;

	bool has_grh;
	u32 flow;
	u8 hop_limit;
	u8 sgid[GID_SIZE], dgid[GID_SIZE];

	u8 opcode;
	bool solicited, mig_req, ack_req;
	u16 pkey;
	u32 dest_qp, psn;

	u64 qkey, src_qp, xrc_srq;
	u64 addr, rkey, dma_len;
	u64 swap_add, compare;
	u64 swap_mask, compare_mask;
	u64 syndrome, msn, original;
	u64 imm;

	unsigned int traits;
	bool multicast;
	const u8 *grh, *payload;
	u32 grh_len, len;
};

/* Returns the operation with exactly these traits. Leave out HAS_RETH and HAS_AETH. */
u8 operation_for(unsigned int traits);

/**
 * bth_build() - write the BTH and the extended headers, and zero the padding and the ICRC
 * @at: where the BTH goes
 * @h: the packet's headers
 * @len: bytes of payload to leave room for
 * @payload: returns where the caller must put the payload
 *
 * Return: the end of the ICRC.
 */
u8 *bth_build(u8 *at, const struct headers *h, u32 len, u8 **payload);

/* Parses from the BTH at @at to the ICRC that ends at @end. False if the packet is malformed. */
bool bth_parse(const u8 *at, const u8 *end, struct headers *h);

/* @payload_len counts all that follows the GRH, up to and including the ICRC. */
void grh_build(u8 *grh, const struct headers *h, u32 payload_len);
void grh_parse(const u8 *at, struct headers *h);

/* How far @psn is ahead of @base, modulo 2^24. */
static inline u32 psn_after(u32 psn, u32 base) { return (psn - base) & HERMON_24BIT; }
static inline u32 psn_add(u32 psn, u32 n) { return (psn + n) & HERMON_24BIT; }

/* MTU codes run from 1 for 256 bytes to 5 for 4096. */
static inline u32 mtu_bytes(unsigned int code) { return 128U << code; }

#endif
