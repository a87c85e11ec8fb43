// SPDX-License-Identifier: GPL-2.0-only
/* Memory regions: rights, addresses, page sizes and re-registration. */
#include "fixture.h"

#define LEN	(16 * PAGE)

static const struct {
	int right;
	enum ibv_wr_opcode op;
} rights[] = {
	{ IBV_ACCESS_REMOTE_READ, IBV_WR_RDMA_READ },
	{ IBV_ACCESS_REMOTE_WRITE, IBV_WR_RDMA_WRITE },
	{ IBV_ACCESS_REMOTE_ATOMIC, IBV_WR_ATOMIC_FETCH_AND_ADD },
};

static void expect_rights(struct ibv_mr *mr, int access)
{
	for (int i = 0; i < ARRAY_SIZE(rights); i++)
		expect_access(rights[i].op, (uintptr_t)mr->addr, mr->rkey,
			      access & rights[i].right ? IBV_WC_SUCCESS : IBV_WC_REM_ACCESS_ERR);
}

static void each_right(long unused)
{
	for (int i = 0; i < ARRAY_SIZE(rights); i++)
		expect_rights(new_region(b, PAGE, IBV_ACCESS_LOCAL_WRITE | rights[i].right),
			      rights[i].right);
}

static void bounds(long unused)
{
	u64 start = b->iova + 100, len = 2 * PAGE;
	struct ibv_mr *mr = made(ibv_reg_mr(b->pd, b->buf + 100, len, FULL_ACCESS));
	u32 rkey = mr->rkey;

	expect_access(IBV_WR_RDMA_WRITE, start, rkey, IBV_WC_SUCCESS);
	expect_access(IBV_WR_RDMA_WRITE, start + len - 8, rkey, IBV_WC_SUCCESS);
	expect_access(IBV_WR_RDMA_WRITE, start - 1, rkey, IBV_WC_REM_ACCESS_ERR);
	expect_access(IBV_WR_RDMA_WRITE, start + len - 7, rkey, IBV_WC_REM_ACCESS_ERR);

	/* An old key must not give access to a new region in the same MPT entry. */
	succeeds(ibv_dereg_mr(mr));
	made(ibv_reg_mr(b->pd, b->buf + 100, len, FULL_ACCESS));
	expect_access(IBV_WR_RDMA_WRITE, start, rkey, IBV_WC_REM_ACCESS_ERR);
}

static void use_at(struct side *side, void *buf, size_t len, u64 iova)
{
	use_region(side, made(ibv_reg_mr_iova(side->pd, buf, len, iova, FULL_ACCESS)));
	side->iova = iova;
}

/*
 * If small pages happen to be adjacent, mlx4 joins them as the process's address allows. Unless
 * the chosen address has the same low bits, the card then writes to memory outside the region.
 */
static u8 *safe_buffer(struct side *side)
{
	const size_t alignment = 64 * MIB;
	u8 *buf;

	if (on_hermon)
		return side->buf;
	buf = map_memory(alignment + BUF_SIZE);
	return buf + -(uintptr_t)buf % alignment;
}

static void chosen_address(long unused)
{
	use_at(a, safe_buffer(a), LEN, 0);
	use_at(b, safe_buffer(b) + 0x123, LEN, 0xfedc000000000123);
	exchange_all(joined(IBV_QPT_RC), LEN - 100);
}

static void huge_pages(long shift)
{
	const size_t len = 4 * HUGE_PAGE, skip = HUGE_PAGE - 5 * PAGE - 77;
	struct pair *p = joined(IBV_QPT_RC);
	u8 *buf = map_huge(len);

	use_at(b, buf + skip, len - skip, (uintptr_t)buf + skip + shift);
	for (int page = 0; page < 3; page++) {
		exchange_all(p, LEN);
		b->buf += HUGE_PAGE;
		b->iova += HUGE_PAGE;
	}
}

/* mlx4 chooses the page size by the process's address alone, and reaches the wrong bytes. */
static void shifted_huge_pages(long unused)
{
	huge_pages(64 * KIB);
	huge_pages(getpagesize());
}

/* In small pages, a GiB would take 2 MiB of MTTs. */
static void huge_pages_save_mtts(long reregister)
{
	const size_t len = 1024 * MIB;
	u64 before = device_number(b, "icm/mtt/mapped_bytes");
	u8 *buf = map_huge(len);
	struct ibv_mr *mr = made(ibv_reg_mr(b->pd, buf, reregister ? PAGE : len, FULL_ACCESS));

	if (reregister)
		succeeds(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, buf, len, 0));
	require(device_number(b, "icm/mtt/mapped_bytes") <= before + 256 * KIB);
	use_region(b, mr);
	b->buf += len - HUGE_PAGE - PAGE;
	b->iova += len - HUGE_PAGE - PAGE;
	exchange_all(joined(IBV_QPT_RC), LEN);
}

static void new_access(long unused)
{
	struct ibv_mr *mr = new_region(b, LEN, IBV_ACCESS_LOCAL_WRITE);

	for (int i = 0; i < ARRAY_SIZE(rights); i++) {
		succeeds(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
				      IBV_ACCESS_LOCAL_WRITE | rights[i].right));
		expect_rights(mr, rights[i].right);
	}
}

static void new_pd(long unused)
{
	struct ibv_mr *mr = new_region(b, LEN, FULL_ACCESS);
	struct ibv_pd *pd = made(ibv_alloc_pd(b->ctx));
	struct pair *p = plan(IBV_QPT_RC);

	succeeds(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, pd, NULL, 0, 0));
	require_eq(ibv_dealloc_pd(pd), EBUSY);
	expect_rights(mr, 0);
	use_region(b, mr);
	p->rx.init.pd = pd;
	exchange_all(join(p), 5000);
}

static void new_translation(long unused)
{
	static const size_t lengths[] = { 10 * LEN, PAGE, LEN };
	struct pair *p = joined(IBV_QPT_RC);
	u64 pinned = pinned_kib();
	struct ibv_mr *mr = new_region(b, LEN, FULL_ACCESS);

	for (int i = 0; i < ARRAY_SIZE(lengths); i++) {
		u64 old = (uintptr_t)mr->addr;
		size_t len = lengths[i];

		succeeds(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL,
				      map_memory(len) + 8, len - 8, 0));
		use_region(b, mr);
		exchange_all(p, len - 100);
		expect_access(IBV_WR_RDMA_READ, old, mr->rkey, IBV_WC_REM_ACCESS_ERR);
	}
	succeeds(ibv_dereg_mr(mr));
	require_eq(pinned_kib(), pinned);
}

static void all_new(long unused)
{
	const int all = IBV_REREG_MR_CHANGE_TRANSLATION | IBV_REREG_MR_CHANGE_PD |
			IBV_REREG_MR_CHANGE_ACCESS;
	struct ibv_mr *mr = made(ibv_reg_mr(made(ibv_alloc_pd(b->ctx)), b->buf, PAGE,
					    IBV_ACCESS_LOCAL_WRITE));

	succeeds(ibv_rereg_mr(mr, all, b->pd, map_memory(LEN), LEN, FULL_ACCESS));
	use_region(b, mr);
	exchange_all(joined(IBV_QPT_RC), LEN - 100);
}

/* Pages that were pinned for reading may be shared with anyone. */
static void read_only_stays_so(long unused)
{
	void *page = made(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	struct ibv_mr *mr = made(ibv_reg_mr(b->pd, page, PAGE, IBV_ACCESS_REMOTE_READ));

	require_eq(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, FULL_ACCESS),
		   IBV_REREG_MR_ERR_CMD);
	expect_access(IBV_WR_RDMA_WRITE, (uintptr_t)page, mr->rkey, IBV_WC_REM_ACCESS_ERR);
}

/* mlx4 lets go of the old pages before it asks for the new ones. */
static void failure_loses_nothing(long unused)
{
	struct ibv_mr *mr = new_region(b, LEN, FULL_ACCESS);
	struct ibv_pd *pd = made(ibv_alloc_pd(b->ctx));
	u64 pinned = pinned_kib();
	u8 *holed = map_memory(LEN);

	use_region(b, mr);
	succeeds(mprotect(holed + LEN - getpagesize(), getpagesize(), PROT_NONE));
	require_eq(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION | IBV_REREG_MR_CHANGE_PD, pd,
				holed, LEN, 0), IBV_REREG_MR_ERR_CMD);
	require_eq(errno, EFAULT);
	require_eq(pinned_kib(), pinned);
	succeeds(ibv_dealloc_pd(pd));
	exchange_all(joined(IBV_QPT_RC), LEN - 100);
	succeeds(ibv_dereg_mr(mr));
}

const struct test_case region_cases[] = {
	{ "each right allows its operation and no other", each_right },
	{ "a key opens its own bytes, until deregistered", bounds },
	{ "an address of the caller's choice", chosen_address },
	{ "huge pages", huge_pages, 0 },
	{ "huge pages, at an address that fits only smaller ones", shifted_huge_pages,
	  .hermon_only = true },
	{ "huge pages take few MTTs", huge_pages_save_mtts, false, .hermon_only = true },
	{ "huge pages take few MTTs when re-registered", huge_pages_save_mtts, true,
	  .hermon_only = true },
	{ "re-registration of rights", new_access },
	{ "re-registration of the PD", new_pd },
	{ "re-registration of the translation", new_translation },
	{ "re-registration of all three", all_new },
	{ "re-registration cannot make read-only memory writable", read_only_stays_so },
	{ "a failed re-registration loses nothing", failure_loses_nothing, .hermon_only = true },
	{}
};
