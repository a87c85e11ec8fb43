/* SPDX-License-Identifier: GPL-2.0-only */
/* The card's ports: their types, and the commands that configure and open them. */
#ifndef HERMON_PORT_H
#define HERMON_PORT_H

#include "core/device.h"

enum hermon_port_type { HERMON_PORT_TYPE_IB, HERMON_PORT_TYPE_ETH };

/**
 * struct hermon_port - a physical port
 * @dev: the device
 * @number: 1 or 2
 * @type: what the port runs now. The device's caps say what it supports.
 * @is_open: INIT_PORT has been given, so the port tries to bring its link up
 * @lock: protects @cap_mask; held across SET_PORT
 * @cap_mask: PortInfo's CapabilityMask, which every SET_PORT must repeat
 */
struct hermon_port {
	struct hermon_dev *dev;
	u32 number;
	enum hermon_port_type type;
	bool is_open;
	struct mutex lock;		/* protects cap_mask */
	u32 cap_mask;
};

static inline struct hermon_port *hermon_port(const struct hermon_dev *dev, u32 number)
{
	return &dev->ports[number - 1];
}

static inline bool hermon_port_is_ib(const struct hermon_dev *dev, u32 number)
{
	return hermon_port(dev, number)->type == HERMON_PORT_TYPE_IB;
}

int hermon_ports_init(struct hermon_dev *dev);
void hermon_ports_cleanup(struct hermon_dev *dev);
int hermon_port_setup_ib(struct hermon_port *port, u32 cap_mask);
int hermon_port_change_cap_mask(struct hermon_port *port, u32 set, u32 clear,
				bool reset_qkey_counter);
int hermon_port_open(struct hermon_port *port);
void hermon_port_close(struct hermon_port *port);

#endif
