/* SPDX-License-Identifier: GPL-2.0-only */
/* The operations of an interface, and the features that it offers. */
#ifndef HERMON_NET_NETDEV_H
#define HERMON_NET_NETDEV_H

#include "net/net_dev.h"

void hermon_netdev_init(struct hermon_net *net, const struct hermon_dev *dev);

#endif
