/* SPDX-License-Identifier: GPL-2.0-only */
/* ethtool's operations on the link: its modes, pause frames, LED and module. */
#ifndef HERMON_NET_ETHTOOL_LINK_H
#define HERMON_NET_ETHTOOL_LINK_H

#include "net/net_dev.h"

int hermon_get_link_ksettings(struct net_device *netdev, struct ethtool_link_ksettings *settings);
int hermon_set_link_ksettings(struct net_device *netdev,
			      const struct ethtool_link_ksettings *settings);
void hermon_get_pauseparam(struct net_device *netdev, struct ethtool_pauseparam *pause);
int hermon_set_pauseparam(struct net_device *netdev, struct ethtool_pauseparam *pause);
int hermon_set_phys_id(struct net_device *netdev, enum ethtool_phys_id_state state);
int hermon_get_module_eeprom(struct net_device *netdev, const struct ethtool_module_eeprom *request,
			     struct netlink_ext_ack *extack);

#endif
