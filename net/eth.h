/* SPDX-License-Identifier: GPL-2.0-only */
/* A card's Ethernet interfaces, as the layer above sees them. */
#ifndef HERMON_NET_ETH_H
#define HERMON_NET_ETH_H

#include "core/device.h"

struct devlink_port;
struct hermon_eth;

/**
 * struct hermon_eth_hooks - what the layer above provides; it outlives the interfaces
 * @devlink_ports: for each port, from port 1; each is linked to the port's interface
 * @report_work: is queued when a ring has stopped, and leads to hermon_eth_renew_rings()
 */
struct hermon_eth_hooks {
	struct devlink_port *devlink_ports;
	struct delayed_work *report_work;
};

#ifdef CONFIG_INFINIBAND_HERMON_ETH

int hermon_eth_attach(struct hermon_eth **ethp, struct hermon_dev *dev,
		      const struct hermon_eth_hooks *hooks);
void hermon_eth_detach(struct hermon_eth *eth);
void hermon_eth_unlink_ports(struct hermon_eth *eth);
void hermon_eth_free(struct hermon_eth *eth);
int hermon_eth_renew_rings(struct hermon_eth *eth, bool all);

#else

static inline int hermon_eth_attach(struct hermon_eth **ethp, struct hermon_dev *dev,
				    const struct hermon_eth_hooks *hooks)
{
	return 0;
}

static inline void hermon_eth_detach(struct hermon_eth *eth) {}
static inline void hermon_eth_unlink_ports(struct hermon_eth *eth) {}
static inline void hermon_eth_free(struct hermon_eth *eth) {}

static inline int hermon_eth_renew_rings(struct hermon_eth *eth, bool all)
{
	return 0;
}

#endif

#endif
