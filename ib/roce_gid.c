// SPDX-License-Identifier: GPL-2.0-only
/*
 * The GID table of a RoCE port. ib_core fills it from the addresses of the interface and of those
 * above it. The provider gives the HCA ib_core's indexes as they are, so the two tables are alike.
 */

#include <net/ipv6.h>

#include "ib/qp_event.h"
#include "ib/qp_modify.h"
#include "ib/roce_gid.h"
#include "port_eth.h"

/* Sets one entry in the driver's copy, which has the form that the card's firmware takes. */
static void hermon_ib_set_gid(struct hermon_ib_port *port, u32 index, const struct ib_gid_attr *gid)
{
	struct hermon_roce_addr entry = {};

	lockdep_assert_held(&port->roce.gid_lock);
	if (gid) {
		memcpy(entry.gid, &gid->gid, sizeof(entry.gid));
		entry.version = hermon_ib_gid_version(gid);
		entry.is_ipv6 = entry.version == HERMON_ROCE_V2 &&
				!ipv6_addr_v4mapped((const struct in6_addr *)&gid->gid);
	}
	if (hermon_has_roce_v2(&port->idev->dev->caps))
		port->roce.table.addrs[index] = entry;
	else
		memcpy(&port->roce.table.gids[index], entry.gid, sizeof(entry.gid));
}

static int hermon_ib_write_gids(struct hermon_ib_port *port)
{
	struct hermon_port *hw = hermon_port(port->idev->dev, port->number);
	struct hermon_ib_roce *roce = &port->roce;

	if (hermon_has_roce_v2(&hw->dev->caps))
		return hermon_port_set_eth(hw, HERMON_ETH_ROCE_ADDRS, roce->table.addrs,
					   sizeof(roce->table.addrs));
	return hermon_port_set_eth(hw, HERMON_ETH_GID_TABLE, roce->table.gids,
				   sizeof(roce->table.gids));
}

int hermon_ib_replay_gids(struct hermon_ib_port *port)
{
	int err;

	mutex_lock(&port->roce.gid_lock);
	err = hermon_ib_write_gids(port);
	mutex_unlock(&port->roce.gid_lock);
	return err;
}

static int hermon_ib_add_gid(const struct ib_gid_attr *gid, void **context)
{
	struct hermon_ib_port *port = hermon_ib_port(to_idev(gid->device), gid->port_num);
	int err;

	hermon_ib_roce_make_room(port);
	mutex_lock(&port->roce.gid_lock);
	hermon_ib_set_gid(port, gid->index, gid);
	err = hermon_ib_write_gids(port);
	/* ib_core would not try again. The next run of firmware gets the table. */
	if (!hermon_is_running(port->idev->dev))
		err = 0;
	if (err)
		hermon_ib_set_gid(port, gid->index, NULL);
	else
		set_bit(gid->index, port->roce.valid_gids);
	mutex_unlock(&port->roce.gid_lock);
	return err;
}

static void hermon_ib_fail_if_from_gid(struct hermon_queue *queue, void *gid)
{
	if (hermon_ib_owns_qp(queue))
		hermon_ib_qp_lose_gid(hermon_ib_queue_to_qp(queue), gid);
}

/* ib_core keeps the first index for each version for the interface's own link-local GID. */
static bool hermon_ib_is_default_gid(const struct hermon_dev *dev, const struct ib_gid_attr *gid)
{
	return gid->index < 1 + hermon_has_roce_v2(&dev->caps);
}

/* Connections from the GID are ended first, so that none goes on without a source address. */
static int hermon_ib_del_gid(const struct ib_gid_attr *gid, void **context)
{
	struct hermon_ib_port *port = hermon_ib_port(to_idev(gid->device), gid->port_num);
	struct hermon_dev *dev = port->idev->dev;
	int err;

	clear_bit(gid->index, port->roce.valid_gids);
	hermon_pool_for_each(&dev->qps, hermon_ib_fail_if_from_gid, (void *)gid);
	if (!hermon_ib_is_default_gid(dev, gid))
		hermon_ib_roce_retire_gid(port, gid);
	mutex_lock(&port->roce.gid_lock);
	hermon_ib_set_gid(port, gid->index, NULL);
	err = hermon_ib_write_gids(port);
	mutex_unlock(&port->roce.gid_lock);
	return err;
}

#ifdef HAVE_REPORT_PORT_EVENT
/* The driver raises a port's events itself, also for a bond's member, which ib_core does not. */
static void hermon_ib_report_port_event(struct ib_device *ibdev, struct net_device *netdev,
					unsigned long event)
{
}
#endif

const struct ib_device_ops hermon_ib_roce_ops = {
	.add_gid = hermon_ib_add_gid,
	.del_gid = hermon_ib_del_gid,
#ifdef HAVE_REPORT_PORT_EVENT
	.report_port_event = hermon_ib_report_port_event,
#endif
};
