// SPDX-License-Identifier: GPL-2.0-only
/* Completion queues: notification, moderation, resizing and overrun. They are on card B. */
#include <linux/delay.h>
#include <linux/workqueue.h>

#include "kverbs.h"

#define SLOT	64
#define SLOTS	1024

/* Numbered messages from A to B, whose receives complete to one CQ. */
struct stream {
	struct kv_qp *a;
	struct ib_cq *cq;
	u32 posted, acked, read;
};

static struct stream stream_to(struct ib_cq *cq)
{
	return (struct stream) {
		.a = kv_pair_with(KV_INIT(IB_QPT_RC), KV_INIT(IB_QPT_RC, .recv_cq = cq)),
		.cq = cq,
	};
}

static void launch(struct stream *s, int count, int flags)
{
	struct kv_wr w;

	for (; count; count--, s->posted++) {
		u32 at = s->posted % SLOTS * SLOT;

		kv_recv(s->a->peer, s->posted, at, SLOT);
		kv_prepare(&w, s->a, IB_WR_SEND, s->posted, at, SLOT);
		w.wr.send_flags |= flags;
		kv_submit(s->a, &w);
	}
}

/* Once A has its acknowledgments, B's completions are in the CQ. */
static void land(struct stream *s)
{
	while (s->acked < s->posted)
		kv_sent(s->a, s->acked++, IB_WC_SEND);
}

static void produce(struct stream *s, int count, int flags)
{
	launch(s, count, flags);
	land(s);
}

static void consume(struct stream *s, int count)
{
	for (; count; count--, s->read++) {
		kv_received(s->a->peer, s->read, SLOT);
		kv_arrived(s->a->peer, s->read % SLOTS * SLOT, SLOT);
	}
}

static void notified(struct ib_cq *cq, int times)
{
	kv_until(kv_notifications(cq) >= times);
	kv_settle();
	kv_equal(kv_notifications(cq), times);
}

static void one_event_per_arming(void)
{
	struct stream s = stream_to(kv_cq(&kv_b, 16));
	int i;

	/* More often than a sequence number of two bits can count. */
	for (i = 0; i < 6; i++) {
		produce(&s, 1, 0);
		consume(&s, 1);
		kv_ok(ib_req_notify_cq(s.cq, IB_CQ_NEXT_COMP));
		kv_ok(ib_req_notify_cq(s.cq, IB_CQ_NEXT_COMP));
		notified(s.cq, i);
		produce(&s, 3, 0);
		kv_until(kv_notifications(s.cq) > i);
		consume(&s, 3);
	}
	notified(s.cq, i);
}

static void solicited_only(void)
{
	struct stream s = stream_to(kv_cq(&kv_b, 16));

	kv_ok(ib_req_notify_cq(s.cq, IB_CQ_SOLICITED));
	produce(&s, 3, 0);
	notified(s.cq, 0);
	produce(&s, 1, IB_SEND_SOLICITED);
	notified(s.cq, 1);
	consume(&s, 4);

	/* An error counts as solicited. */
	kv_ok(ib_req_notify_cq(s.cq, IB_CQ_SOLICITED));
	kv_recv(s.a->peer, 9, 0, SLOT);
	kv_move(s.a->peer, IB_QPS_ERR, 0);
	notified(s.cq, 2);
	kv_recv_fails(s.a->peer, 9, IB_WC_WR_FLUSH_ERR);
}

/* For an entry that came before the arming, a driver must return > 0 or send an event. */
static void report_missed_events(void)
{
	const int flags = IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS;
	struct stream s = stream_to(kv_cq(&kv_b, 16));
	int missed;

	kv_ok(ib_req_notify_cq(s.cq, flags));
	produce(&s, 1, 0);
	notified(s.cq, 1);
	consume(&s, 1);

	produce(&s, 1, 0);
	missed = ib_req_notify_cq(s.cq, flags);
	kv_assert(missed >= 0);
	if (!missed)
		notified(s.cq, 2);
	consume(&s, 1);
}

static void every_vector(void)
{
	int vector;

	kv_assert(kv_b.dev->num_comp_vectors >= min(num_online_cpus(), 2U));
	for (vector = 0; vector < kv_b.dev->num_comp_vectors; vector++) {
		struct stream s = stream_to(kv_cq_on(&kv_b, 1, vector));

		kv_ok(ib_req_notify_cq(s.cq, IB_CQ_NEXT_COMP));
		produce(&s, 1, 0);
		notified(s.cq, 1);
		consume(&s, 1);
	}
}

/* More events than an event queue of a common size has entries. */
static void thousands_of_events(void)
{
	struct stream s = stream_to(kv_cq(&kv_b, 1));
	int i;

	for (i = 0; i < 2200; i++) {
		kv_ok(ib_req_notify_cq(s.cq, IB_CQ_NEXT_COMP));
		produce(&s, 1, 0);
		kv_until(kv_notifications(s.cq) > i);
		consume(&s, 1);
	}
	notified(s.cq, i);
}

/* Microseconds from before the first of @count messages to their event. */
static s64 time_to_event(struct stream *s, int count)
{
	int before = kv_notifications(s->cq);
	ktime_t start = ktime_get();
	s64 us;

	kv_ok(ib_req_notify_cq(s->cq, IB_CQ_NEXT_COMP));
	launch(s, count, 0);
	kv_until(kv_notifications(s->cq) > before);
	us = ktime_us_delta(ktime_get(), start);
	land(s);
	consume(s, count);
	return us;
}

/* A busy machine can make any one event late, but none early. */
static void moderation(void)
{
	const u16 period = 60000, nearly = period - period / 10;
	struct stream s = stream_to(kv_cq(&kv_b, 16));

	kv_ok(rdma_set_cq_moderation(s.cq, 4, period));
	kv_assert(time_to_event(&s, 3) >= nearly);
	kv_until(time_to_event(&s, 4) < nearly);
	kv_ok(rdma_set_cq_moderation(s.cq, 0, 0));
	kv_until(time_to_event(&s, 1) < nearly);
}

static void resize(struct ib_cq *cq, int entries)
{
	kv_ok(ib_resize_cq(cq, entries));
	kv_assert(cq->cqe >= entries && cq->cqe <= 2 * entries);
}

/* The unread entries lie at different indexes each time, in the old buffer and in the new. */
static void resize_with_unread_entries(void)
{
	static const int sizes[] = { 100, 15, 1000, 31, 15, 63 };
	struct stream s = stream_to(kv_cq(&kv_b, 15));
	int i;

	for (i = 0; i < 5 * ARRAY_SIZE(sizes); i++) {
		int unread = i % 14;

		produce(&s, unread, 0);
		resize(s.cq, sizes[i % ARRAY_SIZE(sizes)]);
		produce(&s, 1, 0);
		consume(&s, unread + 1);
		kv_assert(kv_is_empty(s.cq));
	}
}

static void resize_gives_the_room(void)
{
	struct stream s = stream_to(kv_cq(&kv_b, 7));

	produce(&s, 5, 0);
	resize(s.cq, KV_DEPTH - 1);
	produce(&s, KV_DEPTH - 1 - 5, 0);
	kv_equal(ib_resize_cq(s.cq, 20), -EINVAL);
	consume(&s, s.posted);
}

static void resize_keeps_the_arming(void)
{
	struct stream s = stream_to(kv_cq(&kv_b, 7));

	kv_ok(ib_req_notify_cq(s.cq, IB_CQ_NEXT_COMP));
	resize(s.cq, 200);
	produce(&s, 1, 0);
	notified(s.cq, 1);
	consume(&s, 1);
}

static void resize_under_traffic(void)
{
	struct stream s = stream_to(kv_cq(&kv_b, 63));
	int i;

	for (i = 0; i < 30; i++) {
		launch(&s, 25, 0);
		resize(s.cq, i % 2 ? 63 : 500);
		launch(&s, 25, 0);
		land(&s);
		consume(&s, 50);
	}
}

struct resizer {
	struct work_struct work;
	struct ib_cq *cq;
	int resizes, err;
	bool stop;
};

static void keep_resizing(struct work_struct *work)
{
	struct resizer *r = container_of(work, struct resizer, work);

	while (!READ_ONCE(r->stop) && !r->err) {
		r->err = ib_resize_cq(r->cq, r->resizes % 2 ? 63 : 500);
		WRITE_ONCE(r->resizes, r->resizes + 1);
	}
}

static int stop_resizing(void *work)
{
	struct resizer *r = container_of(work, struct resizer, work);

	WRITE_ONCE(r->stop, true);
	flush_work(work);
	return r->err;
}

/* Here the poller, and not the resize, may be the first to reach the RESIZE CQE. */
static void resize_while_polling(void)
{
	struct stream s = stream_to(kv_cq(&kv_b, 63));
	struct resizer *r = kv_alloc(1, sizeof(*r));

	r->cq = s.cq;
	INIT_WORK(&r->work, keep_resizing);
	queue_work(system_unbound_wq, kv_own(&r->work, stop_resizing));
	while (READ_ONCE(r->resizes) < 100 && !READ_ONCE(r->err)) {
		launch(&s, 10, 0);
		consume(&s, 10);
		land(&s);
	}
	kv_destroy(&r->work);
}

static void poll_in_batches(void)
{
	struct ib_cq *cq = kv_cq(&kv_b, 16);
	struct stream s[] = { stream_to(cq), stream_to(cq) };
	struct ib_wc *wc = kv_alloc(16, sizeof(*wc));
	int i;

	for (i = 0; i < 10; i++)
		produce(&s[i / 2 % 2], 1, 0);
	kv_equal(ib_poll_cq(cq, 0, wc), 0);
	kv_equal(ib_poll_cq(cq, 7, wc), 7);
	kv_equal(ib_poll_cq(cq, 9, wc + 7), 3);
	for (i = 0; i < 10; i++) {
		struct stream *from = &s[i / 2 % 2];

		kv_assert(wc[i].qp == from->a->peer->qp);
		kv_equal(wc[i].status, IB_WC_SUCCESS);
		kv_equal(wc[i].wr_id, from->read++);
	}
	kv_arrived(s->a->peer, 0, s->read * SLOT);
}

static void overrun(void)
{
	struct stream s = stream_to(kv_cq(&kv_b, 3));

	launch(&s, 2 * s.cq->cqe + 2, 0);
	kv_expect_event(IB_EVENT_CQ_ERR, s.cq);
	kv_expect_event(IB_EVENT_QP_FATAL, s.a->peer->qp);
	kv_equal(kv_query(s.a->peer).qp_state, IB_QPS_ERR);
	kv_destroy(s.a->peer->qp);
	kv_destroy(s.a->qp);
	kv_destroy(s.cq);
	kv_restore(&kv_b, 0, s.posted * SLOT);
}

static int (*real_destroy_cq)(struct ib_cq *cq, struct ib_udata *udata);
static DECLARE_COMPLETION(poll_has_begun);
static bool poll_has_ended;

/* Stands in for the core's poller, and is as slow as one on a busy CPU. */
static void slow_poll(struct work_struct *work)
{
	struct ib_cq *cq = container_of(work, struct ib_cq, work);

	complete(&poll_has_begun);
	msleep(500);
	/* The read is for KASAN to see, if the CQ has been freed. */
	WRITE_ONCE(poll_has_ended, READ_ONCE(cq->cqe));
}

/* ib_free_cq() has cancelled the poller by now. This is what an interrupt would do next. */
static int destroy_after_an_event(struct ib_cq *cq, struct ib_udata *udata)
{
	if (cq->work.func == slow_poll) {
		cq->comp_handler(cq, cq->cq_context);
		wait_for_completion_timeout(&poll_has_begun, 60 * HZ);
	}
	return real_destroy_cq(cq, udata);
}

static void event_during_free(void)
{
	struct ib_cq *cq = ib_alloc_cq(kv_b.dev, NULL, 16, 0, IB_POLL_WORKQUEUE);

	kv_assert(!IS_ERR(cq));
	INIT_WORK(&cq->work, slow_poll);
	poll_has_ended = false;
	real_destroy_cq = kv_b.dev->ops.destroy_cq;
	kv_b.dev->ops.destroy_cq = destroy_after_an_event;
	ib_free_cq(cq);
	kv_b.dev->ops.destroy_cq = real_destroy_cq;
	kv_assert(READ_ONCE(poll_has_ended));
}

const struct kv_case kv_cq_cases[] = {
	KV_CASE(one_event_per_arming),
	KV_CASE(solicited_only),
	KV_CASE(report_missed_events),
	KV_CASE(every_vector),
	KV_CASE(thousands_of_events),
	KV_CASE(moderation),
	KV_CASE(resize_with_unread_entries),
	KV_CASE(resize_gives_the_room),
	KV_CASE(resize_keeps_the_arming),
	KV_CASE(resize_under_traffic),
	KV_CASE(resize_while_polling),
	KV_CASE(poll_in_batches),
	KV_CASE(overrun),
	KV_CASE(event_during_free),
	{}
};
