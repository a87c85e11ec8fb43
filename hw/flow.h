/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rules of managed steering. The mailbox of FLOW_ATTACH has a header and then layers, the
 * outermost first. Its input modifier is their length in dwords, and its immediate result a handle
 * for FLOW_DETACH. A field is compared in the bits that its mask has.
 */
#ifndef HERMON_HW_FLOW_H
#define HERMON_HW_FLOW_H

#include "eth.h"

enum hermon_rule_type {
	HERMON_RULE_MATCH		= 0,	/* takes the frames that its layers describe */
	HERMON_RULE_ALL_DEFAULT		= 1,	/* takes those that no such rule has taken */
	HERMON_RULE_MCAST_DEFAULT	= 3,	/* likewise, but only multicast */
	HERMON_RULE_COPY_RECEIVED	= 4,	/* these four get copies, and take nothing away */
	HERMON_RULE_COPY_SENT		= 5,
	HERMON_RULE_COPY_UNICAST	= 6,
	HERMON_RULE_COPY_MCAST		= 7,
};

/* Of the rules that match, those with the lowest number get the frame. Each user has a range. */
#define HERMON_PRIORITY_VERBS		0x1000
#define HERMON_PRIORITY_ETHTOOL		0x2000
#define HERMON_PRIORITY_ADDRESSES	0x5000
#define HERMON_PRIORITY_RANGE		0x1000

struct hermon_rule_header {
	__be16	priority;
	__u8	type;
	__u8	flags;
#define HERMON_RULE_LOOPBACK		BIT(3)	/* the QP gets its own multicast too */
	__u8	rsvd04[3];
	__u8	port;
	__be32	qpn;			/* a QP in RESET drops the frames */
	__u8	rsvd0c[4];
};

enum hermon_layer_id {
	HERMON_LAYER_ETH	= 0xe001,
	HERMON_LAYER_IPV4	= 0xe002,
	HERMON_LAYER_TCP	= 0xe004,
	HERMON_LAYER_IB		= 0xe005,
	HERMON_LAYER_UDP	= 0xe006,
	HERMON_LAYER_VXLAN	= 0xe008,
};

struct hermon_layer {
	__u8	dwords;
	__u8	rsvd01;
	__be16	id;
};

struct hermon_eth_layer {
	struct hermon_layer head;
	__u8	rsvd04[6];
	__u8	dmac[HERMON_MAC_SIZE];
	__u8	rsvd10[2];
	__u8	dmac_mask[HERMON_MAC_SIZE];
	__u8	rsvd18[2];
	__u8	smac[HERMON_MAC_SIZE];
	__u8	rsvd20[2];
	__u8	smac_mask[HERMON_MAC_SIZE];	/* not used by mlx4 */
	__u8	rsvd28;
	__u8	has_type;
	__be16	type;
	__be16	tag_mask;
	__be16	tag;
};

struct hermon_ipv4_layer {
	struct hermon_layer head;
	__u8	rsvd04[4];
	__be32	dst, dst_mask;
	__be32	src, src_mask;
};

/* For TCP and for UDP. */
struct hermon_l4_layer {
	struct hermon_layer head;
	__u8	rsvd04[6];
	__be16	dst;
	__u8	rsvd0c[2];
	__be16	dst_mask;
	__u8	rsvd10[2];
	__be16	src;
	__u8	rsvd14[2];
	__be16	src_mask;
};

/* For a multicast group of InfiniBand or RoCE. */
struct hermon_ib_layer {
	struct hermon_layer head;
	__u8	rsvd04[4];
	__be32	qpn, qpn_mask;
	__u8	dgid[16], dgid_mask[16];
};

#define HERMON_VXLAN_LAYER_SIZE		16

static_assert(sizeof(struct hermon_rule_header) == 16);
static_assert(sizeof(struct hermon_eth_layer) == 48 && sizeof(struct hermon_ib_layer) == 48);
static_assert(sizeof(struct hermon_ipv4_layer) == 24 && sizeof(struct hermon_l4_layer) == 24);

#endif
