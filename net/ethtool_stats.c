// SPDX-License-Identifier: GPL-2.0-only
/*
 * The counters of "ethtool -S". Where mlx4_en has the same counter, the name is the same too, so
 * that an owner's monitoring goes on working. Each request reads the port's counters afresh.
 */
#include "net/ethtool_stats.h"
#include "net/stats.h"

#define EVENT_NAME(name)	#name,
#define LINK_STAT(name)		{ #name, offsetof(struct rtnl_link_stats64, name) }
/* Each queue has two counters: packets and bytes. */
#define STATS_PER_QUEUE		2

static const char * const hermon_event_names[] = {
	HERMON_RX_EVENTS(EVENT_NAME) HERMON_TX_EVENTS(EVENT_NAME)
};

static const struct {
	const char *name;
	size_t offset;
} hermon_link_stats[] = {
	LINK_STAT(rx_packets), LINK_STAT(tx_packets), LINK_STAT(rx_bytes), LINK_STAT(tx_bytes),
	LINK_STAT(rx_errors), LINK_STAT(rx_dropped), LINK_STAT(tx_dropped),
	LINK_STAT(rx_length_errors), LINK_STAT(rx_crc_errors), LINK_STAT(rx_fifo_errors),
};

static u32 hermon_pause_counters(const struct hermon_net *net)
{
	return net->caps.pause_stats ? ARRAY_SIZE(net->port_stats.rx_pauses) : 0;
}

int hermon_count_stats(const struct hermon_net *net)
{
	return ARRAY_SIZE(hermon_link_stats) + ARRAY_SIZE(hermon_event_names) +
	       2 * hermon_pause_counters(net) +
	       STATS_PER_QUEUE * (net->config.rx_rings + net->config.tx_rings);
}

static void hermon_name_queues(u8 **names, const char *direction, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++) {
		ethtool_sprintf(names, "%s%u_packets", direction, i);
		ethtool_sprintf(names, "%s%u_bytes", direction, i);
	}
}

void hermon_name_stats(const struct hermon_net *net, u8 *names)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hermon_link_stats); i++)
		ethtool_puts(&names, hermon_link_stats[i].name);
	for (i = 0; i < ARRAY_SIZE(hermon_event_names); i++)
		ethtool_puts(&names, hermon_event_names[i]);
	for (i = 0; i < hermon_pause_counters(net); i++) {
		bool by_pfc = i < HERMON_PRIORITIES;

		ethtool_sprintf(&names, by_pfc ? "rx_pause_prio_%zu" : "rx_pause", i);
		ethtool_sprintf(&names, by_pfc ? "tx_pause_prio_%zu" : "tx_pause", i);
	}
	hermon_name_queues(&names, "rx", net->config.rx_rings);
	hermon_name_queues(&names, "tx", net->config.tx_rings);
}

/* The core has zeroed @values. */
void hermon_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats, u64 *values)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct rtnl_link_stats64 link = {};
	size_t i;

	hermon_stats_read(net);
	hermon_get_stats64(netdev, &link);
	for (i = 0; i < ARRAY_SIZE(hermon_link_stats); i++)
		*values++ = *(u64 *)((void *)&link + hermon_link_stats[i].offset);
	for (i = 0; i < ARRAY_SIZE(hermon_event_names); i++)
		*values++ = hermon_stats_events(net, i);
	mutex_lock(&net->lock);
	for (i = 0; i < hermon_pause_counters(net); i++) {
		*values++ = net->port_stats.rx_pauses[i];
		*values++ = net->port_stats.tx_pauses[i];
	}
	mutex_unlock(&net->lock);
	for (i = 0; i < net->config.rx_rings; i++, values += STATS_PER_QUEUE)
		hermon_stats_frames(&net->rx_stats[i], &values[0], &values[1]);
	for (i = 0; i < net->config.tx_rings; i++, values += STATS_PER_QUEUE)
		hermon_stats_frames(&net->tx_stats[i], &values[0], &values[1]);
}

void hermon_get_pause_stats(struct net_device *netdev, struct ethtool_pause_stats *out)
{
	struct hermon_net *net = netdev_priv(netdev);

	if (!net->caps.pause_stats)
		return;
	mutex_lock(&net->lock);
	hermon_stats_read_locked(net);
	out->rx_pause_frames = net->port_stats.rx_pauses[HERMON_PRIORITIES];
	out->tx_pause_frames = net->port_stats.tx_pauses[HERMON_PRIORITIES];
	mutex_unlock(&net->lock);
}

void hermon_get_eth_mac_stats(struct net_device *netdev, struct ethtool_eth_mac_stats *out)
{
	struct hermon_net *net = netdev_priv(netdev);
	const size_t stride = sizeof(struct hermon_stats_frames);

	static_assert(sizeof(struct hermon_stats_octets) == sizeof(struct hermon_stats_frames));
	hermon_stats_read(net);
	out->FramesReceivedOK = hermon_port_row(net, rx_frames[0].frames, HERMON_RX_COLUMNS,
						stride);
	out->OctetsReceivedOK = hermon_port_row(net, rx_octets[0].octets, HERMON_RX_COLUMNS,
						stride);
	out->FramesTransmittedOK = hermon_port_row(net, tx_frames[0].frames, HERMON_RX_COLUMNS,
						   stride);
	out->OctetsTransmittedOK = hermon_port_row(net, tx_octets[0].octets, HERMON_RX_COLUMNS,
						   stride);
	out->MulticastFramesReceivedOK = hermon_rx_row(net, HERMON_ROW_MULTICAST);
	out->BroadcastFramesReceivedOK = hermon_rx_row(net, HERMON_ROW_BROADCAST);
	out->MulticastFramesXmittedOK = hermon_tx_row(net, HERMON_ROW_MULTICAST);
	out->BroadcastFramesXmittedOK = hermon_tx_row(net, HERMON_ROW_BROADCAST);
	out->FrameCheckSequenceErrors = hermon_port_total(net, rx_crc);
	out->InRangeLengthErrors = hermon_port_total(net, rx_in_range_length);
	out->OutOfRangeLengthField = hermon_port_total(net, rx_out_of_range_length);
	out->FrameTooLongErrors = hermon_port_total(net, rx_too_long);
}

void hermon_get_eth_ctrl_stats(struct net_device *netdev, struct ethtool_eth_ctrl_stats *out)
{
	struct hermon_net *net = netdev_priv(netdev);

	hermon_stats_read(net);
	out->MACControlFramesReceived = hermon_port_total(net, rx_control);
}

void hermon_get_rmon_stats(struct net_device *netdev, struct ethtool_rmon_stats *out,
			   const struct ethtool_rmon_hist_range **ranges)
{
	/* One for each of the first rows of enum hermon_stats_row. */
	static const struct ethtool_rmon_hist_range lengths[] = {
		{ 0, 64 }, { 65, 127 }, { 128, 255 }, { 256, 511 }, { 512, 1023 }, { 1024, 1518 },
		{ 1519, 1522 }, { 1523, 1548 }, { 1549, HERMON_MAX_ETH_MTU + HERMON_ETH_OVERHEAD },
		{}
	};
	struct hermon_net *net = netdev_priv(netdev);
	u32 row;

	hermon_stats_read(net);
	out->undersize_pkts = hermon_port_total(net, rx_runts);
	out->oversize_pkts = hermon_rx_row(net, HERMON_ROW_GIANT);
	out->fragments = hermon_port_total(net, rx_fragments);
	out->jabbers = hermon_port_total(net, rx_jabbers);
	for (row = HERMON_ROW_64; row <= HERMON_ROW_MAX_FRAME; row++) {
		out->hist[row] = hermon_rx_row(net, row);
		out->hist_tx[row] = hermon_tx_row(net, row);
	}
	*ranges = lengths;
}
