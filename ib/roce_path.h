/* SPDX-License-Identifier: GPL-2.0-only */
/* The source addresses of a QP on a RoCE port, and what they put in its context. */
#ifndef HERMON_IB_ROCE_PATH_H
#define HERMON_IB_ROCE_PATH_H

#include "ib/verbs_port.h"

/**
 * struct hermon_ib_roce_path - the entries of a port's tables that a QP uses
 * @port: the port; NULL until the QP has a path, and then the other members are zero
 * @gid: the source GID of a connected QP; ib_core holds the reference
 * @mac_index: in the MAC table
 * @vlan_index: in the VLAN table, or 0 for untagged packets
 * @version: an enum hermon_roce_version
 * @names_any_gid: it is a process's UD QP, whose WQEs name GIDs without the kernel's knowledge
 */
struct hermon_ib_roce_path {
	struct hermon_ib_port *port;
	const struct ib_gid_attr *gid;
	u8 mac_index, vlan_index;
	u8 version;
	bool names_any_gid;
};

static inline u8 hermon_ib_gid_version(const struct ib_gid_attr *gid)
{
	return gid->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP ? HERMON_ROCE_V2 : HERMON_ROCE_V1;
}

int hermon_ib_roce_get_path(struct hermon_ib_roce_path *path, struct hermon_ib_port *port,
			    const struct rdma_ah_attr *attr);
void hermon_ib_roce_get_datagram_path(struct hermon_ib_roce_path *path,
				      struct hermon_ib_port *port, bool user);
void hermon_ib_roce_put_path(struct hermon_ib_roce_path *path);
void hermon_ib_roce_encode_path(const struct hermon_ib_roce_path *path,
				const struct rdma_ah_attr *attr, struct hermon_path *out);
void hermon_ib_roce_make_room(struct hermon_ib_port *port);
void hermon_ib_roce_retire_gid(struct hermon_ib_port *port, const struct ib_gid_attr *gid);

#endif
