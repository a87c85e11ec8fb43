// SPDX-License-Identifier: GPL-2.0-only
/* Tasks and timers. */
#include "emu/base/loop.h"

/* The sockets are served between steps, so this bounds how long a register read waits. */
#define TASKS_PER_STEP	32

void loop_init(struct loop *loop)
{
	*loop = (struct loop) {};
	TAILQ_INIT(&loop->tasks);
	TAILQ_INIT(&loop->timers);
}

void task_init(struct task *task, struct loop *loop, void (*run)(struct task *task))
{
	task->loop = loop;
	task->run = run;
}

void task_queue(struct task *task)
{
	if (task->queued)
		return;
	task->queued = true;
	TAILQ_INSERT_TAIL(&task->loop->tasks, task, link);
}

void task_queue_first(struct task *task)
{
	task_cancel(task);
	task->queued = true;
	TAILQ_INSERT_HEAD(&task->loop->tasks, task, link);
	task->loop->first_task = task;
}

void task_cancel(struct task *task)
{
	if (!task->queued)
		return;
	task->queued = false;
	TAILQ_REMOVE(&task->loop->tasks, task, link);
	if (task->loop->first_task == task)
		task->loop->first_task = NULL;
}

void timer_init(struct timer *timer, struct loop *loop, void (*fire)(struct timer *timer))
{
	timer->loop = loop;
	timer->fire = fire;
}

void timer_start(struct timer *timer, u64 delay_ns)
{
	struct timer *before;

	timer_stop(timer);
	timer->when = timer->loop->now + delay_ns;
	timer->pending = true;
	/* Most timers have the same length, so a new one belongs near the end. */
	TAILQ_FOREACH_REVERSE(before, &timer->loop->timers, timer_list, link) {
		if (before->when <= timer->when) {
			TAILQ_INSERT_AFTER(&timer->loop->timers, before, timer, link);
			return;
		}
	}
	TAILQ_INSERT_HEAD(&timer->loop->timers, timer, link);
}

void timer_stop(struct timer *timer)
{
	if (!timer->pending)
		return;
	timer->pending = false;
	TAILQ_REMOVE(&timer->loop->timers, timer, link);
}

u64 loop_step(struct loop *loop)
{
	struct timer *timer;
	struct task *task;

	for (int n = 0; n < TASKS_PER_STEP || loop->first_task; n++) {
		task = TAILQ_FIRST(&loop->tasks);
		if (!task)
			break;
		task_cancel(task);
		task->run(task);
	}
	while (!loop->first_task && (timer = TAILQ_FIRST(&loop->timers)) &&
	       timer->when <= loop->now) {
		timer_stop(timer);
		timer->fire(timer);
	}

	if (!TAILQ_EMPTY(&loop->tasks))
		return 0;
	timer = TAILQ_FIRST(&loop->timers);
	return timer ? timer->when - loop->now : LOOP_IDLE;
}
