/* SPDX-License-Identifier: GPL-2.0-only */
/* ethtool's operations. */
#ifndef HERMON_NET_ETHTOOL_H
#define HERMON_NET_ETHTOOL_H

#include <linux/ethtool.h>

extern const struct ethtool_ops hermon_ethtool_ops;

#endif
