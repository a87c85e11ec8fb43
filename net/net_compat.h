/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The network stack's helpers, as the newest kernel has them, for kernels that do not.
 * This is not net/compat.h, because the kernel has a header of that name.
 */
#ifndef HERMON_NET_NET_COMPAT_H
#define HERMON_NET_NET_COMPAT_H

#include <linux/dim.h>
#include <linux/ethtool.h>
#include <linux/net_tstamp.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>
#include <net/devlink.h>
#include <net/xdp_sock_drv.h>

#ifdef HAVE_PAGE_POOL_HELPERS
#include <net/page_pool/helpers.h>
#else
#include <net/page_pool.h>
#endif

/* Older kernels must be told that a pool's pages will be split. */
#ifndef PP_FLAG_PAGE_FRAG
#define PP_FLAG_PAGE_FRAG	0
#endif

#ifdef HAVE_DIM_SAMPLE_COPY
#define net_dim(dim, sample)	net_dim(dim, *(sample))
#endif

#ifndef HAVE_HWTSTAMP_OPS
#define kernel_hwtstamp_config	hwtstamp_config
#endif

#ifndef HAVE_KERNEL_TS_INFO
#define kernel_ethtool_ts_info	ethtool_ts_info
#endif

#ifdef HAVE_CONST_CYCLECOUNTER
#define hermon_cyclecounter_t	const struct cyclecounter
#else
#define hermon_cyclecounter_t	struct cyclecounter
#endif

#ifndef HAVE_ETHTOOL_PUTS
#define ethtool_puts(data, text)	ethtool_sprintf(data, "%.*s", ETH_GSTRING_LEN, text)
#endif

/* Older kernels do not know which NAPI instance serves a queue, an interrupt or a pool. */
#ifndef HAVE_QUEUE_NAPI
#define netif_napi_set_irq(napi, irq)				do {} while (0)
#define netif_queue_set_napi(netdev, index, type, napi)		do {} while (0)
#endif

static inline void hermon_compat_link_pool(struct page_pool_params *params,
					   struct napi_struct *napi)
{
#ifdef HAVE_QUEUE_NAPI
	params->napi = napi;
	params->netdev = napi->dev;
#endif
}

/* In older kernels, the NAPI instance that replaces another has a new id and default settings. */
#ifndef HAVE_NAPI_CONFIG
#define netif_napi_add_config(netdev, napi, poll, index)	netif_napi_add(netdev, napi, poll)
#endif

/* There, a socket that busy-polls learns its NAPI instance from the queue's description. */
static inline void hermon_compat_link_rxq(struct xdp_rxq_info *rxq, const struct napi_struct *napi)
{
#ifdef HAVE_XDP_NAPI_ID
	WRITE_ONCE(rxq->napi_id, napi->napi_id);
#endif
}

static inline void hermon_compat_xsk_sync_for_cpu(struct xdp_buff *frame,
						  struct xsk_buff_pool *pool)
{
#ifdef HAVE_XSK_SYNC_POOL
	xsk_buff_dma_sync_for_cpu(frame, pool);
#else
	xsk_buff_dma_sync_for_cpu(frame);
#endif
}

/* Older kernels would go on syncing for no device, if the socket falls back to copying. */
static inline void hermon_compat_xsk_unmap(struct xsk_buff_pool *pool)
{
	xsk_pool_dma_unmap(pool, 0);
#ifdef HAVE_XSK_NEED_SYNC
	pool->dma_need_sync = false;
#endif
}

/* Older kernels size tx_descs by the first socket's ring, and write past it if asked to. */
#ifdef HAVE_XSK_DESCS_LIMIT
#define HERMON_XSK_PEEK		NAPI_POLL_WEIGHT
#else
#define HERMON_XSK_PEEK		1
#endif

/* Older kernels take a redirected frame's whole page out of its pool, so it cannot be shared. */
#ifdef HAVE_XDP_RELEASE_FRAME
#define HERMON_XDP_WHOLE_PAGES	(PAGE_SIZE > SZ_4K)
#else
#define HERMON_XDP_WHOLE_PAGES	false
#endif

/*
 * The kernel demands that a driver has no devlink ports in the middle of a reload, and provides
 * for linking a port only to an interface that is new. An interface that outlives the reload
 * must therefore be unlinked and linked again by hand, which older kernels have calls for.
 * Either way takes rtnl.
 */
#ifdef SET_NETDEV_DEVLINK_PORT
static inline void hermon_compat_link_port(struct net_device *netdev, struct devlink_port *port)
{
	rtnl_lock();
	/* This work item complains of a port that has had no type for an hour. */
	cancel_delayed_work_sync(&port->type_warn_dw);
	netdev->devlink_port = port;
	spin_lock_bh(&port->type_lock);
	port->type = DEVLINK_PORT_TYPE_ETH;
	if (net_eq(dev_net(netdev), devlink_net(port->devlink))) {
		port->type_eth.netdev = netdev;
		port->type_eth.ifindex = netdev->ifindex;
		strscpy(port->type_eth.ifname, netdev->name, sizeof(port->type_eth.ifname));
	}
	spin_unlock_bh(&port->type_lock);
	rtnl_unlock();
}

static inline void hermon_compat_unlink_port(struct net_device *netdev, struct devlink_port *port)
{
	rtnl_lock();
	netdev->devlink_port = NULL;
	spin_lock_bh(&port->type_lock);
	port->type = DEVLINK_PORT_TYPE_NOTSET;
	spin_unlock_bh(&port->type_lock);
	rtnl_unlock();
}
#else
#define hermon_compat_link_port(netdev, port)	devlink_port_type_eth_set(port, netdev)
#define hermon_compat_unlink_port(netdev, port)	devlink_port_type_clear(port)
#endif

static inline int hermon_compat_register_netdev(struct net_device *netdev,
						struct devlink_port *port)
{
#ifdef SET_NETDEV_DEVLINK_PORT
	SET_NETDEV_DEVLINK_PORT(netdev, port);
	return register_netdev(netdev);
#else
	int err = register_netdev(netdev);

	if (!err)
		hermon_compat_link_port(netdev, port);
	return err;
#endif
}

/* @port is NULL if the interface is not linked. */
static inline void hermon_compat_unregister_netdev(struct net_device *netdev,
						   struct devlink_port *port)
{
#ifndef SET_NETDEV_DEVLINK_PORT
	if (port)
		hermon_compat_unlink_port(netdev, port);
#endif
	unregister_netdev(netdev);
}

#ifndef HAVE_RXFH_PARAM
/**
 * struct ethtool_rxfh_param - the RSS settings, which older kernels pass one by one
 * @hfunc: the hash function
 * @indir: the indirection table, or NULL
 * @key: the key, or NULL
 */
struct ethtool_rxfh_param {
	u8 hfunc;
	u32 *indir;
	u8 *key;
};
#endif

#endif
