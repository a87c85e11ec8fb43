/* SPDX-License-Identifier: GPL-2.0-only */
/* Watching a running HCA for a fatal error. */
#ifndef HERMON_DEV_HEALTH_H
#define HERMON_DEV_HEALTH_H

#include <linux/kthread.h>

#include "core/device.h"

struct hermon_health;

/**
 * struct hermon_card_work - a work item with a thread of its own
 * @worker: that thread's queue
 * @work: the item
 *
 * A workqueue may need memory to start a worker, and the disk that would free some may be behind
 * this card. Nor can it be one for reclaim, which must not wait for ib_core's workqueues.
 */
struct hermon_card_work {
	struct kthread_worker worker;
	struct kthread_work work;
};

static inline void hermon_card_work_queue(struct hermon_card_work *item)
{
	kthread_queue_work(&item->worker, &item->work);
}

void hermon_health_resume(struct hermon_health *health);
struct hermon_health *hermon_health_start(struct hermon_dev *dev,
					  struct hermon_card_work *report_work);
void hermon_health_quiesce(struct hermon_health *health);
void hermon_health_stop(struct hermon_health *health);

#endif
