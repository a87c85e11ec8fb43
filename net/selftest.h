/* SPDX-License-Identifier: GPL-2.0-only */
/* The tests of "ethtool -t". None of them interrupts traffic. */
#ifndef HERMON_NET_SELFTEST_H
#define HERMON_NET_SELFTEST_H

#include "net/net_dev.h"

#define HERMON_SELFTESTS	3

extern const char hermon_selftest_names[HERMON_SELFTESTS][ETH_GSTRING_LEN];

u32 hermon_count_selftests(const struct hermon_net *net);
void hermon_selftest(struct net_device *netdev, struct ethtool_test *test, u64 *results);

#endif
