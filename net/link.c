// SPDX-License-Identifier: GPL-2.0-only
/* A port's link: opening and closing it, and keeping the interface's carrier in step with it. */
#include "event.h"
#include "net/link.h"
#include "port_tables.h"

#define GIGABIT_MODES	(BIT(HERMON_LINK_1000_SGMII) | BIT(HERMON_LINK_1000_KX))

static void hermon_link_set_carrier(struct hermon_net *net, bool up)
{
	struct hermon_port_event event = { .port = net->number };

	lockdep_assert_held(&net->lock);
	if (up == netif_carrier_ok(net->netdev))
		return;
	if (up)
		netif_carrier_on(net->netdev);
	else
		netif_carrier_off(net->netdev);
	hermon_notify(net->port->dev, HERMON_DEV_EVENT_CARRIER, &event);
	hermon_net_log(info, net, "link %s\n", up ? "up" : "down");
}

/* If QUERY_PORT fails, go by the port's last event. After a fatal error there is no link. */
static bool hermon_link_is_up(struct hermon_net *net)
{
	struct hermon_query_port_out out;

	if (!hermon_port_query(net->port, &out))
		return out.type & HERMON_PORT_LINK_UP;
	return !hermon_has_fatal_error(net->port->dev) && READ_ONCE(net->port->is_active);
}

static void hermon_link_work(struct work_struct *work)
{
	struct hermon_net *net = container_of(work, struct hermon_net, link_work);

	mutex_lock(&net->lock);
	if (net->rings)
		hermon_link_set_carrier(net, hermon_link_is_up(net));
	mutex_unlock(&net->lock);
}

/* Firmware forgets the administrator's link modes in a reset, so they are given at each opening. */
static int hermon_link_write_modes(struct hermon_net *net)
{
	struct hermon_ptys ptys = {};
	int err;

	if (!net->link_modes)
		return 0;
	err = hermon_port_access_ptys(net->port, HERMON_REG_READ, &ptys);
	if (err)
		return err;
	ptys.allowed = cpu_to_be32(net->link_modes);
	ptys.flags &= ~HERMON_PTYS_FORCED;
	/* As in mlx4, faster links are held to one speed by negotiating only that. */
	if (net->link_forced && (net->link_modes & GIGABIT_MODES) &&
	    (ptys.flags & HERMON_PTYS_CAN_FORCE))
		ptys.flags |= HERMON_PTYS_FORCED;
	return hermon_port_access_ptys(net->port, HERMON_REG_WRITE, &ptys);
}

/*
 * Does what RoCE needs of a port even while it is closed. The first command is how firmware learns
 * that the port runs Ethernet, and a QP may name the interface's address at any time.
 */
int hermon_link_prepare(struct hermon_net *net)
{
	u64 mac = ether_addr_to_u64(net->netdev->dev_addr);
	int err;

	net->port->netdev = net->netdev;
	err = hermon_port_set_frames(net->port, net->config.mtu, &net->flow_control);
	if (err)
		return err;
	err = hermon_port_set_macs(net->port, &mac, 1);
	return min(err, 0);
}

/* Lets the port train its link. The carrier comes on later. */
int hermon_link_open(struct hermon_net *net)
{
	int err;

	lockdep_assert_held(&net->lock);
	err = hermon_link_write_modes(net);
	if (err)
		return err;
	err = hermon_port_open(net->port);
	if (err)
		return err;
	/* No event comes if firmware has kept the link up, for a management controller. */
	schedule_work(&net->link_work);
	return 0;
}

int hermon_link_set_flow_control(struct hermon_net *net, const struct hermon_flow_control *control)
{
	int err = 0;

	mutex_lock(&net->lock);
	if (net->rings)
		err = hermon_port_set_frames(net->port, net->config.mtu, control);
	if (!err)
		net->flow_control = *control;
	mutex_unlock(&net->lock);
	return err;
}

void hermon_link_close(struct hermon_net *net)
{
	hermon_link_set_carrier(net, false);
	hermon_port_close(net->port);
}

void hermon_link_init(struct hermon_net *net)
{
	INIT_WORK(&net->link_work, hermon_link_work);
	netif_carrier_off(net->netdev);
}
