// SPDX-License-Identifier: GPL-2.0-only
/* Each size that query_device advertises can be had and used, and one more is refused. */
#include <sys/sysinfo.h>

#include "fixture.h"

#define LEN	16

static void refuse_qp(struct ibv_qp_init_attr_ex init, struct ibv_qp_cap cap)
{
	u64 pinned = pinned_kib();

	init.cap = cap;
	refused(ibv_create_qp_ex(a->ctx, &init), EINVAL);
	require_eq(pinned_kib(), pinned);
}

/* The send queue is filled while drained, so that it holds every request at once. */
static void fill_queues(struct pair *p, u32 depth)
{
	u32 header = p->tx.ah ? GRH_SIZE : 0, slot = GRH_SIZE + LEN;

	require(depth * slot <= BUF_SIZE);
	scramble(a->buf, depth * slot);
	modify(&p->tx, IBV_QPS_SQD, 0);
	for (u32 n = 0; n < depth; n++)
		post_receive(&p->rx, n * slot, slot);
	for (u32 n = 0, sends = MIN(depth, p->tx.init.cap.max_send_wr); n < sends;) {
		struct ibv_send_wr wrs[256];
		struct ibv_sge sges[256];

		for (int i = 0; i < ARRAY_SIZE(wrs) && n < sends; i++, n++) {
			sges[i] = piece(a, n * slot, LEN);
			wrs[i] = *request(p, IBV_WR_SEND, n * slot, LEN);
			wrs[i].sg_list = &sges[i];
			if (i)
				wrs[i - 1].next = &wrs[i];
		}
		post(p, wrs);
	}
	wait_until(!query(&p->tx).sq_draining);
	modify(&p->tx, IBV_QPS_RTS, 0);
	for (u32 n = 0; n < depth; n++) {
		expect_wc(&p->tx, n * slot, IBV_WC_SUCCESS);
		if (n + p->tx.init.cap.max_send_wr < depth)
			post(p, request(p, IBV_WR_SEND, (n + p->tx.init.cap.max_send_wr) * slot,
					LEN));
		expect_wc(&p->rx, n * slot, IBV_WC_SUCCESS);
		expect_crossed(b->buf + n * slot + header, a->buf + n * slot, LEN);
	}
}

static struct pair *plan_deep(enum ibv_qp_type type, u32 completions)
{
	u32 depth = a->limits.max_qp_wr;
	struct pair *p;

	a->cq = new_cq(a, completions);
	b->cq = new_cq(b, completions);
	p = plan(type);
	p->tx.init.cap = (struct ibv_qp_cap) { depth, 1, 1, 1 };
	p->rx.init.cap = (struct ibv_qp_cap) { 1, depth, 1, 1 };
	return p;
}

static void max_qp_wr(long type)
{
	u32 most = a->limits.max_qp_wr;
	struct pair *p = join(plan_deep(type, most));

	require(p->tx.init.cap.max_send_wr >= most);
	fill_queues(p, most);
	refuse_qp(p->tx.init, (struct ibv_qp_cap) { most + 1, 1, 1, 1 });
	refuse_qp(p->tx.init, (struct ibv_qp_cap) { 1, most + 1, 1, 1 });
}

static void max_sge(long type)
{
	u32 most = a->limits.max_sge, depth = type == IBV_QPT_RC ? a->limits.max_qp_wr : 1;
	struct pair *p = plan(type);

	require(most <= MAX_PIECES);
	p->tx.init.cap = (struct ibv_qp_cap) { depth, 1, most, 1 };
	p->rx.init.cap = (struct ibv_qp_cap) { 1, depth, 1, most };
	exchange_list(join(p), IBV_WR_SEND, 4000, most, 0);
	if (type != IBV_QPT_UD)
		exchange_list(p, IBV_WR_RDMA_WRITE_WITH_IMM, 40000, most, 0);
	refuse_qp(p->tx.init, (struct ibv_qp_cap) { 1, 1, most + 1, 1 });
	refuse_qp(p->tx.init, (struct ibv_qp_cap) { 1, 1, 1, most + 1 });
}

/* Posting never enters the kernel, so it is the card that refuses one more. */
static void max_sge_rd(long unused)
{
	int most = a->limits.max_sge_rd;
	struct pair *p = plan(IBV_QPT_RC);
	struct ibv_sge sges[MAX_PIECES];
	struct ibv_send_wr *wr;

	require(most > 0 && most < a->limits.max_sge);
	p->tx.init.cap.max_send_sge = most + 1;
	exchange_list(join(p), IBV_WR_RDMA_READ, 40000, most, 0);
	wr = request(p, IBV_WR_RDMA_READ, 0, 1);
	for (int i = 0; i <= most; i++)
		sges[i] = piece(a, i, 1);
	wr->sg_list = sges;
	wr->num_sge = most + 1;
	perform(p, wr, IBV_WC_LOC_QP_OP_ERR);
	provoked("wqe-malformed");
}

static void max_cqe(long unused)
{
	int most = b->limits.max_cqe;
	struct pair *p;
	u64 pinned;

	b->cq = new_cq(b, most);
	require(b->cq->cqe >= most);
	p = joined(IBV_QPT_RC);
	exchange_all(p, 3000);
	pinned = pinned_kib();
	refused(ibv_create_cq(b->ctx, most + 1, NULL, NULL, 0), EINVAL);
	require_eq(ibv_resize_cq(b->cq, most + 1), EINVAL);
	require_eq(pinned_kib(), pinned);
	succeeds(ibv_resize_cq(b->cq, 1));
	exchange_all(p, 3000);
}

static void max_srq(long unused)
{
	u32 wrs = b->limits.max_srq_wr, sges = b->limits.max_srq_sge;
	struct ibv_srq_init_attr deeper = { .attr = { wrs + 1, 1 } };
	struct ibv_srq_init_attr wider = { .attr = { 1, sges + 1 } };
	struct pair *p = plan_deep(IBV_QPT_RC, wrs);
	u64 pinned;

	share_receives(&p->rx, new_srq(b, wrs, sges));
	p->tx.init.cap.max_send_sge = sges;
	fill_queues(join(p), wrs);
	exchange_list(p, IBV_WR_SEND, 40000, sges, 0);
	pinned = pinned_kib();
	refused(ibv_create_srq(b->pd, &deeper), EINVAL);
	refused(ibv_create_srq(b->pd, &wider), EINVAL);
	require_eq(pinned_kib(), pinned);
}

static void max_rd_atom(long unused)
{
	const u32 len = 32 * KIB, reads = b->limits.max_qp_rd_atom;
	struct pair *p = plan(IBV_QPT_RC);

	require(reads * len <= BUF_SIZE);
	create_qps(p);
	raise_to(&p->tx, IBV_QPS_RTR);
	raise_to(&p->rx, IBV_QPS_INIT);
	p->tx.attr.max_rd_atomic = a->limits.max_qp_init_rd_atom + 1;
	p->rx.attr.max_dest_rd_atomic = reads + 1;
	require_eq(try_step(&p->tx, IBV_QPS_RTS), EINVAL);
	require_eq(try_step(&p->rx, IBV_QPS_RTR), EINVAL);
	p->tx.attr.max_rd_atomic--;
	p->rx.attr.max_dest_rd_atomic--;
	join(p);
	require_eq(query(&p->tx).max_rd_atomic, a->limits.max_qp_init_rd_atom);
	require_eq(query(&p->rx).max_dest_rd_atomic, reads);

	scramble(b->buf, reads * len);
	modify(&p->tx, IBV_QPS_SQD, 0);
	for (u32 n = 0; n < reads; n++)
		post(p, request(p, IBV_WR_RDMA_READ, n * len, len));
	wait_until(!query(&p->tx).sq_draining);
	modify(&p->tx, IBV_QPS_RTS, 0);
	for (u32 n = 0; n < reads; n++)
		expect_wc(&p->tx, n * len, IBV_WC_SUCCESS);
	expect_crossed(a->buf, b->buf, reads * len);
}

static void max_pkeys(long unused)
{
	struct pair *p = plan(IBV_QPT_UD);

	create_qps(p);
	p->tx.attr.pkey_index = a->limits.max_pkeys;
	require_eq(try_step(&p->tx, IBV_QPS_INIT), EINVAL);
	p->tx.attr.pkey_index--;
	raise_to(&p->tx, IBV_QPS_RTS);
	require_eq(query(&p->tx).pkey_index, a->limits.max_pkeys - 1);
}

/*
 * Nearly all of it is the same two huge pages. At the limit, an address one
 * page off makes the driver use small ones.
 */
static void read_from_huge_region(u64 len, bool is_limit)
{
	u8 *buf = map_huge(len + PAGE);
	u64 iova = (uintptr_t)buf + (is_limit ? getpagesize() : 0);
	u64 marks[] = { 0, len / 2, len - PAGE };
	struct pair *p = joined(IBV_QPT_RC);
	u64 pinned = pinned_kib();
	struct ibv_mr *mr;

	for (int i = 0; i < ARRAY_SIZE(marks); i++) {
		made(mmap(buf + marks[i] / HUGE_PAGE * HUGE_PAGE, 2 * HUGE_PAGE,
			  PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
		scramble(buf + marks[i], PAGE);
	}
	if (is_limit)
		refused(ibv_reg_mr_iova(b->pd, buf, len + 1, iova, IBV_ACCESS_REMOTE_READ), EINVAL);
	mr = made(ibv_reg_mr_iova(b->pd, buf, len, iova, IBV_ACCESS_REMOTE_READ));
	b->rkey = mr->rkey;
	for (int i = 0; i < ARRAY_SIZE(marks); i++) {
		b->iova = iova + marks[i];
		perform(p, request(p, IBV_WR_RDMA_READ, 0, PAGE), IBV_WC_SUCCESS);
		expect_crossed(a->buf, buf + marks[i], PAGE);
	}
	succeeds(ibv_dereg_mr(mr));
	require_eq(pinned_kib(), pinned);
}

/* mlx4 advertises 2^64 - 1, so it is only asked for twice the size of RAM. */
static void max_mr_size(long unused)
{
	u64 ram = get_phys_pages() * getpagesize();

	require(b->limits.max_mr_size >= 2 * ram);
	read_from_huge_region(on_hermon ? b->limits.max_mr_size : 2 * ram, on_hermon);
}

static void driver_refuses_too(long unused)
{
	u32 wrs = a->limits.max_qp_wr, sges = a->limits.max_sge;
	u8 log_sends = 32 - __builtin_clz(wrs), *memory = map_memory(600 * MIB);
	struct queue_memory at = { (uintptr_t)memory + PAGE, (uintptr_t)memory };

	succeeds(raw_create_cq(at, 1));
	require_eq(raw_create_cq(at, a->limits.max_cqe + 1), EINVAL);
	succeeds(raw_create_qp(at, wrs, 1, log_sends, 6));
	succeeds(raw_create_qp(at, 1, sges, 6, 10));
	require_eq(raw_create_qp(at, wrs + 1, 1, 6, 6), EINVAL);
	require_eq(raw_create_qp(at, 1, sges + 1, 6, 6), EINVAL);
	require_eq(raw_create_qp(at, 1, 1, log_sends + 1, 6), EINVAL);
	require_eq(raw_create_qp(at, 1, 1, 255, 6), EINVAL);
	require_eq(raw_create_qp(at, 1, 1, 6, 11), EINVAL);
	require_eq(raw_create_qp(at, 1, 1, 6, 5), EINVAL);
}

const struct test_case size_cases[] = {
	{ "RC: max_qp_wr", max_qp_wr, IBV_QPT_RC },
	{ "UC: max_qp_wr", max_qp_wr, IBV_QPT_UC },
	{ "UD: max_qp_wr", max_qp_wr, IBV_QPT_UD },
	{ "RC: max_sge, at full depth", max_sge, IBV_QPT_RC },
	{ "UC: max_sge", max_sge, IBV_QPT_UC },
	{ "UD: max_sge", max_sge, IBV_QPT_UD },
	{ "max_sge_rd", max_sge_rd },
	{ "max_cqe", max_cqe },
	{ "a CQ holds as many completions as it was made for", fill_cq, 65535 },
	{ "max_srq_wr and max_srq_sge", max_srq },
	{ "max_qp_rd_atom and max_qp_init_rd_atom", max_rd_atom },
	{ "max_pkeys", max_pkeys, NEEDS_PKEYS },
	{ "max_mr_size", max_mr_size },
	{ "the driver refuses what the provider would have", driver_refuses_too },
	{}
};
