/* SPDX-License-Identifier: GPL-2.0-only */
/* All the rings of an interface, as one set. The caller holds rtnl. */
#ifndef HERMON_NET_RINGS_H
#define HERMON_NET_RINGS_H

#include "net/rss.h"
#include "net/rx.h"
#include "net/tx.h"

/**
 * struct hermon_rings - the rings that have been made for one struct hermon_net_config
 * @num_rx: how many of @rx exist
 * @num_tx: how many of @tx exist
 * @num_qpns: how many QPNs have been allocated for @rx
 * @first_qpn: the first of those
 * @rx: the receive rings
 * @tx: the send rings
 * @rss: spreads frames over @rx
 */
struct hermon_rings {
	u32 num_rx, num_tx;
	u32 num_qpns, first_qpn;
	struct hermon_rx_ring *rx[HERMON_MAX_RINGS];
	struct hermon_tx_ring *tx[HERMON_MAX_RINGS];
	struct hermon_rss_qp rss;
};

void hermon_rings_init(struct hermon_net *net);
int hermon_rings_up(struct hermon_net *net);
void hermon_rings_down(struct hermon_net *net);
int hermon_rings_configure(struct hermon_net *net, const struct hermon_net_config *config);
int hermon_rings_wake(struct net_device *netdev, u32 index, u32 flags);
int hermon_rings_moderate(struct hermon_net *net);

#endif
