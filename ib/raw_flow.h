/* SPDX-License-Identifier: GPL-2.0-only */
/* The verbs for flow rules. */
#ifndef HERMON_IB_RAW_FLOW_H
#define HERMON_IB_RAW_FLOW_H

#include "ib/ib_dev.h"

extern const struct ib_device_ops hermon_ib_flow_ops;

#endif
