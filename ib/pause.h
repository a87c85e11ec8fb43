/* SPDX-License-Identifier: GPL-2.0-only */
/* What becomes of each queue when firmware stops. */
#ifndef HERMON_IB_PAUSE_H
#define HERMON_IB_PAUSE_H

#include "ib/ib_dev.h"

void hermon_ib_pause_work(struct work_struct *work);

#endif
