/* SPDX-License-Identifier: GPL-2.0-only */
/* An interface's counters: those of its rings, and those that the port keeps. */
#ifndef HERMON_NET_STATS_H
#define HERMON_NET_STATS_H

#include "net/net_dev.h"

/* The total of a counter in struct hermon_eth_stats, and of a row of them over its columns. */
#define hermon_port_total(net, member)	\
	hermon_stats_sum(net, offsetof(struct hermon_eth_stats, member), 1, 0)
#define hermon_port_row(net, member, columns, stride)	\
	hermon_stats_sum(net, offsetof(struct hermon_eth_stats, member), columns, stride)
#define hermon_rx_row(net, row)	hermon_port_row(net, rx_rows[row], HERMON_RX_COLUMNS, sizeof(u64))
/* A frame that is looped back has not been sent, so the last column is left out. */
#define hermon_tx_row(net, row)	hermon_port_row(net, tx_rows[row], HERMON_RX_COLUMNS, sizeof(u64))

/*
 * The port's counters can be read only with a command, and ndo_get_stats64 must not sleep. So
 * they are read in the background, at most once a second, when they are asked for or frames come.
 */
static inline void hermon_stats_read_soon(struct hermon_net *net)
{
	struct hermon_port_stats *stats = &net->port_stats;

	if (likely(jiffies - READ_ONCE(stats->last_read) < HZ))
		return;
	WRITE_ONCE(stats->last_read, jiffies);
	schedule_work(&stats->work);
}

void hermon_stats_init(struct hermon_net *net);
void hermon_stats_read_locked(struct hermon_net *net);
void hermon_stats_read(struct hermon_net *net);
u64 hermon_stats_sum(const struct hermon_net *net, size_t offset, u32 count, size_t stride);
void hermon_stats_frames(const struct hermon_ring_stats *stats, u64 *packets, u64 *bytes);
u64 hermon_stats_events(const struct hermon_net *net, enum hermon_ring_event event);
void hermon_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *out);

#endif
