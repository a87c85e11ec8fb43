// SPDX-License-Identifier: GPL-2.0-only
/* An interface's counters. None of them goes back when rings or firmware are replaced. */
#include "net/stats.h"

#ifdef HAVE_QUEUE_STATS
#include <net/netdev_queues.h>
#endif

/* Firmware's counters are cleared as they are read, so a reset or a wrap loses nothing. */
static int hermon_stats_dump(struct hermon_net *net, u32 kind)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_DUMP_ETH_STATS,
		.in_mod = net->number | HERMON_STATS_CLEAR | kind,
		.out = &net->port_stats.raw,
		.out_len = sizeof(net->port_stats.raw),
	};

	return hermon_cmd(net->port->dev, &cmd);
}

/* Adds what an open port has counted since the last call to the totals. */
void hermon_stats_read_locked(struct hermon_net *net)
{
	const size_t narrow = offsetof(struct hermon_eth_stats, rx_jabbers) / sizeof(__be32);
	struct hermon_port_stats *stats = &net->port_stats;
	const struct hermon_pause_stats *pauses = (void *)&stats->raw;
	const __be32 *dwords = (void *)&stats->raw;
	size_t i;

	lockdep_assert_held(&net->lock);
	if (!net->rings || hermon_stats_dump(net, 0))
		return;
	for (i = 0; i < narrow; i += 2)
		atomic64_add(be64_to_cpup((const __be64 *)&dwords[i]), &stats->totals[i]);
	for (; i < ARRAY_SIZE(stats->totals); i++)
		atomic64_add(be32_to_cpu(dwords[i]), &stats->totals[i]);

	if (!net->caps.pause_stats || hermon_stats_dump(net, HERMON_STATS_PAUSE))
		return;
	for (i = 0; i < (net->flow_control.pfc ? HERMON_PRIORITIES : 1); i++) {
		size_t to = net->flow_control.pfc ? i : HERMON_PRIORITIES;

		stats->rx_pauses[to] += be64_to_cpu(pauses->priorities[i].rx_frames);
		stats->tx_pauses[to] += be64_to_cpu(pauses->priorities[i].tx_frames);
	}
}

void hermon_stats_read(struct hermon_net *net)
{
	mutex_lock(&net->lock);
	hermon_stats_read_locked(net);
	mutex_unlock(&net->lock);
}

static void hermon_stats_work(struct work_struct *work)
{
	hermon_stats_read(container_of(work, struct hermon_net, port_stats.work));
}

/* The sum of @count totals that lie @stride bytes apart in struct hermon_eth_stats. */
u64 hermon_stats_sum(const struct hermon_net *net, size_t offset, u32 count, size_t stride)
{
	u64 sum = 0;

	for (; count--; offset += stride)
		sum += atomic64_read(&net->port_stats.totals[offset / sizeof(__be32)]);
	return sum;
}

static void hermon_add_count(const struct hermon_frame_count *stats, u64 *packets, u64 *bytes)
{
	u64 own_packets, own_bytes;
	unsigned int seq;

	do {
		seq = u64_stats_fetch_begin(&stats->syncp);
		own_packets = u64_stats_read(&stats->packets);
		own_bytes = u64_stats_read(&stats->bytes);
	} while (u64_stats_fetch_retry(&stats->syncp, seq));
	*packets += own_packets;
	*bytes += own_bytes;
}

/* Adds one queue's frames to @packets and @bytes. */
void hermon_stats_frames(const struct hermon_ring_stats *stats, u64 *packets, u64 *bytes)
{
	hermon_add_count(&stats->polled, packets, bytes);
	hermon_add_count(&stats->lent, packets, bytes);
}

/* The sum over all queues, also those that are not in use now. */
u64 hermon_stats_events(const struct hermon_net *net, enum hermon_ring_event event)
{
	const struct hermon_ring_stats *stats = event < HERMON_FIRST_TX_EVENT ? net->rx_stats :
										net->tx_stats;
	u64 sum = 0;
	u32 i;

	for (i = 0; i < HERMON_MAX_RINGS; i++)
		sum += READ_ONCE(stats[i].events[hermon_event_place(event)]);
	return sum;
}

void hermon_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *out)
{
	struct hermon_net *net = netdev_priv(netdev);
	u32 i;

	if (netif_running(netdev))
		hermon_stats_read_soon(net);
	for (i = 0; i < HERMON_MAX_RINGS; i++) {
		hermon_stats_frames(&net->rx_stats[i], &out->rx_packets, &out->rx_bytes);
		hermon_stats_frames(&net->tx_stats[i], &out->tx_packets, &out->tx_bytes);
	}
	out->multicast = hermon_rx_row(net, HERMON_ROW_MULTICAST);
	out->rx_dropped = hermon_stats_events(net, HERMON_rx_alloc_failed);
	out->tx_dropped = hermon_stats_events(net, HERMON_tx_failed) +
			  hermon_port_total(net, tx_dropped);
	out->rx_fifo_errors = hermon_port_total(net, rx_overflow);
	out->rx_crc_errors = hermon_port_total(net, rx_crc);
	out->rx_length_errors = hermon_port_total(net, rx_dropped_length) +
				hermon_port_total(net, rx_runts) +
				hermon_port_total(net, rx_in_range_length) +
				hermon_port_total(net, rx_out_of_range_length);
	out->rx_errors = out->rx_crc_errors + out->rx_length_errors +
			 hermon_port_total(net, rx_fragments) + hermon_port_total(net, rx_jabbers) +
			 hermon_stats_events(net, HERMON_rx_bad_completions);
}

#ifdef HAVE_QUEUE_STATS
static void hermon_add_rx_queues(struct net_device *netdev, u32 first, u32 end,
				 struct netdev_queue_stats_rx *out)
{
	struct hermon_net *net = netdev_priv(netdev);

	out->packets = 0;
	out->bytes = 0;
	out->alloc_fail = 0;
	for (; first < end; first++) {
		hermon_stats_frames(&net->rx_stats[first], &out->packets, &out->bytes);
		out->alloc_fail += READ_ONCE(net->rx_stats[first].events[HERMON_rx_alloc_failed]);
	}
}

static void hermon_add_tx_queues(struct net_device *netdev, u32 first, u32 end,
				 struct netdev_queue_stats_tx *out)
{
	struct hermon_net *net = netdev_priv(netdev);

	out->packets = 0;
	out->bytes = 0;
	for (; first < end; first++)
		hermon_stats_frames(&net->tx_stats[first], &out->packets, &out->bytes);
}

static void hermon_get_rx_queue_stats(struct net_device *netdev, int index,
				      struct netdev_queue_stats_rx *out)
{
	hermon_add_rx_queues(netdev, index, index + 1, out);
}

static void hermon_get_tx_queue_stats(struct net_device *netdev, int index,
				      struct netdev_queue_stats_tx *out)
{
	hermon_add_tx_queues(netdev, index, index + 1, out);
}

/* What the queues that are not in use now have counted. */
static void hermon_get_base_stats(struct net_device *netdev, struct netdev_queue_stats_rx *rx,
				  struct netdev_queue_stats_tx *tx)
{
	hermon_add_rx_queues(netdev, netdev->real_num_rx_queues, HERMON_MAX_RINGS, rx);
	hermon_add_tx_queues(netdev, netdev->real_num_tx_queues, HERMON_MAX_RINGS, tx);
}

static const struct netdev_stat_ops hermon_stat_ops = {
	.get_queue_stats_rx = hermon_get_rx_queue_stats,
	.get_queue_stats_tx = hermon_get_tx_queue_stats,
	.get_base_stats = hermon_get_base_stats,
};
#endif

void hermon_stats_init(struct hermon_net *net)
{
	u32 i;

	INIT_WORK(&net->port_stats.work, hermon_stats_work);
	net->port_stats.last_read = jiffies;
	for (i = 0; i < HERMON_MAX_RINGS; i++) {
		u64_stats_init(&net->rx_stats[i].polled.syncp);
		u64_stats_init(&net->rx_stats[i].lent.syncp);
		u64_stats_init(&net->tx_stats[i].polled.syncp);
		u64_stats_init(&net->tx_stats[i].lent.syncp);
	}
#ifdef HAVE_QUEUE_STATS
	net->netdev->stat_ops = &hermon_stat_ops;
#endif
}
