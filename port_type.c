// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether a port runs InfiniBand or Ethernet. No command sets that. Firmware infers it from the
 * kind of SET_PORT that it gets before INIT_PORT, so the type is the driver's decision. By
 * default it is the one that mlx4 would choose, so that a change of drivers changes no port.
 */
#include "hw/eth.h"
#include "hw/pci.h"
#include "port_eth.h"
#include "port_type.h"

static const struct hermon_port_caps *hermon_port_caps(const struct hermon_port *port)
{
	return &port->dev->caps.ports[port->number - 1];
}

/**
 * hermon_port_supported_types() - the types that a port can have
 * @port: the port
 *
 * Context: Any.
 * Return: The one type, or HERMON_PORT_TYPE_AUTO for both.
 */
enum hermon_port_type hermon_port_supported_types(const struct hermon_port *port)
{
	if (!hermon_port_caps(port)->supports_ib)
		return HERMON_PORT_TYPE_ETH;
	if (IS_ENABLED(CONFIG_INFINIBAND_HERMON_ETH) && hermon_port_caps(port)->supports_eth)
		return HERMON_PORT_TYPE_AUTO;
	return HERMON_PORT_TYPE_IB;
}

/**
 * hermon_port_can_sense() - whether firmware can tell which type a port's cable has
 * @port: the port
 *
 * Context: Any.
 * Return: True if so.
 */
bool hermon_port_can_sense(const struct hermon_port *port)
{
	const struct hermon_dev *dev = port->dev;
	/* Cards older than the ConnectX-3 have the command without the flag. */
	bool needs_flag = dev->pdev->device == HERMON_PCI_CONNECTX3 ||
			  dev->pdev->device == HERMON_PCI_CONNECTX3_PRO;

	return hermon_port_supported_types(port) == HERMON_PORT_TYPE_AUTO &&
	       (dev->caps.flags & HERMON_CAP_DPDP) &&
	       (!needs_flag || (dev->caps.flags & HERMON_CAP_SENSE));
}

/**
 * hermon_port_sense() - find out what is at the far end of a port's cable
 * @port: the port
 *
 * Context: Sleeps.
 * Return: Its type, or HERMON_PORT_TYPE_NONE if there is nothing or firmware cannot tell.
 */
enum hermon_port_type hermon_port_sense(struct hermon_port *port)
{
	/* A refusal would come again every few seconds, and is harmless. */
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SENSE_PORT,
		.in_mod = port->number,
		.quiet = true,
	};

	if (READ_ONCE(port->is_active))
		return port->type;
	if (!hermon_port_can_sense(port) || hermon_cmd(port->dev, &cmd) ||
	    cmd.out_param > HERMON_SENSED_ETH)
		return HERMON_PORT_TYPE_NONE;
	return cmd.out_param;
}

/**
 * hermon_port_types_clash() - whether two types differ on a card that does not allow that
 * @dev: the device
 * @choices: for each of its ports
 *
 * Context: Any.
 * Return: True if so.
 */
bool hermon_port_types_clash(const struct hermon_dev *dev, const struct hermon_port_choice *choices)
{
	return !(dev->caps.flags & HERMON_CAP_DPDP) && dev->caps.num_ports > 1 &&
	       choices[0].type != choices[1].type;
}

static void hermon_choose_port_type(struct hermon_port *port, struct hermon_port_choice *choice)
{
	enum hermon_port_type supported = hermon_port_supported_types(port);
	const struct hermon_port_caps *caps = hermon_port_caps(port);

	if (supported != HERMON_PORT_TYPE_AUTO) {
		choice->requested = supported;
		choice->type = supported;
		return;
	}
	if (!choice->type)
		choice->type = caps->suggests_eth ? HERMON_PORT_TYPE_ETH : HERMON_PORT_TYPE_IB;
	if (!choice->requested && caps->default_sense && hermon_port_can_sense(port))
		choice->requested = HERMON_PORT_TYPE_AUTO;

	if (choice->requested == HERMON_PORT_TYPE_AUTO)
		choice->type = hermon_port_sense(port) ?: choice->type;
	else
		choice->requested = choice->type;
}

/**
 * hermon_choose_port_types() - give each port its type for this run of firmware
 * @dev: a device whose capabilities are known
 * @choices: for each port; they are completed, and corrected to what the card can do
 *
 * Context: Sleeps.
 */
void hermon_choose_port_types(struct hermon_dev *dev, struct hermon_port_choice *choices)
{
	u32 i;

	for (i = 0; i < dev->caps.num_ports; i++)
		hermon_choose_port_type(&dev->ports[i], &choices[i]);
	/* If the ports must have the same type, the second follows the first where it can. */
	for (i = dev->caps.num_ports; i-- && hermon_port_types_clash(dev, choices);)
		if (hermon_port_supported_types(&dev->ports[i]) == HERMON_PORT_TYPE_AUTO)
			choices[i] = choices[!i];
	for (i = 0; i < dev->caps.num_ports; i++) {
		dev->ports[i].type = choices[i].type;
		if (hermon_port_is_eth(dev, i + 1))
			dev->ports[i].guid = hermon_port_query_guid(&dev->ports[i]);
		else if (!hermon_port_is_ib(dev, i + 1))
			hermon_info(dev, "port %u supports no type that this driver was built for\n",
				    i + 1);
	}
}
