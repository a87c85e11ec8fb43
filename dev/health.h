/* SPDX-License-Identifier: GPL-2.0-only */
/* Watching a running HCA for a fatal error. */
#ifndef HERMON_DEV_HEALTH_H
#define HERMON_DEV_HEALTH_H

#include "core/device.h"

struct hermon_health *hermon_health_start(struct hermon_dev *dev, struct work_struct *report_work);
void hermon_health_quiesce(struct hermon_health *health);
void hermon_health_stop(struct hermon_health *health);

#endif
