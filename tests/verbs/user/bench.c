// SPDX-License-Identifier: GPL-2.0-only
/*
 * For "make bench". Under --icount, a nanosecond of a thread's time is one instruction.
 * Each case prints its figures in one line, after a "#".
 */
#include <fcntl.h>
#include <infiniband/mlx4dv.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "fixture.h"

#define GIB		(1024 * MIB)
#define KBENCH		"/sys/kernel/debug/kbench/"
#define EVENTS		512
#define OTHER_USERS	3
#define FIRST_UID	1000
#define LIVES		200
#define LARGE_CQ	((1 << 18) - 1)

static u64 clock_ns(clockid_t clock)
{
	struct timespec time;

	succeeds(clock_gettime(clock, &time));
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static u64 thread_ns(void)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void register_gib(long huge)
{
	u8 *buf = huge ? map_huge(GIB) : map_memory(GIB);
	size_t page = huge ? HUGE_PAGE : PAGE;
	u64 least = UINT64_MAX;

	/* Touch even pages and then odd ones, so that none are physically contiguous. */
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

/*
 * Arms a CQ that has had @n events and @n completions. libibverbs cannot, because it counts
 * events as they are read from a completion channel, and this CQ has none.
 */
static void arm(const struct mlx4dv_cq *cq, u32 n)
{
	u32 command = (n + 1) % 4 << 28 | 2 << 24;

	*cq->arm_db = htobe32(command | n);
	__atomic_store_n((u64 *)(cq->cq_uar + 0x20), htobe64((u64)(command | cq->cqn) << 32 | n),
			 __ATOMIC_RELEASE);
}

/* Reads the meter's "INSTRUCTIONS FENCES INTERRUPTS" into @line. Returns INTERRUPTS. */
static u32 read_meter(int meter, char *line, size_t size)
{
	ssize_t len = pread(meter, line, size - 1, 0);

	require(len > 0);
	line[len] = 0;
	return atoi(strrchr(line, ' '));
}

/* Without a channel, the CQ's handler in ib_uverbs returns at once, as the kernel case's does. */
static void interrupt_for_user(long unused)
{
	struct mlx4dv_cq cq = { .comp_mask = MLX4DV_CQ_MASK_UAR };
	struct mlx4dv_obj object = { .cq.out = &cq };
	struct pair *p;
	char line[64];
	int meter;

	a->cq = made(ibv_create_cq(a->ctx, CQ_SIZE, NULL, NULL, 0));
	object.cq.in = a->cq;
	succeeds(mlx4dv_init_obj(&object, MLX4DV_OBJ_CQ));
	p = joined(IBV_QPT_RC);
	meter = open(KBENCH "interrupts", O_RDONLY);
	require(meter >= 0);
	for (u32 n = 0; n < EVENTS; n++) {
		arm(&cq, n);
		perform(p, request(p, IBV_WR_RDMA_WRITE, 0, 8), IBV_WC_SUCCESS);
		wait_until(read_meter(meter, line, sizeof(line)) > n);
	}
	/* A MAD may have come in between. */
	require(read_meter(meter, line, sizeof(line)) <= EVENTS + 2);
	printf("# %s", line);
}

static void interrupt_for_kernel(long unused)
{
	FILE *result = made(fopen(KBENCH "interrupt", "r"));
	char figures[64];

	require_eq(fscanf(result, "ok 1 %*[^\n] # %*u bytes%*[^\n] # irq_to_handler/%*s %63[^\n]",
			  figures), 1);
	printf("# %s\n", figures);
}

/* Returns a stopped process of that user, which has an idle CQ on card A's first vector. */
static pid_t start_user(uid_t uid)
{
	pid_t child = fork();
	int status;

	require(child >= 0);
	if (!child) {
		/* Root stays the effective user, who may open the device. */
		succeeds(setreuid(uid, 0));
		succeeds(prctl(PR_SET_PDEATHSIG, SIGKILL));
		second_context(a);
		raise(SIGSTOP);
		exit(0);
	}
	require_eq(waitpid(child, &status, WUNTRACED), child);
	require(WIFSTOPPED(status));
	return child;
}

/* ib_hermon gives each user an EQ on the vector, and looks at all of them in every interrupt. */
static void among_users(long run)
{
	pid_t users[OTHER_USERS];

	for (int i = 0; i < OTHER_USERS; i++)
		users[i] = start_user(FIRST_UID + i);
	((void (*)(long))run)(0);
	for (int i = 0; i < OTHER_USERS; i++) {
		succeeds(kill(users[i], SIGKILL));
		require_eq(waitpid(users[i], NULL, 0), users[i]);
	}
}

static int compare(const void *left, const void *right)
{
	const u64 *l = left, *r = right;

	return (*l > *r) - (*l < *r);
}

/* Prints the median, which leaves out the calls that a timer has interrupted, and their number. */
static void print_median(u64 *took)
{
	qsort(took, LIVES, sizeof(*took), compare);
	printf("# %lu %d\n", took[LIVES / 2], LIVES);
}

static void destroy_cqs(long unused)
{
	u64 took[LIVES];

	for (int i = 0; i < LIVES; i++) {
		struct ibv_cq *cq = new_cq(a, QUEUE_DEPTH - 1);
		u64 start = thread_ns();

		succeeds(ibv_destroy_cq(cq));
		took[i] = thread_ns() - start;
	}
	print_median(took);
}

static void destroy_qps(long unused)
{
	u64 took[LIVES];

	for (int i = 0; i < LIVES; i += 2) {
		struct pair *p = joined(IBV_QPT_RC);
		struct ibv_qp *qps[] = { p->tx.qp, p->rx.qp };

		for (int end = 0; end < 2; end++) {
			u64 start = thread_ns();

			succeeds(ibv_destroy_qp(qps[end]));
			took[i + end] = thread_ns() - start;
		}
	}
	print_median(took);
}

/* Prints the thread's own time, and the time for which it slept while firmware worked. */
static void make_large_cq(long unused)
{
	u64 least_running = UINT64_MAX, least_waiting = UINT64_MAX;

	for (int round = 0; round < 5; round++) {
		u64 start = clock_ns(CLOCK_MONOTONIC), running = thread_ns();
		struct ibv_cq *cq = new_cq(a, LARGE_CQ);
		u64 elapsed;

		running = thread_ns() - running;
		elapsed = clock_ns(CLOCK_MONOTONIC) - start;
		least_running = MIN(least_running, running);
		least_waiting = MIN(least_waiting, elapsed - MIN(elapsed, running));
		succeeds(ibv_destroy_cq(cq));
	}
	printf("# %lu %lu\n", least_running, least_waiting);
}

/* tests/scenarios/lib/bench.sh picks a case by a part of its name, so no name contains another. */
const struct test_case bench_cases[] = {
	{ "small pages", register_gib, false },
	{ "huge pages", register_gib, true },
	{ "user_cq_alone", interrupt_for_user },
	{ "user_cq_4_users", among_users, (long)interrupt_for_user },
	{ "kernel_cq_4_users", among_users, (long)interrupt_for_kernel },
	{ "destroy_cq", destroy_cqs },
	{ "destroy_qp", destroy_qps },
	{ "large_cq", make_large_cq },
	{}
};
