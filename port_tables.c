// SPDX-License-Identifier: GPL-2.0-only
/*
 * An Ethernet port's MAC table and VLAN table. A RoCE QP names its source MAC and its VLAN by an
 * index, which the HCA looks up for each packet. So an entry must stay as it is while it has users.
 * An entry that has lost its last user is left for a later command to remove or replace.
 */

#include <linux/if_ether.h>

#include "port_eth.h"
#include "port_tables.h"

static int hermon_write_mac_table(struct hermon_port *port)
{
	lockdep_assert_held(&port->lock);
	return hermon_port_set_eth(port, HERMON_ETH_MAC_TABLE, &port->macs, sizeof(port->macs));
}

/* Finds the entry that has @entry, or else an empty one. The interface's own is never either. */
static int hermon_find_mac(struct hermon_port *port, __be64 entry)
{
	u32 size = port->dev->caps.ports[port->number - 1].macs, i;
	int empty = -ENOSPC;

	for (i = HERMON_OWN_MAC_INDEX + 1; i < size; i++) {
		if (port->macs.macs[i] == entry)
			return i;
		if (!port->macs.macs[i] && empty < 0)
			empty = i;
	}
	return empty;
}

/**
 * hermon_port_set_macs() - put the interface's unicast addresses in the MAC table
 * @port: the port
 * @macs: the addresses, its own first; they replace those of the last call
 * @count: how many there are
 *
 * Context: Sleeps.
 * Return: How many of the first addresses have found room beside the entries of QPs, which is at
 * least 1; or the error of SET_PORT.
 */
int hermon_port_set_macs(struct hermon_port *port, const u64 *macs, u32 count)
{
	int index = HERMON_OWN_MAC_INDEX, err;
	u32 i;

	mutex_lock(&port->lock);
	for (i = 0; i < HERMON_ETH_TABLE_SIZE; i++)
		if (!port->mac_users[i])
			port->macs.macs[i] = 0;
	for (i = 0; i < count; i++) {
		__be64 entry = cpu_to_be64(HERMON_MAC_VALID | macs[i]);

		if (i)
			index = hermon_find_mac(port, entry);
		if (index < 0)
			break;
		port->macs.macs[index] = entry;
	}
	err = hermon_write_mac_table(port);
	mutex_unlock(&port->lock);
	return err ?: i;
}

/**
 * hermon_port_get_mac() - keep an address other than the interface's own in the MAC table
 * @port: the port
 * @mac: the address
 *
 * Context: Sleeps.
 * Return: Its index; -EOPNOTSUPP with A0 steering, where a second entry would take frames away
 * from the interface; -ENOSPC if the table is full; or another negative errno.
 */
int hermon_port_get_mac(struct hermon_port *port, u64 mac)
{
	__be64 entry = cpu_to_be64(HERMON_MAC_VALID | mac);
	int index, err;

	if (port->dev->profile.steering == HERMON_STEERING_A0)
		return -EOPNOTSUPP;
	mutex_lock(&port->lock);
	index = hermon_find_mac(port, entry);
	if (index >= 0 && !port->mac_users[index]) {
		port->macs.macs[index] = entry;
		err = hermon_write_mac_table(port);
		if (err)
			index = err;
	}
	if (index >= 0)
		port->mac_users[index]++;
	mutex_unlock(&port->lock);
	return index;
}

/**
 * hermon_port_put_mac() - undo hermon_port_get_mac()
 * @port: the port
 * @index: what that has returned
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_port_put_mac(struct hermon_port *port, u32 index)
{
	mutex_lock(&port->lock);
	port->mac_users[index]--;
	mutex_unlock(&port->lock);
}

/* Finds the entry that has @entry, or else one that has no users. */
static int hermon_find_vlan(struct hermon_port *port, __be32 entry)
{
	u32 size = port->dev->caps.ports[port->number - 1].vlans, i;
	int unused = -ENOSPC;

	for (i = HERMON_FIRST_VLAN_INDEX; i < size; i++) {
		if (port->vlans.vlans[i] == entry)
			return i;
		if (!port->vlan_users[i] && unused < 0)
			unused = i;
	}
	return unused;
}

/**
 * hermon_port_get_vlan() - keep a VLAN in the VLAN table
 * @port: the port
 * @vid: the VLAN
 *
 * Context: Sleeps.
 * Return: Its index; -ENOSPC if the table is full; or another negative errno.
 */
int hermon_port_get_vlan(struct hermon_port *port, u16 vid)
{
	__be32 entry = cpu_to_be32(HERMON_VLAN_VALID | vid);
	int index, err;

	mutex_lock(&port->lock);
	index = hermon_find_vlan(port, entry);
	if (index >= 0 && port->vlans.vlans[index] != entry) {
		port->vlans.vlans[index] = entry;
		err = hermon_port_set_eth(port, HERMON_ETH_VLAN_TABLE, &port->vlans,
					  sizeof(port->vlans));
		if (err) {
			port->vlans.vlans[index] = 0;
			index = err;
		}
	}
	if (index >= 0)
		port->vlan_users[index]++;
	mutex_unlock(&port->lock);
	return index;
}

/**
 * hermon_port_put_vlan() - undo hermon_port_get_vlan()
 * @port: the port
 * @index: what that has returned
 *
 * Context: Sleeps. Allocates no memory.
 */
void hermon_port_put_vlan(struct hermon_port *port, u32 index)
{
	mutex_lock(&port->lock);
	port->vlan_users[index]--;
	mutex_unlock(&port->lock);
}

/**
 * hermon_port_replay_tables() - give new firmware an Ethernet port's MAC table and VLAN table
 * @port: the port
 *
 * Context: Sleeps.
 * Return: As hermon_cmd().
 */
int hermon_port_replay_tables(struct hermon_port *port)
{
	static const struct hermon_flow_control pause = { true, true };
	int err;

	/* This is how firmware learns the port's type. The interface gives its own values later. */
	err = hermon_port_set_frames(port, ETH_DATA_LEN, &pause);
	if (err)
		return err;
	mutex_lock(&port->lock);
	err = hermon_write_mac_table(port);
	if (!err && memchr_inv(&port->vlans, 0, sizeof(port->vlans)))
		err = hermon_port_set_eth(port, HERMON_ETH_VLAN_TABLE, &port->vlans,
					  sizeof(port->vlans));
	mutex_unlock(&port->lock);
	return err;
}
