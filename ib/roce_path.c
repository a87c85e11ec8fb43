// SPDX-License-Identifier: GPL-2.0-only
/* The source addresses of a QP on a RoCE port. The callers hold the QP's lock. */

#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <rdma/ib_cache.h>

#include "ib/roce_path.h"
#include "port_tables.h"

/* A VLAN or a macvlan on the interface may have an address of its own. */
static int hermon_ib_get_smac(struct hermon_port *port, const u8 *smac)
{
	if (ether_addr_equal(smac, port->netdev->dev_addr))
		return HERMON_OWN_MAC_INDEX;
	return hermon_port_get_mac(port, ether_addr_to_u64(smac));
}

/* For a connected QP. ib_core has resolved the destination's MAC, and has looked the GID up. */
int hermon_ib_roce_get_path(struct hermon_ib_roce_path *path, struct hermon_ib_port *port,
			    const struct rdma_ah_attr *attr)
{
	const struct ib_gid_attr *gid = rdma_ah_read_grh(attr)->sgid_attr;
	struct hermon_port *hw = hermon_port(port->idev->dev, port->number);
	u8 smac[ETH_ALEN] __aligned(2);
	int index, err;
	u16 vid;

	if (attr->type != RDMA_AH_ATTR_TYPE_ROCE || !gid || gid->port_num != port->number)
		return -EINVAL;
	/* hermon_ib_del_gid() clears this bit before it takes each QP's lock, so it misses none. */
	if (!test_bit(gid->index, port->roce.valid_gids))
		return -EADDRNOTAVAIL;
	err = rdma_read_gid_l2_fields(gid, &vid, smac);
	if (err)
		return err;
	index = hermon_ib_get_smac(hw, smac);
	if (index < 0)
		return index;
	*path = (struct hermon_ib_roce_path) { port, gid, index, 0, hermon_ib_gid_version(gid) };
	if (vid >= VLAN_N_VID)
		return 0;
	index = hermon_port_get_vlan(hw, vid);
	if (index < 0) {
		hermon_ib_roce_put_path(path);
		return index;
	}
	path->vlan_index = index;
	return 0;
}

/* A datagram has the interface's own MAC. Its GID and its tag are in its WQE. */
void hermon_ib_roce_get_datagram_path(struct hermon_ib_roce_path *path,
				      struct hermon_ib_port *port, bool user)
{
	*path = (struct hermon_ib_roce_path) { .port = port, .names_any_gid = user };
	spin_lock(&port->roce.retired_lock);
	port->roce.datagram_users += user;
	spin_unlock(&port->roce.retired_lock);
}

static void hermon_ib_replace_retired(const struct ib_gid_attr **slot,
				      const struct ib_gid_attr *gid)
{
	if (gid)
		rdma_hold_gid_attr(gid);
	if (*slot)
		rdma_put_gid_attr(*slot);
	*slot = gid;
}

/*
 * The provider makes an address handle without the kernel, so ib_core does not know that the
 * handle names a GID, and would give the index of a removed GID to the next address. Datagrams
 * would then go out from that address. A reference keeps the index unused for as long as there
 * is a QP that could send them. The oldest is dropped when there are many, or the table would fill.
 */
void hermon_ib_roce_retire_gid(struct hermon_ib_port *port, const struct ib_gid_attr *gid)
{
	struct hermon_ib_roce *roce = &port->roce;

	spin_lock(&roce->retired_lock);
	if (roce->datagram_users)
		hermon_ib_replace_retired(&roce->retired[roce->next_retired++ %
							 ARRAY_SIZE(roce->retired)], gid);
	spin_unlock(&roce->retired_lock);
}

static void hermon_ib_release_retired(struct hermon_ib_roce *roce)
{
	size_t i;

	lockdep_assert_held(&roce->retired_lock);
	for (i = 0; i < ARRAY_SIZE(roce->retired); i++)
		hermon_ib_replace_retired(&roce->retired[i], NULL);
}

/*
 * An address must never lack a GID because of the retired ones. ib_core frees their indexes
 * from a work item, so they are given back well before the table is full.
 */
void hermon_ib_roce_make_room(struct hermon_ib_port *port)
{
	struct hermon_ib_roce *roce = &port->roce;

	spin_lock(&roce->retired_lock);
	if (bitmap_weight(roce->valid_gids, HERMON_ETH_TABLE_SIZE) > HERMON_ETH_TABLE_SIZE / 2)
		hermon_ib_release_retired(roce);
	spin_unlock(&roce->retired_lock);
}

static void hermon_ib_put_datagram_user(struct hermon_ib_roce *roce)
{
	spin_lock(&roce->retired_lock);
	if (!--roce->datagram_users)
		hermon_ib_release_retired(roce);
	spin_unlock(&roce->retired_lock);
}

/* The HCA no longer sends on the path. Does nothing for a path that is all zeroes. */
void hermon_ib_roce_put_path(struct hermon_ib_roce_path *path)
{
	struct hermon_port *hw;

	if (!path->port)
		return;
	hw = hermon_port(path->port->idev->dev, path->port->number);
	if (path->mac_index != HERMON_OWN_MAC_INDEX)
		hermon_port_put_mac(hw, path->mac_index);
	if (path->vlan_index)
		hermon_port_put_vlan(hw, path->vlan_index);
	if (path->names_any_gid)
		hermon_ib_put_datagram_user(&path->port->roce);
	*path = (struct hermon_ib_roce_path) {};
}

/* Turns @out, which has been encoded as for InfiniBand, into RoCE's. @attr is NULL for UD. */
void hermon_ib_roce_encode_path(const struct hermon_ib_roce_path *path,
				const struct rdma_ah_attr *attr, struct hermon_path *out)
{
	out->grh_path_bits = HERMON_HAS_GRH | path->mac_index;
	out->timeout |= HERMON_PATH_LINK_ETHERNET;
	if (!attr)
		return;
	out->sched_queue &= ~HERMON_SCHED_SL;
	out->sched_queue |= FIELD_PREP(HERMON_SCHED_PRIORITY, rdma_ah_get_sl(attr));
	out->force = HERMON_PATH_FORCE_PRIORITY;
	memcpy(out->dmac, attr->roce.dmac, ETH_ALEN);
	if (!path->vlan_index)
		return;
	out->flags = HERMON_PATH_HAS_VLAN;
	out->force |= HERMON_PATH_FORCE_VLAN;
	out->vlan_index = path->vlan_index;
}
