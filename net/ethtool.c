// SPDX-License-Identifier: GPL-2.0-only
/* ethtool's operations on the rings, and the table of all its operations. All run under rtnl. */
#include "net/ethtool.h"
#include "net/ethtool_link.h"
#include "net/ethtool_stats.h"
#include "net/ntuple.h"
#include "net/rings.h"
#include "net/selftest.h"

static void hermon_get_drvinfo(struct net_device *netdev, struct ethtool_drvinfo *info)
{
	const struct hermon_net *net = netdev_priv(netdev);

	strscpy(info->driver, KBUILD_MODNAME, sizeof(info->driver));
	strscpy(info->bus_info, dev_name(netdev->dev.parent), sizeof(info->bus_info));
	snprintf(info->fw_version, sizeof(info->fw_version), "%hu.%hu.%hu", net->caps.fw_major,
		 net->caps.fw_minor, net->caps.fw_subminor);
}

static int hermon_get_sset_count(struct net_device *netdev, int set)
{
	if (set == ETH_SS_STATS)
		return hermon_count_stats(netdev_priv(netdev));
	return set == ETH_SS_TEST ? hermon_count_selftests(netdev_priv(netdev)) : -EOPNOTSUPP;
}

static void hermon_get_strings(struct net_device *netdev, u32 set, u8 *names)
{
	if (set == ETH_SS_STATS)
		hermon_name_stats(netdev_priv(netdev), names);
	else if (set == ETH_SS_TEST)
		memcpy(names, hermon_selftest_names,
		       hermon_count_selftests(netdev_priv(netdev)) * ETH_GSTRING_LEN);
}

static u32 hermon_max_ring_size(const struct hermon_net *net)
{
	return min3((u32)HERMON_MAX_RING_SIZE, net->caps.max_qp_wqes, net->caps.max_cqes);
}

static void hermon_get_ringparam(struct net_device *netdev, struct ethtool_ringparam *ring,
				 struct kernel_ethtool_ringparam *more,
				 struct netlink_ext_ack *extack)
{
	const struct hermon_net *net = netdev_priv(netdev);

	ring->rx_max_pending = hermon_max_ring_size(net);
	ring->tx_max_pending = hermon_max_ring_size(net);
	ring->rx_pending = net->config.rx_size;
	ring->tx_pending = net->config.tx_size;
}

static int hermon_set_ringparam(struct net_device *netdev, struct ethtool_ringparam *ring,
				struct kernel_ethtool_ringparam *more,
				struct netlink_ext_ack *extack)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_net_config config = net->config;

	config.rx_size = roundup_pow_of_two(max_t(u32, ring->rx_pending, HERMON_MIN_RING_SIZE));
	config.tx_size = roundup_pow_of_two(max_t(u32, ring->tx_pending, HERMON_MIN_RING_SIZE));
	return hermon_rings_configure(net, &config);
}

static void hermon_get_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	const struct hermon_net *net = netdev_priv(netdev);

	channels->max_rx = HERMON_MAX_RINGS;
	channels->max_tx = HERMON_MAX_RINGS;
	channels->rx_count = net->config.rx_rings;
	channels->tx_count = net->config.tx_rings;
}

static int hermon_set_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_net_config config = net->config;

	if (!is_power_of_2(channels->rx_count)) {
		netdev_info(netdev, "the number of receive rings must be a power of two\n");
		return -EINVAL;
	}
	if (!hermon_ntuple_fits(net, channels->rx_count)) {
		netdev_info(netdev, "a rule of \"ethtool -N\" leads to a ring that would go\n");
		return -EINVAL;
	}
	config.rx_rings = channels->rx_count;
	config.tx_rings = channels->tx_count;
	/* The core has checked that a spread which the administrator has set still fits. */
	if (!netif_is_rxfh_configured(netdev))
		config.rss_rings = config.rx_rings;
	return hermon_rings_configure(net, &config);
}

static int hermon_get_coalesce(struct net_device *netdev, struct ethtool_coalesce *coalesce,
			       struct kernel_ethtool_coalesce *more, struct netlink_ext_ack *extack)
{
	const struct hermon_net *net = netdev_priv(netdev);

	coalesce->rx_coalesce_usecs = net->rx_moderation.usecs;
	coalesce->rx_max_coalesced_frames = net->rx_moderation.frames;
	coalesce->tx_coalesce_usecs = net->tx_moderation.usecs;
	coalesce->tx_max_coalesced_frames = net->tx_moderation.frames;
	coalesce->use_adaptive_rx_coalesce = net->adaptive_rx;
	return 0;
}

static int hermon_set_coalesce(struct net_device *netdev, struct ethtool_coalesce *coalesce,
			       struct kernel_ethtool_coalesce *more, struct netlink_ext_ack *extack)
{
	struct hermon_net *net = netdev_priv(netdev);
	int err;

	if ((coalesce->rx_coalesce_usecs | coalesce->rx_max_coalesced_frames |
	     coalesce->tx_coalesce_usecs | coalesce->tx_max_coalesced_frames) > U16_MAX) {
		NL_SET_ERR_MSG_MOD(extack, "a time or a count is at most 65535");
		return -ERANGE;
	}
	mutex_lock(&net->lock);
	net->rx_moderation.usecs = coalesce->rx_coalesce_usecs;
	net->rx_moderation.frames = coalesce->rx_max_coalesced_frames;
	net->tx_moderation.usecs = coalesce->tx_coalesce_usecs;
	net->tx_moderation.frames = coalesce->tx_max_coalesced_frames;
	WRITE_ONCE(net->adaptive_rx, coalesce->use_adaptive_rx_coalesce);
	err = hermon_rings_moderate(net);
	mutex_unlock(&net->lock);
	return err;
}

static u32 hermon_get_rx_ring_count(struct net_device *netdev)
{
	const struct hermon_net *net = netdev_priv(netdev);

	return net->config.rx_rings;
}

static u32 hermon_get_rxfh_key_size(struct net_device *netdev)
{
	return HERMON_RSS_KEY_SIZE;
}

/* The table that ethtool shows is made up. Its size never changes, so a spread stays valid. */
static u32 hermon_get_rxfh_indir_size(struct net_device *netdev)
{
	return HERMON_MAX_RINGS;
}

static int hermon_get_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh)
{
	const struct hermon_net *net = netdev_priv(netdev);
	u32 i;

	for (i = 0; rxfh->indir && i < HERMON_MAX_RINGS; i++)
		rxfh->indir[i] = ethtool_rxfh_indir_default(i, net->config.rss_rings);
	if (rxfh->key)
		memcpy(rxfh->key, net->config.rss_key, HERMON_RSS_KEY_SIZE);
	rxfh->hfunc = net->config.rss_function == HERMON_RSS_XOR ? ETH_RSS_HASH_XOR :
								   ETH_RSS_HASH_TOP;
	return 0;
}

/* Returns N if @table is what "ethtool -X equal N" makes and N is a power of two, or else 0. */
static u32 hermon_table_spread(const u32 *table)
{
	u32 rings = table[HERMON_MAX_RINGS - 1] + 1, i;

	for (i = 0; i < HERMON_MAX_RINGS; i++)
		if (!is_power_of_2(rings) || table[i] != ethtool_rxfh_indir_default(i, rings))
			return 0;
	return rings;
}

static int hermon_set_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh,
			   struct netlink_ext_ack *extack)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_net_config config = net->config;

	if (rxfh->indir)
		config.rss_rings = hermon_table_spread(rxfh->indir);
	if (!config.rss_rings) {
		NL_SET_ERR_MSG_MOD(extack, "the card can only do \"equal\" 1, 2, 4, 8...");
		return -EINVAL;
	}
	if (rxfh->hfunc == ETH_RSS_HASH_XOR && net->caps.rss_xor)
		config.rss_function = HERMON_RSS_XOR;
	else if (rxfh->hfunc == ETH_RSS_HASH_TOP && hermon_has_toeplitz(&net->caps))
		config.rss_function = HERMON_RSS_TOEPLITZ;
	else if (rxfh->hfunc != ETH_RSS_HASH_NO_CHANGE)
		return -EOPNOTSUPP;
	if (rxfh->key)
		memcpy(config.rss_key, rxfh->key, HERMON_RSS_KEY_SIZE);
	return hermon_rings_configure(net, &config);
}

static int hermon_get_ts_info(struct net_device *netdev, struct kernel_ethtool_ts_info *info)
{
	const struct hermon_net *net = netdev_priv(netdev);
	int err = ethtool_op_get_ts_info(netdev, info);

	if (err || !net->eth->clock.ptp)
		return err;
	info->so_timestamping |= SOF_TIMESTAMPING_TX_HARDWARE | SOF_TIMESTAMPING_RX_HARDWARE |
				 SOF_TIMESTAMPING_RAW_HARDWARE;
	info->tx_types = BIT(HWTSTAMP_TX_OFF) | BIT(HWTSTAMP_TX_ON);
	info->rx_filters = BIT(HWTSTAMP_FILTER_NONE) | BIT(HWTSTAMP_FILTER_ALL);
	info->phc_index = ptp_clock_index(net->eth->clock.ptp);
	return 0;
}

#include "net/compat_ops.h"

const struct ethtool_ops hermon_ethtool_ops = {
	.supported_coalesce_params = ETHTOOL_COALESCE_USECS | ETHTOOL_COALESCE_MAX_FRAMES |
				     ETHTOOL_COALESCE_USE_ADAPTIVE_RX,
	.get_drvinfo = hermon_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = hermon_get_link_ksettings,
	.set_link_ksettings = hermon_set_link_ksettings,
	.get_pauseparam = hermon_get_pauseparam,
	.set_pauseparam = hermon_set_pauseparam,
	.set_phys_id = hermon_set_phys_id,
	.get_module_eeprom_by_page = hermon_get_module_eeprom,
	.get_ringparam = hermon_get_ringparam,
	.set_ringparam = hermon_set_ringparam,
	.get_channels = hermon_get_channels,
	.set_channels = hermon_set_channels,
	.get_coalesce = hermon_get_coalesce,
	.set_coalesce = hermon_set_coalesce,
#ifdef HAVE_RX_RING_COUNT
	.get_rx_ring_count = hermon_get_rx_ring_count,
#endif
	.get_rxnfc = hermon_ntuple_get,
	.set_rxnfc = hermon_ntuple_set,
	.get_rxfh_key_size = hermon_get_rxfh_key_size,
	.get_rxfh_indir_size = hermon_get_rxfh_indir_size,
	.get_rxfh = hermon_get_rxfh,
	.set_rxfh = hermon_set_rxfh,
	.get_ts_info = hermon_get_ts_info,
	.self_test = hermon_selftest,
	.get_sset_count = hermon_get_sset_count,
	.get_strings = hermon_get_strings,
	.get_ethtool_stats = hermon_get_ethtool_stats,
	.get_pause_stats = hermon_get_pause_stats,
	.get_eth_mac_stats = hermon_get_eth_mac_stats,
	.get_eth_ctrl_stats = hermon_get_eth_ctrl_stats,
	.get_rmon_stats = hermon_get_rmon_stats,
};
