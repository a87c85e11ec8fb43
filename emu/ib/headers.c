// SPDX-License-Identifier: GPL-2.0-only
/* Building and parsing the GRH and the transport headers (IBA volume 1, chapters 5 and 9). */
#include "emu/ib/headers.h"

#define GRH_VERSION	6U

/* Headers that depend on the transport, not on the operation. These extend enum trait. */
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
	[OP_READ_RESP_FIRST]		= IS_READ_RESP | IS_FIRST | HAS_AETH,
	[OP_READ_RESP_MIDDLE]	= IS_READ_RESP,
	[OP_READ_RESP_LAST]		= IS_READ_RESP | IS_LAST | HAS_AETH,
	[OP_READ_RESP_ONLY]		= IS_READ_RESP | IS_ONLY | HAS_AETH,
	[OP_ACK]		= IS_ACK | IS_ONLY | HAS_AETH,
	[OP_ATOMIC_ACK]		= IS_ACK | IS_ONLY | HAS_AETH | HAS_ORIGINAL,
	[OP_CMP_SWAP]		= IS_ATOMIC | IS_ONLY,
	[OP_FETCH_ADD]		= IS_ATOMIC | IS_ONLY,
	[OP_MASKED_CMP_SWAP]	= IS_ATOMIC | IS_ONLY | HAS_MASKS,
	[OP_MASKED_FETCH_ADD]	= IS_ATOMIC | IS_ONLY,
};

/* The extended headers' fields in wire order. A packet has a field if it has any of its traits. */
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

/* Returns 0 if the opcode's transport has no such operation. */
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

u8 *bth_build(u8 *at, const struct headers *h, u32 len, u8 **payload)
{
	unsigned int traits = opcode_traits(h->opcode), pad = -len & 3;

	at[0] = h->opcode;
	at[1] = h->solicited << 7 | h->mig_req << 6 | pad << 4;
	store_be(at + 2, 2, h->pkey);
	store_be(at + 4, 4, h->dest_qp & HERMON_24BIT);
	store_be(at + 8, 4, (u32)h->ack_req << 31 | h->psn);
	at += BTH_SIZE;
	for (const struct field *f = fields; f < fields + ARRAY_SIZE(fields); f++) {
		if (traits & f->traits) {
			store_be(at, f->bytes, *(const u64 *)((const u8 *)h + f->offset));
			at += f->bytes;
		}
	}
	*payload = at;
	memset(at + len, 0, pad + ICRC_SIZE);
	return at + len + pad + ICRC_SIZE;
}

bool bth_parse(const u8 *at, const u8 *end, struct headers *h)
{
	if (end - at < BTH_SIZE + ICRC_SIZE)
		return false;
	h->opcode = at[0];
	h->traits = opcode_traits(h->opcode);
	h->solicited = at[1] & 0x80;
	h->mig_req = at[1] & 0x40;
	h->pkey = load_be(at + 2, 2);
	h->dest_qp = load_be(at + 5, 3);
	h->ack_req = at[8] & 0x80;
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

void grh_build(u8 *grh, const struct headers *h, u32 payload_len)
{
	store_be(grh, 4, GRH_VERSION << 28 | (h->flow & GENMASK(27, 0)));
	store_be(grh + 4, 2, payload_len);
	grh[6] = GRH_NEXT_BTH;
	grh[7] = h->hop_limit;
	memcpy(grh + 8, h->sgid, GID_SIZE);
	memcpy(grh + 24, h->dgid, GID_SIZE);
}

void grh_parse(const u8 *at, struct headers *h)
{
	h->grh = at;
	h->grh_len = GRH_SIZE;
	h->flow = load_be(at, 4) & GENMASK(27, 0);
	h->hop_limit = at[7];
	memcpy(h->sgid, at + 8, GID_SIZE);
	memcpy(h->dgid, at + 24, GID_SIZE);
}
