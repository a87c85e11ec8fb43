/* SPDX-License-Identifier: GPL-2.0-only */
/* The card's ports, and the commands that open them and that configure an InfiniBand port. */
#ifndef HERMON_PORT_H
#define HERMON_PORT_H

#include "core/device.h"
#include "hw/roce.h"

/* The values are those of SENSE_PORT, and also a mask of the types that a port supports. */
enum hermon_port_type {
	HERMON_PORT_TYPE_NONE,
	HERMON_PORT_TYPE_IB = HERMON_PORT_CAN_IB,
	HERMON_PORT_TYPE_ETH = HERMON_PORT_CAN_ETH,
	HERMON_PORT_TYPE_AUTO = HERMON_PORT_CAN_IB | HERMON_PORT_CAN_ETH,
};

/**
 * struct hermon_port - a physical port
 * @dev: the device
 * @number: 1 or 2
 * @type: InfiniBand or Ethernet, for as long as firmware runs
 * @guid: what identifies an Ethernet port, or 0
 * @is_active: the port's last event has said that it is up
 * @is_open: INIT_PORT has been given, so the port tries to bring its link up
 * @netdev: the interface of an Ethernet port, which outlives the RDMA device
 * @default_rules: under managed steering, for the multicast that no other rule takes, and then
 *		   for all such frames; the interface serializes their changes
 * @default_rules.attached: the rule exists
 * @default_rules.handle: its handle
 * @lock: protects the rest; held across SET_PORT
 * @cap_mask: PortInfo's CapabilityMask, which every SET_PORT must repeat
 * @macs: the MAC table
 * @vlans: the VLAN table
 * @mac_users: how many QPs use each entry of @macs
 * @vlan_users: likewise of @vlans
 */
struct hermon_port {
	struct hermon_dev *dev;
	u32 number;
	enum hermon_port_type type;
	u64 guid;
	bool is_active;
	bool is_open;
	struct net_device *netdev;
	struct {
		bool attached;
		u64 handle;
	} default_rules[2];
	struct mutex lock;		/* protects the rest */
	u32 cap_mask;
	struct hermon_mac_table macs;
	struct hermon_vlan_table vlans;
	u32 mac_users[HERMON_ETH_TABLE_SIZE], vlan_users[HERMON_ETH_TABLE_SIZE];
};

static inline struct hermon_port *hermon_port(const struct hermon_dev *dev, u32 number)
{
	return &dev->ports[number - 1];
}

static inline bool hermon_port_is_ib(const struct hermon_dev *dev, u32 number)
{
	return hermon_port(dev, number)->type == HERMON_PORT_TYPE_IB;
}

/* A port that is not InfiniBand goes unused if the driver is built without Ethernet. */
static inline bool hermon_port_is_eth(const struct hermon_dev *dev, u32 number)
{
	return IS_ENABLED(CONFIG_INFINIBAND_HERMON_ETH) && !hermon_port_is_ib(dev, number) &&
	       dev->caps.ports[number - 1].supports_eth;
}

static inline bool hermon_port_is_roce(const struct hermon_dev *dev, u32 number)
{
	return hermon_port_is_eth(dev, number) && (dev->caps.flags & HERMON_CAP_ROCE);
}

static inline bool hermon_has_eth_port(const struct hermon_dev *dev)
{
	return hermon_port_is_eth(dev, 1) ||
	       (dev->caps.num_ports > 1 && hermon_port_is_eth(dev, 2));
}

int hermon_ports_init(struct hermon_dev *dev);
void hermon_ports_cleanup(struct hermon_dev *dev);
int hermon_port_setup_ib(struct hermon_port *port);
int hermon_port_change_cap_mask(struct hermon_port *port, u32 set, u32 clear,
				bool reset_qkey_counter);
int hermon_port_open(struct hermon_port *port);
void hermon_port_close(struct hermon_port *port);

#endif
