// SPDX-License-Identifier: GPL-2.0-only
/*
 * Floods of events that a program without privileges can cause on card B. None may
 * cost that program, or any other, an event or a command.
 */
#include <infiniband/mlx4dv.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "fixture.h"

#define NOBODY		65534
#define LEN		100
/* More than the largest completion EQ holds. */
#define ARMINGS		140000

/* The saved id stays 0, so that the process can become root again. */
static void become(uid_t uid)
{
	succeeds(setresuid(0, 0, 0));
	succeeds(setresuid(uid, uid, 0));
}

static struct side *context_of_nobody(struct side *card)
{
	struct side *side;

	become(NOBODY);
	side = second_context(card);
	become(0);
	return side;
}

static void mask_msix(bool masked)
{
	shell("setpci -s $(basename $(readlink %s/device)) CAP_MSIX+2.w=%x:4000",
	      b->ctx->device->ibdev_path, masked ? 0x4000 : 0);
}

static void release_interrupts(void)
{
	mask_msix(false);
}

/* Card B's interrupts stay pending, as on a busy CPU. No command can complete meanwhile. */
static void hold_interrupts(void)
{
	/* The first call of settle() gives commands, so make it now. */
	settle();
	atexit(release_interrupts);
	mask_msix(true);
}

static u64 counter(const char *name)
{
	/* ib_core caches the counters for 10 ms. */
	usleep(20000);
	return device_number(b, "hw_counters/%s", name);
}

/* QPs on one SRQ and one CQ. Each QP's context pointer leads to its events so far. */
struct crowd {
	struct side *side;
	struct ibv_cq *cq;
	struct pair **pairs;
	u32 *events;
	int size;
};

/* With @looped, each QP is connected to itself. Otherwise its peer on card A does not exist. */
static struct crowd make_crowd(int size, int cqes, bool looped)
{
	struct crowd c = { context_of_nobody(b), .size = size };
	struct pair *model = plan_between(c.side, looped ? c.side : a, IBV_QPT_RC);

	c.pairs = made(calloc(size, sizeof(*c.pairs)));
	c.events = made(calloc(size, sizeof(*c.events)));
	become(NOBODY);
	c.cq = new_cq(c.side, cqes);
	share_receives(&model->tx, new_srq(c.side, 15, 1));
	model->tx.init.send_cq = c.cq;
	model->tx.init.recv_cq = c.cq;
	model->tx.init.cap = (struct ibv_qp_cap) { 4, 0, 1, 0 };
	model->tx.attr.rq_psn = model->tx.attr.sq_psn;
	if (!looped) {
		model->tx.attr.timeout = 8;
		model->tx.attr.retry_cnt = 0;
	}
	for (int i = 0; i < size; i++) {
		struct pair *p = made(malloc(sizeof(*p)));

		*p = *model;
		p->tx.init.qp_context = &c.events[i];
		p->tx.qp = made(ibv_create_qp_ex(c.side->ctx, &p->tx.init));
		p->tx.attr.dest_qp_num = looped ? p->tx.qp->qp_num : 0x3fff0;
		raise_to(&p->tx, IBV_QPS_RTS);
		c.pairs[i] = p;
	}
	become(0);
	return c;
}

static void write_on_each(struct crowd *c)
{
	for (int i = 0; i < c->size; i++)
		post(c->pairs[i], request(c->pairs[i], IBV_WR_RDMA_WRITE, 0, 0));
}

/* A QP fails when its completion finds no room. */
static void overrun_cq(struct crowd *c)
{
	write_on_each(c);
	usleep(100000);
	settle();
}

/* Waits for that many events of each kind. No QP may get one twice. */
static void expect_crowd_events(struct crowd *c, int last_wqes, int fatal, int cq_errors)
{
	struct pollfd ready = { .fd = c->side->ctx->async_fd, .events = POLLIN };
	struct ibv_async_event event;

	while (last_wqes || fatal || cq_errors) {
		note("waiting for %d last-WQE events and %d QP_FATAL", last_wqes, fatal);
		require(poll(&ready, 1, PATIENCE * 1000) > 0);
		succeeds(ibv_get_async_event(c->side->ctx, &event));
		if (event.event_type == IBV_EVENT_CQ_ERR) {
			require(cq_errors-- && event.element.cq == c->cq);
		} else if (event.event_type == IBV_EVENT_QP_FATAL ||
			   event.event_type == IBV_EVENT_QP_LAST_WQE_REACHED) {
			u32 *seen = event.element.qp->qp_context;

			require(!(*seen & 1 << event.event_type));
			*seen |= 1 << event.event_type;
			fatal -= event.event_type == IBV_EVENT_QP_FATAL;
			last_wqes -= event.event_type != IBV_EVENT_QP_FATAL;
		}
		ibv_ack_async_event(&event);
	}
}

/* The QPs whose completions still fit in the CQ's buffer do not fail. */
static void expect_cq_overrun_events(struct crowd *c)
{
	int failed = c->size - (c->cq->cqe + 1);

	expect_crowd_events(c, failed, failed, 1);
	provoked("queue-full");
}

static void card_b_works(void)
{
	succeeds(ibv_req_notify_cq(b->cq, 0));
	exchange(joined(IBV_QPT_RC), IBV_WR_SEND, LEN);
	expect_cq_event(b, b->cq);
	/* The answer to this MAD needs the events of the kernel's CQs. */
	shell("perfquery -C %s %u 1 >/dev/null", ibv_get_device_name(b->ctx->device),
	      port_of(a, 1).lid);
}

static void cq_of_thousands_overruns(long size)
{
	struct crowd c = make_crowd(size, 1, true);
	u64 recoveries = counter("recoveries");

	hold_interrupts();
	overrun_cq(&c);
	release_interrupts();
	card_b_works();
	expect_cq_overrun_events(&c);
	require_eq(counter("recoveries"), recoveries);
}

static void cable_of_thousands_goes(long size)
{
	struct crowd c = make_crowd(size, size, false);

	hold_interrupts();
	shell("lab-emu cable 1 1 pull");
	write_on_each(&c);
	for (int i = 0; i < size; i++)
		require_eq(next_wc(c.cq).status, IBV_WC_RETRY_EXC_ERR);
	release_interrupts();
	expect_crowd_events(&c, size, 0, 0);
	expect_port_events(b, 1, 1 << IBV_EVENT_PORT_ERR);
	shell("lab-emu cable 1 1 plug && lab-wait active");
	card_b_works();
}

static struct pair *plan_bystander(void)
{
	return plan_between(second_context(a), second_context(b), IBV_QPT_RC);
}

static void expect_only(struct side *side, enum ibv_event_type type, void *object)
{
	expect_event(side, type, object);
	expect_no_event(side);
}

/* Each bystander's event is in the async EQ, unread, when the flood overwrites it. */
static void async_eq_overruns(long size)
{
	struct pair *established = plan_bystander(), *limit = plan_bystander();
	struct pair *denied = plan_bystander(), *migrating = plan_bystander();
	struct pair *draining = reversed(join(plan_bystander())), *full = plan_bystander();
	struct pair *idle = join(plan_bystander());
	struct crowd c = make_crowd(size, 1, true);
	struct ibv_cq *full_cq = new_cq(full->rx.side, 1);
	u64 overruns = counter("eq_overruns");

	create_qps(established);
	raise_to(&established->tx, IBV_QPS_RTS);
	raise_to(&established->rx, IBV_QPS_RTR);
	share_receives(&limit->rx, new_srq(limit->rx.side, 7, 1));
	succeeds(ibv_modify_srq(join(limit)->rx.srq, &(struct ibv_srq_attr) { .srq_limit = 1 },
				IBV_SRQ_LIMIT));
	join(denied);
	full->rx.init.recv_cq = full_cq;
	full->tx.attr.timeout = 10;
	join(full);
	arm_migration(join(migrating), port_of(a, 2).lid);
	migrate(&migrating->tx);
	/* This send cannot end, and its QP cannot drain, until card A has a receive for it. */
	post(draining, request(draining, IBV_WR_SEND, 0, LEN));
	settle();
	draining->tx.attr.en_sqd_async_notify = 1;
	modify(&draining->tx, IBV_QPS_SQD, IBV_QP_EN_SQD_ASYNC_NOTIFY);

	hold_interrupts();
	exchange(established, IBV_WR_SEND, LEN);
	exchange(limit, IBV_WR_SEND, LEN);
	exchange(migrating, IBV_WR_SEND, LEN);
	perform(denied, request(denied, IBV_WR_RDMA_READ, 0, BUF_SIZE + 1), IBV_WC_REM_ACCESS_ERR);
	post_receive(&draining->rx, 0, LEN);
	next_wc(draining->tx.side->cq);
	for (int n = 0; n < full_cq->cqe + 2; n++) {
		post_receive(&full->rx, 0, LEN);
		post(full, request(full, IBV_WR_SEND, 0, LEN));
		next_wc(full->tx.side->cq);
	}
	overrun_cq(&c);
	release_interrupts();

	card_b_works();
	expect_cq_overrun_events(&c);
	require(counter("eq_overruns") > overruns);
	expect_only(established->rx.side, IBV_EVENT_COMM_EST, established->rx.qp);
	expect_only(limit->rx.side, IBV_EVENT_SRQ_LIMIT_REACHED, limit->rx.srq);
	expect_only(migrating->rx.side, IBV_EVENT_PATH_MIG, migrating->rx.qp);
	expect_only(draining->tx.side, IBV_EVENT_SQ_DRAINED, draining->tx.qp);
	/* A QP's context shows that it has failed, and not why. */
	expect_only(denied->rx.side, IBV_EVENT_QP_FATAL, denied->rx.qp);
	expect_event(full->rx.side, IBV_EVENT_CQ_ERR, full_cq);
	expect_only(full->rx.side, IBV_EVENT_QP_FATAL, full->rx.qp);
	expect_no_event(idle->rx.side);
}

/* A CQ of the user "nobody" with an unread entry, so that each new arming makes an event. */
static struct mlx4dv_cq flooders_cq(void)
{
	struct mlx4dv_cq cq = { .comp_mask = MLX4DV_CQ_MASK_UAR };
	struct mlx4dv_obj object = { .cq.out = &cq };
	struct side *side = context_of_nobody(b);
	struct pair *p;

	become(NOBODY);
	side->cq = made(ibv_create_cq(side->ctx, 1, NULL, NULL, 0));
	become(0);
	object.cq.in = side->cq;
	succeeds(mlx4dv_init_obj(&object, MLX4DV_OBJ_CQ));
	p = join(plan_between(a, side, IBV_QPT_RC));
	post_receive(&p->rx, 0, LEN);
	perform(p, request(p, IBV_WR_SEND, 0, LEN), IBV_WC_SUCCESS);
	return cq;
}

static void rearm_out_of_turn(const struct mlx4dv_cq *cq, u32 times)
{
	for (u32 n = 0; n < times; n++) {
		u32 command = n % 4 << 28 | 2 << 24;

		*cq->arm_db = htobe32(command);
		__atomic_store_n((u64 *)(cq->cq_uar + 0x20),
				 htobe64((u64)(command | cq->cqn) << 32), __ATOMIC_RELEASE);
	}
}

static struct pair *neighbour(void)
{
	return join(plan_between(a, context_of_nobody(b), IBV_QPT_RC));
}

/* The neighbours are other contexts of the same user, and so have the flooder's EQ. */
static void completion_eq_overruns(long unused)
{
	struct pair *waiting = neighbour(), *polled = neighbour();
	struct pair *idle = neighbour(), *unarmed = neighbour();
	struct mlx4dv_cq flooder = flooders_cq();
	u64 overruns = counter("eq_overruns");

	succeeds(ibv_req_notify_cq(waiting->rx.side->cq, 0));
	succeeds(ibv_req_notify_cq(polled->rx.side->cq, 0));
	succeeds(ibv_req_notify_cq(idle->rx.side->cq, 0));
	hold_interrupts();
	post_receive(&waiting->rx, 0, LEN);
	perform(waiting, request(waiting, IBV_WR_SEND, 0, LEN), IBV_WC_SUCCESS);
	exchange(polled, IBV_WR_SEND, LEN);
	exchange(unarmed, IBV_WR_SEND, LEN);
	rearm_out_of_turn(&flooder, ARMINGS);
	release_interrupts();
	shell("lab-emu forgive record-stale >/dev/null");

	expect_cq_event(waiting->rx.side, waiting->rx.side->cq);
	expect_cq_event(polled->rx.side, polled->rx.side->cq);
	require(counter("eq_overruns") > overruns);
	expect_no_cq_event(waiting->rx.side);
	expect_no_cq_event(idle->rx.side);
	expect_no_cq_event(unarmed->rx.side);
	exchange(idle, IBV_WR_SEND, LEN);
	expect_cq_event(idle->rx.side, idle->rx.side->cq);
	card_b_works();
}

static void neighbour_works_during_a_flood(long unused)
{
	struct pair *p = neighbour();
	pid_t child;
	int go[2];

	succeeds(pipe(go));
	child = fork();
	require(child >= 0);
	if (!child) {
		struct mlx4dv_cq flooder;

		a = second_context(a);
		flooder = flooders_cq();
		require_eq(write(go[1], "", 1), 1);
		become(NOBODY);
		alarm(5 * PATIENCE);
		for (;;)
			rearm_out_of_turn(&flooder, ARMINGS);
	}
	close(go[1]);
	require_eq(read(go[0], &(char) { 0 }, 1), 1);
	for (int n = 0; n < 50; n++) {
		succeeds(ibv_req_notify_cq(p->rx.side->cq, 0));
		exchange(p, IBV_WR_SEND, LEN);
		expect_cq_event(p->rx.side, p->rx.side->cq);
	}
	kill(child, SIGKILL);
	require_eq(waitpid(child, NULL, 0), child);
	shell("lab-emu forgive record-stale >/dev/null");
	card_b_works();
}

const struct test_case flood_cases[] = {
	{ "one CQ of 4,000 QPs overruns", cq_of_thousands_overruns, 4000, true },
	{ "the cable of 2,000 QPs is pulled", cable_of_thousands_goes, 2000, true },
	{ "9,000 QPs overrun the async EQ", async_eq_overruns, 9000, true },
	{ "re-arming out of turn overruns a completion EQ", completion_eq_overruns, 0, true },
	{ "re-arming without end stops no other CQ", neighbour_works_during_a_flood, 0, true },
	{}
};
