/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What rings hold: WQEs, CQEs and EQEs. The owner bit flips on each pass through a ring:
 * entry n of a send queue, CQ or EQ is valid when that bit equals (n / ring size) % 2.
 */
#ifndef HERMON_HW_RING_H
#define HERMON_HW_RING_H

#include "types.h"

#define HERMON_SEG_SHIFT		4
#define HERMON_SEG_SIZE			16U

/*
 * The HCA prefetches the send queue in WQE basic blocks (WQEBBs), up to 2 KiB ahead of
 * the WQE that it is executing. It fetches a WQEBB again later if its first dword is
 * the stamp, and otherwise uses what it has prefetched. So software must stamp free
 * WQEBBs before they enter that window.
 */
#define HERMON_WQEBB_SHIFT		6
#define HERMON_WQEBB_SIZE		64U
#define HERMON_SQ_PREFETCH		2048
#define HERMON_SQ_STAMP			0xffffffff

/*
 * In an Ethernet send queue with a stride of one WQEBB, a WQE takes as many WQEBBs as it needs,
 * and may wrap around the ring's end. Indexes and the owner bit then count WQEBBs. Any WQEBB
 * may come to start a WQE, so its stamp is this, with the owner bit of the pass that is over.
 */
#define HERMON_ETH_STAMP		0x7fffffff

#define HERMON_MAX_READ_WQE		512
#define HERMON_MAX_FAST_REG_PAGES	511

enum hermon_send_op {
	HERMON_OP_NOP			= 0x00,
	HERMON_OP_SEND_INV		= 0x01,
	HERMON_OP_RDMA_WRITE		= 0x08,
	HERMON_OP_RDMA_WRITE_IMM	= 0x09,
	HERMON_OP_SEND			= 0x0a,
	HERMON_OP_SEND_IMM		= 0x0b,
	HERMON_OP_LSO			= 0x0e,
	HERMON_OP_RDMA_READ		= 0x10,
	HERMON_OP_CMP_SWAP		= 0x11,
	HERMON_OP_FETCH_ADD		= 0x12,
	HERMON_OP_MASKED_CMP_SWAP	= 0x14,
	HERMON_OP_MASKED_FETCH_ADD	= 0x15,
	HERMON_OP_BIND			= 0x18,
	HERMON_OP_FAST_REG		= 0x19,
	HERMON_OP_LOCAL_INV		= 0x1b,
};

struct hermon_ctrl_seg {
	__be32	owner_op;
#define HERMON_WQE_OWNER		BIT(31)
#define HERMON_WQE_BF_INDEX		GENMASK(23, 8)
#define HERMON_WQE_BIG_LSO_HEADER	BIT(6)
#define HERMON_WQE_OP			GENMASK(4, 0)
	__be32	size;
#define HERMON_WQE_BF_QPN		GENMASK(31, 8)
#define HERMON_WQE_TAG			GENMASK(31, 16)	/* these four are for Ethernet */
#define HERMON_WQE_PRIORITY		GENMASK(31, 29)	/* of the tag; QP1 gives only this */
#define HERMON_WQE_INSERT_STAG		BIT(15)
#define HERMON_WQE_INSERT_CTAG		BIT(14)
#define HERMON_WQE_FENCE		BIT(6)
#define HERMON_WQE_SEGS			GENMASK(5, 0)
	__be32	flags;
#define HERMON_WQE_XRC_SRQN		GENMASK(31, 8)
#define HERMON_WQE_MAC_HIGH		GENMASK(31, 16)	/* with imm: a MAC, for loopback */
#define HERMON_WQE_MLX_VL15		BIT(17)
#define HERMON_WQE_MLX_KEEP_SLID	BIT(16)
#define HERMON_WQE_MLX_SL		GENMASK(11, 8)
#define HERMON_WQE_STRONG_ORDER		BIT(7)
#define HERMON_WQE_L4_CSUM		BIT(5)
#define HERMON_WQE_IP_CSUM		BIT(4)
#define HERMON_WQE_SIGNAL		GENMASK(3, 2)
#define HERMON_WQE_SOLICITED		BIT(1)
#define HERMON_WQE_NO_ICRC		BIT(1)		/* its meaning on an Ethernet QP */
#define HERMON_WQE_FORCE_LOOPBACK	BIT(0)
	__be32	imm;			/* or the key to invalidate */
#define HERMON_WQE_MLX_DLID		GENMASK(31, 16)
};

struct hermon_data_seg {
	__be32	len;			/* in a send WQE, zero means 2 GiB */
	__be32	lkey;
	__be64	addr;
};

/* In len, marks an inline segment: the data follows len, and must not cross a WQEBB. */
#define HERMON_SEG_INLINE		BIT(31)

/* A data segment with this L_Key ends the scatter list of a receive WQE. */
#define HERMON_INVALID_LKEY		0x100

struct hermon_raddr_seg {
	__be64	addr;
	__be32	rkey;
	__be32	rsvd;
};

struct hermon_atomic_seg {
	__be64	swap_add;
	__be64	compare;		/* masked fetch-and-add: where carries stop */
};

/* Masked compare-and-swap has this after its atomic segment. */
struct hermon_mask_seg {
	__be64	swap_mask;
	__be64	compare_mask;
};

struct hermon_av {
	__be32	port_pd;
#define HERMON_AV_HAS_VLAN		BIT(29)
#define HERMON_AV_PORT			GENMASK(25, 24)
	__u8	rsvd04;
	__u8	grh_path_bits;
	__be16	dlid;
	__u8	rsvd08;
	__u8	sgid_index;
	__u8	static_rate;
	__u8	hop_limit;
	__be32	flow;
	__u8	dgid[16];
};

/* What a RoCE datagram needs beyond its address vector. All zeroes on InfiniBand. */
struct hermon_ud_l2 {
	__be16	tag;
	__u8	dmac[6];
};

struct hermon_ud_seg {
	struct hermon_av av;
	__be32	qpn;
	__be32	qkey;
#define HERMON_QKEY_USE_OWN		BIT(31)
	struct hermon_ud_l2 l2;
};

static_assert(sizeof(struct hermon_ud_seg) == 48);

struct hermon_lso_seg {
	__be32	mss_len;
#define HERMON_LSO_MSS			GENMASK(31, 16)
#define HERMON_LSO_HEADER_LEN		GENMASK(15, 0)
	__u8	header[];
};

/* Fast-register and bind segments carry an MPT's access flags, shifted left by this. */
#define HERMON_WQE_ACCESS_SHIFT		17

struct hermon_fast_reg_seg {
	__be32	rights;
	__be32	key;
	__be64	page_list;		/* 64-byte aligned, inside one page */
	__be64	start;
	__be64	length;
	__be32	offset;
	__be32	page_shift;
	__be32	rsvd28[2];
};

static_assert(sizeof(struct hermon_fast_reg_seg) == 48);

struct hermon_inv_seg {
	__be32	rsvd00[2];
	__be32	key;
	__be32	rsvd0c[5];
};

struct hermon_bind_seg {
	__be32	rights;
	__be32	flags;
#define HERMON_BIND_TYPE2		BIT(31)
#define HERMON_BIND_ZERO_BASED		BIT(30)
	__be32	key;
	__be32	parent_key;
	__be64	start;
	__be64	length;
};

/* The first segment of an SRQ WQE. The HCA follows this linked list, starting at WQE 0. */
struct hermon_srq_next_seg {
	__be16	rsvd00;
	__be16	next;
	__be32	rsvd04[3];
};

/* In the last byte of a CQE or EQE. With a 64-byte stride, the entry is the second 32 bytes. */
#define HERMON_ENTRY_OWNER		BIT(7)
#define HERMON_ENTRY_SIZE		32
/* Firmware fills a new ring with this byte. It has the owner bit set, and is no event type. */
#define HERMON_ENTRY_FILL		0xcc

enum hermon_recv_op {
	HERMON_RECV_WRITE_IMM		= 0x00,
	HERMON_RECV_SEND		= 0x01,
	HERMON_RECV_SEND_IMM		= 0x02,
	HERMON_RECV_SEND_INV		= 0x03,
};

#define HERMON_CQE_OP_RESIZE		0x16
#define HERMON_CQE_OP_ERROR		0x1e

enum hermon_syndrome {
	HERMON_SYN_NONE			= 0x00,
	HERMON_SYN_LOCAL_LENGTH		= 0x01,
	HERMON_SYN_LOCAL_QP_OP		= 0x02,
	HERMON_SYN_LOCAL_PROT		= 0x04,
	HERMON_SYN_FLUSHED		= 0x05,
	HERMON_SYN_BIND			= 0x06,
	HERMON_SYN_BAD_RESPONSE		= 0x10,
	HERMON_SYN_LOCAL_ACCESS		= 0x11,
	HERMON_SYN_REMOTE_INVALID	= 0x12,
	HERMON_SYN_REMOTE_ACCESS	= 0x13,
	HERMON_SYN_REMOTE_OP		= 0x14,
	HERMON_SYN_RETRY_EXCEEDED	= 0x15,
	HERMON_SYN_RNR_EXCEEDED		= 0x16,
	HERMON_SYN_REMOTE_ABORT		= 0x22,
};

/* A RoCE datagram has its source MAC here, over the SLID and ip_status. */
#define HERMON_CQE_SMAC_OFFSET		0x0e

struct hermon_cqe {
	__be32	qpn;
#define HERMON_CQE_STAG			BIT(30)
#define HERMON_CQE_CTAG			BIT(29)
	__be32	imm;			/* or the invalidated key, P_Key index or RSS hash */
	__be32	source;			/* low bits: the source QP, or an XRC SRQ */
#define HERMON_CQE_GRH			BIT(31)
#define HERMON_CQE_PATH_BITS		GENMASK(30, 24)
	__be32	sl_slid;		/* with timestamps: bits 47:16 of the clock */
#define HERMON_CQE_SL			GENMASK(31, 28)
#define HERMON_CQE_TAG			GENMASK(31, 16)
#define HERMON_CQE_SLID			GENMASK(15, 0)
	__be32	ip_status;
#define HERMON_CQE_IP_OK		BIT(28)
#define HERMON_CQE_UDP			BIT(27)
#define HERMON_CQE_TCP			BIT(26)
#define HERMON_CQE_IPV6			BIT(24)
#define HERMON_CQE_IPV4			BIT(22)
#define HERMON_CQE_BAD_FCS		BIT(4)
#define HERMON_CQE_L4_OK		BIT(2)
	__be32	len;
	__be16	wqe_index;
	union {
		__be16	checksum;
		struct {
			__u8	vendor_error;
			__u8	syndrome;
		};
	};
	__u8	rsvd1c;
	__u8	clock_lo[2];
	__u8	owner_op;
#define HERMON_CQE_SEND			BIT(6)
#define HERMON_CQE_OP			GENMASK(4, 0)
};

static_assert(sizeof(struct hermon_cqe) == HERMON_ENTRY_SIZE);

#define HERMON_EVENTS(X)		\
	X(COMPLETION,		0x00)	\
	X(MIGRATED,		0x01)	\
	X(ESTABLISHED,		0x02)	\
	X(SQ_DRAINED,		0x03)	\
	X(CQ_ERROR,		0x04)	\
	X(QP_FATAL,		0x05)	\
	X(MIGRATION_FAILED,	0x07)	\
	X(PORT,			0x09)	\
	X(COMMAND,		0x0a)	\
	X(ECC,			0x0e)	\
	X(QP_INVALID_REQUEST,	0x10)	\
	X(QP_ACCESS,		0x11)	\
	X(SRQ_FATAL,		0x12)	\
	X(LAST_WQE,		0x13)	\
	X(SRQ_LIMIT,		0x14)	\
	X(OP_REQUIRED,		0x1a)	\
	X(WARNING,		0x1b)	\
	X(PORT_MGMT,		0x1d)	\
	X(CABLE,		0x3e)

#define HERMON_DEFINE_EVENT(name, value)	HERMON_EV_##name = (value),
#define HERMON_EVENT_TYPES		64

enum hermon_event { HERMON_EVENTS(HERMON_DEFINE_EVENT) };

/* Subtypes of HERMON_EV_PORT */
#define HERMON_PORT_EV_DOWN		1
#define HERMON_PORT_EV_ACTIVE		4

/* Subtype of HERMON_EV_WARNING */
#define HERMON_WARNING_TEMPERATURE	0

/* Subtypes of HERMON_EV_CABLE */
#define HERMON_CABLE_EV_BAD		1
#define HERMON_CABLE_EV_UNSUPPORTED	2

/* Subtypes of HERMON_EV_PORT_MGMT: the SMP attribute that was set */
#define HERMON_MGMT_EV_GUIDS		0x14
#define HERMON_MGMT_EV_PORT_INFO	0x15
#define HERMON_MGMT_EV_PKEYS		0x16
#define HERMON_MGMT_EV_SL2VL		0x17

#define HERMON_CHANGED_SM_LID		BIT(0)
#define HERMON_CHANGED_PREFIX		BIT(1)
#define HERMON_CHANGED_LID		BIT(2)
#define HERMON_CHANGED_REREGISTER	BIT(3)
#define HERMON_CHANGED_SM_SL		BIT(4)

struct hermon_eqe {
	__u8	rsvd00;
	__u8	type;
	__u8	rsvd02;
	__u8	subtype;
	union {
		struct {
			__be32	number;		/* of the CQ, QP or SRQ */
			__u8	rsvd08[7];
			__u8	syndrome;
#define HERMON_CQ_ERR_OVERRUN		1
#define HERMON_CQ_ERR_ACCESS		2
		} queue;
		struct {
			__be16	opcode;		/* not used by mlx4 */
			__be16	token;
			__be32	in_mod;		/* not used by mlx4 */
			__u8	rsvd0c[3];
			__u8	status;
			__be32	out_hi;
			__be32	out_lo;
		} cmd;
		struct {
			__u8	rsvd04[8];
			__u8	number;		/* high nibble */
		} port;
		struct {
			__be16	celsius;
			__be16	threshold;
		} temperature;
		struct {
			__u8	rsvd04[3];
			__u8	port;
		} cable;
		struct {
			__u8	rsvd04[3];
			__u8	port;
			union {
				struct {
					__be16	sm_lid;
					__be16	lid;
					__be32	changed;
					__u8	rsvd10[3];
					__u8	sm_sl;
					__u8	prefix[8];
				};
				struct {
					__be32	block;
					__be32	entries;
				};
				__u8	sl2vl[8];
			};
		} mgmt;
	};
	__u8	rsvd1c[3];
	__u8	owner;
};

static_assert(sizeof(struct hermon_eqe) == HERMON_ENTRY_SIZE);

#endif
