// SPDX-License-Identifier: GPL-2.0-only
/* ethtool's operations on the link: its modes, pause frames, LED and module. All run under rtnl. */
#include "cable.h"
#include "net/ethtool_link.h"
#include "net/link.h"
#include "net/stats.h"

#define MODE(name, ethtool_name, connector)	\
	[HERMON_LINK_##name] = { ETHTOOL_LINK_MODE_##ethtool_name##_Full_BIT, PORT_##connector }

/* By enum hermon_link_mode. ethtool has no name for CX4, which is KX4 over a cable. */
static const struct {
	u8 bit, connector;
} hermon_modes[] = {
	MODE(1000_SGMII, 1000baseX, OTHER),
	MODE(1000_KX, 1000baseKX, OTHER),
	MODE(10G_CX4, 10000baseKX4, DA),
	MODE(10G_KX4, 10000baseKX4, OTHER),
	MODE(10G_KR, 10000baseKR, OTHER),
	MODE(20G_KR2, 20000baseKR2, OTHER),
	MODE(40G_CR4, 40000baseCR4, DA),
	MODE(40G_KR4, 40000baseKR4, OTHER),
	MODE(56G_KR4, 56000baseKR4, OTHER),
	MODE(10G_CR, 10000baseCR, DA),
	MODE(10G_SR, 10000baseSR, FIBRE),
	MODE(40G_SR4, 40000baseSR4, FIBRE),
	MODE(56G_CR4, 56000baseCR4, DA),
	MODE(56G_SR4, 56000baseSR4, FIBRE),
	MODE(100_TX, 100baseT, TP),
	MODE(1000_T, 1000baseT, TP),
	MODE(10G_T, 10000baseT, TP),
};

/* In Mb/s; 0 for a bit that is no known mode. */
static const u32 hermon_mode_speeds[ARRAY_SIZE(hermon_modes)] = {
	HERMON_LINK_MODES(HERMON_LINK_SPEED)
};

/* The first known mode in @mask from @mode on; past the table if there is none. */
static u32 hermon_next_mode(u32 mask, u32 mode)
{
	while (mode < ARRAY_SIZE(hermon_modes) && !(hermon_mode_speeds[mode] && (mask & BIT(mode))))
		mode++;
	return mode;
}

#define for_each_mode(mode, mask)						\
	for (mode = hermon_next_mode(mask, 0); mode < ARRAY_SIZE(hermon_modes);	\
	     mode = hermon_next_mode(mask, mode + 1))

static void hermon_modes_to_ethtool(u32 modes, unsigned long *bits)
{
	u32 mode;

	for_each_mode(mode, modes)
		__set_bit(hermon_modes[mode].bit, bits);
}

static void hermon_show_ptys(const struct hermon_net *net, const struct hermon_ptys *ptys,
			     struct ethtool_link_ksettings *settings)
{
	/* While the port is closed, the administrator's modes may not have reached firmware. */
	bool forced = net->link_modes ? net->link_forced : ptys->flags & HERMON_PTYS_FORCED;
	u32 mode;

	hermon_modes_to_ethtool(be32_to_cpu(ptys->supported), settings->link_modes.supported);
	hermon_modes_to_ethtool(net->link_modes ?: be32_to_cpu(ptys->allowed),
				settings->link_modes.advertising);
	hermon_modes_to_ethtool(be32_to_cpu(ptys->partner), settings->link_modes.lp_advertising);
	for_each_mode(mode, be32_to_cpu(ptys->active))
		settings->base.port = hermon_modes[mode].connector;
	ethtool_link_ksettings_add_link_mode(settings, supported, Autoneg);
	if (!forced)
		ethtool_link_ksettings_add_link_mode(settings, advertising, Autoneg);
	settings->base.autoneg = forced ? AUTONEG_DISABLE : AUTONEG_ENABLE;
}

int hermon_get_link_ksettings(struct net_device *netdev, struct ethtool_link_ksettings *settings)
{
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_query_port_out out;
	struct hermon_ptys ptys = {};
	int err;

	if (!net->port)
		return -ENODEV;
	err = hermon_port_query(net->port, &out);
	if (err)
		return err;
	settings->base.speed = hermon_port_speed(&out);
	settings->base.duplex = out.type & HERMON_PORT_LINK_UP ? DUPLEX_FULL : DUPLEX_UNKNOWN;
	settings->base.port = PORT_OTHER;
	settings->base.autoneg = out.mtu & HERMON_PORT_NEGOTIATES ? AUTONEG_ENABLE :
								    AUTONEG_DISABLE;
	ethtool_link_ksettings_add_link_mode(settings, supported, Pause);
	ethtool_link_ksettings_add_link_mode(settings, supported, Asym_Pause);
	if (!net->caps.ptys)
		return 0;
	err = hermon_port_access_ptys(net->port, HERMON_REG_READ, &ptys);
	if (!err)
		hermon_show_ptys(net, &ptys, settings);
	return err;
}

/* Those of the @supported modes that @settings ask for. */
static u32 hermon_wanted_modes(const struct ethtool_link_ksettings *settings, u32 supported)
{
	u32 mode, modes = 0;

	for_each_mode(mode, supported)
		if (settings->base.autoneg == AUTONEG_ENABLE ?
		    test_bit(hermon_modes[mode].bit, settings->link_modes.advertising) :
		    hermon_mode_speeds[mode] == settings->base.speed)
			modes |= BIT(mode);
	return modes;
}

/* The link is trained anew only when the port is opened, so this closes it for a moment. */
static int hermon_apply_modes(struct hermon_net *net, u32 modes, bool forced)
{
	net->link_modes = modes;
	net->link_forced = forced;
	if (!net->rings)
		return 0;
	hermon_link_close(net);
	return hermon_link_open(net);
}

int hermon_set_link_ksettings(struct net_device *netdev,
			      const struct ethtool_link_ksettings *settings)
{
	bool forced = settings->base.autoneg == AUTONEG_DISABLE, was_forced;
	struct hermon_net *net = netdev_priv(netdev);
	struct hermon_ptys ptys = {};
	u32 modes, old_modes;
	int err;

	if (!net->caps.ptys)
		return -EOPNOTSUPP;
	if (!net->port)
		return -ENODEV;
	err = hermon_port_access_ptys(net->port, HERMON_REG_READ, &ptys);
	if (err)
		return err;
	modes = hermon_wanted_modes(settings, be32_to_cpu(ptys.supported));
	if (!modes || settings->base.duplex == DUPLEX_HALF)
		return -EINVAL;
	old_modes = net->link_modes ?: be32_to_cpu(ptys.allowed);
	was_forced = net->link_modes ? net->link_forced : ptys.flags & HERMON_PTYS_FORCED;
	if (modes == old_modes && forced == was_forced)
		return 0;

	mutex_lock(&net->lock);
	err = hermon_apply_modes(net, modes, forced);
	if (err)
		hermon_apply_modes(net, old_modes, was_forced);
	mutex_unlock(&net->lock);
	return err;
}

void hermon_get_pauseparam(struct net_device *netdev, struct ethtool_pauseparam *pause)
{
	struct hermon_net *net = netdev_priv(netdev);

	pause->rx_pause = net->flow_control.rx_pause;
	pause->tx_pause = net->flow_control.tx_pause;
}

/* Pause frames for all traffic and PFC exclude each other, so turning these on turns PFC off. */
int hermon_set_pauseparam(struct net_device *netdev, struct ethtool_pauseparam *pause)
{
	struct hermon_flow_control control = { pause->rx_pause, pause->tx_pause };
	struct hermon_net *net = netdev_priv(netdev);

	if (pause->autoneg)
		return -EOPNOTSUPP;
	if (!pause->rx_pause && !pause->tx_pause)
		control.pfc = net->flow_control.pfc;
	/* Firmware has one set of counters for both kinds of pause frame. */
	hermon_stats_read(net);
	return hermon_link_set_flow_control(net, &control);
}

int hermon_set_phys_id(struct net_device *netdev, enum ethtool_phys_id_state state)
{
	struct hermon_net *net = netdev_priv(netdev);

	if (!net->caps.beacon)
		return -EOPNOTSUPP;
	if (!net->port)
		return -ENODEV;
	return hermon_port_set_beacon(net->port, state == ETHTOOL_ID_ACTIVE);
}

/* The core lets no request cross the middle or the end of a page. */
int hermon_get_module_eeprom(struct net_device *netdev, const struct ethtool_module_eeprom *request,
			     struct netlink_ext_ack *extack)
{
	struct hermon_net *net = netdev_priv(netdev);
	int err;

	if (request->bank)
		return -EINVAL;
	if (!net->port)
		return -ENODEV;
	err = hermon_cable_read(net->port, request->i2c_address, request->page, request->offset,
				request->data, request->length);
	if (err == -ENODEV)
		NL_SET_ERR_MSG_MOD(extack, "no cable with an EEPROM is plugged in");
	return err ?: request->length;
}
