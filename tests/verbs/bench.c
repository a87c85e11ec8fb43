// SPDX-License-Identifier: GPL-2.0-only
/* For "make bench". Under --icount, a nanosecond of a thread's time is one instruction. */
#include <time.h>

#include "fixture.h"

#define GIB	(1024 * MIB)

static u64 thread_ns(void)
{
	struct timespec time;

	succeeds(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time));
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void register_gib(long huge)
{
	u8 *buf = huge ? map_huge(GIB) : map_memory(GIB);
	size_t page = huge ? HUGE_PAGE : PAGE;
	u64 least = UINT64_MAX;

	/* Neighbours in memory would be merged, by luck. So even pages come first, and then odd. */
	for (size_t first = 0; first <= page; first += page)
		for (size_t at = first; at < GIB; at += 2 * page)
			buf[at] = 1;
	for (int round = 0; round < 3; round++) {
		u64 start = thread_ns();
		struct ibv_mr *mr = made(ibv_reg_mr(a->pd, buf, GIB, FULL_ACCESS));
		u64 took = thread_ns() - start;

		least = MIN(least, took);
		succeeds(ibv_dereg_mr(mr));
	}
	printf("# %lu\n", least);
}

const struct test_case bench_cases[] = {
	{ "small pages", register_gib, false },
	{ "huge pages", register_gib, true },
	{}
};
