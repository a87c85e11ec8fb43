/* SPDX-License-Identifier: GPL-2.0-only */
/* Adapts ethtool's operations to older kernels. ethtool.c includes this just before its table. */
#ifndef HERMON_NET_COMPAT_OPS_H
#define HERMON_NET_COMPAT_OPS_H

#ifndef HAVE_RX_RING_COUNT
static inline int hermon_get_rxnfc(struct net_device *netdev, struct ethtool_rxnfc *request,
				   u32 *locations)
{
	if (request->cmd != ETHTOOL_GRXRINGS)
		return hermon_ntuple_get(netdev, request, locations);
	request->data = hermon_get_rx_ring_count(netdev);
	return 0;
}

#define hermon_ntuple_get	hermon_get_rxnfc
#endif

#ifndef HAVE_RXFH_PARAM
static inline int hermon_get_rxfh_compat(struct net_device *netdev, u32 *indir, u8 *key, u8 *hfunc)
{
	struct ethtool_rxfh_param rxfh = { .indir = indir, .key = key };
	int err = hermon_get_rxfh(netdev, &rxfh);

	if (hfunc)
		*hfunc = rxfh.hfunc;
	return err;
}

static inline int hermon_set_rxfh_compat(struct net_device *netdev, const u32 *indir, const u8 *key,
					 const u8 hfunc)
{
	struct ethtool_rxfh_param rxfh = { hfunc, (u32 *)indir, (u8 *)key };

	return hermon_set_rxfh(netdev, &rxfh, NULL);
}

#define hermon_get_rxfh		hermon_get_rxfh_compat
#define hermon_set_rxfh		hermon_set_rxfh_compat
#endif

#endif
