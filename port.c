// SPDX-License-Identifier: GPL-2.0-only
/* The card's ports, and the commands that open them and that configure an InfiniBand port. */
#include "core/fw.h"
#include "port.h"

#define MAX_VLS		8

/* With @can_retry, a refusal for want of buffer space is expected, and is not logged. */
static int hermon_set_port(struct hermon_port *port, u32 flags, u32 cap_mask, bool can_retry)
{
	struct hermon_set_port in = { cpu_to_be32(flags), cpu_to_be32(cap_mask) };
	struct hermon_dev *dev = port->dev;
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_PORT,
		.in_mod = port->number,
		.in = &in,
		.in_len = sizeof(in),
		.quiet = true,
	};
	int err;

	lockdep_assert_held(&port->lock);
	err = hermon_cmd(dev, &cmd);
	if (!err)
		port->cap_mask = cap_mask;
	else if (cmd.status && !(err == -ENOSPC && can_retry))
		hermon_warn_ratelimited(dev, "firmware %u.%u.%u refused SET_PORT for port %u: %s (%#x)\n",
					dev->caps.fw_major, dev->caps.fw_minor,
					dev->caps.fw_subminor, port->number,
					hermon_status_text(cmd.status), cmd.status);
	return err;
}

/**
 * hermon_port_setup_ib() - give an InfiniBand port its largest MTU, and as many VLs as fit
 * @port: a port that is not open, and whose cap_mask is known
 *
 * The VLs share the port's buffer, and each needs more of it with a larger MTU. Some
 * firmware has too little for every VL at the largest MTU, so the VLs are halved
 * until it accepts them.
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_setup_ib(struct hermon_port *port)
{
	const struct hermon_port_caps *caps = &port->dev->caps.ports[port->number - 1];
	u32 flags = HERMON_SET_PORT_NEW_MTU | HERMON_SET_PORT_NEW_VLS |
		    FIELD_PREP(HERMON_SET_PORT_MTU, caps->mtu);
	u32 vls = rounddown_pow_of_two(min_t(u32, caps->vls, MAX_VLS));
	int err = -ENOSPC;

	mutex_lock(&port->lock);
	for (; vls && err == -ENOSPC; vls /= 2)
		err = hermon_set_port(port, flags | FIELD_PREP(HERMON_SET_PORT_VLS, vls),
				      port->cap_mask, vls > 1);
	mutex_unlock(&port->lock);
	return err;
}

/**
 * hermon_port_change_cap_mask() - change an InfiniBand port's CapabilityMask
 * @port: the port
 * @set: bits to set
 * @clear: bits to clear
 * @reset_qkey_counter: also set the counter of Q_Key violations to zero
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_change_cap_mask(struct hermon_port *port, u32 set, u32 clear,
				bool reset_qkey_counter)
{
	u32 cap_mask;
	int err;

	mutex_lock(&port->lock);
	cap_mask = (port->cap_mask | set) & ~clear;
	err = hermon_set_port(port, reset_qkey_counter ? HERMON_SET_PORT_CLEAR_QKEY : 0, cap_mask,
			      false);
	/* A consumer announces itself only once. The next run of firmware gets the mask. */
	if (err && !hermon_is_running(port->dev)) {
		port->cap_mask = cap_mask;
		err = 0;
	}
	mutex_unlock(&port->lock);
	return err;
}

/**
 * hermon_port_open() - let a port bring its link up, unless it is open already
 * @port: the port
 *
 * Context: Sleeps. The port's consumer serializes this with hermon_port_close().
 * Return: As hermon_cmd().
 */
int hermon_port_open(struct hermon_port *port)
{
	int err;

	if (port->is_open)
		return 0;
	err = hermon_cmd_imm(port->dev, HERMON_CMD_INIT_PORT, port->number, 0);
	if (err)
		return err;
	port->is_open = true;
	return 0;
}

/**
 * hermon_port_close() - take a port's link down, if the port is open
 * @port: the port
 *
 * Context: Sleeps.
 */
void hermon_port_close(struct hermon_port *port)
{
	if (port->is_open)
		hermon_cmd_imm(port->dev, HERMON_CMD_CLOSE_PORT, port->number, 0);
	port->is_open = false;
}

/**
 * hermon_ports_init() - allocate the ports, which have no type yet
 * @dev: a device whose capabilities are known
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int hermon_ports_init(struct hermon_dev *dev)
{
	u32 number;

	dev->ports = kcalloc(dev->caps.num_ports, sizeof(*dev->ports), GFP_KERNEL);
	if (!dev->ports)
		return -ENOMEM;
	for (number = 1; number <= dev->caps.num_ports; number++) {
		struct hermon_port *port = hermon_port(dev, number);

		port->dev = dev;
		port->number = number;
		mutex_init(&port->lock);
	}
	return 0;
}

/**
 * hermon_ports_cleanup() - free the ports
 * @dev: a device whose ports are closed
 *
 * Context: Any.
 */
void hermon_ports_cleanup(struct hermon_dev *dev)
{
	kfree(dev->ports);
}
