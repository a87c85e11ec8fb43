/* SPDX-License-Identifier: GPL-2.0-only */
/* The details that "rdma resource show -dd" adds. */
#ifndef HERMON_IB_RESTRACK_H
#define HERMON_IB_RESTRACK_H

#include "ib/ib_dev.h"

extern const struct ib_device_ops hermon_ib_restrack_ops;

#endif
