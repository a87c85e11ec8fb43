// SPDX-License-Identifier: GPL-2.0-only
/* Building and parsing packets (IBA volume 1, chapters 5 and 9). */
#include "packet.h"

#define BTH_SIZE	12
#define LNH_LOCAL	2
#define LNH_GLOBAL	3
#define GRH_VERSION	6U
#define GRH_NEXT_BTH	0x1b

/* Traits that only a packet's transport can give it. */
#define HAS_DETH	BIT(16)
#define HAS_XRCETH	BIT(17)

static const unsigned int operation_traits[OPCODE_OPERATION + 1] = {
	[OP_SEND_FIRST]		= IS_SEND | IS_FIRST,
	[OP_SEND_MIDDLE]	= IS_SEND,
	[OP_SEND_LAST]		= IS_SEND | IS_LAST,
	[OP_SEND_LAST_IMM]	= IS_SEND | IS_LAST | HAS_IMM,
	[OP_SEND_LAST_INV]	= IS_SEND | IS_LAST | HAS_INV,
	[OP_SEND_ONLY]		= IS_SEND | IS_ONLY,
	[OP_SEND_ONLY_IMM]	= IS_SEND | IS_ONLY | HAS_IMM,
	[OP_SEND_ONLY_INV]	= IS_SEND | IS_ONLY | HAS_INV,
	[OP_WRITE_FIRST]	= IS_WRITE | IS_FIRST | HAS_RETH,
	[OP_WRITE_MIDDLE]	= IS_WRITE,
	[OP_WRITE_LAST]		= IS_WRITE | IS_LAST,
	[OP_WRITE_LAST_IMM]	= IS_WRITE | IS_LAST | HAS_IMM,
	[OP_WRITE_ONLY]		= IS_WRITE | IS_ONLY | HAS_RETH,
	[OP_WRITE_ONLY_IMM]	= IS_WRITE | IS_ONLY | HAS_RETH | HAS_IMM,
	[OP_READ]		= IS_READ | IS_ONLY | HAS_RETH,
	[OP_DATA_FIRST]		= IS_DATA | IS_FIRST | HAS_AETH,
	[OP_DATA_MIDDLE]	= IS_DATA,
	[OP_DATA_LAST]		= IS_DATA | IS_LAST | HAS_AETH,
	[OP_DATA_ONLY]		= IS_DATA | IS_ONLY | HAS_AETH,
	[OP_ACK]		= IS_ACK | IS_ONLY | HAS_AETH,
	[OP_ATOMIC_ACK]		= IS_ACK | IS_ONLY | HAS_AETH | HAS_ORIGINAL,
	[OP_CMP_SWAP]		= IS_ATOMIC | IS_ONLY,
	[OP_FETCH_ADD]		= IS_ATOMIC | IS_ONLY,
	[OP_MASKED_CMP_SWAP]	= IS_ATOMIC | IS_ONLY | HAS_MASKS,
	[OP_MASKED_FETCH_ADD]	= IS_ATOMIC | IS_ONLY,
};

/* The fields after the BTH, in wire order, each with the traits that call for it. */
static const struct field {
	unsigned int traits;
	u8 bytes;
	size_t offset;
} fields[] = {
#define AT(name)	offsetof(struct headers, name)
	{ HAS_DETH,		4, AT(qkey) },
	{ HAS_DETH,		4, AT(src_qp) },
	{ HAS_XRCETH,		4, AT(xrc_srq) },
	{ HAS_RETH | IS_ATOMIC,	8, AT(addr) },
	{ HAS_RETH | IS_ATOMIC,	4, AT(rkey) },
	{ HAS_RETH,		4, AT(dma_len) },
	{ IS_ATOMIC,		8, AT(swap_add) },
	{ IS_ATOMIC,		8, AT(compare) },
	{ HAS_MASKS,		8, AT(swap_mask) },
	{ HAS_MASKS,		8, AT(compare_mask) },
	{ HAS_AETH,		1, AT(syndrome) },
	{ HAS_AETH,		3, AT(msn) },
	{ HAS_ORIGINAL,		8, AT(original) },
	{ HAS_IMM | HAS_INV,	4, AT(imm) },
#undef AT
};

u8 operation_for(unsigned int traits)
{
	u8 op = 0;

	while (op < OPCODE_OPERATION && (operation_traits[op] & ~(HAS_RETH | HAS_AETH)) != traits)
		op++;
	return op;
}

/* Zero if the transport has no such operation. */
static unsigned int opcode_traits(u8 opcode)
{
	unsigned int traits = operation_traits[opcode & OPCODE_OPERATION];

	switch (opcode & OPCODE_TRANSPORT) {
	case TRANSPORT_RC:
		return traits;
	case TRANSPORT_XRC:
		return traits & IS_REQUEST ? traits | HAS_XRCETH : traits;
	case TRANSPORT_UC:
		return (traits & (IS_SEND | IS_WRITE)) && !(traits & HAS_INV) ? traits : 0;
	case TRANSPORT_UD:
		return (traits & ~HAS_IMM) == (IS_SEND | IS_ONLY) ? traits | HAS_DETH : 0;
	default:
		return 0;
	}
}

static struct packet *packet_alloc(void)
{
	struct packet *pkt = xmalloc(sizeof(*pkt));

	memset(pkt, 0, offsetof(struct packet, data));
	return pkt;
}

struct packet *packet_from_bytes(const u8 *data, u32 len)
{
	struct packet *pkt = packet_alloc();

	pkt->len = len;
	memcpy(pkt->data, data, len);
	return pkt;
}

struct packet *packet_build(const struct headers *h, u32 len, u8 **payload)
{
	unsigned int traits = opcode_traits(h->opcode), pad = -len & 3;
	struct packet *pkt = packet_alloc();
	u8 *lrh = pkt->data, *grh = lrh + LRH_SIZE;
	u8 *at = grh + (h->has_grh ? GRH_SIZE : 0);

	at[0] = h->opcode;
	at[1] = h->solicited << 7 | h->migrated << 6 | pad << 4;
	store_be(at + 2, 2, h->pkey);
	store_be(at + 4, 4, h->dest_qp & HERMON_24BIT);
	store_be(at + 8, 4, (u32)h->wants_ack << 31 | h->psn);
	at += BTH_SIZE;
	for (const struct field *f = fields; f < fields + ARRAY_SIZE(fields); f++) {
		if (traits & f->traits) {
			store_be(at, f->bytes, *(const u64 *)((const u8 *)h + f->offset));
			at += f->bytes;
		}
	}
	*payload = at;
	memset(at + len, 0, pad + ICRC_SIZE);
	pkt->len = at + len + pad + ICRC_SIZE - lrh;

	lrh[0] = h->vl << 4;
	lrh[1] = h->sl << 4 | (h->has_grh ? LNH_GLOBAL : LNH_LOCAL);
	store_be(lrh + 2, 2, h->dlid);
	store_be(lrh + 4, 2, pkt->len / 4);
	store_be(lrh + 6, 2, h->slid);
	if (h->has_grh) {
		store_be(grh, 4, GRH_VERSION << 28 | (h->flow & GENMASK(27, 0)));
		store_be(grh + 4, 2, pkt->len - LRH_SIZE - GRH_SIZE);
		grh[6] = GRH_NEXT_BTH;
		grh[7] = h->hop_limit;
		memcpy(grh + 8, h->sgid, GID_SIZE);
		memcpy(grh + 24, h->dgid, GID_SIZE);
	}
	return pkt;
}

bool packet_parse(const struct packet *pkt, struct headers *h)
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
	at += LRH_SIZE;

	if (end - at < (h->has_grh ? GRH_SIZE : 0) + BTH_SIZE + ICRC_SIZE)
		return false;
	if (h->has_grh) {
		h->grh = at;
		h->flow = load_be(at, 4) & GENMASK(27, 0);
		h->hop_limit = at[7];
		memcpy(h->sgid, at + 8, GID_SIZE);
		memcpy(h->dgid, at + 24, GID_SIZE);
		at += GRH_SIZE;
	}

	h->opcode = at[0];
	h->traits = opcode_traits(h->opcode);
	h->solicited = at[1] & 0x80;
	h->migrated = at[1] & 0x40;
	h->pkey = load_be(at + 2, 2);
	h->dest_qp = load_be(at + 5, 3);
	h->wants_ack = at[8] & 0x80;
	h->psn = load_be(at + 9, 3);
	end -= ICRC_SIZE + (at[1] >> 4 & 3);
	at += BTH_SIZE;
	for (const struct field *f = fields; f < fields + ARRAY_SIZE(fields); f++) {
		if (!(h->traits & f->traits))
			continue;
		if (end - at < f->bytes)
			return false;
		*(u64 *)((u8 *)h + f->offset) = load_be(at, f->bytes);
		at += f->bytes;
	}
	h->src_qp &= HERMON_24BIT;
	h->xrc_srq &= HERMON_24BIT;
	h->payload = at;
	h->len = end - at;
	return h->traits && end >= at && h->len <= MAX_MTU;
}
