/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables from which an Ethernet port takes the source of a RoCE packet. */
#ifndef HERMON_HW_ROCE_H
#define HERMON_HW_ROCE_H

#include "eth.h"

/* In a QP context and in an entry of HERMON_ETH_ROCE_ADDRS. */
enum hermon_roce_version { HERMON_ROCE_V1 = 0, HERMON_ROCE_V2 = 2 };

/*
 * An entry of HERMON_ETH_ROCE_ADDRS, which firmware with RoCE v2 has in place of
 * HERMON_ETH_GID_TABLE. An entry of that older table is the GID alone. A GID of zeroes is unused.
 */
struct hermon_roce_addr {
	__u8	gid[16];
	__u8	rsvd10[0xa];
	__u8	is_ipv6;		/* version 2 only */
	__u8	version;
	__u8	rsvd1c[4];
};

static_assert(sizeof(struct hermon_roce_addr) == 32);

/* A connected QP names its VLAN by an index into this table. */
struct hermon_vlan_table {
	__be32	vlans[HERMON_ETH_TABLE_SIZE];
#define HERMON_VLAN_VALID		BIT(31)
};

/* The entries below this one stand for untagged frames and for unknown VLANs. */
#define HERMON_FIRST_VLAN_INDEX		2

/* The UDP source ports of RoCE v2 have these bits set. */
#define HERMON_ROCE_SOURCE_PORTS	0xc000

#endif
