/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters of "rdma statistic" and hw_counters. */
#ifndef HERMON_IB_STATS_H
#define HERMON_IB_STATS_H

#include "ib/ib_dev.h"

extern const struct ib_device_ops hermon_ib_stats_ops;

struct rdma_hw_stats *hermon_ib_counter_alloc_stats(struct rdma_counter *counter);

#endif
