// SPDX-License-Identifier: GPL-2.0-only
/* Completion timestamps, and the firmware variant that lets a process read the clock. */
#include "fixture.h"

static struct ibv_device_attr_ex device;
static struct ibv_cq_ex *cq;

static struct pair *stamped_pair(u32 receives)
{
	struct ibv_cq_init_attr_ex init = {
		.cqe = receives,
		.wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP | IBV_WC_EX_WITH_BYTE_LEN,
	};
	struct pair *p = plan(IBV_QPT_RC);

	succeeds(ibv_query_device_ex(b->ctx, NULL, &device));
	require(device.hca_core_clock && device.completion_timestamp_mask);
	cq = made(ibv_create_cq_ex(b->ctx, &init));
	p->rx.init.recv_cq = ibv_cq_ex_to_cq(cq);
	p->rx.init.cap.max_recv_wr = receives;
	return join(p);
}

static u64 next_stamp(enum ibv_wc_status status, u32 len)
{
	struct ibv_poll_cq_attr attr = {};
	u64 stamp;

	wait_until(!ibv_start_poll(cq, &attr));
	require_eq(cq->status, status);
	require(status || ibv_wc_read_byte_len(cq) == len);
	stamp = ibv_wc_read_completion_ts(cq);
	ibv_end_poll(cq);
	return stamp;
}

static u64 stamp_of_a_send(struct pair *p)
{
	scramble(a->buf, 100);
	post_receive(&p->rx, 0, 100);
	perform(p, request(p, IBV_WR_SEND, 0, 100), IBV_WC_SUCCESS);
	expect_crossed(b->buf, a->buf, 100);
	return next_stamp(IBV_WC_SUCCESS, 100);
}

static u64 ticks(u64 from, u64 to)
{
	return (to - from) & device.completion_timestamp_mask;
}

static void advertised_rate(long unused)
{
	struct pair *p = stamped_pair(QUEUE_DEPTH);
	double outer, inner, seconds;
	u64 first, second;

	stamp_of_a_send(p);
	outer = now();
	first = stamp_of_a_send(p);
	inner = now();
	usleep(200000);
	inner = now() - inner;
	second = stamp_of_a_send(p);
	outer = now() - outer;

	seconds = ticks(first, second) / (device.hca_core_clock * 1e3);
	note("%f s, between %f and %f", seconds, inner, outer);
	require(seconds > 0.95 * inner && seconds < 1.05 * outer);
}

/* A CQE's timestamp has two parts. Only many close timestamps would show a lost carry. */
static void never_backwards(long unused)
{
	const u32 count = b->limits.max_qp_wr;
	struct pair *p = stamped_pair(count);
	u64 last = stamp_of_a_send(p);

	for (u32 n = 0; n < count; n++)
		post_receive(&p->rx, 0, 100);
	modify(&p->rx, IBV_QPS_ERR, 0);
	for (u32 n = 0; n < count; n++) {
		u64 stamp = next_stamp(IBV_WC_WR_FLUSH_ERR, 0);

		require(ticks(last, stamp) < device.completion_timestamp_mask / 2);
		last = stamp;
	}
}

static int read_clock(u64 *value)
{
	struct ibv_values_ex values = { .comp_mask = IBV_VALUES_MASK_RAW_CLOCK };
	int error = ibv_query_rt_values_ex(b->ctx, &values);

	*value = values.raw_clock.tv_nsec;
	return error;
}

static void clock_is_hidden(long unused)
{
	u64 value;

	require_eq(read_clock(&value), EOPNOTSUPP);
}

static void clock_brackets_stamps(long unused)
{
	struct pair *p = stamped_pair(QUEUE_DEPTH);

	for (int n = 0; n < 50; n++) {
		u64 before, stamp, after;

		succeeds(read_clock(&before));
		stamp = stamp_of_a_send(p);
		succeeds(read_clock(&after));
		require(before < after && ticks(before, stamp) <= after - before);
	}
}

/* The page has other registers on it. The mlx4 ABI puts it at the fourth page of the file. */
static void clock_is_read_only(long unused)
{
	void *page = made(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, b->ctx->cmd_fd, 3 * PAGE));

	require(mprotect(page, PAGE, PROT_READ | PROT_WRITE));
	require(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, b->ctx->cmd_fd, 3 * PAGE) == MAP_FAILED);
}

const struct test_case timestamp_cases[] = {
	{ "run at the advertised rate", advertised_rate },
	{ "never run backwards", never_backwards },
	{ "the clock is not mapped if the firmware says so", clock_is_hidden },
	{}
};

const struct test_case variant_cases[] = {
	{ "CQ entries have 32 bytes", entries_have_size, 32 },
	{ "a CQ grows and shrinks under traffic", resize_under_traffic },
	{ "the mapped clock brackets each timestamp", clock_brackets_stamps, .maps_clock = true },
	{ "the mapped clock is read-only", clock_is_read_only, .hermon_only = true,
	  .maps_clock = true },
	{}
};
