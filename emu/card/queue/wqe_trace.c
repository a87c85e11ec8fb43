// SPDX-License-Identifier: GPL-2.0-only
/* The trace's line for each WQE, and the layouts of the segments. */
#include <stdio.h>

#include "emu/card/check/trace_line.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/sg.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "emu/card/queue/wqe_trace.h"
#include "emu/ib/headers.h"
#include "emu/ib/lrh.h"
#include "hw/ctx.h"
#include "hw/ring.h"

/* The one segment of a fast registration, local invalidation or bind. */
struct memory_op_layout {
	const struct trace_field *fields;
	size_t size;
};

#define THIS struct hermon_ctrl_seg
/* The owner bit and BlueFlame's index and QPN depend on timing. The strict checks verify them. */
#define CONTROL										\
	BITS_VARY(owner, owner_op, HERMON_WQE_OWNER),					\
	BITS_VARY(index, owner_op, HERMON_WQE_BF_INDEX), BITS(op, owner_op, 0),		\
	BITS_VARY(qpn, size, HERMON_WQE_BF_QPN), VALUE(size)
static const struct trace_field ctrl_layout[] = { CONTROL, VALUE(flags), VALUE(imm), {} };
static const struct trace_field invalidating_ctrl_layout[] = {
	CONTROL, VALUE(flags), VARIES(imm), {}
};

static const struct trace_field xrc_ctrl_layout[] = {
	CONTROL, BITS_VARY(srqn, flags, HERMON_WQE_XRC_SRQN), VALUE(flags), VALUE(imm), {}
};

#undef THIS
#define THIS struct hermon_ud_seg
static const struct trace_field ud_layout[] = {
	BITS_VARY(pd, av.port_pd, HERMON_24BIT), BITS(port, av.port_pd, GENMASK(31, 24)),
	VALUE(av.grh_path_bits), VALUE(av.dlid), VALUE(av.sgid_index), VALUE(av.static_rate),
	VALUE(av.hop_limit), VALUE(av.flow), BITS_VARY(qpn, qpn, HERMON_24BIT), VALUE(qkey), {}
};

#undef THIS
#define THIS struct hermon_raddr_seg
static const struct trace_field raddr_layout[] = { VARIES(addr), VARIES(rkey), {} };

#undef THIS
#define THIS struct hermon_data_seg
static const struct trace_field data_layout[] = { VALUE(len), VARIES(lkey), VARIES(addr), {} };

#undef THIS
#define THIS struct hermon_srq_next_seg
static const struct trace_field link_layout[] = { VARIES(next), {} };

#undef THIS
#define THIS struct hermon_fast_reg_seg
static const struct trace_field fast_reg[] = {
	VALUE(rights), VARIES(key), VARIES(page_list), VARIES(start), VALUE(length), VALUE(offset),
	VALUE(page_shift), {}
};

#undef THIS
#define THIS struct hermon_inv_seg
static const struct trace_field invalidate[] = { VARIES(key), {} };

#undef THIS
#define THIS struct hermon_bind_seg
static const struct trace_field bind[] = {
	VALUE(rights), { "bind_flags", AT(flags) }, VARIES(key), VARIES(parent_key), VARIES(start),
	VALUE(length), {}
};

/* The PSN in the BTH, which follows the LRH and any GRH. */
static const struct trace_field header_layout[] = { { "psn", LRH_SIZE + 9, 3, 0, true }, {} };
static const struct trace_field global_header_layout[] = {
	{ "psn", LRH_SIZE + GRH_SIZE + 9, 3, 0, true }, {}
};

static const struct memory_op_layout *memory_op_layout(enum hermon_send_op op)
{
	static const struct memory_op_layout layouts[HERMON_WQE_OP + 1] = {
		[HERMON_OP_FAST_REG] = { fast_reg, sizeof(struct hermon_fast_reg_seg) },
		[HERMON_OP_LOCAL_INV] = { invalidate, sizeof(struct hermon_inv_seg) },
		[HERMON_OP_BIND] = { bind, sizeof(struct hermon_bind_seg) },
	};

	return &layouts[op];
}

static void trace_segment(const struct card *card, const char *prefix,
			  const struct trace_field *layout, const void *seg, size_t len)
{
	if (seg)
		trace_bytes(card, prefix, layout, seg, len);
}

/*
 * Inline data is the application's payload and is not traced, except for QP0's and QP1's headers.
 */
static void trace_data(const struct qp *qp, const struct send_wqe *wqe)
{
	const struct card *card = qp->card;
	u8 headers[MAX_HEADERS];
	size_t header_len = 0;
	char prefix[24];

	for (unsigned int i = 0; i < wqe->data.count; i++) {
		const struct sge *sge = &wqe->data.sges[i];

		snprintf(prefix, sizeof(prefix), "sge%u.", i);
		trace_value(card, prefix, sge->inline_data ? "inline" : "len",
			    sge->len + !!sge->inline_data, false);
		trace_value(card, prefix, "lkey", sge->lkey, true);
		trace_value(card, prefix, "addr", sge->addr, true);
		if (qp->service == HERMON_ST_MLX && !qp->is_ethernet && sge->inline_data &&
		    sge->len <= sizeof(headers) - header_len) {
			memcpy(headers + header_len, sge->inline_data, sge->len);
			header_len += sge->len;
		}
	}
	if (header_len >= LRH_SIZE)
		trace_bytes(card, "header.",
			    (headers[1] & 3) == 3 ? global_header_layout : header_layout,
			    headers, header_len);
}

static const char *service_name(const struct qp *qp)
{
	return qp->is_ethernet ? "ETH" : trace_service_name(qp->service);
}

void trace_send(const struct qp *qp, const struct send_wqe *wqe)
{
	const struct memory_op_layout *op = memory_op_layout(wqe->op);
	const struct card *card = qp->card;
	const struct trace_field *ctrl = ctrl_layout;
	char name[32];

	if (!card->trace)
		return;
	snprintf(name, sizeof(name), "%s/%#x", service_name(qp), wqe->op);
	trace_begin(card, "send", name);
	if (wqe->op == HERMON_OP_SEND_INV)
		ctrl = invalidating_ctrl_layout;
	else if (qp->service == HERMON_ST_XRC)
		ctrl = xrc_ctrl_layout;
	trace_bytes(card, "", ctrl, &wqe->ctrl, sizeof(wqe->ctrl));
	trace_segment(card, "ud.", ud_layout, wqe->ud, sizeof(*wqe->ud));
	trace_segment(card, "lso.", NULL, wqe->lso, sizeof(*wqe->lso));
	trace_segment(card, "remote.", raddr_layout, wqe->raddr, sizeof(*wqe->raddr));
	trace_segment(card, "atomic.", NULL, wqe->atomic, sizeof(*wqe->atomic));
	trace_segment(card, "masks.", NULL, wqe->masks, sizeof(*wqe->masks));
	trace_segment(card, "", op->fields, wqe->memory_op, op->size);
	trace_data(qp, wqe);
	trace_end(card);
}

void trace_receive(const struct qp *qp, const struct hermon_srq_next_seg *link,
		   const struct hermon_data_seg *segs, unsigned int count)
{
	const struct card *card = qp->card;
	char prefix[24];

	if (!card->trace)
		return;
	trace_begin(card, "receive", link ? "SRQ" : service_name(qp));
	trace_segment(card, "link.", link_layout, link, sizeof(*link));
	for (unsigned int i = 0; i < count; i++) {
		bool last = be32(segs[i].lkey) == HERMON_INVALID_LKEY;

		snprintf(prefix, sizeof(prefix), "sge%u.", i);
		trace_bytes(card, prefix, last ? NULL : data_layout, &segs[i], sizeof(*segs));
	}
	trace_end(card);
}
