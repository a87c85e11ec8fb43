// SPDX-License-Identifier: GPL-2.0-only
/* One message, with its completions, its bytes and the bytes around them all checked. */
#include "fixture.h"

#define GAP	13	/* between pieces, and odd so that few are aligned */

struct list {
	struct side *side;
	struct ibv_sge sges[MAX_PIECES];
	int count;
};

/* Pieces of random lengths, so that the two ends cut a message in different places. */
static void cut(struct list *list, struct side *side, u32 len, int pieces)
{
	size_t offset = GAP;

	list->side = side;
	list->count = MIN(pieces, len);
	for (int i = 0, left = list->count; left; i++, left--) {
		u32 part = left == 1 ? len : 1 + random_number() % (2 * (len / left) - 1);

		list->sges[i] = piece(side, offset, part);
		offset += part + GAP;
		len -= part;
	}
}

/* Copies between a message and the pieces of @image, which mirrors the side's buffer. */
static void copy(const struct list *list, u8 *image, u8 *message, bool gather)
{
	for (const struct ibv_sge *sge = list->sges; sge < list->sges + list->count; sge++) {
		u8 *at = image + (sge->addr - list->side->iova);

		memcpy(gather ? message : at, gather ? at : message, sge->length);
		message += sge->length;
	}
}

static void check_sent(struct pair *p, const struct ibv_send_wr *wr, u32 len)
{
	struct ibv_wc wc = expect_wc(&p->tx, wr->wr_id, IBV_WC_SUCCESS);

	if (wr->opcode == IBV_WR_RDMA_READ) {
		require_eq(wc.opcode, IBV_WC_RDMA_READ);
		require_eq(wc.byte_len, len);
	} else if (wr->opcode == IBV_WR_SEND || wr->opcode == IBV_WR_SEND_WITH_IMM) {
		require_eq(wc.opcode, IBV_WC_SEND);
	} else {
		require_eq(wc.opcode, IBV_WC_RDMA_WRITE);
	}
}

static struct ibv_wc check_received(struct pair *p, const struct ibv_send_wr *wr, u32 len)
{
	struct ibv_wc wc = expect_wc(&p->rx, wr->wr_id, IBV_WC_SUCCESS);

	require_eq(wc.opcode, wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM ?
			      IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV);
	require_eq(wc.byte_len, len);
	require_eq(!(wc.wc_flags & IBV_WC_WITH_IMM), wr->opcode == IBV_WR_SEND);
	if (wr->opcode != IBV_WR_SEND)
		require_eq(wc.imm_data, wr->imm_data);
	if (p->tx.ah) {
		require_eq(wc.src_qp, p->tx.qp->qp_num);
		require_eq(!!(wc.wc_flags & IBV_WC_GRH), p->tx.attr.ah_attr.is_global);
	}
	return wc;
}

/* Returns the receiver's completion, if there is one. */
struct ibv_wc exchange_list(struct pair *p, enum ibv_wr_opcode op, u32 len, int pieces, int flags)
{
	bool send = op == IBV_WR_SEND || op == IBV_WR_SEND_WITH_IMM;
	bool received = send || op == IBV_WR_RDMA_WRITE_WITH_IMM;
	u32 header = p->tx.ah ? GRH_SIZE : 0, span = header + len + (pieces + 2) * GAP;
	struct list local, remote, *source = op == IBV_WR_RDMA_READ ? &remote : &local;
	struct list *sink = source == &local ? &remote : &local;
	u8 *message = made(malloc(2 * span)), *wanted = message + span;
	struct ibv_send_wr *wr = request(p, op, GAP, len);
	struct ibv_wc wc = {};

	note("opcode %d, %u bytes in %d pieces", op, len, pieces);
	cut(&local, p->tx.side, len, pieces);
	cut(&remote, p->rx.side, header + len, send ? pieces : 1);
	scramble(source->side->buf, span);
	scramble(sink->side->buf, span);
	memcpy(wanted, sink->side->buf, span);

	wr->sg_list = local.sges;
	wr->num_sge = local.count;
	wr->send_flags |= flags;
	if (received)
		succeeds(try_receive(&p->rx, wr->wr_id, remote.sges, send ? remote.count : 0));
	post(p, wr);
	check_sent(p, wr, len);
	if (received)
		wc = check_received(p, wr, header + len);
	else if (p->tx.qp->qp_type == IBV_QPT_UC)
		settle();

	/* The room for a GRH may hold anything. */
	copy(sink, sink->side->buf, message, true);
	copy(source, source->side->buf, message + header, true);
	copy(sink, wanted, message, false);
	expect_same(sink->side->buf, wanted, span);
	if (p->tx.side->ctx->device != p->rx.side->ctx->device)
		bytes_crossed += len;
	free(message);
	return wc;
}

struct ibv_wc exchange(struct pair *p, enum ibv_wr_opcode op, u32 len)
{
	return exchange_list(p, op, len, 1, 0);
}

void exchange_all(struct pair *p, u32 len)
{
	exchange(p, IBV_WR_SEND, len);
	exchange(p, IBV_WR_RDMA_WRITE, len);
	exchange(p, IBV_WR_RDMA_READ, len);
}
