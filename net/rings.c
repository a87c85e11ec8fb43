// SPDX-License-Identifier: GPL-2.0-only
/*
 * All the rings of an interface, as one set. A ring cannot be changed, so a new setting takes a
 * new set. That is made while the old one still runs. Only then does the traffic move over, with
 * the port open all the while.
 */
#include <linux/irq.h>
#include <linux/rtnetlink.h>

#include "net/dcb.h"
#include "net/filter.h"
#include "net/link.h"
#include "net/ntuple.h"
#include "net/rings.h"
#include "net/stats.h"
#include "net/xsk.h"

/* How long the frames in the send rings get to leave, before the rings are destroyed. */
#define DRAIN_TIME	(HZ / 4)

static void hermon_rings_free(struct hermon_net *net, struct hermon_rings *rings)
{
	struct hermon_dev *dev = net->eth->dev;

	/* A send ring comes first, because XDP_TX lends it the buffers of a receive ring. */
	while (rings->num_tx)
		hermon_tx_destroy(rings->tx[--rings->num_tx]);
	while (rings->num_rx)
		hermon_rx_destroy(rings->rx[--rings->num_rx]);
	hermon_pool_free_range(dev, &dev->qps, rings->num_qpns, rings->first_qpn);
	kfree(rings);
}

static void hermon_rings_destroy(struct hermon_net *net, struct hermon_rings *rings)
{
	/* A poll arms its CQ after it has let napi_disable() return. */
	synchronize_net();
	hermon_rss_destroy(&rings->rss);
	hermon_rings_free(net, rings);
}

static int hermon_rings_fill(struct hermon_net *net, const struct hermon_net_config *config,
			     struct hermon_rings *rings)
{
	struct hermon_dev *dev = net->eth->dev;
	u32 i;
	int err;

	err = hermon_pool_alloc_range(dev, &dev->qps, config->rx_rings, &rings->first_qpn);
	if (err)
		return err;
	rings->num_qpns = config->rx_rings;
	for (i = 0; i < config->rx_rings; rings->num_rx = ++i) {
		rings->rx[i] = hermon_rx_create(net, config, i, rings->first_qpn + i);
		if (IS_ERR(rings->rx[i]))
			return PTR_ERR(rings->rx[i]);
	}
	for (i = 0; i < config->tx_rings; rings->num_tx = ++i) {
		rings->tx[i] = hermon_tx_create(net, config, i);
		if (IS_ERR(rings->tx[i]))
			return PTR_ERR(rings->tx[i]);
	}
	for (i = 0; i < config->rx_rings; i++)
		if (rings->rx[i]->xdp)
			rings->rx[i]->xdp->tx = rings->tx[i % config->tx_rings];
	return hermon_rss_create(net, config, &rings->rss, &rings->rx[0]->ring);
}

static struct hermon_rings *hermon_rings_create(struct hermon_net *net,
						const struct hermon_net_config *config)
{
	struct hermon_rings *rings = kzalloc(sizeof(*rings), GFP_KERNEL);
	int err;

	if (!rings)
		return ERR_PTR(-ENOMEM);
	err = hermon_rings_fill(net, config, rings);
	if (err) {
		hermon_rings_free(net, rings);
		return ERR_PTR(err);
	}
	return rings;
}

/* Each CPU sends on the ring whose interrupt it gets. An administrator's own map is left alone. */
static void hermon_rings_set_xps(struct hermon_net *net, struct hermon_rings *rings)
{
	u32 i;

	if (net->xps_rings == rings->num_tx)
		return;
	net->xps_rings = rings->num_tx;
	for (i = 0; i < rings->num_tx; i++)
		netif_set_xps_queue(net->netdev,
				    irq_get_affinity_mask(hermon_ring_irq(&rings->tx[i]->ring)), i);
}

static void hermon_rings_start_tx(struct hermon_net *net, struct hermon_rings *rings)
{
	u32 i;

	hermon_rings_set_xps(net, rings);
	for (i = 0; i < rings->num_tx; i++)
		hermon_tx_start(rings->tx[i]);
}

static void hermon_rings_stop_tx(struct hermon_net *net, struct hermon_rings *rings)
{
	unsigned long deadline = jiffies + DRAIN_TIME;
	u32 i;

	for (i = 0; i < rings->num_tx; i++)
		hermon_tx_stop(rings->tx[i]);
	for (i = 0; i < rings->num_tx; i++)
		hermon_tx_drain(rings->tx[i], deadline);
}

/* The frames that stopped rings still hold will never complete, and must not count for BQL. */
static void hermon_rings_forget_tx(struct hermon_rings *rings)
{
	u32 i;

	for (i = 0; i < rings->num_tx; i++)
		netdev_tx_reset_queue(rings->tx[i]->txq);
}

static void hermon_rings_start_rx(struct hermon_rings *rings)
{
	u32 i;

	for (i = 0; i < rings->num_rx; i++)
		if (!rings->rx[i]->xsk)
			hermon_rx_start(rings->rx[i]);
}

/* An AF_XDP pool has no lock, so these rings wait until those that had their pools are gone. */
static void hermon_rings_start_xsks(struct hermon_rings *rings)
{
	u32 i;

	for (i = 0; i < rings->num_rx; i++)
		if (rings->rx[i]->xsk)
			hermon_rx_start(rings->rx[i]);
}

static void hermon_rings_stop_rx(struct hermon_rings *rings)
{
	u32 i;

	for (i = 0; i < rings->num_rx; i++)
		hermon_rx_stop(rings->rx[i]);
}

static void hermon_rings_watch(struct work_struct *work)
{
	struct hermon_net *net = container_of(work, struct hermon_net, watch_work.work);
	u32 i;

	mutex_lock(&net->lock);
	for (i = 0; net->rings && netif_carrier_ok(net->netdev) && i < net->rings->num_tx; i++)
		if (hermon_tx_is_stuck(net->rings->tx[i]))
			hermon_net_report(net, 0);
	if (net->rings)
		schedule_delayed_work(&net->watch_work, HZ);
	mutex_unlock(&net->lock);
}

void hermon_rings_init(struct hermon_net *net)
{
	INIT_DELAYED_WORK(&net->watch_work, hermon_rings_watch);
	/* A queue runs only while it has a ring. */
	netif_tx_stop_all_queues(net->netdev);
}

static int hermon_rings_set_mtu(struct hermon_net *net, u32 mtu)
{
	return hermon_port_set_frames(net->port, mtu, &net->flow_control);
}

static int hermon_rings_open_port(struct hermon_net *net, struct hermon_rings *rings)
{
	int err;

	err = hermon_filter_prepare(net, rings->rss.qp.queue.number);
	if (err)
		return err;
	err = hermon_dcb_restore(net);
	if (err)
		return err;
	err = hermon_link_open(net);
	if (err)
		return err;
	/* These come first, so that no frame gets in which a rule should drop. */
	hermon_ntuple_steer(net, rings->first_qpn, rings->rss.qp.queue.number);
	err = hermon_filter_update(net);
	if (err) {
		hermon_link_close(net);
		hermon_ntuple_withdraw(net);
		hermon_filter_clear(net);
	}
	return err;
}

static int hermon_rings_up_locked(struct hermon_net *net)
{
	struct hermon_rings *rings;
	int err;

	/* This comes first, because it is how firmware learns that the port runs Ethernet. */
	err = hermon_rings_set_mtu(net, net->config.mtu);
	if (err)
		return err;
	rings = hermon_rings_create(net, &net->config);
	if (IS_ERR(rings))
		return PTR_ERR(rings);
	err = hermon_rings_open_port(net, rings);
	if (err) {
		hermon_rings_destroy(net, rings);
		return err;
	}
	/* Pairs with hermon_rings_wake(). */
	smp_store_release(&net->rings, rings);
	hermon_rings_start_rx(rings);
	hermon_rings_start_tx(net, rings);
	hermon_rings_start_xsks(rings);
	schedule_delayed_work(&net->watch_work, HZ);
	return 0;
}

/* Makes the rings and opens the port. Without firmware, that waits for hermon_eth_attach(). */
int hermon_rings_up(struct hermon_net *net)
{
	int err = 0;

	ASSERT_RTNL();
	mutex_lock(&net->lock);
	if (net->port && !hermon_has_fatal_error(net->port->dev))
		err = hermon_rings_up_locked(net);
	mutex_unlock(&net->lock);
	return err;
}

/* Closes the port and destroys the rings, if there are any. The send queues stay stopped. */
void hermon_rings_down(struct hermon_net *net)
{
	struct hermon_rings *rings = net->rings;

	ASSERT_RTNL();
	if (!rings)
		return;
	mutex_lock(&net->lock);
	hermon_rings_stop_tx(net, rings);
	hermon_rings_forget_tx(rings);
	hermon_stats_read_locked(net);
	hermon_link_close(net);
	hermon_filter_clear(net);
	hermon_ntuple_withdraw(net);
	hermon_rings_stop_rx(rings);
	WRITE_ONCE(net->rings, NULL);
	hermon_rings_destroy(net, rings);
	mutex_unlock(&net->lock);
}

/* Moves the traffic to @new. On failure it stays where it was. */
static int hermon_rings_switch(struct hermon_net *net, struct hermon_rings *new)
{
	struct hermon_rings *old = net->rings;
	int err;

	hermon_rings_stop_tx(net, old);
	err = netif_set_real_num_queues(net->netdev, new->num_tx, new->num_rx);
	if (err) {
		hermon_rings_start_tx(net, old);
		return err;
	}
	hermon_rings_forget_tx(old);
	hermon_rings_start_tx(net, new);

	/* Frames wait in the new rings until the old ones are empty, so that none overtakes. */
	hermon_ntuple_steer(net, new->first_qpn, new->rss.qp.queue.number);
	hermon_filter_move(net, new->rss.qp.queue.number);
	hermon_rings_stop_rx(old);
	hermon_rings_start_rx(new);
	/* Pairs with hermon_rings_wake(). */
	smp_store_release(&net->rings, new);
	hermon_rings_destroy(net, old);
	hermon_rings_start_xsks(new);
	return 0;
}

/* At no time may the port accept a frame that is longer than the buffers in use. */
static int hermon_rings_replace(struct hermon_net *net, const struct hermon_net_config *config)
{
	struct hermon_rings *new = hermon_rings_create(net, config);
	u32 old_mtu = net->config.mtu;
	int err;

	if (IS_ERR(new))
		return PTR_ERR(new);
	if (config->mtu < old_mtu) {
		err = hermon_rings_set_mtu(net, config->mtu);
		if (err)
			goto err_destroy;
	}
	err = hermon_rings_switch(net, new);
	if (err)
		goto err_restore_mtu;
	/* If this fails, the new rings stay. They differ only in having larger buffers. */
	return config->mtu > old_mtu ? hermon_rings_set_mtu(net, config->mtu) : 0;

err_restore_mtu:
	if (config->mtu < old_mtu)
		hermon_rings_set_mtu(net, old_mtu);
err_destroy:
	hermon_rings_destroy(net, new);
	return err;
}

/* Refuses settings that the XDP program or an AF_XDP pool cannot work with, and logs why. */
static int hermon_rings_check(struct hermon_net *net, const struct hermon_net_config *config)
{
	u32 i, room;

	if (!hermon_xdp_fits(rtnl_dereference(net->xdp_prog), config->mtu)) {
		hermon_net_log(info, net,
			       "the XDP program takes no fragments, so the MTU is at most %u\n",
			       HERMON_XDP_MAX_MTU);
		return -EINVAL;
	}
	for (i = 0; i < HERMON_MAX_RINGS; i++) {
		if (!config->xsks[i])
			continue;
		if (i >= min(config->rx_rings, config->tx_rings)) {
			hermon_net_log(info, net,
				       "AF_XDP needs both a receive ring and a send ring %u\n", i);
			return -EINVAL;
		}
		room = xsk_pool_get_rx_frame_size(config->xsks[i]->pool);
		if (room < config->mtu + HERMON_ETH_OVERHEAD) {
			hermon_net_log(info, net,
				       "queue %u has AF_XDP frames of %u bytes; the MTU needs %u\n",
				       i, room, config->mtu + HERMON_ETH_OVERHEAD);
			return -EINVAL;
		}
	}
	return 0;
}

/* Gives the interface new settings, and new rings if it has any. On failure the old ones stay. */
int hermon_rings_configure(struct hermon_net *net, const struct hermon_net_config *config)
{
	int err;

	ASSERT_RTNL();
	err = hermon_rings_check(net, config);
	if (err)
		return err;
	/* Rings that have lost their firmware cannot be replaced. Its restart makes new ones. */
	if (net->rings && hermon_has_fatal_error(net->port->dev))
		hermon_rings_down(net);
	mutex_lock(&net->lock);
	if (net->rings)
		err = hermon_rings_replace(net, config);
	else
		err = netif_set_real_num_queues(net->netdev, config->tx_rings, config->rx_rings);
	if (!err)
		net->config = *config;
	mutex_unlock(&net->lock);
	return err;
}

/*
 * Has the rings of an AF_XDP socket polled. The caller is an RCU reader, and does not hold rtnl.
 * Rings that are stopped or missing miss nothing, because each is polled when it starts.
 */
int hermon_rings_wake(struct net_device *netdev, u32 index, u32 flags)
{
	struct hermon_net *net = netdev_priv(netdev);
	/* Pairs with the stores that publish a set of rings. */
	struct hermon_rings *rings = smp_load_acquire(&net->rings);

	if (!rings || index >= min(rings->num_rx, rings->num_tx))
		return 0;
	if (flags & XDP_WAKEUP_RX)
		hermon_ring_kick(&rings->rx[index]->ring);
	if (flags & XDP_WAKEUP_TX)
		hermon_ring_kick(&rings->tx[index]->ring);
	return 0;
}

/* Gives the rings the interface's moderation. net_dim() goes on from there, if it is on. */
int hermon_rings_moderate(struct hermon_net *net)
{
	const struct hermon_moderation *rx = &net->rx_moderation, *tx = &net->tx_moderation;
	struct hermon_rings *rings = net->rings;
	int err = 0;
	u32 i;

	lockdep_assert_held(&net->lock);
	for (i = 0; rings && !err && i < rings->num_rx; i++) {
		flush_work(&rings->rx[i]->dim.work);
		err = hermon_cq_moderate(&rings->rx[i]->ring.cq, rx->frames, rx->usecs);
	}
	for (i = 0; rings && !err && i < rings->num_tx; i++)
		err = hermon_cq_moderate(&rings->tx[i]->ring.cq, tx->frames, tx->usecs);
	return err;
}
