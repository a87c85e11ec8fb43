/* SPDX-License-Identifier: GPL-2.0-only */
/* Passing the events of the device and its ports to ib_core. */
#ifndef HERMON_IB_DISPATCH_H
#define HERMON_IB_DISPATCH_H

#include "ib/ib_dev.h"

void hermon_ib_dispatch_event(struct hermon_ib_dev *idev, u32 port, enum ib_event_type type);
void hermon_ib_start_dispatch(struct hermon_ib_dev *idev);
void hermon_ib_stop_dispatch(struct hermon_ib_dev *idev);

#endif
