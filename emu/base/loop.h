/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The event loop. Everything runs on one thread, as a task or a timer. The loop's owner sets the
 * time, so the tests run in virtual time and never sleep.
 */
#ifndef EMU_BASE_LOOP_H
#define EMU_BASE_LOOP_H

#include "emu/base/util.h"

#define NS_PER_US	1000ULL
#define NS_PER_MS	1000000ULL
#define NS_PER_S	1000000000ULL
#define LOOP_IDLE	UINT64_MAX

/**
 * struct loop - the queued tasks, the pending timers and the time
 * @tasks: in the order in which they will run
 * @timers: sorted by expiry
 * @first_task: queued by task_queue_first(); no timer fires until it has run
 * @now: nanoseconds; the owner advances it between calls of loop_step()
 */
struct loop {
	TAILQ_HEAD(, task) tasks;
	TAILQ_HEAD(timer_list, timer) timers;
	struct task *first_task;
	u64 now;
};

/* Work that runs as soon as possible, once for each time that it is queued. */
struct task {
	struct loop *loop;
	void (*run)(struct task *task);
	bool queued;

	TAILQ_ENTRY(task) link;
};

/* Work that runs once, after a delay. A zeroed timer may be stopped. */
struct timer {
	struct loop *loop;
	void (*fire)(struct timer *timer);
	u64 when;
	bool pending;

	TAILQ_ENTRY(timer) link;
};

void loop_init(struct loop *loop);

/**
 * loop_step() - run a bounded number of tasks, and the timers that have expired
 * @loop: the event loop
 *
 * Return: nanoseconds until there is more to do, or LOOP_IDLE if nothing is queued or pending.
 */
u64 loop_step(struct loop *loop);

/* task_init() and timer_init() take a zeroed object, and are harmless to repeat. */
void task_init(struct task *task, struct loop *loop, void (*run)(struct task *task));
/* Does nothing if the task is queued already. */
void task_queue(struct task *task);
/* Queues the task ahead of every other task and timer. */
void task_queue_first(struct task *task);
void task_cancel(struct task *task);

void timer_init(struct timer *timer, struct loop *loop, void (*fire)(struct timer *timer));
/* Restarts the timer if it is pending. */
void timer_start(struct timer *timer, u64 delay_ns);
void timer_stop(struct timer *timer);

#endif
