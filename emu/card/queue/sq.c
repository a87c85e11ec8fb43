// SPDX-License-Identifier: GPL-2.0-only
/* The send queue: fetching and checking WQEs, and writing their completions. */
#include "emu/card/check/violation.h"
#include "emu/card/mem/sg.h"
#include "emu/card/mem/span.h"
#include "emu/card/queue/prefetch.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/sq.h"
#include "emu/card/queue/wqe.h"
#include "emu/card/queue/wqe_trace.h"
#include "emu/ib/headers.h"
#include "hw/cmd.h"
#include "hw/ctx.h"
#include "hw/ring.h"

#define RELIABLE	(BIT(HERMON_ST_RC) | BIT(HERMON_ST_XRC))
#define CONNECTED	(RELIABLE | BIT(HERMON_ST_UC))
#define EVERY		(CONNECTED | BIT(HERMON_ST_UD) | BIT(HERMON_ST_MLX))

static const struct {
	unsigned int services, traits;
	size_t memory_op;		/* the size of a memory operation's segment */
} ops[HERMON_WQE_OP + 1] = {
	[HERMON_OP_NOP]			= { EVERY },
	[HERMON_OP_SEND]		= { EVERY, IS_SEND },
	[HERMON_OP_SEND_IMM]		= { EVERY, IS_SEND | HAS_IMM },
	[HERMON_OP_SEND_INV]		= { RELIABLE, IS_SEND | HAS_INV },
	[HERMON_OP_LSO]			= { BIT(HERMON_ST_UD) | BIT(HERMON_ST_MLX), IS_SEND },
	[HERMON_OP_RDMA_WRITE]		= { CONNECTED, IS_WRITE },
	[HERMON_OP_RDMA_WRITE_IMM]	= { CONNECTED, IS_WRITE | HAS_IMM },
	[HERMON_OP_RDMA_READ]		= { RELIABLE, IS_READ },
	[HERMON_OP_CMP_SWAP]		= { RELIABLE, IS_ATOMIC },
	[HERMON_OP_FETCH_ADD]		= { RELIABLE, IS_ATOMIC },
	[HERMON_OP_MASKED_CMP_SWAP]	= { RELIABLE, IS_ATOMIC | HAS_MASKS },
	[HERMON_OP_MASKED_FETCH_ADD]	= { RELIABLE, IS_ATOMIC },
	[HERMON_OP_BIND]		= { CONNECTED, 0, sizeof(struct hermon_bind_seg) },
	[HERMON_OP_FAST_REG]		= { CONNECTED, 0, sizeof(struct hermon_fast_reg_seg) },
	[HERMON_OP_LOCAL_INV]		= { CONNECTED, 0, sizeof(struct hermon_inv_seg) },
};

struct cursor {
	const struct send_wqe *wqe;
	size_t at, end;
};

/*
 * Returns the next segment. If the WQE is too short, the cursor passes its end, which the caller
 * checks afterwards. The returned pointer stays inside the WQE's buffer even then.
 */
static const void *take_segment(struct cursor *c, size_t len)
{
	const void *seg = c->wqe->bytes + MIN(c->at, MAX_WQE_SIZE - HERMON_WQEBB_SIZE);

	c->at += len;
	return seg;
}

static bool parse_data(struct qp *qp, struct cursor *c, struct sg_list *list)
{
	while (c->at < c->end) {
		const struct hermon_data_seg *seg = (const void *)(c->wqe->bytes + c->at);
		struct sge *sge = &list->sges[list->count++];
		u32 len = be32(seg->len);

		if (len & HERMON_SEG_INLINE) {
			len &= ~HERMON_SEG_INLINE;
			if (c->at % HERMON_WQEBB_SIZE + sizeof(seg->len) + len > HERMON_WQEBB_SIZE)
				return false;
			*sge = (struct sge) { .len = len, .inline_data = (const u8 *)&seg->lkey };
			c->at += roundup(sizeof(seg->len) + len, HERMON_SEG_SIZE);
		} else {
			if (!len)
				violate(qp->card, V_EMPTY_SEGMENT,
					"QP %#x has a data segment of length 0, which means 2 GiB",
					qp->qpn);
			*sge = (struct sge) { be64(seg->addr), len ?: BIT(31), be32(seg->lkey) };
			c->at += sizeof(*seg);
		}
		list->len += sge->len;
	}
	return c->at == c->end;
}

static enum hermon_syndrome malformed(struct qp *qp, const char *why)
{
	violate(qp->card, V_WQE_MALFORMED, "QP %#x: %s", qp->qpn, why);
	return HERMON_SYN_LOCAL_QP_OP;
}

static bool needs_strong_order(const struct send_wqe *wqe)
{
	const struct hermon_bind_seg *bind = wqe->memory_op;

	return wqe->op == HERMON_OP_BIND ? be32(bind->flags) & HERMON_BIND_TYPE2 :
					   wqe->op != HERMON_OP_NOP;
}

static enum hermon_syndrome sq_parse(struct qp *qp, struct send_wqe *wqe)
{
	size_t size = wqe->size;
	struct cursor c = { wqe, sizeof(wqe->ctrl), size };
	unsigned int traits = ops[wqe->op].traits;

	if (!(ops[wqe->op].services & BIT(qp->service)) ||
	    (wqe->op == HERMON_OP_LSO && qp->service == HERMON_ST_MLX && !qp->is_ethernet))
		return HERMON_SYN_LOCAL_QP_OP;
	if (!traits) {
		wqe->memory_op = take_segment(&c, ops[wqe->op].memory_op);
		if (c.at > size)
			return malformed(qp, "a WQE is too short for its opcode");
		if (needs_strong_order(wqe) && !(wqe->flags & HERMON_WQE_STRONG_ORDER))
			violate(qp->card, V_WEAK_ORDER,
				"opcode %#x on QP %#x lacks the strong-order flag",
				wqe->op, qp->qpn);
		return HERMON_SYN_NONE;
	}

	if (qp->service == HERMON_ST_UD)
		wqe->ud = take_segment(&c, sizeof(*wqe->ud));
	if (wqe->op == HERMON_OP_LSO) {
		wqe->lso = take_segment(&c, 0);
		take_segment(&c, roundup(sizeof(*wqe->lso) +
					 FIELD_GET(HERMON_LSO_HEADER_LEN, be32(wqe->lso->mss_len)),
					 HERMON_SEG_SIZE));
	}
	if (!(traits & IS_SEND))
		wqe->raddr = take_segment(&c, sizeof(*wqe->raddr));
	if (traits & IS_ATOMIC)
		wqe->atomic = take_segment(&c, sizeof(*wqe->atomic));
	if (traits & HAS_MASKS)
		wqe->masks = take_segment(&c, sizeof(*wqe->masks));
	if (!parse_data(qp, &c, &wqe->data))
		return malformed(qp, "inline data crosses a WQEBB, or a segment overruns the WQE");
	if ((traits & IS_READ) && size > HERMON_MAX_READ_WQE)
		return malformed(qp, "an RDMA read WQE is longer than 512 bytes");
	if (wqe->data.len > qp_max_message(qp) ||
	    ((traits & IS_ATOMIC) && wqe->data.len != sizeof(u64)))
		return HERMON_SYN_LOCAL_LENGTH;

	/* A datagram gets no response, so the requester sends it in one step, without traits. */
	if (!qp_is_datagram(qp))
		wqe->traits = traits;
	return HERMON_SYN_NONE;
}

struct send_wqe *sq_fetch(struct qp *qp)
{
	const struct work_queue *sq = &qp->sq;
	u32 n = qp->req.fetched;
	struct send_wqe *wqe;
	size_t size;

	if (!sq->wqes || (qp->is_ethernet && (!qp->req.rung || qp->req.stalled)))
		return NULL;
	if (!sq_is_ready(qp, n)) {
		sq_look_ahead(qp);
		return NULL;
	}

	wqe = xcalloc(1, sizeof(*wqe));
	wqe->index = qp->req.fetched++;
	wqe->syndrome = HERMON_SYN_LOCAL_QP_OP;
	if (!sq_read(qp, n, 0, wqe->bytes, sq->stride))
		return wqe;
	wqe->op = FIELD_GET(HERMON_WQE_OP, be32(wqe->ctrl.owner_op));
	wqe->flags = be32(wqe->ctrl.flags);
	wqe->fenced = be32(wqe->ctrl.size) & HERMON_WQE_FENCE;
	size = FIELD_GET(HERMON_WQE_SEGS, be32(wqe->ctrl.size)) * HERMON_SEG_SIZE;
	if (!size || size > qp_max_wqe_size(qp)) {
		malformed(qp, "a WQE is empty, or longer than its slot");
		return wqe;
	}
	if (size > sq->stride) {
		qp->req.had_long_wqe = true;
		qp->req.fetched = n + DIV_ROUND_UP(size, sq->stride);
		if (!sq_read(qp, n, sq->stride, wqe->bytes + sq->stride, size - sq->stride))
			return wqe;
	}
	wqe->size = size;
	sq_use_prefetch(qp, wqe, n);
	wqe->syndrome = sq_parse(qp, wqe);
	trace_send(qp, wqe);
	return wqe;
}

void sq_complete(struct qp *qp, const struct send_wqe *wqe)
{
	static const enum hermon_diag counters[] = {
		[HERMON_SYN_LOCAL_LENGTH]	= HERMON_DIAG_SQ_LOCAL_LENGTH,
		[HERMON_SYN_LOCAL_QP_OP]	= HERMON_DIAG_SQ_LOCAL_QP_OP,
		[HERMON_SYN_LOCAL_PROT]		= HERMON_DIAG_SQ_LOCAL_PROT,
		[HERMON_SYN_FLUSHED]		= HERMON_DIAG_SQ_FLUSHED,
		[HERMON_SYN_BIND]		= HERMON_DIAG_SQ_BIND,
		[HERMON_SYN_BAD_RESPONSE]	= HERMON_DIAG_SQ_BAD_RESPONSE,
		[HERMON_SYN_REMOTE_INVALID]	= HERMON_DIAG_SQ_REMOTE_INVALID,
		[HERMON_SYN_REMOTE_ACCESS]	= HERMON_DIAG_SQ_REMOTE_ACCESS,
		[HERMON_SYN_REMOTE_OP]		= HERMON_DIAG_SQ_REMOTE_OP,
		[HERMON_SYN_RETRY_EXCEEDED]	= HERMON_DIAG_SQ_RETRY_EXCEEDED,
		[HERMON_SYN_RNR_EXCEEDED]	= HERMON_DIAG_SQ_RNR_EXCEEDED,
	};
	struct hermon_cqe cqe = { .wqe_index = to_be16(wqe->index), .owner_op = HERMON_CQE_SEND };

	if (!wqe->syndrome && sq_slot_differs(qp, wqe->index, wqe->bytes, wqe->size))
		violate(qp->card, V_WQE_WRITTEN_LATE,
			"a WQE of QP %#x changed after its owner bit was set", qp->qpn);
	if (wqe->syndrome) {
		qp_count(qp, counters[wqe->syndrome]);
		cqe.syndrome = wqe->syndrome;
		cqe.owner_op |= HERMON_CQE_OP_ERROR;
	} else if (wqe->flags & HERMON_WQE_SIGNAL) {
		cqe.len = to_be32(wqe->data.len);
		cqe.owner_op |= wqe->op;
	} else {
		return;
	}
	qp_complete(qp, be32(qp->ctx.send_cqn), &cqe, false);
}
