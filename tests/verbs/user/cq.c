// SPDX-License-Identifier: GPL-2.0-only
/* Completion queues: resizing, arming and moderation. */
#include <infiniband/mlx4dv.h>

#include "fixture.h"

#define LEN	256

void entries_have_size(long bytes)
{
	struct mlx4dv_cq cq = {};
	struct mlx4dv_obj object = { .cq = { b->cq, &cq } };

	succeeds(mlx4dv_init_obj(&object, MLX4DV_OBJ_CQ));
	require_eq(cq.cqe_size, bytes);
	exchange_all(joined(IBV_QPT_RC), 3000);
}

/* Flushed receives are the quickest way to any number of completions. */
void fill_cq(long entries)
{
	u32 total = entries ?: b->limits.max_cqe, depth = b->limits.max_qp_wr;
	struct ibv_cq *cq = new_cq(b, total);
	u32 *next = made(calloc(howmany(total, depth), sizeof(*next)));

	for (u32 id = 0; id < total;) {
		struct pair *p = plan(IBV_QPT_UD);

		p->rx.init.recv_cq = cq;
		p->rx.init.cap = (struct ibv_qp_cap) { 1, depth, 1, 1 };
		join(p);
		do
			succeeds(try_receive(&p->rx, id, NULL, 0));
		while (++id % depth && id < total);
		modify(&p->rx, IBV_QPS_ERR, 0);
	}
	settle();
	for (u32 n = 0; n < total; n++) {
		struct ibv_wc wc = next_wc(cq);

		require_eq(wc.status, IBV_WC_WR_FLUSH_ERR);
		require_eq(wc.wr_id % depth, next[wc.wr_id / depth]++);
	}
}

static void start_send(struct pair *p, u32 n)
{
	size_t offset = n % QUEUE_DEPTH * LEN;

	scramble(a->buf + offset, LEN);
	post_receive(&p->rx, offset, LEN);
	post(p, request(p, IBV_WR_SEND, offset, LEN));
}

static void finish_send(struct pair *p, u32 n)
{
	size_t offset = n % QUEUE_DEPTH * LEN;

	expect_wc(&p->tx, offset, IBV_WC_SUCCESS);
	expect_wc(&p->rx, offset, IBV_WC_SUCCESS);
	expect_crossed(b->buf + offset, a->buf + offset, LEN);
}

/* At each resize some completions are unread, and others are on their way. */
void resize_under_traffic(long unused)
{
	static const int sizes[] = { 63, 2000, 127, 63, 255, 20000, 63 };
	struct pair *p = joined(IBV_QPT_RC);
	u32 started = 0, finished = 0;

	for (int round = 0; round < 4 * ARRAY_SIZE(sizes); round++) {
		int size = sizes[round % ARRAY_SIZE(sizes)];

		note("round %d", round);
		while (started - finished < 50)
			start_send(p, started++);
		succeeds(ibv_resize_cq(a->cq, size));
		succeeds(ibv_resize_cq(b->cq, size));
		require(b->cq->cqe >= size && b->cq->cqe < 2 * size);
		for (int n = 1 + random_number() % 50; n; n--)
			finish_send(p, finished++);
	}
	while (finished < started)
		finish_send(p, finished++);
	expect_no_wc(&p->rx);
}

static void too_small(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);

	for (int n = 0; n < 20; n++)
		start_send(p, n);
	for (int n = 0; n < 20; n++)
		expect_wc(&p->tx, n * LEN, IBV_WC_SUCCESS);
	require_eq(ibv_resize_cq(b->cq, 7), EINVAL);
	require_eq(b->cq->cqe, CQ_SIZE);
	for (int n = 0; n < 20; n++)
		expect_wc(&p->rx, n * LEN, IBV_WC_SUCCESS);
	expect_crossed(b->buf, a->buf, 20 * LEN);
}

static void one_event_per_arming(long unused)
{
	struct pair *p = joined(IBV_QPT_RC);

	exchange(p, IBV_WR_SEND, LEN);
	/* The sequence number of an arming has two bits. */
	for (int round = 0; round < 6; round++) {
		succeeds(ibv_req_notify_cq(b->cq, 0));
		succeeds(ibv_resize_cq(b->cq, round % 2 ? 15 : 31));
		expect_no_cq_event(b);
		exchange(p, IBV_WR_SEND, LEN);
		expect_cq_event(b, b->cq);
		exchange(p, IBV_WR_SEND, LEN);
		expect_no_cq_event(b);
	}
}

static void solicited_only(long type)
{
	struct pair *p = joined(type);

	succeeds(ibv_req_notify_cq(b->cq, 1));
	exchange(p, IBV_WR_SEND, 3000);
	expect_no_cq_event(b);
	exchange_list(p, IBV_WR_SEND, 3000, 1, IBV_SEND_SOLICITED);
	expect_cq_event(b, b->cq);

	/* An error counts as solicited. */
	succeeds(ibv_req_notify_cq(b->cq, 1));
	post_receive(&p->rx, 0, LEN);
	modify(&p->rx, IBV_QPS_ERR, 0);
	expect_cq_event(b, b->cq);
	expect_wc(&p->rx, 0, IBV_WC_WR_FLUSH_ERR);
}

/* The kernel's consumers rely on this: neither driver reports missed events. */
static void armed_late(long solicited)
{
	struct pair *p = joined(IBV_QPT_RC);
	struct ibv_send_wr *wr = request(p, IBV_WR_SEND, 0, LEN);

	post_receive(&p->rx, 0, LEN);
	wr->send_flags |= solicited ? IBV_SEND_SOLICITED : 0;
	perform(p, wr, IBV_WC_SUCCESS);
	succeeds(ibv_resize_cq(b->cq, 15));
	succeeds(ibv_req_notify_cq(b->cq, solicited));
	expect_cq_event(b, b->cq);
	expect_wc(&p->rx, 0, IBV_WC_SUCCESS);
}

static void every_vector(long unused)
{
	for (int vector = 0; vector < b->ctx->num_comp_vectors; vector++) {
		struct pair *p;

		b->cq = made(ibv_create_cq(b->ctx, 1, NULL, b->channel, vector));
		p = joined(IBV_QPT_RC);
		succeeds(ibv_req_notify_cq(b->cq, 0));
		exchange(p, IBV_WR_SEND, LEN);
		expect_cq_event(b, b->cq);
	}
	refused(ibv_create_cq(b->ctx, 1, NULL, NULL, b->ctx->num_comp_vectors), EINVAL);
}

static double seconds_to_event(struct pair *p, int sends)
{
	double start = now(), seconds;

	succeeds(ibv_req_notify_cq(b->cq, 0));
	for (int n = 0; n < sends; n++)
		start_send(p, n);
	expect_cq_event(b, b->cq);
	seconds = now() - start;
	for (int n = 0; n < sends; n++)
		finish_send(p, n);
	return seconds;
}

static void moderate(u16 count, u16 period_us)
{
	struct ibv_modify_cq_attr attr = { IBV_CQ_ATTR_MODERATE, { count, period_us } };

	succeeds(ibv_modify_cq(b->cq, &attr));
}

/* A busy host can make any event late but none early, so a quick one may take several tries. */
static void moderation(long unused)
{
	const double period = 0.06;
	struct pair *p = joined(IBV_QPT_RC);

	moderate(4, period * 1e6);
	for (int sends = 1; sends < 4; sends++)
		require(seconds_to_event(p, sends) > 0.9 * period);
	wait_until(seconds_to_event(p, 4) < 0.8 * period);
	moderate(0, 0);
	wait_until(seconds_to_event(p, 1) < 0.8 * period);
}

const struct test_case cq_cases[] = {
	{ "entries have 64 bytes", entries_have_size, 64 },
	{ "grows and shrinks under traffic", resize_under_traffic },
	{ "does not shrink below what it holds", too_small },
	{ "one event for each arming", one_event_per_arming },
	{ "RC: solicited-only arming", solicited_only, IBV_QPT_RC },
	{ "UD: solicited-only arming", solicited_only, IBV_QPT_UD },
	{ "arming after a completion fires", armed_late, false },
	{ "arming after a solicited completion fires", armed_late, true },
	{ "each completion vector", every_vector },
	{ "moderation by count and by time", moderation },
	{}
};
