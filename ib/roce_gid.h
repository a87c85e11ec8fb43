/* SPDX-License-Identifier: GPL-2.0-only */
/* The GID table of a RoCE port. */
#ifndef HERMON_IB_ROCE_GID_H
#define HERMON_IB_ROCE_GID_H

#include "ib/ib_dev.h"

extern const struct ib_device_ops hermon_ib_roce_ops;

int hermon_ib_replay_gids(struct hermon_ib_port *port);

#endif
