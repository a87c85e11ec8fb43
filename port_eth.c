// SPDX-License-Identifier: GPL-2.0-only
/* The commands of a port that runs Ethernet. The port's consumer keeps the state that they set. */
#include <linux/ethtool.h>

#include "core/fw.h"
#include "port_eth.h"
#include "rule.h"

/**
 * hermon_port_set_eth() - give an Ethernet port one of its settings or tables
 * @port: the port
 * @setting: which
 * @in: the struct that hw/eth.h has for it
 * @len: bytes at @in
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_set_eth(struct hermon_port *port, enum hermon_eth_setting setting, const void *in,
			size_t len)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_PORT,
		.op_mod = HERMON_SET_PORT_ETH,
		.in_mod = FIELD_PREP(HERMON_ETH_SETTING, setting) | port->number,
		.in = in,
		.in_len = len,
	};

	return hermon_cmd(port->dev, &cmd);
}

/**
 * hermon_port_set_frames() - set the longest frame, and the use of pause frames
 * @port: the port, which may be open; it cannot be opened before this
 * @mtu: the interface's MTU
 * @control: the use of pause frames
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_set_frames(struct hermon_port *port, u32 mtu,
			   const struct hermon_flow_control *control)
{
	struct hermon_eth_general in = {
		.valid = cpu_to_be32(HERMON_GENERAL_MAX_FRAME | HERMON_GENERAL_RX_PAUSE |
				     HERMON_GENERAL_TX_PAUSE),
		.max_frame = cpu_to_be16(mtu + HERMON_ETH_OVERHEAD),
		.rx_pause = control->rx_pause ? HERMON_PAUSE_ON : 0,
		.tx_pause = control->tx_pause ? HERMON_PAUSE_ON : 0,
		.rx_pfc = control->pfc,
		.tx_pfc = control->pfc,
	};

	if (hermon_has_roce_v2(&port->dev->caps)) {
		in.valid |= cpu_to_be32(HERMON_GENERAL_ROCE_MODE);
		in.mode = HERMON_MODE_ROCE_V1_V2;
	}
	return hermon_port_set_eth(port, HERMON_ETH_GENERAL, &in, sizeof(in));
}

static int hermon_port_set_default_rule(struct hermon_port *port, bool unicast, u32 qpn)
{
	struct hermon_rule rule = hermon_new_rule(unicast ? HERMON_RULE_ALL_DEFAULT :
							    HERMON_RULE_MCAST_DEFAULT,
						  0, port->number, qpn, HERMON_RULE_LOOPBACK);
	u64 *handle = &port->default_rules[unicast].handle;
	bool *attached = &port->default_rules[unicast].attached;
	int err = 0;

	if (qpn && *attached)
		err = hermon_rule_replace(port->dev, &rule, handle);
	else if (qpn)
		err = hermon_rule_attach(port->dev, &rule, handle);
	else if (*attached)
		hermon_rule_detach(port->dev, *handle);
	*attached = qpn && !err;
	return err;
}

/**
 * hermon_port_set_default_qp() - choose the QP for the frames that steering does not find
 * @port: a port with B0 or managed steering
 * @unicast: for unicast frames, and otherwise for multicast frames. Under managed steering,
 *	     the QP for unicast frames gets the multicast frames too, if there is none for those.
 * @qpn: the QP, or 0 to have those frames dropped
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_set_default_qp(struct hermon_port *port, bool unicast, u32 qpn)
{
	__be32 words[sizeof(struct hermon_mgm) / sizeof(__be32) + 1] = {};
	struct hermon_mgm *entry = (void *)words;
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_WRITE_MCG,
		.op_mod = HERMON_WRITE_MCG_DEFAULT,
		.in_mod = FIELD_PREP(HERMON_DEFAULT_ENTRY_PORT, port->number) |
			  (unicast ? HERMON_B0_UNICAST : 0),
		.in = words,
		.in_len = sizeof(words),
	};

	if (hermon_has_managed_steering(port->dev))
		return hermon_port_set_default_rule(port, unicast, qpn);
	entry->members = cpu_to_be32(FIELD_PREP(HERMON_MGM_PROTOCOL, HERMON_MGM_ETHERNET) |
				     (qpn ? 1 : 0));
	entry->qpn[0] = cpu_to_be32(qpn);
	return hermon_cmd(port->dev, &cmd);
}

/**
 * hermon_port_filter_mcast() - edit the filter that multicast frames pass before they are steered
 * @port: the port
 * @op_mod: one of HERMON_MCAST_FLTR_ADD, _OFF and _ON
 * @mac: the address to add, perhaps with HERMON_MCAST_FLTR_CLEAR; otherwise 0
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_filter_mcast(struct hermon_port *port, u8 op_mod, u64 mac)
{
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_MCAST_FLTR,
		.op_mod = op_mod,
		.in_mod = port->number,
		.in_param = mac,
	};

	return hermon_cmd(port->dev, &cmd);
}

/**
 * hermon_port_set_beacon() - make a port's LED blink, or stop that
 * @port: a port of a card whose caps have beacon
 * @on: blink
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_set_beacon(struct hermon_port *port, bool on)
{
	__be32 duration = cpu_to_be32(on ? HERMON_BEACON_FOREVER : 0);
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_SET_PORT,
		.op_mod = HERMON_SET_PORT_BEACON,
		.in_mod = port->number,
		.in = &duration,
		.in_len = sizeof(duration),
	};

	return hermon_cmd(port->dev, &cmd);
}

/**
 * hermon_port_access_ptys() - read or write a port's link modes
 * @port: a port of a card whose caps have ptys
 * @method: HERMON_REG_READ or HERMON_REG_WRITE
 * @ptys: zeroes for a read; gets the register's content
 *
 * What is written takes effect when the port is next opened.
 *
 * Context: Sleeps.
 * Return: -EIO if the answer has an error status; otherwise as hermon_cmd().
 */
int hermon_port_access_ptys(struct hermon_port *port, u8 method, struct hermon_ptys *ptys)
{
	struct hermon_access_reg reg = {
		.header = cpu_to_be16(HERMON_REG_HEADER),
		.id = cpu_to_be16(HERMON_REG_PTYS),
		.method = method,
		.class = HERMON_REG_CLASS,
		.length = cpu_to_be16(HERMON_REG_PTYS_LENGTH),
		.ptys = *ptys,
	};
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_ACCESS_REG,
		.in = &reg,
		.in_len = sizeof(reg),
		.out = &reg,
		.out_len = sizeof(reg),
	};
	int err;

	reg.ptys.port = port->number;
	reg.ptys.protocol = HERMON_PTYS_ETHERNET;
	err = hermon_cmd(port->dev, &cmd);
	if (err)
		return err;
	*ptys = reg.ptys;
	return reg.status & HERMON_REG_STATUS ? -EIO : 0;
}

/**
 * hermon_port_query() - ask how a port's link is
 * @port: the port
 * @out: gets the answer
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_query(struct hermon_port *port, struct hermon_query_port_out *out)
{
	return hermon_cmd_out(port->dev, HERMON_CMD_QUERY_PORT, port->number, out, sizeof(*out));
}

/**
 * hermon_port_speed() - the speed of an Ethernet link
 * @out: the answer to hermon_port_query()
 *
 * Context: Any.
 * Return: Mb/s, or SPEED_UNKNOWN.
 */
u32 hermon_port_speed(const struct hermon_query_port_out *out)
{
	if (!(out->type & HERMON_PORT_LINK_UP))
		return SPEED_UNKNOWN;
	switch (out->eth_speed & HERMON_SPEED_MASK) {
	case HERMON_SPEED_100M:
		return SPEED_100;
	case HERMON_SPEED_1G:
		return SPEED_1000;
	case HERMON_SPEED_10G_XAUI:
	case HERMON_SPEED_10G_XFI:
		return SPEED_10000;
	case HERMON_SPEED_20G:
		return SPEED_20000;
	case HERMON_SPEED_40G:
		return SPEED_40000;
	case HERMON_SPEED_56G:
		return SPEED_56000;
	default:
		return SPEED_UNKNOWN;
	}
}

/**
 * hermon_port_query_guid() - ask for the number that identifies a physical port
 * @port: the port, before INIT_HCA
 *
 * Context: Sleeps.
 * Return: The port's GUID, or 0 if firmware does not tell it.
 */
u64 hermon_port_query_guid(struct hermon_port *port)
{
	struct hermon_stat_cfg_guid out;
	struct hermon_cmd cmd = {
		.op = HERMON_CMD_MOD_STAT_CFG,
		.op_mod = HERMON_STAT_CFG_PORT_GUID,
		.in_mod = FIELD_PREP(HERMON_STAT_CFG_PORT, port->number),
		.out = &out,
		.out_len = sizeof(out),
		.quiet = true,
	};

	if (hermon_cmd(port->dev, &cmd))
		return 0;
	return (u64)be32_to_cpu(out.guid_hi) << 32 | be32_to_cpu(out.guid_lo);
}
