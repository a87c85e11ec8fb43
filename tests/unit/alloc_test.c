// SPDX-License-Identifier: GPL-2.0-only
/* The allocators: MTT ranges, object numbers and ICM chunks. */
#include "test.h"

#define SPACE		2048
#define RESERVED_MTTS	64
#define SLOTS		96

static void extents_take_only_what_they_ask_for(struct kunit *test)
{
	struct hermon_extent big, small, half;
	struct hermon_extents all;

	hermon_extents_init(&all, RESERVED_MTTS, SPACE);
	KUNIT_EXPECT_EQ(test, hermon_extent_alloc(&all, &big, 0), -ENOMEM);
	KUNIT_EXPECT_EQ(test, hermon_extent_alloc(&all, &big, SPACE / 2 + 1), -ENOMEM);
	KUNIT_ASSERT_EQ(test, hermon_extent_alloc(&all, &big, 513), 0);
	KUNIT_EXPECT_EQ(test, big.start, 1024);
	KUNIT_ASSERT_EQ(test, hermon_extent_alloc(&all, &half, 512), 0);
	KUNIT_ASSERT_EQ(test, hermon_extent_alloc(&all, &small, 256), 0);
	hermon_extent_free(&all, &big);
	KUNIT_EXPECT_EQ(test, hermon_extent_alloc(&all, &big, SPACE / 2), 0);
}

static void extents_reach_the_top_of_the_largest_table(struct kunit *test)
{
	struct hermon_extents all;
	struct hermon_extent top;

	hermon_extents_init(&all, RESERVED_MTTS, BIT(31));
	KUNIT_ASSERT_EQ(test, hermon_extent_alloc(&all, &top, BIT(30)), 0);
	KUNIT_EXPECT_EQ(test, top.start, BIT(30));
}

/* What a plain bitmap says: the lowest free aligned block, or SPACE. */
static u32 lowest_fit(const unsigned long *used, u32 count)
{
	u32 size = roundup_pow_of_two(count), at;

	for (at = 0; at < SPACE && find_next_bit(used, at + size, at) < at + size; at += size)
		;
	return at;
}

static void extents_agree_with_a_bitmap(struct kunit *test)
{
	struct hermon_extent *slots = kunit_kcalloc(test, SLOTS, sizeof(*slots), GFP_KERNEL);
	DECLARE_BITMAP(used, SPACE) = {};
	unsigned int refused = 0, step;
	struct hermon_extents all;
	struct rnd_state rng;

	KUNIT_ASSERT_NOT_NULL(test, slots);
	prandom_seed_state(&rng, 1);
	hermon_extents_init(&all, RESERVED_MTTS, SPACE);
	bitmap_set(used, 0, RESERVED_MTTS);
	for (step = 0; step < 20000; step++) {
		struct hermon_extent *e = &slots[prandom_u32_state(&rng) % SLOTS];
		u32 count = 1 + prandom_u32_state(&rng) % (2 << step % 9);
		u32 want = lowest_fit(used, count);

		if (e->count) {
			bitmap_clear(used, e->start, e->count);
			hermon_extent_free(&all, e);
			e->count = 0;
		} else if (hermon_extent_alloc(&all, e, count)) {
			KUNIT_ASSERT_EQ_MSG(test, want, SPACE, "step %u", step);
			refused++;
		} else {
			KUNIT_ASSERT_EQ_MSG(test, e->start, want, "step %u", step);
			bitmap_set(used, e->start, count);
		}
	}
	KUNIT_EXPECT_GT(test, refused, 0);
}

/* With no tables to back, a pool needs no device. */
static void numbers_rotate_and_run_out(struct kunit *test)
{
	struct hermon_queue queue;
	struct hermon_pool pool;
	u32 n, i;

	hermon_pool_init(&pool, 72, 76, 0);
	KUNIT_ASSERT_EQ(test, hermon_pool_enable_lookup(&pool), 0);
	KUNIT_ASSERT_EQ(test, hermon_pool_alloc(NULL, &pool, &n), 0);
	hermon_pool_free(NULL, &pool, n);
	for (i = 1; i <= 4; i++) {
		KUNIT_EXPECT_EQ(test, hermon_pool_alloc(NULL, &pool, &n), 0);
		KUNIT_EXPECT_EQ(test, n, 72 + i % 4);
	}

	KUNIT_EXPECT_NULL(test, hermon_pool_find(&pool, 73));
	hermon_pool_insert(&pool, 73, &queue);
	KUNIT_EXPECT_PTR_EQ(test, hermon_pool_find(&pool, 73), &queue);
	hermon_pool_erase(&pool, 73);
	KUNIT_EXPECT_NULL(test, hermon_pool_find(&pool, 73));
	KUNIT_EXPECT_EQ(test, hermon_pool_alloc(NULL, &pool, &n), -ENOMEM);

	KUNIT_EXPECT_EQ(test, hermon_pool_claim(NULL, &pool, 64), 0);
	KUNIT_EXPECT_EQ(test, hermon_pool_claim(NULL, &pool, 64), -EBUSY);
	KUNIT_EXPECT_NULL(test, hermon_pool_find(&pool, HERMON_24BIT));

	for (n = 72; n < 76; n++)
		hermon_pool_free(NULL, &pool, n);
	KUNIT_EXPECT_NOT_NULL(test, rcu_access_pointer(pool.leaves[0]));
	hermon_pool_free(NULL, &pool, 64);
	KUNIT_EXPECT_NULL(test, rcu_access_pointer(pool.leaves[0]));
	hermon_pool_cleanup(&pool);
}

static void chunks_tile_a_table(struct kunit *test)
{
	unsigned long index = 0;
	size_t size, other_size;
	u64 at, start;

	for (at = 0; at < SZ_4M; at += size, index++) {
		KUNIT_ASSERT_EQ(test, hermon_icm_chunk_of(at, &start, &size), index);
		KUNIT_ASSERT_EQ(test, start, at);
		KUNIT_ASSERT_TRUE(test, size >= PAGE_SIZE && size <= SZ_256K && !(at % size));
		KUNIT_ASSERT_EQ(test, hermon_icm_chunk_of(at + size - 1, &start, &other_size),
				index);
		KUNIT_ASSERT_EQ(test, start, at);
	}
	hermon_icm_chunk_of(16ULL * SZ_1G - 1, &start, &size);
	KUNIT_EXPECT_EQ(test, start, 16ULL * SZ_1G - SZ_256K);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(extents_take_only_what_they_ask_for),
	KUNIT_CASE(extents_reach_the_top_of_the_largest_table),
	KUNIT_CASE(extents_agree_with_a_bitmap),
	KUNIT_CASE(numbers_rotate_and_run_out),
	KUNIT_CASE(chunks_tile_a_table),
	{}
};

static struct kunit_suite suite = { .name = "hermon_alloc", .test_cases = cases };
kunit_test_suite(suite);
