/* SPDX-License-Identifier: GPL-2.0-only */
/* Which frames a port passes to its interface. The caller holds net->lock, where it matters. */
#ifndef HERMON_NET_FILTER_H
#define HERMON_NET_FILTER_H

#include "net/net_dev.h"

void hermon_filter_init(struct hermon_net *net);
int hermon_filter_prepare(struct hermon_net *net, u32 qpn);
int hermon_filter_update(struct hermon_net *net);
void hermon_filter_move(struct hermon_net *net, u32 qpn);
void hermon_filter_clear(struct hermon_net *net);
void hermon_filter_update_soon(struct net_device *netdev);
int hermon_filter_add_vlan(struct net_device *netdev, __be16 protocol, u16 vid);
int hermon_filter_kill_vlan(struct net_device *netdev, __be16 protocol, u16 vid);

#endif
