/* SPDX-License-Identifier: GPL-2.0-only */
/* Ports, as verbs see them. */
#ifndef HERMON_IB_VERBS_PORT_H
#define HERMON_IB_VERBS_PORT_H

#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>

#include "ib/ib_dev.h"
#include "port.h"

#define HERMON_MAX_RETIRED_GIDS	32

/**
 * struct hermon_ib_roce - the GIDs of a RoCE port
 * @gid_lock: protects @table; held across SET_PORT
 * @table: the copy of the GID table
 * @table.addrs: on a card with RoCE v2
 * @table.gids: on another
 * @valid_gids: a bit for each entry that a connection may use
 * @retired_lock: protects the rest
 * @datagram_users: how many UD QPs of processes have a path on the port
 * @retired: the GIDs that were last removed; see hermon_ib_roce_retire_gid()
 * @next_retired: how many have been put there
 */
struct hermon_ib_roce {
	struct mutex gid_lock;		/* protects table */
	union {
		struct hermon_roce_addr addrs[HERMON_ETH_TABLE_SIZE];
		union ib_gid gids[HERMON_ETH_TABLE_SIZE];
	} table;
	DECLARE_BITMAP(valid_gids, HERMON_ETH_TABLE_SIZE);
	spinlock_t retired_lock;	/* protects the rest */
	u32 datagram_users;
	const struct ib_gid_attr *retired[HERMON_MAX_RETIRED_GIDS];
	u32 next_retired;
};

/**
 * struct hermon_ib_port - a port's state in the RDMA device
 * @idev: the device
 * @number: 1 or 2
 * @cache_lock: protects @port_info, @guids and @pkeys; held across commands
 * @cached: a bit for @port_info and for each block of the two tables that is valid.
 *	    Any event of the port clears all bits, without @cache_lock.
 * @port_info: the start of PortInfo, for its GID prefix
 * @guids: GUIDInfo
 * @pkeys: the P_Key table
 * @mad_lock: protects @trap_agents and @snooped
 * @trap_agents: send firmware's traps, on QP0 and on QP1
 * @snooped: PortInfo as the SM last set it, to tell what the next Set changes
 * @mad_closing: the MAD layer is about to be removed, and must be given no more answers
 * @was_reset: firmware has forgotten the GIDs and P_Keys, and the SM has yet to set them again
 * @tables_work: announces those that it has not set as they were, and then the active port
 * @sl2vl: the SL-to-VL table, with SL 0 in the top four bits
 * @sl2vl_work: reads that table from firmware again
 * @roce: for an Ethernet port, which uses none of the members from @cache_lock to @sl2vl_work
 */
struct hermon_ib_port {
	struct hermon_ib_dev *idev;
	u32 number;

	struct mutex cache_lock;	/* protects the cached attributes */
	unsigned long cached;
	struct {
		__be64 mkey, gid_prefix;
	} port_info;
	__be64 guids[HERMON_MAX_GIDS];
	__be16 pkeys[HERMON_MAX_PKEYS];

	struct mutex mad_lock;		/* protects trap_agents and snooped */
	struct ib_mad_agent *trap_agents[2];
	struct ib_port_info snooped;
	bool mad_closing;
	u32 was_reset;
	struct delayed_work tables_work;

	atomic64_t sl2vl;
	struct work_struct sl2vl_work;
	struct hermon_ib_roce roce;
};

static inline struct hermon_ib_port *hermon_ib_port(struct hermon_ib_dev *idev, u32 number)
{
	return &idev->ports[number - 1];
}

int hermon_ib_ports_init(struct hermon_ib_dev *idev);
int hermon_ib_ports_replay(struct hermon_ib_dev *idev);
void hermon_ib_ports_cleanup(struct hermon_ib_dev *idev);
int hermon_ib_get_port_immutable(struct ib_device *ibdev, u32 number,
				 struct ib_port_immutable *immutable);
enum rdma_link_layer hermon_ib_get_link_layer(struct ib_device *ibdev, u32 number);
int hermon_ib_query_port(struct ib_device *ibdev, u32 number, struct ib_port_attr *attr);
int hermon_ib_modify_port(struct ib_device *ibdev, u32 number, int mask,
			  struct ib_port_modify *attr);
int hermon_ib_query_gid(struct ib_device *ibdev, u32 number, int index, union ib_gid *gid);
int hermon_ib_query_pkey(struct ib_device *ibdev, u32 number, u16 index, u16 *pkey);

/* For an ib_client, which is offered every driver's devices. Our driver_id is also mlx4's. */
static inline bool hermon_ib_is_our_device(const struct ib_device *ibdev)
{
	return ibdev->ops.query_port == hermon_ib_query_port;
}

#endif
