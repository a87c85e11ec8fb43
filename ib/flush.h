/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling every consumer of a fatal error. */
#ifndef HERMON_IB_FLUSH_H
#define HERMON_IB_FLUSH_H

#include <linux/workqueue.h>

void hermon_ib_flush_work(struct work_struct *work);

#endif
