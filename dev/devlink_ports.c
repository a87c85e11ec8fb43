// SPDX-License-Identifier: GPL-2.0-only
/*
 * A card's ports in devlink. They have no flavour, because udev would then add "np0" to the
 * name of an interface that has none under mlx4.
 */
#include "dev/compat.h"
#include "dev/devlink_ports.h"

/* Registers those of the first @num_ports ports that are not registered yet. */
int hermon_devlink_ports_add(struct hermon_card *card, u32 num_ports)
{
	int err;

	for (; card->num_ports < num_ports; card->num_ports++) {
		struct devlink_port *port = &card->ports[card->num_ports];

		memset(port, 0, sizeof(*port));
		err = devl_port_register_with_ops(priv_to_devlink(card), port, card->num_ports + 1,
						  &hermon_devlink_port_ops);
		if (err)
			return err;
	}
	return 0;
}

/* The card is stopped. Its interfaces may stay. */
void hermon_devlink_ports_remove(struct hermon_card *card)
{
	hermon_eth_unlink_ports(card->eth);
	while (card->num_ports) {
		struct devlink_port *port = &card->ports[--card->num_ports];

		if (port->type != DEVLINK_PORT_TYPE_NOTSET)
			devlink_port_type_clear(port);
		devl_port_unregister(port);
	}
}

/* A port that has an interface gets its type from that. @ibdev is NULL before it is removed. */
void hermon_devlink_ports_show_types(struct hermon_card *card, const struct hermon_dev *dev,
				     struct ib_device *ibdev)
{
	u32 number;

	for (number = 1; number <= dev->caps.num_ports; number++) {
		struct devlink_port *port = &card->ports[number - 1];

		if (hermon_port_is_ib(dev, number))
			devlink_port_type_ib_set(port, ibdev);
		else if (!hermon_port_is_eth(dev, number) && port->type != DEVLINK_PORT_TYPE_ETH)
			devlink_port_type_eth_set(port);
	}
}
