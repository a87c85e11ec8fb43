/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping a card's RDMA device in its network namespace. */
#ifndef HERMON_IB_NETNS_H
#define HERMON_IB_NETNS_H

#include "ib/ib_dev.h"

extern struct ib_client hermon_ib_netns_client;

struct net *hermon_ib_restore_namespace(struct hermon_ib_dev *idev);

#endif
