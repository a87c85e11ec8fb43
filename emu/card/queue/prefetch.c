// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prefetching from the send queue, and checking the owner bits and stamps that make it safe.
 *
 * A real card may read up to 2 KiB beyond the last posted WQE at any moment. It takes every
 * 64-byte WQEBB that does not begin with the stamp as valid, and need not read it again. So
 * software must stamp the slots ahead, and must write the first dword of each WQEBB last. A slot
 * is the room for one WQE: the SQ's stride, which is one or more WQEBBs.
 *
 * The guest runs concurrently with these checks. Software may be writing the first WQE that is
 * not posted, so its slots are not checked. Once that WQE is posted, software may have moved on,
 * so a fault that was seen in a later slot is not reported.
 */
#include "emu/base/loop.h"
#include "emu/card/check/stress.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/state.h"
#include "emu/card/mem/span.h"
#include "emu/card/queue/prefetch.h"
#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "hw/ctx.h"
#include "hw/ring.h"

#define PREFETCH_ONCE_IN	4
#define REPOLL_ONCE_IN	16
#define MAX_REPOLL_US	200
#define TWO_WQEBBS	(2 * HERMON_WQEBB_SIZE)

/* What the card has read ahead of WQE number "wqe". */
struct prefetch {
	u32 wqe;
	u32 valid_wqebbs;		/* a bit for each WQEBB that was read without a stamp */
	u8 bytes[MAX_WQE_SIZE];
};

bool sq_read(struct qp *qp, u32 n, u32 at, void *buf, size_t len)
{
	u32 size = qp->sq.wqes * qp->sq.stride;
	u32 start = (n % qp->sq.wqes * qp->sq.stride + at) % size;
	size_t before_end = MIN(len, size - start);

	return span_read(qp->card, &qp->ring, qp->sq.offset + start, buf, before_end) &&
	       span_read(qp->card, &qp->ring, qp->sq.offset, (u8 *)buf + before_end,
			 len - before_end);
}

bool sq_is_ready(struct qp *qp, u32 n)
{
	__be32 owner_op;

	return sq_read(qp, n, 0, &owner_op, sizeof(owner_op)) &&
	       !(be32(owner_op) & HERMON_WQE_OWNER) == !(n & qp->sq.wqes);
}

/*
 * Stock mlx4 and libmlx4 never stamp slots of 1024 bytes, because that size overflows the field
 * from which they compute the length to stamp.
 */
static bool has_stamps(const struct qp *qp)
{
	return !(qp->ctx.sq_size_stride & HERMON_QPC_NO_PREFETCH) && qp->sq.stride < MAX_WQE_SIZE;
}

/*
 * iPXE has slots of two WQEBBs, and stamps them only when it creates the ring. That works on real
 * cards. So with this stride, stamps are enforced only once software has renewed one.
 */
static bool stamps_enforced(const struct qp *qp)
{
	return has_stamps(qp) && (qp->sq.stride != TWO_WQEBBS || qp->req.restamps);
}

static bool lacks_stamp(struct qp *qp, u32 n, u32 at)
{
	u32 ignored = qp_has_long_wqes(qp) ? HERMON_WQE_OWNER : 0;
	__be32 first;

	return sq_read(qp, n, at, &first, sizeof(first)) &&
	       (be32(first) | ignored) != HERMON_SQ_STAMP;
}

static bool is_empty(struct qp *qp, u32 n, bool stamped)
{
	/*
	 * Where WQEs are long, any slot may become a later WQEBB of one. The provider's raw QPs
	 * have the same slots, but no such WQEs, and do not stamp that dword. DPDK has such WQEs
	 * in the provider's ring, and stamps a slot only after it has used it.
	 */
	if (stamped && qp->req.had_long_wqe && n >= qp->sq.wqes && lacks_stamp(qp, n, 0))
		return false;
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

/* mlx4 writes the last stamp after the doorbell, so the farthest slot in reach is not checked. */
static void check_stamps(struct qp *qp)
{
	struct requester *req = &qp->req;
	u32 reach = MIN(HERMON_SQ_PREFETCH / qp->sq.stride, qp->sq.wqes);
	u32 next_wqe = qp_max_wqe_size(qp) / qp->sq.stride;

	if ((int)(req->checked - req->fetched - next_wqe) < 0)
		req->checked = req->fetched + next_wqe;
	for (; req->checked - req->fetched < reach; req->checked++) {
		if (req->checked >= qp->sq.wqes && !req->restamps)
			req->restamps = is_empty(qp, req->checked, has_stamps(qp));
		if (is_empty(qp, req->checked, stamps_enforced(qp)))
			continue;
		if (sq_is_ready(qp, req->fetched))
			return;
		violate(qp->card, V_STAMP_MISSING,
			"slot %u of QP %#x is in prefetch range, and is unstamped or looks posted",
			req->checked % qp->sq.wqes, qp->qpn);
	}
}

/* Reads a WQEBB's first dword before the rest, so the rest is at least as new as that dword. */
static void prefetch(struct qp *qp)
{
	struct prefetch *p = qp->req.prefetch ?: xcalloc(1, sizeof(*p));

	qp->req.prefetch = p;
	if (p->wqe != qp->req.fetched)
		p->valid_wqebbs = 0;
	p->wqe = qp->req.fetched;
	for (u32 wqebb = 1; wqebb < qp_max_wqe_size(qp) / HERMON_WQEBB_SIZE; wqebb++) {
		u32 at = wqebb * HERMON_WQEBB_SIZE;

		if (!(p->valid_wqebbs & BIT(wqebb)) && lacks_stamp(qp, p->wqe, at) &&
		    sq_read(qp, p->wqe, at, p->bytes + at, HERMON_WQEBB_SIZE))
			p->valid_wqebbs |= BIT(wqebb);
	}
}

/* Runs the QP without a doorbell: a real card may execute a WQE as soon as its owner bit is set. */
static void prefetch_timer_fired(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, req.prefetch_timer);

	if (stamps_enforced(qp))
		prefetch(qp);
	task_queue(&qp->task);
}

void sq_look_ahead(struct qp *qp)
{
	if (qp->state != HERMON_QP_RTS || (qp->ctx.sq_size_stride & HERMON_QPC_NO_PREFETCH))
		return;
	check_stamps(qp);
	if (stamps_enforced(qp) && stress_once_in(qp->card, PREFETCH_ONCE_IN))
		prefetch(qp);
	timer_init(&qp->req.prefetch_timer, qp->card->loop, prefetch_timer_fired);
	if (stress_once_in(qp->card, REPOLL_ONCE_IN))
		timer_start(&qp->req.prefetch_timer,
			    stress_below(qp->card, MAX_REPOLL_US) * NS_PER_US);
}

/*
 * Two kinds of WQE are always taken from the ring. One has the flag for a long LSO header, which
 * tells the card to read it again. The other is an MLX WQE with a GRH or for RoCE: stock mlx4
 * overwrites the stamp of its second WQEBB before it writes the data segment in that WQEBB.
 */
static bool ignores_prefetch(const struct qp *qp, const struct send_wqe *wqe)
{
	const u8 *lrh = wqe->bytes + sizeof(wqe->ctrl) + sizeof(__be32);

	return (be32(wqe->ctrl.owner_op) & HERMON_WQE_BIG_LSO_HEADER) ||
	       (qp->service == HERMON_ST_MLX && !qp->is_ethernet &&
		(qp_is_roce(qp) || (lrh[1] & 3) == 3));
}

void sq_use_prefetch(struct qp *qp, struct send_wqe *wqe, u32 n)
{
	struct prefetch *p = qp->req.prefetch;

	if (!p || p->wqe != n || ignores_prefetch(qp, wqe))
		return;
	for (u32 at = HERMON_WQEBB_SIZE; at < wqe->size; at += HERMON_WQEBB_SIZE) {
		size_t len = MIN(wqe->size - at, HERMON_WQEBB_SIZE);

		if (!(p->valid_wqebbs & BIT(at / HERMON_WQEBB_SIZE)) ||
		    !memcmp(wqe->bytes + at, p->bytes + at, len))
			continue;
		violate(qp->card, V_WQE_WRITTEN_LATE,
			"WQEBB %u of a WQE of QP %#x changed after its stamp was overwritten",
			at / HERMON_WQEBB_SIZE, qp->qpn);
		memcpy(wqe->bytes + at, p->bytes + at, len);
	}
}

/* Ignores the index and QPN that libmlx4 adds for BlueFlame after it has set the owner bit. */
bool sq_slot_differs(struct qp *qp, u32 n, const void *bytes, size_t size)
{
	union {
		struct hermon_ctrl_seg ctrl;
		u8 bytes[MAX_WQE_SIZE];
	} now;

	if (size < sizeof(now.ctrl) || !sq_read(qp, n, 0, now.bytes, size))
		return false;
	be32_replace(&now.ctrl.owner_op, HERMON_WQE_BF_INDEX, load_be(bytes, 4));
	be32_replace(&now.ctrl.size, HERMON_WQE_BF_QPN, load_be((const u8 *)bytes + 4, 4));
	return memcmp(now.bytes, bytes, size);
}
