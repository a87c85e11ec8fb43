// SPDX-License-Identifier: GPL-2.0-only
/* Queues are made, armed, completed and destroyed from many threads, for RACE_SECONDS. */
#include <pthread.h>

#include "fixture.h"

#define THREADS	8

static double deadline;
static u64 rounds;

/* Every other CQ goes while its event may still be on its way. */
static void one_round(struct side *side, u64 round)
{
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED,
	};
	struct pair *p;

	side->cq = made(ibv_create_cq(side->ctx, 3, NULL, side->channel,
				      round / 2 % side->ctx->num_comp_vectors));
	p = join(plan_between(side, side, IBV_QPT_RC));
	succeeds(ibv_req_notify_cq(side->cq, 0));
	succeeds(ibv_post_send(p->tx.qp, &wr, &bad));
	if (round % 2)
		expect_cq_event(side, side->cq);
	expect_wc(&p->tx, 0, IBV_WC_SUCCESS);
	succeeds(ibv_destroy_qp(p->tx.qp));
	succeeds(ibv_destroy_qp(p->rx.qp));
	succeeds(ibv_destroy_cq(side->cq));
	free(p);
}

static void *racer(void *context)
{
	struct side side = *(struct side *)context;

	side.channel = made(ibv_create_comp_channel(side.ctx));
	do
		one_round(&side, __atomic_add_fetch(&rounds, 1, __ATOMIC_RELAXED));
	while (now() < deadline);
	return NULL;
}

static void race(long unused)
{
	pthread_t threads[THREADS];

	deadline = now() + atoi(getenv("RACE_SECONDS") ?: "600");
	for (int i = 0; i < THREADS; i++)
		succeeds(pthread_create(&threads[i], NULL, racer, b));
	for (int i = 0; i < THREADS; i++)
		succeeds(pthread_join(threads[i], NULL));
	printf("# %lu rounds\n", rounds);
	require(rounds > THREADS);
}

const struct test_case race_cases[] = {
	{ "eight threads make, arm, complete and destroy", race },
	{}
};
