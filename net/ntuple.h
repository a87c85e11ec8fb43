/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules of "ethtool -N". The caller holds rtnl. */
#ifndef HERMON_NET_NTUPLE_H
#define HERMON_NET_NTUPLE_H

#include "net/net_dev.h"

int hermon_ntuple_get(struct net_device *netdev, struct ethtool_rxnfc *request, u32 *locations);
int hermon_ntuple_set(struct net_device *netdev, struct ethtool_rxnfc *request);
bool hermon_ntuple_fits(struct hermon_net *net, u32 rx_rings);
bool hermon_ntuple_is_possible(const struct hermon_net *net);
void hermon_ntuple_steer(struct hermon_net *net, u32 first_qpn, u32 rss_qpn);
void hermon_ntuple_follow_address(struct hermon_net *net);
void hermon_ntuple_withdraw(struct hermon_net *net);
void hermon_ntuple_free(struct hermon_net *net);

#endif
