// SPDX-License-Identifier: GPL-2.0-only
/* Each count that query_device advertises can be had, at a flat cost, and is given back. */
#include <stddef.h>
#include <time.h>

#include "fixture.h"

#define CHUNK	(256 * KIB)	/* the ICM that an emptied table may keep */
#define LEN	3000

static const char * const tables[] = {
	"qpc", "altc", "auxc", "rdmarc", "cqc", "srqc", "eqc", "mtt", "dmpt", "cmpt", "mgm",
};

struct icm {
	u64 bytes[ARRAY_SIZE(tables)];
};

struct kind {
	const char *name;
	const char *resource;		/* what "rdma resource" shows as using the same numbers */
	size_t limit;			/* its offset in struct ibv_device_attr */
	void *(*create)(struct side *side, u32 n);
	int (*destroy)(void *object);
	/* Makes one more on B, and passes traffic through it. Returns it. */
	void *(*use)(void);
};

static struct icm icm_of(struct side *side)
{
	struct icm icm;

	for (int i = 0; i < ARRAY_SIZE(tables); i++)
		icm.bytes[i] = device_number(side, "icm/%s/mapped_bytes", tables[i]);
	return icm;
}

static void expect_icm_back(struct side *side, const struct icm *before, const struct icm *peak)
{
	struct icm after = icm_of(side);
	u64 grown = 0, kept = 0;

	for (int i = 0; i < ARRAY_SIZE(tables); i++) {
		note("%s had %lu bytes, and has %lu", tables[i], before->bytes[i], after.bytes[i]);
		require(after.bytes[i] <=
			before->bytes[i] + (strcmp(tables[i], "cmpt") ? CHUNK : 4 * CHUNK));
		grown += peak->bytes[i] - before->bytes[i];
		kept += after.bytes[i] - before->bytes[i];
	}
	printf("# ICM grew by %ld KiB, of which %ld stayed\n", (long)grown / 1024,
	       (long)kept / 1024);
}

static void *create_qp(struct side *side, u32 n)
{
	struct ibv_qp_init_attr init = {
		.send_cq = side->cq,
		.recv_cq = side->cq,
		.cap = { 1, 1, 1, 1 },
		.qp_type = IBV_QPT_RC,
	};

	return ibv_create_qp(side->pd, &init);
}

static void *create_cq(struct side *side, u32 n)
{
	return ibv_create_cq(side->ctx, 1, NULL, NULL, n % side->ctx->num_comp_vectors);
}

static void *create_mr(struct side *side, u32 n)
{
	return ibv_reg_mr(side->pd, side->buf + n * PAGE % BUF_SIZE, PAGE, FULL_ACCESS);
}

static void *create_mw(struct side *side, u32 n)
{
	return ibv_alloc_mw(side->pd, IBV_MW_TYPE_1);
}

static void *create_srq(struct side *side, u32 n)
{
	return ibv_create_srq(side->pd, &(struct ibv_srq_init_attr) { .attr = { 1, 1 } });
}

static void *create_pd(struct side *side, u32 n)
{
	return ibv_alloc_pd(side->ctx);
}

static int destroy_qp(void *qp) { return ibv_destroy_qp(qp); }
static int destroy_cq(void *cq) { return ibv_destroy_cq(cq); }
static int destroy_mr(void *mr) { return ibv_dereg_mr(mr); }
static int destroy_mw(void *mw) { return ibv_dealloc_mw(mw); }
static int destroy_srq(void *srq) { return ibv_destroy_srq(srq); }
static int destroy_pd(void *pd) { return ibv_dealloc_pd(pd); }

static void pass_traffic(struct pair *p)
{
	exchange_all(join(p), LEN);
	succeeds(ibv_destroy_qp(p->rx.qp));
}

static void *use_qp(void)
{
	struct pair *p = joined(IBV_QPT_RC);

	exchange_all(p, LEN);
	return p->rx.qp;
}

static void *use_cq(void)
{
	b->cq = new_cq(b, 1);
	succeeds(ibv_req_notify_cq(b->cq, 0));
	pass_traffic(plan(IBV_QPT_RC));
	expect_cq_event(b, b->cq);
	return b->cq;
}

static void *use_mr(void)
{
	struct ibv_mr *mr = new_region(b, PAGE, FULL_ACCESS);

	use_region(b, mr);
	pass_traffic(plan(IBV_QPT_RC));
	return mr;
}

/* The window cases pass traffic through windows. This one shows that a freed key returns. */
static void *use_mw(void)
{
	return made(create_mw(b, 0));
}

static void *use_srq(void)
{
	struct pair *p = plan(IBV_QPT_RC);

	share_receives(&p->rx, new_srq(b, 1, 1));
	pass_traffic(p);
	return p->rx.srq;
}

static void *use_pd(void)
{
	b->pd = made(ibv_alloc_pd(b->ctx));
	succeeds(ibv_dereg_mr(use_mr()));
	return b->pd;
}

#define KIND(name, resource) \
	{ #name, #resource, offsetof(struct ibv_device_attr, max_##name), create_##name, \
	  destroy_##name, use_##name }

enum { QPS, CQS, MRS, SRQS, PDS, MWS };
static const struct kind kinds[] = {
	KIND(qp, qp), KIND(cq, cq), KIND(mr, mr), KIND(srq, srq), KIND(pd, pd), KIND(mw, mr),
};

static u32 in_use(const struct kind *kind)
{
	char command[IBV_SYSFS_NAME_MAX + 32];
	FILE *pipe;
	u32 count;

	sprintf(command, "rdma resource show %s", ibv_get_device_name(b->ctx->device));
	pipe = made(popen(command, "r"));
	count = labelled_number(pipe, kind->resource);
	pclose(pipe);
	return count;
}

static void destroy_all(const struct kind *kind, void **objects, u32 count)
{
	while (count)
		succeeds(kind->destroy(objects[--count]));
}

static void up_to_the_limit(long which)
{
	const struct kind *kind = &kinds[which];
	u32 limit = *(int *)((u8 *)&b->limits + kind->limit), held = in_use(kind), count = 0;
	void **objects = made(calloc(limit + 1, sizeof(*objects)));
	struct icm before = icm_of(b), peak;
	u64 pinned;

	while (count <= limit && (objects[count] = kind->create(b, count)))
		count++;
	printf("# max_%s is %u: %u were in use, and %u more could be had\n", kind->name, limit,
	       held, count);
	require(count + held >= limit && count <= limit);
	pinned = pinned_kib();
	peak = icm_of(b);
	refused(kind->create(b, count), ENOMEM);
	require_eq(pinned_kib(), pinned);

	succeeds(kind->destroy(objects[count - 1]));
	objects[count - 1] = kind->use();
	destroy_all(kind, objects, count);
	require_eq(in_use(kind), held);
	/* The EQs that were made for so many CQs stay, with their MTTs, until a context closes. */
	succeeds(ibv_close_device(made(ibv_open_device(b->ctx->device))));
	expect_icm_back(b, &before, &peak);
}

/* IPoIB keeps the route of the groups' LID alive, and holds a few groups of its own. */
static u32 groups_of_ipoib(void)
{
	FILE *pipe = made(popen("echo groups $(ip maddress show dev $IF_B | grep -c link)", "r"));
	u32 count = labelled_number(pipe, "groups");

	pclose(pipe);
	/* The broadcast group is not in that list. */
	return count + 1;
}

static void most_groups(long unused)
{
	/* The kernel searches a QP's groups one by one, so spread them over several QPs. */
	struct pair *pairs[32];
	u32 limit = b->limits.max_mcast_grp, count = 0, held = groups_of_ipoib();
	struct icm before, peak;
	int error = 0;

	for (int i = 0; i < ARRAY_SIZE(pairs); i++)
		pairs[i] = joined(IBV_QPT_UD);
	before = icm_of(b);
	while (count <= limit && !error) {
		error = try_attach(pairs[count % ARRAY_SIZE(pairs)]->rx.qp, count);
		count += !error;
	}
	printf("# max_mcast_grp is %u: %u were in use, and %u more could be had\n", limit, held,
	       count);
	require(count + held >= limit && count <= limit);
	require_eq(error, ENOMEM);
	peak = icm_of(b);
	for (u32 group = 0; group < count; group++) {
		struct pair *p = pairs[group % ARRAY_SIZE(pairs)];

		expect_member(p, group);
		succeeds(try_detach(p->rx.qp, group));
	}
	expect_icm_back(b, &before, &peak);
}

const struct test_case count_cases[] = {
	{ "max_pd", up_to_the_limit, PDS, .hermon_only = true },
	{ "max_srq", up_to_the_limit, SRQS, .hermon_only = true },
	{ "max_cq", up_to_the_limit, CQS, .hermon_only = true },
	{ "max_qp", up_to_the_limit, QPS, .hermon_only = true },
	{ "max_mr", up_to_the_limit, MRS, .hermon_only = true },
	{ "max_mw", up_to_the_limit, MWS, .hermon_only = true },
	{ "max_mcast_grp", most_groups, .hermon_only = true },
	{ "a CQ holds max_cqe completions", fill_cq, 0 },
	{}
};

static double cpu_seconds_to_create(const struct kind *kind, struct side *side, void **objects,
				    u32 first, u32 count)
{
	clock_t start = clock();

	for (u32 n = first; n < first + count; n++)
		objects[n] = made(kind->create(side, n));
	return (double)(clock() - start) / CLOCKS_PER_SEC;
}

/*
 * A guest's CPU time grows with the load on its host. So card B makes 100,000 objects
 * while card A makes 10,000 ten times over, in turns, and both see the same load.
 */
static void flat_cost(long which)
{
	enum { FEW = 10000, MANY = 100000, TURN = 100 };
	static void *few[FEW], *many[MANY];
	const struct kind *kind = &kinds[which];
	double for_few = 0, for_many = 0;
	struct icm before = icm_of(b), peak;

	for (u32 n = 0; n < MANY; n += TURN) {
		for_few += cpu_seconds_to_create(kind, a, few, n % FEW, TURN);
		for_many += cpu_seconds_to_create(kind, b, many, n, TURN);
		if (n % FEW + TURN == FEW)
			destroy_all(kind, few, FEW);
	}
	printf("# each %s took %.0f us among 10,000 and %.0f us among 100,000: %.2f times\n",
	       kind->name, for_few / MANY * 1e6, for_many / MANY * 1e6, for_many / for_few);
	require(for_many <= 1.5 * for_few);
	peak = icm_of(b);
	require(memcmp(&peak, &before, sizeof(peak)));
	destroy_all(kind, many, MANY);
	expect_icm_back(b, &before, &peak);
}

const struct test_case cost_cases[] = {
	{ "100,000 QPs cost no more each than 1.5 times 10,000", flat_cost, QPS,
	  .hermon_only = true },
	{ "100,000 MRs cost no more each than 1.5 times 10,000", flat_cost, MRS,
	  .hermon_only = true },
	{}
};

enum { COUNT = 20000 };

/* DMA debugging prints a warning for each region whose page is in another region too. */
static void *create_mr_apart(struct side *side, u32 n)
{
	static u8 *pages;

	if (!pages)
		pages = made(aligned_alloc(PAGE, (size_t)COUNT * PAGE));
	return ibv_reg_mr(side->pd, pages + (size_t)n * PAGE, PAGE, FULL_ACCESS);
}

/* The scenario has made every allocation of more than a page fail. */
static void twenty_thousand(long which)
{
	static void *objects[COUNT];
	const struct kind *kind = &kinds[which];
	double longest = 0;

	for (u32 n = 0; n < COUNT; n++) {
		double start = now();

		objects[n] = made(which == MRS ? create_mr_apart(b, n) : kind->create(b, n));
		longest = MAX(longest, now() - start);
	}
	printf("# the slowest %s took %.2f s\n", kind->name, longest);
	succeeds(kind->destroy(kind->use()));
	destroy_all(kind, objects, COUNT);
}

const struct test_case fragment_cases[] = {
	{ "20,000 QPs", twenty_thousand, QPS },
	{ "20,000 MRs", twenty_thousand, MRS },
	{}
};
