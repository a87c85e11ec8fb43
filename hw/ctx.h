/* SPDX-License-Identifier: GPL-2.0-only */
/* The contexts that commands hand to the card, and the entries of ICM tables. */
#ifndef HERMON_HW_CTX_H
#define HERMON_HW_CTX_H

#include "types.h"

/* An MTT entry is a page's bus address with this bit set. */
#define HERMON_MTT_PRESENT		BIT_ULL(0)

/* Locates a queue's buffer through the MTT table. The same in EQ, CQ, SRQ and QP contexts. */
struct hermon_buf_addr {
	__u8	log_pages;		/* log2 of the page size, less 12 */
	__u8	rsvd[2];
	__u8	mtt_hi;			/* byte offset into the MTT table */
	__be32	mtt_lo;
};

/* Where in its first page a ring of EQEs or CQEs begins, in bytes. Not used by mlx4. */
#define HERMON_PAGE_OFFSET		GENMASK(11, 5)

struct hermon_eqc {
	__be32	flags;
#define HERMON_EQC_OVERRUN_IGNORE	BIT(17)	/* when full, overwrite the oldest entry */
#define HERMON_EQC_STATE		GENMASK(11, 8)
#define HERMON_EQ_ARMED			9
#define HERMON_EQ_FIRED			10
	__u8	rsvd04[4];
	__be32	page_offset;
	__u8	log_entries;
	__u8	rsvd0d[0xa];
	__u8	vector;
	struct hermon_buf_addr ring;
	__u8	rsvd20[8];
	__be32	consumer_counter;	/* 24 bits; QUERY_EQ only */
	__be32	producer_counter;	/* likewise */
	__u8	rsvd30[0x10];
};

static_assert(sizeof(struct hermon_eqc) == 0x40);

struct hermon_cqc {
	__be32	flags;
#define HERMON_CQC_STATUS		GENMASK(31, 28)	/* QUERY_CQ only */
#define HERMON_CQ_OVERFLOW		9
#define HERMON_CQ_WRITE_FAILURE		10
#define HERMON_CQC_TIMESTAMPS		BIT(19)
#define HERMON_CQC_STATE		GENMASK(11, 8)	/* not used by mlx4 */
#define HERMON_CQ_FIRED			10
	__u8	rsvd04[4];
	__be32	page_offset;
	__be32	size_uar;
#define HERMON_CQC_LOG_ENTRIES		GENMASK(28, 24)
	__be16	period_us;
	__be16	max_count;
	__u8	rsvd14[3];
	__u8	eqn;
	struct hermon_buf_addr ring;
	__u8	rsvd20[0x18];
	__be64	db_addr;
};

static_assert(sizeof(struct hermon_cqc) == 0x40);

/* A CQ's doorbell record, in host memory. That of an RQ or SRQ is one dword, its WQE counter. */
struct hermon_cq_db {
	__be32	set_ci;			/* the consumer index, 24 bits */
	__be32	arm;			/* see HERMON_CQ_ARM_CMD */
};

struct hermon_srqc {
	__be32	size_srqn;
#define HERMON_SRQC_LOG_WQES		GENMASK(27, 24)
	__u8	log_stride;		/* in units of 16 bytes */
	__u8	rsvd05;
	__be16	xrcd;
	__be32	cqn;
#define HERMON_SRQC_PAGE_OFFSET		GENMASK(29, 24)	/* in WQEBBs; not used by mlx4 */
	__u8	rsvd0c[4];
	struct hermon_buf_addr ring;
	__be32	pd;
	__be16	limit;
	__u8	rsvd1e[0xa];
	__be64	db_addr;
};

static_assert(sizeof(struct hermon_srqc) == 0x30);

enum hermon_qp_state {
	HERMON_QP_RST,
	HERMON_QP_INIT,
	HERMON_QP_RTR,
	HERMON_QP_RTS,
	HERMON_QP_SQE,
	HERMON_QP_SQD,
	HERMON_QP_ERR,
	HERMON_QP_DRAINING,
};

enum hermon_service {
	HERMON_ST_RC	= 0,
	HERMON_ST_UC	= 1,
	HERMON_ST_UD	= 3,
	HERMON_ST_XRC	= 6,
	HERMON_ST_MLX	= 7,	/* QP0, QP1 and Ethernet: software writes the headers */
};

enum hermon_mig_state {
	HERMON_MIG_ARMED	= 0,
	HERMON_MIG_REARM	= 1,
	HERMON_MIG_MIGRATED	= 3,
};

/* Port p has QP0 at base + p - 1 and QP1 at base + p + 1. */
#define HERMON_SPECIAL_QPS		8

/* Static rates are the IB code plus this, or zero for the port's own. */
#define HERMON_RATE_OFFSET		5

/* The bits of grh_path_bits, in a QP's path, an address vector and MAD_IFC's input. */
#define HERMON_HAS_GRH			BIT(7)
#define HERMON_PATH_BITS		GENMASK(6, 0)
#define HERMON_PATH_SMAC_INDEX		GENMASK(6, 0)	/* in their place, in a RoCE path */

/* The "flow" word of a path or an address vector. Only an address vector has its SL here. */
#define HERMON_FLOW_SL			GENMASK(31, 28)
#define HERMON_FLOW_PRIORITY		GENMASK(31, 29)	/* in its place, for RoCE */
#define HERMON_FLOW_TCLASS		GENMASK(27, 20)
#define HERMON_FLOW_LABEL		GENMASK(19, 0)

#define HERMON_PKEY_INDEX		GENMASK(6, 0)

struct hermon_path {
	__u8	flags;
#define HERMON_PATH_CHECK_MCAST_SOURCE	BIT(1)
#define HERMON_PATH_HAS_VLAN		BIT(6)
	__u8	control;
#define HERMON_PATH_SOURCE_BY_COUNTER	BIT(7)
	__u8	rsvd02;
	__u8	pkey_index;
	__u8	counter;
	__u8	grh_path_bits;
	__be16	dlid;
	__u8	timeout;
#define HERMON_PATH_TIMEOUT		GENMASK(7, 3)
#define HERMON_PATH_LINK_TYPE		GENMASK(2, 0)
#define HERMON_PATH_LINK_ETHERNET	1
	__u8	sgid_index;
	__u8	static_rate;
	__u8	hop_limit;
	__be32	flow;
	__u8	dgid[16];
	__u8	sched_queue;
#define HERMON_SCHED_PORT2		BIT(6)
#define HERMON_SCHED_SL			GENMASK(5, 2)
#define HERMON_SCHED_PRIORITY		GENMASK(5, 3)	/* in its place, for RoCE */
#define HERMON_SCHED_DATA		0x83
#define HERMON_SCHED_QP0		0x3f
	__u8	vlan_index;		/* this and the rest are for RoCE */
	__u8	force;
#define HERMON_PATH_OWN_SMAC		BIT(7)	/* QP1: software writes the source MAC */
#define HERMON_PATH_FORCE_PRIORITY	BIT(6)
#define HERMON_PATH_FORCE_VLAN		BIT(3)
	__u8	rsvd23[3];
	__u8	dmac[6];
};

static_assert(sizeof(struct hermon_path) == 0x2c);

struct hermon_qpc {
	__be32	flags;
#define HERMON_QPC_STATE		GENMASK(31, 28)
#define HERMON_QPC_SERVICE		GENMASK(23, 16)
#define HERMON_QPC_RSS			BIT(13)
#define HERMON_QPC_MIG_STATE		GENMASK(12, 11)
	__be32	pd;
	__u8	mtu_msg;
#define HERMON_QPC_MTU			GENMASK(7, 5)
#define HERMON_QPC_LOG_MSG		GENMASK(4, 0)
#define HERMON_QPC_MTU_ETHERNET		7	/* the port limits the frames instead */
	__u8	rq_size_stride;
	__u8	sq_size_stride;
#define HERMON_QPC_NO_PREFETCH		BIT(7)
#define HERMON_QPC_LOG_WQES		GENMASK(6, 3)
#define HERMON_QPC_LOG_STRIDE		GENMASK(2, 0)	/* in units of 16 bytes */
	__u8	rlkey;
#define HERMON_QPC_ROCE_VERSION		GENMASK(7, 6)
#define HERMON_QPC_RESERVED_LKEY	BIT(4)
	__be32	uar;
	__be32	qpn;
	__be32	remote_qpn;
	struct hermon_path path;	/* 0x18 */
	struct hermon_path alt_path;
	__be32	requester;		/* 0x70; mlx4's params1 */
#define HERMON_QPC_LOG_ACK_FREQ		GENMASK(31, 28)
#define HERMON_QPC_LOG_RD		GENMASK(23, 21)	/* sra_max; in responder, rra_max */
#define HERMON_QPC_RETRIES		GENMASK(18, 16)
#define HERMON_QPC_RNR_RETRIES		GENMASK(15, 13)
#define HERMON_QPC_FAST_REG		BIT(11)
	__u8	rsvd74[4];
	__be32	send_psn;
	__be32	send_cqn;
	__be16	udp_source_port;	/* RoCE v2 */
	__u8	rsvd82[0xe];
	__be32	responder;		/* 0x90; mlx4's params2 */
#define HERMON_QPC_REMOTE_READ		BIT(15)
#define HERMON_QPC_REMOTE_WRITE		BIT(14)
#define HERMON_QPC_REMOTE_ATOMIC	BIT(13)
#define HERMON_QPC_PAGE_OFFSET		GENMASK(11, 6)	/* in WQEBBs; not used by mlx4 */
#define HERMON_QPC_NO_CREDITS		BIT(4)
	__be32	rnr_psn;
#define HERMON_QPC_RNR_TIMER		GENMASK(28, 24)
	__be32	xrcd;
	__be32	recv_cqn;
	__be64	db_addr;		/* 0xa0 */
	__be32	qkey;
	__be32	srqn;
#define HERMON_QPC_HAS_SRQ		BIT(24)
	__u8	rsvdb0[0x10];
	__be32	offloads;		/* 0xc0; mlx4's param3 */
#define HERMON_QPC_KEEP_TAGS		BIT(30)
#define HERMON_QPC_KEEP_FCS		BIT(29)
	__u8	rsvdc4[4];
	struct hermon_buf_addr ring;
	__u8	rsvdd0[0x28];
};

static_assert(sizeof(struct hermon_qpc) == 0xf8);

/* Bits of opt_param_mask: the optional fields of the context that a transition is to apply. */
#define HERMON_OPT_ALT_PATH		BIT(0)
#define HERMON_OPT_REMOTE_READ		BIT(1)
#define HERMON_OPT_REMOTE_ATOMIC	BIT(2)
#define HERMON_OPT_REMOTE_WRITE		BIT(3)
#define HERMON_OPT_PKEY_INDEX		BIT(4)
#define HERMON_OPT_QKEY			BIT(5)
#define HERMON_OPT_RNR_TIMER		BIT(6)
#define HERMON_OPT_PATH			BIT(7)
#define HERMON_OPT_SRA_MAX		BIT(8)
#define HERMON_OPT_RRA_MAX		BIT(9)
#define HERMON_OPT_MIG_STATE		BIT(10)
#define HERMON_OPT_RETRIES		BIT(12)
#define HERMON_OPT_RNR_RETRIES		BIT(13)
#define HERMON_OPT_TIMEOUT		BIT(14)
#define HERMON_OPT_SCHED		BIT(16)
#define HERMON_OPT_COUNTER		BIT(20)

/* The mailbox of every QP transition, and of QUERY_QP. */
struct hermon_qp_mailbox {
	__be32	opt_param_mask;
	__u8	rsvd04[4];
	struct hermon_qpc qpc;
};

/*
 * An entry of the memory protection table (dMPT): a memory region or window. Its key
 * field is the key that WQEs and packets carry, rotated right by 8 bits, so that the
 * table index is in the low bits.
 */
struct hermon_mpt {
	__be32	flags;
#define HERMON_MPT_STATUS		GENMASK(31, 28)
#define HERMON_MPT_HW_OWNS		0x0
#define HERMON_MPT_FREE			0x3
#define HERMON_MPT_SW_OWNS		0xf
#define HERMON_MPT_MIO			BIT(17)
#define HERMON_MPT_BIND			BIT(15)
#define HERMON_MPT_ATOMIC		BIT(14)
#define HERMON_MPT_REMOTE_WRITE		BIT(13)
#define HERMON_MPT_REMOTE_READ		BIT(12)
#define HERMON_MPT_LOCAL_WRITE		BIT(11)
#define HERMON_MPT_LOCAL_READ		BIT(10)
#define HERMON_MPT_PHYSICAL		BIT(9)
#define HERMON_MPT_REGION		BIT(8)
	__be32	qpn;
#define HERMON_MPT_QPN			GENMASK(31, 8)	/* not used by mlx4 */
#define HERMON_MPT_TYPE2		BIT(7)
	__be32	key;
	__be32	pd;
#define HERMON_MPT_REMOTE_OK		BIT(28)
#define HERMON_MPT_FAST_REG		BIT(27)
#define HERMON_MPT_INVALIDATE		GENMASK(25, 24)
	__be64	start;
	__be64	length;
	__be32	parent_key;		/* not used by mlx4 */
	__be32	windows;		/* not used by mlx4 */
	__be32	flags2;
#define HERMON_MPT_LEN64		BIT(22)		/* bit 64 of length; not used by mlx4 */
	__be32	mtt_hi;			/* with mtt_lo: byte offset into the MTT table */
	__be32	mtt_lo;
	__be32	max_mtts;
	__be32	page_shift;
	__be32	rsvd3c;
};

static_assert(sizeof(struct hermon_mpt) == 0x40);

/*
 * An entry of the multicast group table (MGM). INIT_HCA sets its size, and so how many
 * QPs it holds. An entry with no members is unused.
 */
struct hermon_mgm {
	__be32	next;
#define HERMON_MGM_NEXT			GENMASK(31, 6)
	__be32	members;		/* 24 bits */
#define HERMON_MGM_PROTOCOL		GENMASK(31, 30)
#define HERMON_MGM_INFINIBAND		0
#define HERMON_MGM_ETHERNET		1
	__u8	rsvd08[8];
	__u8	gid[16];
	__be32	qpn[];
#define HERMON_MGM_NO_LOOPBACK		BIT(30)
};

static_assert(sizeof(struct hermon_mgm) == 0x20);

#endif
