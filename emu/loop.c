// SPDX-License-Identifier: GPL-2.0-only
/* Tasks and timers. */
#include "loop.h"

/* Few enough that a guest's register read never waits long for its answer. */
#define TASKS_PER_STEP	32

static TAILQ_HEAD(, task) tasks = TAILQ_HEAD_INITIALIZER(tasks);
static TAILQ_HEAD(timer_list, timer) timers = TAILQ_HEAD_INITIALIZER(timers);
static struct task *first_task;
static u64 now;

void task_queue(struct task *task)
{
	if (task->queued)
		return;
	task->queued = true;
	TAILQ_INSERT_TAIL(&tasks, task, link);
}

void task_queue_first(struct task *task)
{
	task_cancel(task);
	task->queued = true;
	TAILQ_INSERT_HEAD(&tasks, task, link);
	first_task = task;
}

void task_cancel(struct task *task)
{
	if (!task->queued)
		return;
	task->queued = false;
	TAILQ_REMOVE(&tasks, task, link);
	if (first_task == task)
		first_task = NULL;
}

void timer_start(struct timer *timer, u64 delay_ns)
{
	struct timer *before;

	timer_stop(timer);
	timer->when = now + delay_ns;
	timer->pending = true;
	/* Most timers have the same length, so a new one belongs near the end. */
	TAILQ_FOREACH_REVERSE(before, &timers, timer_list, link) {
		if (before->when <= timer->when) {
			TAILQ_INSERT_AFTER(&timers, before, timer, link);
			return;
		}
	}
	TAILQ_INSERT_HEAD(&timers, timer, link);
}

void timer_stop(struct timer *timer)
{
	if (!timer->pending)
		return;
	timer->pending = false;
	TAILQ_REMOVE(&timers, timer, link);
}

u64 loop_now(void)
{
	return now;
}

void loop_set_time(u64 time)
{
	now = time;
}

u64 loop_step(void)
{
	struct timer *timer;
	struct task *task;

	for (int n = 0; (n < TASKS_PER_STEP || first_task) && (task = TAILQ_FIRST(&tasks)); n++) {
		task_cancel(task);
		task->run(task);
	}
	while (!first_task && (timer = TAILQ_FIRST(&timers)) && timer->when <= now) {
		timer_stop(timer);
		timer->fire(timer);
	}

	if (!TAILQ_EMPTY(&tasks))
		return 0;
	timer = TAILQ_FIRST(&timers);
	return timer ? timer->when - now : LOOP_IDLE;
}
