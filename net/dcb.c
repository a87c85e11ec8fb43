// SPDX-License-Identifier: GPL-2.0-only
/*
 * Data center bridging: PFC and ETS, as IEEE 802.1Qaz has them. The host negotiates them, if
 * anything does. A frame has the priority of its VLAN tag. All operations run under rtnl.
 */

#include <net/dcbnl.h>

#include "net/dcb.h"
#include "net/link.h"
#include "net/stats.h"

#define DCBX_MODE	(DCB_CAP_DCBX_HOST | DCB_CAP_DCBX_VER_IEEE)
#define WHOLE_LINK	100

static int hermon_dcb_get_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct hermon_net *net = netdev_priv(netdev);

	pfc->pfc_cap = HERMON_PRIORITIES;
	pfc->pfc_en = net->flow_control.pfc;
	mutex_lock(&net->lock);
	hermon_stats_read_locked(net);
	memcpy(pfc->requests, net->port_stats.tx_pauses, sizeof(pfc->requests));
	memcpy(pfc->indications, net->port_stats.rx_pauses, sizeof(pfc->indications));
	mutex_unlock(&net->lock);
	return 0;
}

/* PFC takes the place of pause frames for all traffic, which stay off when PFC is turned off. */
static int hermon_dcb_set_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct hermon_flow_control control = { .pfc = pfc->pfc_en };
	struct hermon_net *net = netdev_priv(netdev);

	if (pfc->mbc)
		return -EOPNOTSUPP;
	if (control.pfc == net->flow_control.pfc)
		return 0;
	/* Firmware has one set of counters for both kinds of pause frame. */
	hermon_stats_read(net);
	return hermon_link_set_flow_control(net, &control);
}

/* Classes of strict priority are served from the highest down. Those of ETS share what is left. */
static int hermon_dcb_write_ets(struct hermon_port *port, const struct ieee_ets *ets)
{
	struct hermon_eth_scheduler scheduler = {};
	struct hermon_eth_classes classes = {};
	int i, next_group = 0, err;

	for (i = HERMON_PRIORITIES - 1; i >= 0; i--) {
		u16 group = 0, percent = WHOLE_LINK;

		if (ets->tc_tsa[i] == IEEE_8021QAZ_TSA_STRICT) {
			group = next_group++;
		} else if (ets->tc_tsa[i] == IEEE_8021QAZ_TSA_ETS) {
			group = HERMON_GROUP_ETS;
			percent = max_t(u16, ets->tc_tx_bw[i], 1);
		}
		scheduler.classes[i].group = cpu_to_be16(group);
		scheduler.classes[i].percent = cpu_to_be16(percent);
		scheduler.classes[i].unit = cpu_to_be16(HERMON_UNIT_1G);
		scheduler.classes[i].limit = cpu_to_be16(HERMON_NO_LIMIT);
		classes.by_priority |= cpu_to_be32((u32)ets->prio_tc[i] << (28 - 4 * i));
	}
	err = hermon_port_set_eth(port, HERMON_ETH_CLASSES, &classes, sizeof(classes));
	if (err)
		return err;
	return hermon_port_set_eth(port, HERMON_ETH_SCHEDULER, &scheduler, sizeof(scheduler));
}

/* Firmware forgets ETS in a reset. Until the administrator sets it, firmware's default stands. */
int hermon_dcb_restore(struct hermon_net *net)
{
	return net->ets_is_set && net->caps.ets ? hermon_dcb_write_ets(net->port, &net->ets) : 0;
}

static int hermon_dcb_check_ets(const struct ieee_ets *ets)
{
	u32 i, shared = 0;
	bool shares = false;

	for (i = 0; i < HERMON_PRIORITIES; i++) {
		if (ets->prio_tc[i] >= HERMON_PRIORITIES)
			return -EINVAL;
		if (ets->tc_tsa[i] == IEEE_8021QAZ_TSA_ETS) {
			shares = true;
			shared += ets->tc_tx_bw[i];
		} else if (ets->tc_tsa[i] != IEEE_8021QAZ_TSA_STRICT &&
			   ets->tc_tsa[i] != IEEE_8021QAZ_TSA_VENDOR) {
			return -EOPNOTSUPP;
		}
	}
	return shares && shared != WHOLE_LINK ? -EINVAL : 0;
}

static int hermon_dcb_get_ets(struct net_device *netdev, struct ieee_ets *ets)
{
	struct hermon_net *net = netdev_priv(netdev);

	if (!net->caps.ets)
		return -EOPNOTSUPP;
	*ets = net->ets;
	ets->ets_cap = HERMON_PRIORITIES;
	return 0;
}

static int hermon_dcb_set_ets(struct net_device *netdev, struct ieee_ets *ets)
{
	struct hermon_net *net = netdev_priv(netdev);
	int err = net->caps.ets ? hermon_dcb_check_ets(ets) : -EOPNOTSUPP;

	if (err)
		return err;
	if (net->rings) {
		err = hermon_dcb_write_ets(net->port, ets);
		if (err) {
			/* The first of the two commands may have been taken. */
			hermon_dcb_write_ets(net->port, &net->ets);
			return err;
		}
	}
	net->ets = *ets;
	net->ets_is_set = true;
	return 0;
}

static u8 hermon_dcb_get_mode(struct net_device *netdev)
{
	return DCBX_MODE;
}

/* Returns 0 for success. */
static u8 hermon_dcb_set_mode(struct net_device *netdev, u8 mode)
{
	return mode != DCBX_MODE;
}

static const struct dcbnl_rtnl_ops hermon_dcb_ops __maybe_unused = {
	.ieee_getpfc = hermon_dcb_get_pfc,
	.ieee_setpfc = hermon_dcb_set_pfc,
	.ieee_getets = hermon_dcb_get_ets,
	.ieee_setets = hermon_dcb_set_ets,
	.getdcbx = hermon_dcb_get_mode,
	.setdcbx = hermon_dcb_set_mode,
};

void hermon_dcb_init(struct hermon_net *net)
{
	u32 i;

	for (i = 0; i < HERMON_PRIORITIES; i++) {
		net->ets.prio_tc[i] = i;
		net->ets.tc_tsa[i] = IEEE_8021QAZ_TSA_VENDOR;
	}
#ifdef CONFIG_DCB
	net->netdev->dcbnl_ops = &hermon_dcb_ops;
#endif
}
