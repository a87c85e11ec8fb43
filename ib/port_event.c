// SPDX-License-Identifier: GPL-2.0-only
/* The events that tell consumers when a port's state or attributes change. */
#include <rdma/ib_cache.h>

#include "ib/dispatch.h"
#include "ib/port_event.h"
#include "ib/smp.h"

/* Time for ib_core to finish with the events that the SM causes just before a port is active. */
#define SETTLE_TIME	(HZ / 5)

static void hermon_ib_set_sl2vl(struct hermon_ib_port *port, const u8 *table)
{
	__be64 packed;

	memcpy(&packed, table, sizeof(packed));
	atomic64_set(&port->sl2vl, be64_to_cpu(packed));
}

/* If the port has no SL-to-VL table, the copy stays zero, which maps every SL to VL 0. */
void hermon_ib_read_sl2vl(struct hermon_ib_port *port)
{
	u8 table[sizeof(u64)];

	if (!hermon_ib_smp_get(port->idev->dev, port->number, IB_SMP_ATTR_SL_TO_VL_TABLE, 0, table,
			       sizeof(table)))
		hermon_ib_set_sl2vl(port, table);
}

static void hermon_ib_sl2vl_work(struct work_struct *work)
{
	hermon_ib_read_sl2vl(container_of(work, struct hermon_ib_port, sl2vl_work));
}

static bool hermon_ib_cached_pkeys_are_right(struct ib_device *ibdev, u32 number)
{
	u16 index, cached, pkey;

	for (index = 0; index < to_hdev(ibdev)->caps.ports[number - 1].pkeys; index++)
		if (hermon_ib_query_pkey(ibdev, number, index, &pkey) ||
		    ib_get_cached_pkey(ibdev, number, index, &cached) || cached != pkey)
			return false;
	return true;
}

static bool hermon_ib_cached_gids_are_right(struct ib_device *ibdev, u32 number)
{
	union ib_gid cached, gid;
	int index;

	for (index = 0; index < to_hdev(ibdev)->caps.ports[number - 1].gids; index++) {
		if (hermon_ib_query_gid(ibdev, number, index, &gid))
			return false;
		/* An entry is missing while ib_core replaces it with the one that it has read. */
		if (!rdma_query_gid(ibdev, number, index, &cached) &&
		    memcmp(&cached, &gid, sizeof(gid)))
			return false;
	}
	return true;
}

/*
 * After a restart the SM usually gives a port the P_Keys and GIDs that consumers know already. So
 * no change is announced until the port is active, and then only one against ib_core's cache.
 * IPoIB, which is joining its groups just then, is harmed by an event that says nothing new:
 *
 * - On IB_EVENT_GID_CHANGE ib_core takes each GID out of its cache for a moment. If IPoIB has just
 *   left its groups for IB_EVENT_CLIENT_REREGISTER and misses its GID, it never joins them again.
 * - On IB_EVENT_PKEY_CHANGE ib_sa drops its path to the SM for a moment. A join fails meanwhile,
 *   and IPoIB waits two seconds to try again.
 *
 * ib_sa also drops that path on IB_EVENT_PORT_ACTIVE. That event comes last, with the P_Keys read
 * already and ib_core idle, so that ib_sa usually has the path back before IPoIB joins.
 */
static void hermon_ib_tables_work(struct work_struct *work)
{
	struct hermon_ib_port *port = container_of(work, struct hermon_ib_port, tables_work.work);
	struct ib_device *ibdev = &port->idev->ibdev;
	struct hermon_dev *dev = port->idev->dev;

	if (!hermon_ib_cached_pkeys_are_right(ibdev, port->number))
		hermon_ib_dispatch_event(port->idev, port->number, IB_EVENT_PKEY_CHANGE);
	if (!hermon_ib_cached_gids_are_right(ibdev, port->number))
		hermon_ib_dispatch_event(port->idev, port->number, IB_EVENT_GID_CHANGE);
	if (hermon_is_running(dev) && READ_ONCE(hermon_port(dev, port->number)->is_active))
		hermon_ib_dispatch_event(port->idev, port->number, IB_EVENT_PORT_ACTIVE);
}

static void hermon_ib_table_changed(struct hermon_ib_port *port, enum ib_event_type type)
{
	if (!READ_ONCE(port->was_reset))
		hermon_ib_dispatch_event(port->idev, port->number, type);
}

static void hermon_ib_port_info_changed(struct hermon_ib_port *port, u32 changed)
{
	struct hermon_ib_dev *idev = port->idev;
	u32 number = port->number;

	if (changed & HERMON_CHANGED_PREFIX)
		hermon_ib_table_changed(port, IB_EVENT_GID_CHANGE);
	if (changed & HERMON_CHANGED_LID)
		hermon_ib_dispatch_event(idev, number, IB_EVENT_LID_CHANGE);
	if (changed & (HERMON_CHANGED_SM_LID | HERMON_CHANGED_SM_SL))
		hermon_ib_dispatch_event(idev, number, IB_EVENT_SM_CHANGE);
	if (changed & HERMON_CHANGED_REREGISTER)
		hermon_ib_dispatch_event(idev, number, IB_EVENT_CLIENT_REREGISTER);
}

static void hermon_ib_port_mgmt_event(struct hermon_ib_port *port,
				      const struct hermon_port_event *event)
{
	switch (event->attribute) {
	case HERMON_MGMT_EV_PORT_INFO:
		hermon_ib_port_info_changed(port, event->changed);
		break;
	case HERMON_MGMT_EV_GUIDS:
		hermon_ib_table_changed(port, IB_EVENT_GID_CHANGE);
		break;
	case HERMON_MGMT_EV_PKEYS:
		hermon_ib_table_changed(port, IB_EVENT_PKEY_CHANGE);
		break;
	case HERMON_MGMT_EV_SL2VL:
		hermon_ib_set_sl2vl(port, event->sl2vl);
		break;
	}
}

/* Handles a port's event, which firmware has raised or mad.c has inferred. Does not sleep. */
void hermon_ib_port_event(struct hermon_ib_dev *idev, enum hermon_dev_event type,
			  const struct hermon_port_event *event)
{
	struct hermon_ib_port *port = hermon_ib_port(idev, event->port);
	struct hermon_dev *dev = idev->dev;

	if (type == HERMON_DEV_EVENT_CARRIER)
		hermon_ib_dispatch_event(idev, event->port,
					 netif_carrier_ok(hermon_port(dev, event->port)->netdev) ?
					 IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
	if (!hermon_port_is_ib(dev, event->port))
		return;
	/* xchg() orders this before the events below, on which consumers query the port. */
	xchg(&port->cached, 0);

	if (type == HERMON_DEV_EVENT_PORT_MGMT) {
		hermon_ib_port_mgmt_event(port, event);
	} else if (type == HERMON_DEV_EVENT_PORT_DOWN) {
		hermon_ib_dispatch_event(idev, event->port, IB_EVENT_PORT_ERR);
	} else {
		/* Firmware that answers SMPs by itself may have set the table without telling. */
		if (dev->caps.mad_demux && !dev->caps.sl2vl_event)
			queue_work(dev->wq, &port->sl2vl_work);
		if (xchg(&port->was_reset, false))
			queue_delayed_work(dev->wq, &port->tables_work, SETTLE_TIME);
		else
			hermon_ib_dispatch_event(idev, event->port, IB_EVENT_PORT_ACTIVE);
	}
}

void hermon_ib_port_init_events(struct hermon_ib_port *port)
{
	INIT_WORK(&port->sl2vl_work, hermon_ib_sl2vl_work);
	INIT_DELAYED_WORK(&port->tables_work, hermon_ib_tables_work);
}

void hermon_ib_port_cancel_work(struct hermon_ib_port *port)
{
	cancel_work_sync(&port->sl2vl_work);
	cancel_delayed_work_sync(&port->tables_work);
}
