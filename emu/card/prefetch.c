// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading a send queue ahead of its WQEs, as the card may at any moment, and
 * holding software to the owner bits and stamps that make that safe.
 *
 * The guest runs meanwhile. So only the first slot that is not ready can be in
 * the making, and nothing found beyond it counts once that slot is ready.
 */
#include "qp.h"

#define LOOK_ONCE_IN	4
#define RETURN_ONCE_IN	16
#define MAX_AWAY_US	200
#define TWO_BLOCKS	(2 * HERMON_WQEBB_SIZE)

struct prefetch {
	u32 wqe;
	u32 believed;			/* a bit for each block that had no stamp */
	u8 bytes[MAX_WQE_SIZE];
};

static bool read_slot(struct qp *qp, u32 n, u32 at, void *buf, size_t len)
{
	return span_read(qp->card, &qp->ring, qp->sq.offset + n % qp->sq.wqes * qp->sq.stride + at,
			 buf, len);
}

bool sq_is_ready(struct qp *qp, u32 n)
{
	__be32 owner_op;

	return read_slot(qp, n, 0, &owner_op, sizeof(owner_op)) &&
	       !(be32(owner_op) & HERMON_WQE_OWNER) == !(n & qp->sq.wqes);
}

/* Stock mlx4 and its provider never stamp the widest slots: the size overflows their field. */
static bool has_stamps(const struct qp *qp)
{
	return !(qp->ctx.sq_size_stride & HERMON_QPC_NO_PREFETCH) && qp->sq.stride < MAX_WQE_SIZE;
}

/*
 * iPXE stamps its slots of two blocks once, when it makes the ring, and never again. Real cards
 * bear that, so a ring of that shape is held to its stamps only once software has renewed one.
 */
static bool keeps_stamps(const struct qp *qp)
{
	return has_stamps(qp) && (qp->sq.stride != TWO_BLOCKS || qp->req.restamps);
}

static bool lacks_stamp(struct qp *qp, u32 n, u32 at)
{
	__be32 first;

	return read_slot(qp, n, at, &first, sizeof(first)) && be32(first) != HERMON_SQ_STAMP;
}

static bool is_empty(struct qp *qp, u32 n, bool stamped)
{
	for (u32 at = HERMON_WQEBB_SIZE; stamped && at < qp->sq.stride; at += HERMON_WQEBB_SIZE)
		if (lacks_stamp(qp, n, at))
			return false;
	return !sq_is_ready(qp, n);
}

void sq_check_cleared(struct qp *qp)
{
	for (u32 n = 0; n < qp->sq.wqes; n++) {
		if (!is_empty(qp, n, has_stamps(qp))) {
			violate(qp->card, V_RING_NOT_CLEARED,
				"slot %u of QP %#x lacks its owner bit or a stamp", n, qp->qpn);
			break;
		}
	}
	qp->req.checked = qp->sq.wqes;
}

/* The very last stamp may follow the doorbell, so one slot is spared. */
static void check_stamps(struct qp *qp)
{
	struct requester *req = &qp->req;
	u32 reach = MIN(HERMON_SQ_PREFETCH / qp->sq.stride, qp->sq.wqes);

	if ((int)(req->checked - req->fetched) <= 0)
		req->checked = req->fetched + 1;
	for (; req->checked - req->fetched < reach; req->checked++) {
		/* The first lap was checked at RST2INIT, so this slot has been used before. */
		req->restamps = req->restamps || is_empty(qp, req->checked, has_stamps(qp));
		if (is_empty(qp, req->checked, keeps_stamps(qp)))
			continue;
		if (sq_is_ready(qp, req->fetched))
			return;
		violate(qp->card, V_STAMP_MISSING, "slot %u of QP %#x is within the card's reach",
			req->checked % qp->sq.wqes, qp->qpn);
	}
}

/* A block's first dword is read first, so what follows it is at least as new. */
static void prefetch(struct qp *qp)
{
	struct prefetch *p = qp->req.prefetch ?: xcalloc(1, sizeof(*p));

	qp->req.prefetch = p;
	if (p->wqe != qp->req.fetched)
		p->believed = 0;
	p->wqe = qp->req.fetched;
	for (u32 block = 1; block < qp->sq.stride / HERMON_WQEBB_SIZE; block++) {
		u32 at = block * HERMON_WQEBB_SIZE;

		if (!(p->believed & BIT(block)) && lacks_stamp(qp, p->wqe, at) &&
		    read_slot(qp, p->wqe, at, p->bytes + at, HERMON_WQEBB_SIZE))
			p->believed |= BIT(block);
	}
}

/* The card may also start on a WQE before its doorbell. */
static void come_back(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, req.prefetch_timer);

	if (keeps_stamps(qp))
		prefetch(qp);
	task_queue(&qp->task);
}

/* For when the next slot is not ready. */
void sq_look_ahead(struct qp *qp)
{
	if (qp->state != HERMON_QP_RTS || (qp->ctx.sq_size_stride & HERMON_QPC_NO_PREFETCH))
		return;
	check_stamps(qp);
	if (keeps_stamps(qp) && unkind_once_in(LOOK_ONCE_IN))
		prefetch(qp);
	qp->req.prefetch_timer.fire = come_back;
	if (unkind_once_in(RETURN_ONCE_IN))
		timer_start(&qp->req.prefetch_timer, temper_below(MAX_AWAY_US) * NS_PER_US);
}

/* Stock mlx4 ends a header with a GRH before it writes the data segment in the same block. */
static bool is_read_again(const struct qp *qp, const struct send_wqe *wqe)
{
	const u8 *lrh = wqe->bytes + sizeof(wqe->ctrl) + sizeof(__be32);

	return (be32(wqe->ctrl.owner_op) & HERMON_WQE_BIG_LSO_HEADER) ||
	       (qp->service == HERMON_ST_MLX && (lrh[1] & 3) == 3);
}

/* Puts what the card had read ahead in place of what is in the ring now. */
void sq_use_prefetch(struct qp *qp, struct send_wqe *wqe, u32 n)
{
	struct prefetch *p = qp->req.prefetch;

	if (!p || p->wqe != n || is_read_again(qp, wqe))
		return;
	for (u32 at = HERMON_WQEBB_SIZE; at < wqe->size; at += HERMON_WQEBB_SIZE) {
		size_t len = MIN(wqe->size - at, HERMON_WQEBB_SIZE);

		if (!(p->believed & BIT(at / HERMON_WQEBB_SIZE)) ||
		    !memcmp(wqe->bytes + at, p->bytes + at, len))
			continue;
		violate(qp->card, V_WQE_WRITTEN_LATE,
			"block %u of a WQE of QP %#x changed after it had lost its stamp",
			at / HERMON_WQEBB_SIZE, qp->qpn);
		memcpy(wqe->bytes + at, p->bytes + at, len);
	}
}

/* Sets aside what the provider adds for BlueFlame, after the owner bit. */
bool sq_slot_differs(struct qp *qp, u32 n, const void *bytes, size_t size)
{
	union {
		struct hermon_ctrl_seg ctrl;
		u8 bytes[MAX_WQE_SIZE];
	} now;

	if (size < sizeof(now.ctrl) || !read_slot(qp, n, 0, now.bytes, size))
		return false;
	be32_replace(&now.ctrl.owner_op, HERMON_WQE_BF_INDEX, load_be(bytes, 4));
	be32_replace(&now.ctrl.size, HERMON_WQE_BF_QPN, load_be((const u8 *)bytes + 4, 4));
	return memcmp(now.bytes, bytes, size);
}
