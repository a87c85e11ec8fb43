/* SPDX-License-Identifier: GPL-2.0-only */
/* The work items that recover a deferred EQ from an overrun. */
#ifndef HERMON_EQ_OVERRUN_H
#define HERMON_EQ_OVERRUN_H

#include <linux/workqueue.h>

void hermon_eq_overrun_work(struct work_struct *work);
void hermon_eq_recheck_work(struct work_struct *work);

#endif
