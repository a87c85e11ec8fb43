/* SPDX-License-Identifier: GPL-2.0-only */
/* An Ethernet port's MAC table and VLAN table, which the interface and RoCE share. */
#ifndef HERMON_PORT_TABLES_H
#define HERMON_PORT_TABLES_H

#include "port.h"

/* The entry of the MAC table that always has the interface's own address. */
#define HERMON_OWN_MAC_INDEX	0

/* Only the interface changes that entry, so it needs no lock to read it. */
static inline bool hermon_port_has_own_mac(const struct hermon_port *port, u64 mac)
{
	return port->macs.macs[HERMON_OWN_MAC_INDEX] == cpu_to_be64(HERMON_MAC_VALID | mac);
}

int hermon_port_replay_tables(struct hermon_port *port);
int hermon_port_set_macs(struct hermon_port *port, const u64 *macs, u32 count);
int hermon_port_get_mac(struct hermon_port *port, u64 mac);
void hermon_port_put_mac(struct hermon_port *port, u32 index);
int hermon_port_get_vlan(struct hermon_port *port, u16 vid);
void hermon_port_put_vlan(struct hermon_port *port, u32 index);

#endif
