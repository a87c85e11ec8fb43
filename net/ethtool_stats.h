/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters of "ethtool -S": the driver's own, and the standard groups. */
#ifndef HERMON_NET_ETHTOOL_STATS_H
#define HERMON_NET_ETHTOOL_STATS_H

#include "net/net_dev.h"

int hermon_count_stats(const struct hermon_net *net);
void hermon_name_stats(const struct hermon_net *net, u8 *names);
void hermon_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats, u64 *values);
void hermon_get_pause_stats(struct net_device *netdev, struct ethtool_pause_stats *out);
void hermon_get_eth_mac_stats(struct net_device *netdev, struct ethtool_eth_mac_stats *out);
void hermon_get_eth_ctrl_stats(struct net_device *netdev, struct ethtool_eth_ctrl_stats *out);
void hermon_get_rmon_stats(struct net_device *netdev, struct ethtool_rmon_stats *out,
			   const struct ethtool_rmon_hist_range **ranges);

#endif
