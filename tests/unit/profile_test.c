// SPDX-License-Identifier: GPL-2.0-only
/* The ICM layout: for a real card, and for thousands of made-up ones. */
#include "test.h"

#define RANDOM_CARDS	4000

static const struct hermon_profile_params defaults;

static void check_table(struct kunit *test, const struct hermon_profile *p, int id, u64 seed)
{
	const struct hermon_table_layout *t = &p->tables[id], *other;

	KUNIT_ASSERT_TRUE_MSG(test, t->size && !(t->size & (t->size - 1)) && t->size >= PAGE_SIZE &&
			      !(t->base & (t->size - 1)) && t->base + t->size <= p->icm_size,
			      "seed %llu: table %d is %#llx at %#llx", seed, id, t->size, t->base);
	KUNIT_ASSERT_TRUE_MSG(test, is_power_of_2(t->entries) &&
			      (u64)t->entries * t->entry_size <= t->size &&
			      (t->reserved < t->entries ||
			       id == HERMON_EQC || id == HERMON_EQ_CMPT),
			      "seed %llu: table %d has %u entries, %u reserved", seed, id,
			      t->entries, t->reserved);
	KUNIT_ASSERT_TRUE_MSG(test, t->pinned <= t->entries &&
			      (t->pinned > t->reserved || t->pinned == t->entries),
			      "seed %llu: table %d has %u entries pinned", seed, id, t->pinned);
	for (other = p->tables; other != t; other++)
		if (other->base < t->base + t->size && t->base < other->base + other->size)
			KUNIT_FAIL(test, "seed %llu: table %d overlaps another", seed, id);
}

static void check_profile(struct kunit *test, const struct hermon_profile *p,
			  const struct hermon_caps *caps, u64 seed)
{
	const struct hermon_table_layout *t = p->tables;
	u64 part = (u64)caps->cmpt_entry_size << 24;
	int id;

	for (id = 0; id < HERMON_TABLES; id++)
		check_table(test, p, id, seed);
	KUNIT_ASSERT_LE(test, p->icm_size, caps->max_icm_size);
	/* The card finds the parts of the cMPT from one base. */
	KUNIT_ASSERT_EQ(test, t[HERMON_CMPT].base & (4 * part - 1), 0);
	for (id = 0; id < HERMON_CMPT_PARTS; id++)
		KUNIT_ASSERT_EQ(test, t[HERMON_CMPT + id].base, t[HERMON_CMPT].base + id * part);

	KUNIT_ASSERT_TRUE_MSG(test, t[HERMON_QPC].entries <= caps->max_qps &&
			      t[HERMON_CQC].entries <= caps->max_cqs &&
			      t[HERMON_SRQC].entries <= caps->max_srqs &&
			      t[HERMON_DMPT].entries <= caps->max_mpts &&
			      t[HERMON_MGM].entries <= caps->max_mcgs, "seed %llu", seed);
	KUNIT_ASSERT_TRUE_MSG(test, t[HERMON_QPC].entry_size == caps->qpc_entry_size &&
			      t[HERMON_RDMARC].entry_size ==
			      caps->rdmarc_entry_size * p->reads_per_qp &&
			      t[HERMON_QPC].reserved == caps->reserved_qps &&
			      t[HERMON_DMPT].reserved == caps->reserved_mrws &&
			      t[HERMON_MTT].reserved >= caps->reserved_mtts, "seed %llu", seed);
	KUNIT_ASSERT_TRUE_MSG(test, p->special_qpn % 8 == 0 &&
			      p->special_qpn >= caps->reserved_qps &&
			      p->special_qpn + 8 < t[HERMON_QPC].entries &&
			      t[HERMON_QPC].pinned == p->special_qpn + 8 &&
			      t[HERMON_QP_CMPT].pinned == p->special_qpn + 8 &&
			      t[HERMON_MGM].pinned == t[HERMON_MGM].entries &&
			      p->mcast_groups <= t[HERMON_MGM].entries - t[HERMON_MGM].reserved,
			      "seed %llu", seed);
}

static void lays_out_a_real_card(struct kunit *test)
{
	struct hermon_init_hca *hca = kunit_kzalloc(test, sizeof(*hca), GFP_KERNEL);
	struct hermon_profile p;
	struct hermon_caps caps;

	KUNIT_ASSERT_NOT_NULL(test, hca);
	real_caps(test, &caps);
	KUNIT_ASSERT_EQ(test, hermon_make_profile(&p, &caps, &defaults, 64ULL * SZ_1G), 0);
	check_profile(test, &p, &caps, 0);
	KUNIT_EXPECT_EQ(test, p.tables[HERMON_CMPT].base, 0);
	KUNIT_EXPECT_EQ(test, p.tables[HERMON_QPC].size, SZ_64M);
	KUNIT_EXPECT_EQ(test, p.tables[HERMON_RDMARC].size, SZ_128M);
	KUNIT_EXPECT_EQ(test, p.tables[HERMON_EQC].reserved, 1024);
	KUNIT_EXPECT_GE(test, (u64)p.tables[HERMON_MTT].entries / 2 * PAGE_SIZE, 128ULL * SZ_1G);

	hermon_profile_to_init_hca(&p, &caps, hca);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(hca->qpc_base_log), p.tables[HERMON_QPC].base | 18);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(hca->rdmarc_base_log), p.tables[HERMON_RDMARC].base | 4);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(hca->eqc_base_log), p.tables[HERMON_EQC].base | 0x1f);
	KUNIT_EXPECT_EQ(test, hca->log_uars, 10);
}

static void shrinks_to_fit_or_says_no(struct kunit *test)
{
	struct hermon_profile p;
	struct hermon_caps caps;

	real_caps(test, &caps);
	caps.max_icm_size = 4ULL * SZ_1G + SZ_8M;
	KUNIT_ASSERT_EQ(test, hermon_make_profile(&p, &caps, &defaults, SZ_1G), 0);
	check_profile(test, &p, &caps, 0);
	KUNIT_EXPECT_LT(test, p.tables[HERMON_QPC].entries, SZ_256K);

	/* The cMPT alone takes this much. */
	caps.max_icm_size = 4ULL * SZ_1G;
	KUNIT_EXPECT_EQ(test, hermon_make_profile(&p, &caps, &defaults, SZ_1G), -ENOSPC);
}

static void takes_requested_sizes_or_says_no(struct kunit *test)
{
	struct hermon_profile_params params = { .minimal = true, .entries[HERMON_QPC] = SZ_1M };
	struct hermon_profile p;
	struct hermon_caps caps;

	real_caps(test, &caps);
	KUNIT_ASSERT_EQ(test, hermon_make_profile(&p, &caps, &params, 1024ULL * SZ_1G), 0);
	check_profile(test, &p, &caps, 0);
	KUNIT_EXPECT_EQ(test, p.tables[HERMON_RDMARC].entries, SZ_1M);
	KUNIT_EXPECT_EQ(test, p.tables[HERMON_CQC].entries, 256);
	KUNIT_EXPECT_EQ(test, p.tables[HERMON_MTT].entries, SZ_4M);

	/* A requested size is never halved to fit. */
	caps.max_icm_size = 4ULL * SZ_1G + SZ_256M;
	KUNIT_EXPECT_EQ(test, hermon_make_profile(&p, &caps, &params, SZ_1G), -ENOSPC);
	params.entries[HERMON_QPC] = 1000;
	KUNIT_EXPECT_EQ(test, hermon_make_profile(&p, &caps, &params, SZ_1G), -ERANGE);
	params.entries[HERMON_QPC] = 128;
	KUNIT_EXPECT_EQ(test, hermon_make_profile(&p, &caps, &params, SZ_1G), -ERANGE);
	/* The card has that many, but the top bit of a number is taken. */
	params.entries[HERMON_QPC] = SZ_16M;
	KUNIT_EXPECT_EQ(test, hermon_make_profile(&p, &caps, &params, SZ_1G), -ERANGE);
}

static u32 below(struct rnd_state *rng, u32 limit)
{
	return prandom_u32_state(rng) % limit;
}

static void make_up_card(struct rnd_state *rng, struct hermon_query_dev_cap_out *raw)
{
	__be16 *sizes[] = {
		&raw->rdmarc_size, &raw->qpc_size, &raw->auxc_size, &raw->altc_size, &raw->eqc_size,
		&raw->cqc_size, &raw->srqc_size, &raw->cmpt_size,
	};
	u8 *maxima[] = {
		&raw->log_max_qps, &raw->log_max_srqs, &raw->log_max_cqs, &raw->log_max_mpts,
		&raw->log_max_mcgs,
	};
	size_t i;

	real_dev_cap(raw);
	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		*sizes[i] = cpu_to_be16(BIT(below(rng, 13)));
	for (i = 0; i < ARRAY_SIZE(maxima); i++)
		*maxima[i] = 8 + below(rng, 17);
	raw->dmpt_size = cpu_to_be16(64 << below(rng, 7));
	raw->log_rsvd_qps = below(rng, 16);
	raw->log_rsvd_srqs = below(rng, 16) << 4;
	raw->log_rsvd_cqs = below(rng, 16);
	raw->log_rsvd_mtts = below(rng, 16) << 4;
	raw->log_rsvd_mpts = 8 + below(rng, 8);
	raw->log_max_resp_rd = below(rng, 8);
	raw->sys_eqs = cpu_to_be16(below(rng, 2) ? below(rng, 4096) : 0);
	raw->max_icm_size = cpu_to_be64(BIT_ULL(30 + below(rng, 23)) + below(rng, SZ_1G));
	/* And one byte of sheer noise. */
	((u8 *)raw)[below(rng, sizeof(*raw))] = below(rng, 256);
}

/* Whatever the decoder lets through, the layout must be sound or be refused. */
static void lays_out_random_cards(struct kunit *test)
{
	struct hermon_caps *caps = kunit_kzalloc(test, sizeof(*caps), GFP_KERNEL);
	struct hermon_profile_params params;
	unsigned int laid_out = 0;
	struct hermon_query_dev_cap_out raw;
	struct hermon_profile p;
	struct rnd_state rng;
	u64 seed;

	KUNIT_ASSERT_NOT_NULL(test, caps);
	real_caps(test, caps);
	for (seed = 1; seed <= RANDOM_CARDS; seed++) {
		prandom_seed_state(&rng, seed * GOLDEN_RATIO_64);
		make_up_card(&rng, &raw);
		params = (struct hermon_profile_params) { .minimal = !below(&rng, 4) };
		if (!below(&rng, 3))
			params.entries[below(&rng, HERMON_MGM + 1)] = BIT(below(&rng, 26));
		if (hermon_decode_dev_cap(caps, &raw, UAR_BAR_SIZE).field ||
		    hermon_make_profile(&p, caps, &params, BIT_ULL(26 + below(&rng, 22))))
			continue;
		check_profile(test, &p, caps, seed);
		laid_out++;
		cond_resched();
	}
	KUNIT_EXPECT_GT(test, laid_out, RANDOM_CARDS / 5);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(lays_out_a_real_card),
	KUNIT_CASE(shrinks_to_fit_or_says_no),
	KUNIT_CASE(takes_requested_sizes_or_says_no),
	KUNIT_CASE(lays_out_random_cards),
	{}
};

static struct kunit_suite suite = { .name = "hermon_profile", .test_cases = cases };
kunit_test_suite(suite);
