/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands of a port that runs Ethernet. */
#ifndef HERMON_PORT_ETH_H
#define HERMON_PORT_ETH_H

#include "hw/eth.h"
#include "port.h"

/**
 * struct hermon_flow_control - a port's use of pause frames
 * @rx_pause: it stops sending when the far end asks for it
 * @tx_pause: it asks the far end to stop when a receive ring is empty
 * @pfc: a bit for each priority for which it does both by PFC; if any, the others are false
 */
struct hermon_flow_control {
	bool rx_pause, tx_pause;
	u8 pfc;
};

int hermon_port_set_eth(struct hermon_port *port, enum hermon_eth_setting setting, const void *in,
			size_t len);
int hermon_port_set_frames(struct hermon_port *port, u32 mtu,
			   const struct hermon_flow_control *control);
int hermon_port_set_default_qp(struct hermon_port *port, bool unicast, u32 qpn);
int hermon_port_filter_mcast(struct hermon_port *port, u8 op_mod, u64 mac);
int hermon_port_set_beacon(struct hermon_port *port, bool on);
int hermon_port_access_ptys(struct hermon_port *port, u8 method, struct hermon_ptys *ptys);
int hermon_port_query(struct hermon_port *port, struct hermon_query_port_out *out);
u32 hermon_port_speed(const struct hermon_query_port_out *out);
u64 hermon_port_query_guid(struct hermon_port *port);

#endif
