// SPDX-License-Identifier: GPL-2.0-only
/*
 * The operations of an interface. It stays present while firmware is being restarted, with no
 * carrier. A setting that is made in that time is kept, and reaches the card with the others.
 */
#include <linux/tcp.h>

#include "net/filter.h"
#include "net/netdev.h"
#include "net/ntuple.h"
#include "net/rings.h"
#include "net/stats.h"
#include "net/xsk.h"

static int hermon_open(struct net_device *netdev)
{
	return hermon_rings_up(netdev_priv(netdev));
}

static int hermon_stop(struct net_device *netdev)
{
	hermon_rings_down(netdev_priv(netdev));
	return 0;
}

/* The HCA finds a frame's headers by itself, so it must get only those that it knows. */
static netdev_features_t hermon_features_check(struct sk_buff *skb, struct net_device *netdev,
					       netdev_features_t features)
{
	if (!skb_is_gso(skb) && !skb_vlan_tagged(skb))
		return features;
	if (unlikely(skb->protocol == htons(ETH_P_8021AD) ||
		     (skb_vlan_tag_present(skb) && skb->vlan_proto != htons(ETH_P_8021Q))))
		return features & ~(NETIF_F_CSUM_MASK | NETIF_F_GSO_MASK);
	if (skb_is_gso(skb) && (features & NETIF_F_GSO_MASK) &&
	    (!skb_is_gso_tcp(skb) ||
	     skb_tcp_all_headers(skb) > min_t(u32, skb_headlen(skb), HERMON_MAX_LSO_HEADER)))
		features &= ~NETIF_F_GSO_MASK;
	return vlan_features_check(skb, features);
}

static int hermon_set_mac_address(struct net_device *netdev, void *address)
{
	int err = eth_mac_addr(netdev, address);

	if (err)
		return err;
	hermon_filter_update_soon(netdev);
	hermon_ntuple_follow_address(netdev_priv(netdev));
	return 0;
}

static int hermon_change_mtu(struct net_device *netdev, int mtu)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_net_config config = net->config;
	int err;

	config.mtu = mtu;
	err = hermon_rings_configure(net, &config);
	if (!err)
		WRITE_ONCE(netdev->mtu, mtu);
	return err;
}

static netdev_features_t hermon_fix_features(struct net_device *netdev, netdev_features_t features)
{
	struct hermon_net *net = netdev_priv(netdev);

	features &= ~NETIF_F_NTUPLE;
	if (hermon_ntuple_is_possible(net))
		features |= NETIF_F_NTUPLE;
	/* A CQE has its timestamp where a stripped tag would be. */
	return net->config.rx_timestamps ? features & ~NETIF_F_HW_VLAN_CTAG_RX : features;
}

static int hermon_set_features(struct net_device *netdev, netdev_features_t features)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_net_config config = net->config;
	int err;

	config.strip_tags = features & NETIF_F_HW_VLAN_CTAG_RX;
	config.loopback = features & NETIF_F_LOOPBACK;
	if (config.strip_tags != net->config.strip_tags ||
	    config.loopback != net->config.loopback) {
		err = hermon_rings_configure(net, &config);
		if (err)
			return err;
	}
	WRITE_ONCE(net->filter.filters_vlans, !!(features & NETIF_F_HW_VLAN_CTAG_FILTER));
	hermon_filter_update_soon(netdev);
	return 0;
}

static int hermon_hwtstamp_get(struct net_device *netdev, struct kernel_hwtstamp_config *stamps)
{
	struct hermon_net *net = netdev_priv(netdev);

	if (!net->eth->clock.ptp)
		return -EOPNOTSUPP;
	stamps->tx_type = net->config.tx_timestamps ? HWTSTAMP_TX_ON : HWTSTAMP_TX_OFF;
	stamps->rx_filter = net->config.rx_timestamps ? HWTSTAMP_FILTER_ALL : HWTSTAMP_FILTER_NONE;
	return 0;
}

static int hermon_hwtstamp_set(struct net_device *netdev, struct kernel_hwtstamp_config *stamps,
			       struct netlink_ext_ack *extack)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_net_config config = net->config;
	int err;

	if (!net->eth->clock.ptp)
		return -EOPNOTSUPP;
	if (stamps->tx_type != HWTSTAMP_TX_OFF && stamps->tx_type != HWTSTAMP_TX_ON)
		return -ERANGE;
	config.tx_timestamps = stamps->tx_type == HWTSTAMP_TX_ON;
	config.rx_timestamps = stamps->rx_filter != HWTSTAMP_FILTER_NONE;
	if (config.tx_timestamps != net->config.tx_timestamps ||
	    config.rx_timestamps != net->config.rx_timestamps) {
		config.strip_tags = !config.rx_timestamps &&
				    (netdev->wanted_features & NETIF_F_HW_VLAN_CTAG_RX);
		err = hermon_rings_configure(net, &config);
		if (err)
			return err;
		netdev_update_features(netdev);
	}
	return hermon_hwtstamp_get(netdev, stamps);
}

#ifndef HAVE_HWTSTAMP_OPS
/* Older kernels leave the two requests for timestamps to the driver's ioctl. */
static int hermon_eth_ioctl(struct net_device *netdev, struct ifreq *request, int command)
{
	struct hwtstamp_config stamps = {};
	int err = -EOPNOTSUPP;

	if (command == SIOCGHWTSTAMP)
		err = hermon_hwtstamp_get(netdev, &stamps);
	else if (command == SIOCSHWTSTAMP &&
		 copy_from_user(&stamps, request->ifr_data, sizeof(stamps)))
		err = -EFAULT;
	else if (command == SIOCSHWTSTAMP)
		err = hermon_hwtstamp_set(netdev, &stamps, NULL);
	if (!err && copy_to_user(request->ifr_data, &stamps, sizeof(stamps)))
		return -EFAULT;
	return err;
}
#endif

/* Rings that are laid out for XDP also work with no program, and with any that fits the MTU. */
static int hermon_set_program(struct hermon_net *net, struct bpf_prog *prog,
			      struct netlink_ext_ack *extack)
{
	struct hermon_net_config config = net->config;
	struct bpf_prog *old;
	int err;

	if (!hermon_xdp_fits(prog, config.mtu)) {
		NL_SET_ERR_MSG_MOD(extack, "at this MTU a program must take fragments (xdp.frags)");
		return -EOPNOTSUPP;
	}
	config.xdp = prog;
	if (prog && !net->config.xdp) {
		err = hermon_rings_configure(net, &config);
		if (err)
			return err;
	}
	old = rcu_replace_pointer(net->xdp_prog, prog, lockdep_rtnl_is_held());
	if (old)
		bpf_prog_put(old);
	/* A program must always come off. If need be, the large buffers go with the next change. */
	if (!prog && net->config.xdp && hermon_rings_configure(net, &config)) {
		mutex_lock(&net->lock);
		net->config = config;
		mutex_unlock(&net->lock);
	}
	return 0;
}

static int hermon_add_xsk(struct hermon_net *net, struct xsk_buff_pool *pool, u32 index)
{
	struct hermon_net_config config = net->config;
	struct hermon_xsk *xsk;
	int err;

	if (config.xsks[index])
		return -EBUSY;
	xsk = hermon_xsk_create(net, pool, index);
	if (IS_ERR(xsk))
		return PTR_ERR(xsk);
	config.xsks[index] = xsk;
	err = hermon_rings_configure(net, &config);
	if (err)
		hermon_xsk_destroy(xsk);
	return err;
}

/* The pool's memory is about to be freed, so this cannot fail. */
static void hermon_remove_xsk(struct hermon_net *net, u32 index)
{
	struct hermon_net_config config = net->config;
	struct hermon_xsk *xsk = config.xsks[index];

	if (!xsk)
		return;
	config.xsks[index] = NULL;
	if (hermon_rings_configure(net, &config)) {
		hermon_rings_down(net);
		mutex_lock(&net->lock);
		net->config = config;
		mutex_unlock(&net->lock);
		if (netif_running(net->netdev) && hermon_rings_up(net))
			hermon_net_report(net, 0);
	}
	hermon_xsk_destroy(xsk);
}

static int hermon_bpf(struct net_device *netdev, struct netdev_bpf *request)
{
	struct hermon_net *net = netdev_priv(netdev);

	if (request->command == XDP_SETUP_PROG)
		return hermon_set_program(net, request->prog, request->extack);
	if (request->command != XDP_SETUP_XSK_POOL || request->xsk.queue_id >= HERMON_MAX_RINGS)
		return -EINVAL;
	if (request->xsk.pool)
		return hermon_add_xsk(net, request->xsk.pool, request->xsk.queue_id);
	hermon_remove_xsk(net, request->xsk.queue_id);
	return 0;
}

static int hermon_get_phys_port_id(struct net_device *netdev, struct netdev_phys_item_id *id)
{
	struct hermon_net *net = netdev_priv(netdev);
	__be64 guid = cpu_to_be64(net->guid);

	if (!guid)
		return -EOPNOTSUPP;
	id->id_len = sizeof(guid);
	memcpy(id->id, &guid, sizeof(guid));
	return 0;
}

static const struct net_device_ops hermon_netdev_ops = {
	.ndo_open = hermon_open,
	.ndo_stop = hermon_stop,
	.ndo_start_xmit = hermon_tx_xmit,
	.ndo_features_check = hermon_features_check,
	.ndo_get_stats64 = hermon_get_stats64,
	.ndo_set_rx_mode = hermon_filter_update_soon,
	.ndo_vlan_rx_add_vid = hermon_filter_add_vlan,
	.ndo_vlan_rx_kill_vid = hermon_filter_kill_vlan,
	.ndo_validate_addr = eth_validate_addr,
	.ndo_set_mac_address = hermon_set_mac_address,
	.ndo_change_mtu = hermon_change_mtu,
	.ndo_fix_features = hermon_fix_features,
	.ndo_set_features = hermon_set_features,
	.ndo_get_phys_port_id = hermon_get_phys_port_id,
	.ndo_bpf = hermon_bpf,
	.ndo_xdp_xmit = hermon_tx_xdp_xmit,
	.ndo_xsk_wakeup = hermon_rings_wake,
#ifdef HAVE_HWTSTAMP_OPS
	.ndo_hwtstamp_get = hermon_hwtstamp_get,
	.ndo_hwtstamp_set = hermon_hwtstamp_set,
#else
	.ndo_eth_ioctl = hermon_eth_ioctl,
#endif
};

static void hermon_netdev_set_features(struct hermon_net *net)
{
	netdev_features_t offloads = NETIF_F_SG | NETIF_F_IP_CSUM | NETIF_F_IPV6_CSUM |
				     NETIF_F_RXCSUM | NETIF_F_RXHASH;
	struct net_device *netdev = net->netdev;

	/* Without this capability, an LSO segment must end within the first WQEBB. */
	if (net->caps.flags & HERMON_CAP_BIG_LSO_HEADER)
		offloads |= NETIF_F_TSO | NETIF_F_TSO6;
	netdev->vlan_features = offloads | NETIF_F_HIGHDMA;
	netdev->hw_features = offloads | NETIF_F_HW_VLAN_CTAG_TX | NETIF_F_HW_VLAN_CTAG_RX |
			      NETIF_F_HW_VLAN_CTAG_FILTER;
	/* Some firmware filters and strips 802.1ad tags just as it does 802.1Q tags. */
	netdev->features = netdev->hw_features | NETIF_F_HIGHDMA | NETIF_F_HW_VLAN_STAG_FILTER;
	netdev->hw_features |= NETIF_F_LOOPBACK;
	netdev->priv_flags |= IFF_UNICAST_FLT | IFF_LIVE_ADDR_CHANGE;
}

void hermon_netdev_init(struct hermon_net *net, const struct hermon_dev *dev)
{
	const struct hermon_port_caps *caps = &net->caps.ports[net->number - 1];
	struct net_device *netdev = net->netdev;
	u8 mac[ETH_ALEN];

	SET_NETDEV_DEV(netdev, &dev->pdev->dev);
	netdev->netdev_ops = &hermon_netdev_ops;
	/* udev tells the two ports of one PCI function apart by this. */
	netdev->dev_port = net->number - 1;
	netdev->max_mtu = caps->eth_mtu;
	hermon_netdev_set_features(net);
	hermon_xdp_init(netdev);

	u64_to_ether_addr(caps->mac, mac);
	if (is_valid_ether_addr(mac)) {
		eth_hw_addr_set(netdev, mac);
	} else {
		hermon_warn(dev, "port %u has the invalid address %pM; using a random one\n",
			    net->number, mac);
		eth_hw_addr_random(netdev);
	}
}
