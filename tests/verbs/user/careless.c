// SPDX-License-Identifier: GPL-2.0-only
/* What a program without privileges may get wrong, at no cost to anyone else. */
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx4-abi.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "fixture.h"

#define NOBODY		65534
#define KERNEL_ADDRESS	0xffff888000000000
#define LEN		3000

/* In the child, @a and @b are contexts of its own. */
static pid_t start_as_nobody(void (*run)(void))
{
	pid_t child = fork();

	require(child >= 0);
	if (child)
		return child;
	succeeds(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit) { 64 * MIB, 64 * MIB }));
	succeeds(setuid(NOBODY));
	a = second_context(a);
	b = second_context(b);
	run();
	exit(0);
}

static void expect_status(pid_t child, int wanted)
{
	int status;

	require_eq(waitpid(child, &status, 0), child);
	require_eq(status, wanted);
}

static void as_nobody(long run)
{
	expect_status(start_as_nobody((void (*)(void))run), 0);
	exchange_all(joined(IBV_QPT_RC), LEN);
}

static void no_queue_at(u64 buf, u64 db)
{
	struct queue_memory at = { buf, db };

	note("a buffer at %#lx and a doorbell record at %#lx", buf, db);
	require(raw_create_cq(at, 1));
	require(raw_create_qp(at, 1, 1, 6, 6));
	require(raw_create_srq(at));
}

static void wrong_addresses(void)
{
	u64 good = (uintptr_t)map_memory(MIB), hole = good + MIB - PAGE;
	const u64 places[] = { 0, hole, KERNEL_ADDRESS, -PAGE, 1ULL << 47 };

	succeeds(munmap((void *)hole, PAGE));
	succeeds(raw_create_srq((struct queue_memory) { good + PAGE, good }));
	for (int i = 0; i < ARRAY_SIZE(places); i++) {
		no_queue_at(places[i], good);
		no_queue_at(good, places[i]);
		require(!ibv_reg_mr(a->pd, (void *)places[i], PAGE, FULL_ACCESS));
	}
	no_queue_at(good + 1, good);
	no_queue_at(good + PAGE, good + 1);
	require(!ibv_reg_mr(a->pd, (void *)good, MIB, FULL_ACCESS));
	require(!ibv_reg_mr(a->pd, (void *)good, -PAGE, FULL_ACCESS));

	note("memory that the card must not write");
	succeeds(mprotect((void *)good, 2 * PAGE, PROT_READ));
	require(raw_create_cq((struct queue_memory) { good, good + 2 * PAGE }, 1));
	require(!ibv_reg_mr(a->pd, (void *)good, PAGE, IBV_ACCESS_LOCAL_WRITE));
}

static void wrong_flags(void)
{
	struct pair *p = plan(IBV_QPT_RC);

	refused(ibv_reg_mr(a->pd, a->buf, PAGE, IBV_ACCESS_REMOTE_WRITE), EINVAL);
	require(!ibv_reg_mr(a->pd, a->buf, PAGE, IBV_ACCESS_ON_DEMAND));
	require(!ibv_reg_mr(a->pd, a->buf, PAGE, 1 << 19));
	refused(ibv_reg_mr(a->pd, map_memory(65 * MIB), 65 * MIB, 0), ENOMEM);
	p->tx.init.qp_type = IBV_QPT_RAW_PACKET;
	require(!ibv_create_qp_ex(a->ctx, &p->tx.init));
}

#define ATTRIBUTE(member) \
	{ #member, offsetof(struct ibv_qp_attr, member), \
	  sizeof(((struct ibv_qp_attr *)NULL)->member) }

/* The name of the attribute at that offset, if 0xf7 in any of its bytes is out of its range. */
static const char *limited_attribute(size_t at)
{
	static const struct {
		const char *name;
		size_t offset, size;
	} limited[] = {
		/* libibverbs hands the kernel only the low byte of this one. */
		{ "path_mtu", offsetof(struct ibv_qp_attr, path_mtu), 1 },
		ATTRIBUTE(ah_attr.port_num),
		ATTRIBUTE(pkey_index),
		ATTRIBUTE(max_rd_atomic),
		ATTRIBUTE(max_dest_rd_atomic),
		ATTRIBUTE(port_num),
	};

	for (int i = 0; i < ARRAY_SIZE(limited); i++)
		if (at >= limited[i].offset && at < limited[i].offset + limited[i].size)
			return limited[i].name;
	return NULL;
}

/* Sets one attribute at a time to nonsense. What the driver accepts must not harm the card. */
static void wrong_attributes(void)
{
	struct pair *p = plan(IBV_QPT_RC);
	struct ibv_qp_attr good;

	create_qps(p);
	good = p->tx.attr;
	for (size_t at = 0; at < offsetof(struct ibv_qp_attr, alt_port_num); at++) {
		const char *name = limited_attribute(at);
		int error = 0;

		note("0xf7 at offset %zu, in %s", at, name ?: "an attribute without a limit");
		p->tx.attr = good;
		((u8 *)&p->tx.attr)[at] = 0xf7;
		for (int state = IBV_QPS_INIT; !error && state <= IBV_QPS_RTS; state++)
			error = try_step(&p->tx, state);
		require_eq(error, name ? EINVAL : 0);
		modify(&p->tx, IBV_QPS_RESET, 0);
	}
}

static void wrong_mappings(void)
{
	const off_t pages[] = { 2, 4, 5, 1000, 1L << 32, 1L << 40 };
	int fd = a->ctx->cmd_fd;

	require(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd, 0) != MAP_FAILED);
	require(mmap(NULL, 2 * PAGE, PROT_WRITE, MAP_SHARED, fd, 0) == MAP_FAILED);
	require(mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE, fd, 0) == MAP_FAILED);
	/* The clock shares its page with other registers. */
	require(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd, 3 * PAGE) == MAP_FAILED);
	for (int i = 0; i < ARRAY_SIZE(pages); i++)
		require(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, pages[i] * PAGE) == MAP_FAILED);
}

static void answers_hold_nothing_else(void)
{
	const struct mlx4_ib_create_cq_resp *cq =
		(void *)a->buf + sizeof(struct ib_uverbs_create_cq_resp);
	const struct mlx4_ib_create_srq_resp *srq =
		(void *)a->buf + sizeof(struct ib_uverbs_create_srq_resp);
	u64 memory = (uintptr_t)map_memory(MIB);

	memset(a->buf, 0xff, PAGE);
	succeeds(raw_create_cq((struct queue_memory) { memory + PAGE, memory }, 1));
	require(cq->cqn < 1 << 24 && !cq->reserved);
	memset(a->buf, 0xff, PAGE);
	succeeds(raw_create_srq((struct queue_memory) { memory + 2 * PAGE, memory + 64 }));
	require(srq->srqn < 1 << 24 && !srq->reserved);
}

static struct side *victim;
static u32 victims_handle;

static void take_from_victim(void)
{
	struct pair *p = joined(IBV_QPT_RC);

	require_eq(raw_destroy_cq(victims_handle), ENOENT);
	a->lkey = victim->lkey;
	a->iova = victim->iova;
	perform(p, request(p, IBV_WR_RDMA_WRITE, 0, LEN), IBV_WC_LOC_PROT_ERR);
}

static void keys_and_queues_of_others(long unused)
{
	victim = a;
	/* Handles count from 0 in each context, so the child has none this high. */
	for (int i = 0; i < 16; i++)
		victims_handle = new_cq(a, 1)->handle;
	as_nobody((long)take_from_victim);
}

static void keep_making(void)
{
	for (;;) {
		struct pair *p = joined(IBV_QPT_RC);

		post(p, request(p, IBV_WR_RDMA_WRITE, 0, BUF_SIZE));
		new_srq(a, 16, 1);
		succeeds(ibv_dereg_mr(new_region(a, MIB, FULL_ACCESS)));
		succeeds(ibv_destroy_cq(new_cq(a, 1000)));
	}
}

/* The scenario then checks that the killed processes have leaked nothing. */
static void killed_at_any_moment(long unused)
{
	for (int round = 0; round < 20; round++) {
		pid_t child = start_as_nobody(keep_making);

		usleep(random_number() % 300000);
		kill(child, SIGKILL);
		expect_status(child, SIGKILL);
	}
	exchange_all(joined(IBV_QPT_RC), LEN);
}

static void gets_an_event(void)
{
	succeeds(ibv_req_notify_cq(b->cq, 0));
	exchange(joined(IBV_QPT_RC), IBV_WR_SEND, LEN);
	expect_cq_event(b, b->cq);
}

static void overrun(void)
{
	struct pair *p;

	a->cq = new_cq(a, 15);
	p = joined(IBV_QPT_RC);
	for (int i = 0; i < QUEUE_DEPTH; i++)
		post(p, request(p, IBV_WR_RDMA_WRITE, 0, LEN));
	expect_event(a, IBV_EVENT_CQ_ERR, a->cq);
}

static void others_carry_on(long unused)
{
	as_nobody((long)overrun);
	provoked("queue-full");
	gets_an_event();
}

const struct test_case careless_cases[] = {
	{ "wrong addresses", as_nobody, (long)wrong_addresses },
	{ "wrong flags, and more than may be locked", as_nobody, (long)wrong_flags },
	{ "wrong attributes of a QP", as_nobody, (long)wrong_attributes },
	{ "wrong mappings", as_nobody, (long)wrong_mappings },
	{ "responses leak no kernel memory", as_nobody, (long)answers_hold_nothing_else },
	{ "the keys and queues of another process", keys_and_queues_of_others },
	{ "killed at any moment", killed_at_any_moment },
	{ "overrunning a CQ stops nobody's events", others_carry_on },
	{}
};
