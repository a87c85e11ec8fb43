// SPDX-License-Identifier: GPL-2.0-only
/* Memory windows. B binds them over a region that has no remote rights of its own. */
#include "fixture.h"

#define START	(PAGE + 64)
#define LEN	(3 * PAGE)

struct window {
	struct pair *p, *back;
	struct ibv_mr *mr;
	struct ibv_mw *mw;
	u64 addr;
};

static struct window new_window(enum ibv_mw_type type, int region_access)
{
	struct window w = {
		.p = joined(IBV_QPT_RC),
		.mr = new_region(b, 8 * PAGE, region_access),
		.mw = made(ibv_alloc_mw(b->pd, type)),
	};

	w.back = reversed(w.p);
	w.addr = (uintptr_t)w.mr->addr + START;
	use_region(b, w.mr);
	b->buf += START;
	b->iova += START;
	return w;
}

static void try_bind(struct window *w, u64 len, int access, enum ibv_wc_status status)
{
	struct ibv_mw_bind bind = { 0, IBV_SEND_SIGNALED, { w->mr, w->addr, len, access } };
	struct ibv_send_wr *wr = request(w->back, IBV_WR_BIND_MW, 0, 0);
	struct ibv_wc wc;

	if (w->mw->type == IBV_MW_TYPE_1) {
		succeeds(ibv_bind_mw(w->back->tx.qp, w->mw, &bind));
	} else {
		w->mw->rkey = ibv_inc_rkey(w->mw->rkey);
		wr->bind_mw.mw = w->mw;
		wr->bind_mw.rkey = w->mw->rkey;
		wr->bind_mw.bind_info = bind.bind_info;
		post(w->back, wr);
	}
	wc = expect_wc(&w->back->tx, 0, status);
	require(status || wc.opcode == IBV_WC_BIND_MW);
	b->rkey = w->mw->rkey;
}

static struct window bound_window(enum ibv_mw_type type, int access)
{
	struct window w = new_window(type, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);

	try_bind(&w, LEN, access, IBV_WC_SUCCESS);
	return w;
}

/* Tries the window on the QP that bound it. The refusal puts that QP in error. */
static void expect_shut(struct window *w, enum ibv_wr_opcode op, size_t offset)
{
	perform(w->p, request(w->p, op, offset, 8), IBV_WC_REM_ACCESS_ERR);
	expect_event(b, IBV_EVENT_QP_ACCESS_ERR, w->p->rx.qp);
}

static void gives_access(long type)
{
	struct window w = bound_window(type, REMOTE_ACCESS);
	u64 before;

	exchange_all(w.p, LEN - 100);
	before = *(u64 *)(b->buf + LEN - 8);
	perform(w.p, request(w.p, IBV_WR_ATOMIC_FETCH_AND_ADD, LEN - 8, 8), IBV_WC_SUCCESS);
	require_eq(*(u64 *)(b->buf + LEN - 8), before + 1);

	/* Type 1 belongs to the PD, and type 2 to the QP that bound it. */
	expect_access(IBV_WR_RDMA_READ, w.addr, w.mw->rkey,
		      type == IBV_MW_TYPE_1 ? IBV_WC_SUCCESS : IBV_WC_REM_ACCESS_ERR);
	expect_shut(&w, IBV_WR_RDMA_WRITE, LEN - 7);
}

static void keeps_to_its_rights(long type)
{
	struct window w = bound_window(type, IBV_ACCESS_REMOTE_READ);

	exchange(w.p, IBV_WR_RDMA_READ, 5000);
	expect_shut(&w, IBV_WR_RDMA_WRITE, 0);
}

static void holds_its_region(long type)
{
	struct window w = bound_window(type, REMOTE_ACCESS);

	require_eq(ibv_dereg_mr(w.mr), EBUSY);
	require_eq(ibv_rereg_mr(w.mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, map_memory(PAGE),
				PAGE, 0), IBV_REREG_MR_ERR_CMD);
	exchange_all(w.p, 5000);
	succeeds(ibv_dealloc_mw(w.mw));
	expect_shut(&w, IBV_WR_RDMA_READ, 0);
	succeeds(ibv_dereg_mr(w.mr));
}

static void rebind(long unused)
{
	struct window w = bound_window(IBV_MW_TYPE_1, REMOTE_ACCESS);
	u32 old = w.mw->rkey;

	try_bind(&w, 2 * LEN, REMOTE_ACCESS, IBV_WC_SUCCESS);
	exchange_all(w.p, 2 * LEN - 100);
	expect_access(IBV_WR_RDMA_READ, w.addr, old, IBV_WC_REM_ACCESS_ERR);

	try_bind(&w, 0, 0, IBV_WC_SUCCESS);
	expect_shut(&w, IBV_WR_RDMA_READ, 0);
	succeeds(ibv_dereg_mr(w.mr));
}

static void invalidate(struct window *w, bool remotely)
{
	struct pair *p = remotely ? w->p : w->back;
	struct ibv_send_wr *wr = request(p, remotely ? IBV_WR_SEND_WITH_INV : IBV_WR_LOCAL_INV,
					 0, 0);
	struct ibv_wc wc;

	wr->invalidate_rkey = w->mw->rkey;
	if (remotely)
		post_receive(&p->rx, 0, 8);
	require_eq(perform(p, wr, IBV_WC_SUCCESS).opcode,
		   remotely ? IBV_WC_SEND : IBV_WC_LOCAL_INV);
	if (!remotely)
		return;
	wc = expect_wc(&p->rx, 0, IBV_WC_SUCCESS);
	require(wc.wc_flags & IBV_WC_WITH_INV);
	require_eq(wc.invalidated_rkey, w->mw->rkey);
}

static void invalidation(long remotely)
{
	struct window w = bound_window(IBV_MW_TYPE_2, REMOTE_ACCESS);

	invalidate(&w, remotely);
	try_bind(&w, LEN, REMOTE_ACCESS, IBV_WC_SUCCESS);
	exchange_all(w.p, 5000);
	invalidate(&w, remotely);
	expect_shut(&w, IBV_WR_RDMA_READ, 0);
	succeeds(ibv_dereg_mr(w.mr));
}

static void zero_based(long unused)
{
	struct window w = bound_window(IBV_MW_TYPE_2, REMOTE_ACCESS | IBV_ACCESS_ZERO_BASED);

	b->iova = 0;
	exchange(w.p, IBV_WR_RDMA_WRITE, LEN - 100);
	exchange(w.p, IBV_WR_RDMA_READ, LEN - 100);
}

static void bad_binds(long type)
{
	struct window w = new_window(type, IBV_ACCESS_LOCAL_WRITE);

	try_bind(&w, LEN, IBV_ACCESS_REMOTE_READ, IBV_WC_MW_BIND_ERR);
	w = new_window(type, IBV_ACCESS_MW_BIND);
	try_bind(&w, LEN, IBV_ACCESS_REMOTE_WRITE, IBV_WC_MW_BIND_ERR);
	w = new_window(type, FULL_ACCESS);
	try_bind(&w, w.mr->length - START + 1, IBV_ACCESS_REMOTE_READ, IBV_WC_MW_BIND_ERR);
	succeeds(ibv_dereg_mr(w.mr));
	if (type == IBV_MW_TYPE_2) {
		w = bound_window(type, REMOTE_ACCESS);
		try_bind(&w, LEN, REMOTE_ACCESS, IBV_WC_MW_BIND_ERR);
	}
}

const struct test_case window_cases[] = {
	{ "type 1 opens its bytes to the PD", gives_access, IBV_MW_TYPE_1 },
	{ "type 2 opens its bytes to one QP", gives_access, IBV_MW_TYPE_2 },
	{ "type 1 keeps to its rights", keeps_to_its_rights, IBV_MW_TYPE_1 },
	{ "type 2 keeps to its rights", keeps_to_its_rights, IBV_MW_TYPE_2 },
	{ "type 1 keeps its region registered", holds_its_region, IBV_MW_TYPE_1 },
	{ "type 2 keeps its region registered", holds_its_region, IBV_MW_TYPE_2 },
	{ "type 1 is rebound and unbound", rebind },
	{ "type 2 is invalidated locally", invalidation, false },
	{ "type 2 is invalidated by a send", invalidation, true },
	{ "type 2 can start at zero", zero_based },
	{ "type 1 refuses bad binds", bad_binds, IBV_MW_TYPE_1 },
	{ "type 2 refuses bad binds", bad_binds, IBV_MW_TYPE_2 },
	{}
};
