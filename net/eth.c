// SPDX-License-Identifier: GPL-2.0-only
/*
 * A card's Ethernet interfaces. An interface lasts for as long as its port runs Ethernet, and is
 * attached to each run of firmware in turn. So it keeps its index, its addresses and whatever is
 * stacked on it when the card is restarted.
 */
#include <linux/rtnetlink.h>

#include "event.h"
#include "net/dcb.h"
#include "net/ethtool.h"
#include "net/filter.h"
#include "net/link.h"
#include "net/netdev.h"
#include "net/ntuple.h"
#include "net/rings.h"
#include "net/stats.h"

#define DEFAULT_RING_SIZE	1024
#define MINIMAL_RING_SIZE	128
#define DEFAULT_MAX_RX_RINGS	16
#define RETRY_DELAY		(5 * HZ)

static const struct hermon_moderation hermon_rx_moderation = { .frames = 44, .usecs = 16 };
static const struct hermon_moderation hermon_tx_moderation = { .frames = 16, .usecs = 16 };

static void hermon_net_set_defaults(struct hermon_net *net, const struct hermon_dev *dev)
{
	u32 size = dev->profile.minimal ? MINIMAL_RING_SIZE : DEFAULT_RING_SIZE;
	struct hermon_net_config *config = &net->config;

	config->rx_rings = rounddown_pow_of_two(min_t(u32, dev->num_comp_vectors,
						      DEFAULT_MAX_RX_RINGS));
	config->rss_rings = config->rx_rings;
	config->tx_rings = min_t(u32, dev->num_comp_vectors, HERMON_MAX_RINGS);
	config->rx_size = min3(size, dev->caps.max_qp_wqes, dev->caps.max_cqes);
	config->tx_size = max_t(u32, config->rx_size, HERMON_MIN_RING_SIZE);
	config->mtu = net->netdev->mtu;
	config->rss_function = hermon_has_toeplitz(&dev->caps) ? HERMON_RSS_TOEPLITZ :
								 HERMON_RSS_XOR;
	netdev_rss_key_fill(config->rss_key, sizeof(config->rss_key));
	config->strip_tags = true;
	net->rx_moderation = hermon_rx_moderation;
	net->tx_moderation = hermon_tx_moderation;
	net->adaptive_rx = true;
	net->flow_control.rx_pause = true;
	net->flow_control.tx_pause = true;
}

/* Frees an interface that is not registered. */
static void hermon_net_free(struct hermon_net *net)
{
	/* The listener, which queues link_work, is an RCU reader. */
	WRITE_ONCE(net->eth->nets[net->number - 1], NULL);
	synchronize_rcu();
	cancel_work_sync(&net->link_work);
	cancel_work_sync(&net->port_stats.work);
	cancel_delayed_work_sync(&net->filter.work);
	cancel_delayed_work_sync(&net->watch_work);
	hermon_ntuple_free(net);
	free_netdev(net->netdev);
}

static void hermon_net_destroy(struct hermon_net *net)
{
	hermon_compat_unregister_netdev(net->netdev, net->devlink_port);
	hermon_net_free(net);
}

static int hermon_net_create(struct hermon_eth *eth, u32 number)
{
	struct net_device *netdev = alloc_etherdev_mq(sizeof(struct hermon_net), HERMON_MAX_RINGS);
	struct hermon_net *net;
	int err;

	if (!netdev)
		return -ENOMEM;
	net = netdev_priv(netdev);
	net->netdev = netdev;
	net->eth = eth;
	net->devlink_port = &eth->hooks.devlink_ports[number - 1];
	net->caps = eth->dev->caps;
	net->number = number;
	net->guid = hermon_port(eth->dev, number)->guid;
	mutex_init(&net->lock);
	hermon_net_set_defaults(net, eth->dev);
	hermon_netdev_init(net, eth->dev);
	hermon_filter_init(net);
	hermon_link_init(net);
	hermon_dcb_init(net);
	xa_init(&net->ntuples.rules);
	hermon_stats_init(net);
	hermon_rings_init(net);
	netdev->ethtool_ops = &hermon_ethtool_ops;
	/* Whoever is told of the new interface may bring it up at once. */
	net->port = hermon_port(eth->dev, number);
	/* Pairs with the listener, which must see link_work set up. */
	smp_store_release(&eth->nets[number - 1], net);

	err = hermon_link_prepare(net);
	if (!err)
		err = netif_set_real_num_queues(netdev, net->config.tx_rings, net->config.rx_rings);
	if (!err)
		err = hermon_compat_register_netdev(netdev, net->devlink_port);
	if (err)
		hermon_net_free(net);
	return err;
}

/* Makes an interface's rings anew. If that fails, it is tried again later. */
static int hermon_net_renew_rings(struct hermon_net *net)
{
	int err = 0;

	WRITE_ONCE(net->wants_new_rings, false);
	rtnl_lock();
	if (net->rings)
		err = hermon_rings_configure(net, &net->config);
	else if (netif_running(net->netdev))
		err = hermon_rings_up(net);
	rtnl_unlock();
	if (err && !hermon_has_fatal_error(net->port->dev)) {
		hermon_net_log(warn, net, "cannot make the rings: %pe\n", ERR_PTR(err));
		hermon_net_report(net, RETRY_DELAY);
	}
	return err;
}

/* Gives an interface its port on a new run of firmware. The card starts even if its rings fail. */
static int hermon_net_attach(struct hermon_net *net)
{
	struct hermon_dev *dev = net->eth->dev;
	int err;

	if (!net->devlink_port) {
		net->devlink_port = &net->eth->hooks.devlink_ports[net->number - 1];
		hermon_compat_link_port(net->netdev, net->devlink_port);
	}
	rtnl_lock();
	mutex_lock(&net->lock);
	net->port = hermon_port(dev, net->number);
	net->caps = dev->caps;
	err = hermon_link_prepare(net);
	mutex_unlock(&net->lock);
	/* A reload may have turned managed steering on or off. */
	if (!hermon_ntuple_is_possible(net))
		hermon_ntuple_free(net);
	netdev_update_features(net->netdev);
	rtnl_unlock();
	if (!err)
		hermon_net_renew_rings(net);
	return err;
}

static void hermon_net_detach(struct hermon_net *net)
{
	rtnl_lock();
	hermon_rings_down(net);
	mutex_lock(&net->lock);
	net->port = NULL;
	mutex_unlock(&net->lock);
	rtnl_unlock();
}

static int hermon_eth_event(struct notifier_block *listener, unsigned long event, void *data)
{
	struct hermon_eth *eth = container_of(listener, struct hermon_eth, listener);
	const struct hermon_port_event *port_event = data;
	struct hermon_net *net;
	u32 i;

	for (i = 0; i < HERMON_MAX_PORTS; i++) {
		/* Pairs with hermon_net_create(). */
		net = smp_load_acquire(&eth->nets[i]);
		if (!net || (port_event && port_event->port != net->number))
			continue;
		if (event == HERMON_DEV_EVENT_GROUPS)
			hermon_filter_update_soon(net->netdev);
		else if (event == HERMON_DEV_EVENT_FATAL || event == HERMON_DEV_EVENT_PORT_UP ||
			 event == HERMON_DEV_EVENT_PORT_DOWN)
			schedule_work(&net->link_work);
	}
	return NOTIFY_OK;
}

/* Makes what the rings of both ports need on a run of firmware. */
static int hermon_eth_start(struct hermon_eth *eth, struct hermon_dev *dev)
{
	struct hermon_mpt mpt;
	int err;

	err = hermon_pool_alloc(dev, &dev->pds, &eth->pdn);
	if (err)
		return err;
	mpt = hermon_region_mpt(eth->pdn, HERMON_MPT_LOCAL_READ | HERMON_MPT_LOCAL_WRITE, NULL, 0,
				U64_MAX);
	err = hermon_mr_create(dev, &eth->mr, &mpt, 0);
	if (err)
		goto err_free_pd;
	err = hermon_clock_attach(&eth->clock, dev);
	if (err)
		goto err_destroy_mr;
	eth->dev = dev;
	atomic_notifier_chain_register(&dev->events, &eth->listener);
	return 0;

err_destroy_mr:
	hermon_mr_destroy(dev, &eth->mr);
err_free_pd:
	hermon_pool_free(dev, &dev->pds, eth->pdn);
	return err;
}

/**
 * hermon_eth_detach() - take everything that the interfaces have on the card back from it
 * @eth: the interfaces, or NULL; their HCA may have had a fatal error
 *
 * Context: Sleeps, and takes rtnl.
 */
void hermon_eth_detach(struct hermon_eth *eth)
{
	u32 i;

	if (!eth || !eth->dev)
		return;
	for (i = 0; i < HERMON_MAX_PORTS; i++)
		if (eth->nets[i])
			hermon_net_detach(eth->nets[i]);
	atomic_notifier_chain_unregister(&eth->dev->events, &eth->listener);
	hermon_clock_detach(&eth->clock);
	hermon_mr_destroy(eth->dev, &eth->mr);
	hermon_pool_free(eth->dev, &eth->dev->pds, eth->pdn);
	eth->dev = NULL;
}

/**
 * hermon_eth_unlink_ports() - let the devlink ports go before their interfaces do
 * @eth: interfaces that are detached, or NULL; hermon_eth_attach() links them again
 *
 * Context: Sleeps, and takes rtnl.
 */
void hermon_eth_unlink_ports(struct hermon_eth *eth)
{
	u32 i;

	for (i = 0; eth && i < HERMON_MAX_PORTS; i++) {
		struct hermon_net *net = eth->nets[i];

		if (!net || !net->devlink_port)
			continue;
		hermon_compat_unlink_port(net->netdev, net->devlink_port);
		net->devlink_port = NULL;
	}
}

/**
 * hermon_eth_free() - remove a card's interfaces and its PTP clock
 * @eth: interfaces that are detached, or NULL
 *
 * Context: Sleeps, and takes rtnl.
 */
void hermon_eth_free(struct hermon_eth *eth)
{
	u32 i;

	if (!eth)
		return;
	for (i = 0; i < HERMON_MAX_PORTS; i++)
		if (eth->nets[i])
			hermon_net_destroy(eth->nets[i]);
	hermon_clock_cleanup(&eth->clock);
	kfree(eth);
}

static struct hermon_eth *hermon_eth_alloc(const struct hermon_eth_hooks *hooks)
{
	struct hermon_eth *eth = kzalloc(sizeof(*eth), GFP_KERNEL);

	if (!eth)
		return NULL;
	eth->hooks = *hooks;
	eth->listener.notifier_call = hermon_eth_event;
	hermon_clock_init(&eth->clock);
	return eth;
}

static bool hermon_wants_interface(const struct hermon_dev *dev, u32 number)
{
	return number <= dev->caps.num_ports && hermon_port_is_eth(dev, number);
}

static int hermon_eth_attach_port(struct hermon_eth *eth, u32 number)
{
	bool wanted = hermon_wants_interface(eth->dev, number);
	struct hermon_net *net = eth->nets[number - 1];

	if (!net)
		return wanted ? hermon_net_create(eth, number) : 0;
	if (wanted)
		return hermon_net_attach(net);
	hermon_net_destroy(net);
	return 0;
}

/**
 * hermon_eth_attach() - give each Ethernet port of an HCA its interface
 * @ethp: the card's interfaces, which are detached; NULL while it has none
 * @dev: a running HCA
 * @hooks: the same at each call; the devlink ports are registered
 *
 * An interface that the port has from an earlier run of firmware carries on. That of a
 * port which now runs InfiniBand is removed.
 *
 * Context: Sleeps, and takes rtnl.
 * Return: 0, or a negative errno with the interfaces detached.
 */
int hermon_eth_attach(struct hermon_eth **ethp, struct hermon_dev *dev,
		      const struct hermon_eth_hooks *hooks)
{
	u32 number;
	int err;

	if (!hermon_has_eth_port(dev)) {
		hermon_eth_free(*ethp);
		*ethp = NULL;
		return 0;
	}
	if (!*ethp)
		*ethp = hermon_eth_alloc(hooks);
	if (!*ethp)
		return -ENOMEM;
	err = hermon_eth_start(*ethp, dev);
	for (number = 1; !err && number <= HERMON_MAX_PORTS; number++)
		err = hermon_eth_attach_port(*ethp, number);
	if (err)
		hermon_eth_detach(*ethp);
	return err;
}

/**
 * hermon_eth_renew_rings() - replace the rings of each interface on which a ring has stopped
 * @eth: the card's interfaces, or NULL
 * @all: also those of the other interfaces
 *
 * Context: Sleeps, and takes rtnl. The caller keeps @eth from being attached or freed.
 * Return: 0 or a negative errno.
 */
int hermon_eth_renew_rings(struct hermon_eth *eth, bool all)
{
	int err, result = 0;
	u32 i;

	for (i = 0; eth && i < HERMON_MAX_PORTS; i++) {
		if (!eth->nets[i] || !(all || READ_ONCE(eth->nets[i]->wants_new_rings)))
			continue;
		err = hermon_net_renew_rings(eth->nets[i]);
		if (err)
			result = err;
	}
	return result;
}
