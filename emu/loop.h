/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Everything runs on one thread, as a task or a timer. Time is whatever the
 * caller of loop_step() says it is, so tests need never sleep.
 */
#ifndef EMU_LOOP_H
#define EMU_LOOP_H

#include "util.h"

#define NS_PER_US	1000ULL
#define NS_PER_MS	1000000ULL
#define NS_PER_S	1000000000ULL
#define LOOP_IDLE	UINT64_MAX

struct task {
	void (*run)(struct task *task);
	bool queued;

	TAILQ_ENTRY(task) link;
};

struct timer {
	void (*fire)(struct timer *timer);
	u64 when;
	bool pending;

	TAILQ_ENTRY(timer) link;
};

void task_queue(struct task *task);
/* As task_queue(), but ahead of every other task and timer. */
void task_queue_first(struct task *task);
void task_cancel(struct task *task);

/* Restarts the timer if it is pending. */
void timer_start(struct timer *timer, u64 delay_ns);
void timer_stop(struct timer *timer);

u64 loop_now(void);
void loop_set_time(u64 now);
/* Does a bounded amount of work. Returns nanoseconds until there is more, or LOOP_IDLE. */
u64 loop_step(void);

#endif
