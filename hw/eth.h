/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands of an Ethernet port: its settings, tables, filters, counters and cable. */
#ifndef HERMON_HW_ETH_H
#define HERMON_HW_ETH_H

#include "ctx.h"

#define HERMON_MAC_SIZE			6

/* The immediate result of SENSE_PORT. The values are those of HERMON_PORT_CAN_*. */
enum hermon_sensed { HERMON_SENSED_NOTHING, HERMON_SENSED_IB, HERMON_SENSED_ETH };

/*
 * No command sets a port's type. Drivers give SET_PORT with the opcode modifier of the type
 * that they want, and then INIT_PORT.
 */
#define HERMON_SET_PORT_IB		0
#define HERMON_SET_PORT_ETH		1
#define HERMON_SET_PORT_BEACON		4	/* the mailbox is one dword: how long to blink */

#define HERMON_BEACON_FOREVER		0xffff

/* The input modifier of SET_PORT for Ethernet: the port, and what the mailbox holds. */
#define HERMON_ETH_PORT			GENMASK(7, 0)
#define HERMON_ETH_SETTING		GENMASK(15, 8)

enum hermon_eth_setting {
	HERMON_ETH_GENERAL	= 0x00,
	HERMON_ETH_RECEIVE_QP	= 0x01,
	HERMON_ETH_MAC_TABLE	= 0x02,
	HERMON_ETH_VLAN_TABLE	= 0x03,
	HERMON_ETH_GID_TABLE	= 0x05,
	HERMON_ETH_CLASSES	= 0x08,
	HERMON_ETH_SCHEDULER	= 0x09,
	HERMON_ETH_VXLAN	= 0x0b,
	HERMON_ETH_ROCE_ADDRS	= 0x0d,
};

/* What the longest frame has beyond the MTU: a header, two tags and the FCS. */
#define HERMON_ETH_OVERHEAD		26

struct hermon_eth_general {
	__be32	valid;			/* which of the other fields count */
#define HERMON_GENERAL_MAX_FRAME	BIT(0)
#define HERMON_GENERAL_RX_PAUSE		BIT(1)
#define HERMON_GENERAL_TX_PAUSE		BIT(2)
#define HERMON_GENERAL_ROCE_MODE	BIT(4)
#define HERMON_GENERAL_IGNORE_FCS	BIT(9)
#define HERMON_GENERAL_STAG		BIT(12)
#define HERMON_GENERAL_USER_MTU		BIT(13)
#define HERMON_GENERAL_USER_MAC		BIT(14)
	__u8	mode;
#define HERMON_MODE_IGNORE_FCS		BIT(0)
#define HERMON_MODE_ROCE_V1_V2		0x20
	__u8	rsvd05;
	__be16	max_frame;
	__u8	tx_pause;
#define HERMON_PAUSE_ON			BIT(7)
	__u8	tx_pfc;			/* a bit for each priority; excludes tx_pause */
	__u8	rsvd0a[2];
	__u8	rx_pause;
	__u8	rx_pfc;
	__u8	rsvd0e[6];
	__u8	stag;
#define HERMON_STAG_ON			BIT(7)
	__u8	rsvd15[5];
	__be16	user_mtu;		/* these two are only for a management controller to read */
	__u8	rsvd1c[2];
	__u8	user_mac[HERMON_MAC_SIZE];
};

static_assert(sizeof(struct hermon_eth_general) == 0x24);

/* A0 steering: a unicast frame goes to base_qpn plus the index of its MAC in the MAC table. */
struct hermon_eth_receive_qp {
	__be32	base_qpn;
	__u8	rsvd04;
	__u8	mac_bits;		/* how many bits of the QPN each index takes */
	__u8	vlan_bits;
	__u8	priority_bits;
	__u8	rsvd08[3];
	__u8	mac_miss;		/* the index for a MAC that is not in the table */
	__u8	rsvd0c;
	__u8	no_vlan;		/* likewise for an untagged frame, */
	__u8	rsvd0e;
	__u8	vlan_miss;		/* and for a VLAN that is not in the table */
	__u8	rsvd10[4];
	__be32	unicast;		/* the QPN for frames that match no MAC */
#define HERMON_A0_PROMISC		BIT(31)
	__be32	multicast;		/* the QPN for all multicast */
#define HERMON_A0_MCAST_MODE		GENMASK(31, 30)
#define HERMON_A0_MCAST_DIRECT		1
#define HERMON_A0_MCAST_ALL		2
};

static_assert(sizeof(struct hermon_eth_receive_qp) == 0x1c);

#define HERMON_VLAN_MISS_INDEX		1

/* The MAC, VLAN and GID tables each have this many entries, and are always written whole. */
#define HERMON_ETH_TABLE_SIZE		128

struct hermon_mac_table {
	__be64	macs[HERMON_ETH_TABLE_SIZE];
#define HERMON_MAC_VALID		BIT_ULL(63)
};

/*
 * B0 steering finds a frame's QPs in the multicast table, for unicast too. This key takes the
 * place of the MGID there.
 */
struct hermon_b0_key {
	__u8	rsvd00[5];
	__u8	port;
	__u8	rsvd06;
	__u8	kind;
#define HERMON_B0_UNICAST		BIT(1)
	__u8	rsvd08[2];
	__u8	mac[HERMON_MAC_SIZE];
};

static_assert(sizeof(struct hermon_b0_key) == 16);

/*
 * A frame whose key is not in the table goes to its port's default entry. WRITE_MCG with this
 * opcode modifier writes one. The input modifier is the port, and HERMON_B0_UNICAST or 0.
 */
#define HERMON_WRITE_MCG_DEFAULT	1
#define HERMON_DEFAULT_ENTRY_PORT	GENMASK(23, 16)

/* With B0 steering, firmware can have the host edit the multicast table: see GET_OP_REQ. */
#define HERMON_OP_REQ_GET		0
#define HERMON_OP_REQ_DONE		1	/* the input modifier is 0, or an error number */

struct hermon_op_req {
	__u8	rsvd00[0x1a];
	__be16	type;
#define HERMON_OP_REQ_TYPE		GENMASK(11, 0)
#define HERMON_OP_REQ_MCG		0x26
	__u8	rsvd1c[4];
	/* A struct hermon_mgm follows: a group, and the QPs to attach to it. */
#define HERMON_OP_REQ_DETACH		BIT(24)		/* in its members: detach them instead */
};

static_assert(sizeof(struct hermon_op_req) == 0x20);

/* Input of SET_VLAN_FLTR: one big-endian number with a bit for each VLAN that may pass. */
#define HERMON_VLANS			4096

struct hermon_vlan_filter {
	__be32	words[HERMON_VLANS / 32];
};

/* Opcode modifiers of SET_MCAST_FLTR. For the first, the immediate input is a MAC. */
#define HERMON_MCAST_FLTR_ADD		0
#define HERMON_MCAST_FLTR_OFF		1
#define HERMON_MCAST_FLTR_ON		2
#define HERMON_MCAST_FLTR_CLEAR		BIT_ULL(63)	/* with the MAC: empty the filter first */

/* In an RSS QP's context, this lies at HERMON_RSS_OFFSET, in place of most of the two paths. */
#define HERMON_RSS_OFFSET		0x3c
#define HERMON_RSS_KEY_SIZE		40

struct hermon_rss {
	__be32	members;		/* the first of the QPs, which are consecutive */
#define HERMON_RSS_LOG_MEMBERS		GENMASK(27, 24)
	__be32	default_qpn;		/* for frames that are not hashed */
	__u8	rsvd08[2];
	__u8	function;
#define HERMON_RSS_XOR			0
#define HERMON_RSS_TOEPLITZ		1
	__u8	fields;
#define HERMON_RSS_UDP6			BIT(0)
#define HERMON_RSS_UDP4			BIT(1)
#define HERMON_RSS_TCP6			BIT(2)
#define HERMON_RSS_IPV6			BIT(3)
#define HERMON_RSS_TCP4			BIT(4)
#define HERMON_RSS_IPV4			BIT(5)
#define HERMON_RSS_INNER		GENMASK(7, 6)	/* hash a tunnel's inner headers */
	__u8	key[HERMON_RSS_KEY_SIZE];
	__be32	udp_members;		/* the first QP for UDP */
};

static_assert(HERMON_RSS_OFFSET + sizeof(struct hermon_rss) == 0x74);

/* Input of UPDATE_QP, which changes single fields of a QP in any state. */
struct hermon_update_qp {
	__be64	qpc_mask;
	__be64	path_mask;
#define HERMON_UPDATE_LOOPBACK_CHECK	BIT_ULL(51)
	__be64	alt_path_mask;
	__u8	rsvd18[8];
	struct hermon_qpc qpc;
};

/* The bits of DUMP_ETH_STATS's input modifier, beside the port. */
#define HERMON_STATS_CLEAR		BIT(8)
#define HERMON_STATS_PAUSE		BIT(12)	/* gives a struct hermon_pause_stats instead */

#define HERMON_PRIORITIES		8
/* Frames are counted in a column for each priority, and one for untagged frames. */
#define HERMON_COLUMN_UNTAGGED		HERMON_PRIORITIES
#define HERMON_RX_COLUMNS		(HERMON_PRIORITIES + 1)
/* Sent frames have one more, for loopback. */
#define HERMON_TX_COLUMNS		(HERMON_PRIORITIES + 2)

/* The first rows count frames by their length with the FCS, each up to the size in its name. */
enum hermon_stats_row {
	HERMON_ROW_64,
	HERMON_ROW_127,
	HERMON_ROW_255,
	HERMON_ROW_511,
	HERMON_ROW_1023,
	HERMON_ROW_1518,
	HERMON_ROW_1522,
	HERMON_ROW_1548,
	HERMON_ROW_MAX_FRAME,
	HERMON_ROW_GIANT,
	HERMON_ROW_BROADCAST,
	HERMON_ROW_MULTICAST,
	HERMON_ROW_UNICAST,
	HERMON_STATS_ROWS
};

struct hermon_stats_octets {
	__be64	rsvd00[2];
	__be64	octets;
};

struct hermon_stats_frames {
	__be64	frames;
	__be64	tagged;			/* not used by mlx4 */
	__be64	rsvd10;
};

/* Output of DUMP_ETH_STATS. Of the rows by length, mlx4 uses only HERMON_ROW_GIANT. */
struct hermon_eth_stats {
	__be64	rx_rows[HERMON_STATS_ROWS][HERMON_RX_COLUMNS];
	struct hermon_stats_octets rx_octets[HERMON_RX_COLUMNS];
	struct hermon_stats_frames rx_frames[HERMON_RX_COLUMNS];
	__be64	rx_control;		/* not used by mlx4 */
	__be64	rsvd560[3];
	__be64	rx_in_range_length;
	__be64	rx_out_of_range_length;
	__be64	rx_too_long;		/* not used by mlx4 */
	__be64	rx_pcs_errors;
	__be64	tx_rows[HERMON_STATS_ROWS][HERMON_TX_COLUMNS];
	struct hermon_stats_octets tx_octets[HERMON_TX_COLUMNS];
	struct hermon_stats_frames tx_frames[HERMON_TX_COLUMNS];
	__be32	rx_jabbers;		/* 0xb88 */
	__be32	rx_crc;
	__be32	rx_runts;		/* too short, with a good FCS */
	__be32	rx_fragments;		/* too short, with a bad FCS */
	__be32	rx_dropped;
	__be32	rx_overflow;		/* no receive WQE was posted */
	__be32	rx_dropped_length;
	__be32	rx_all;			/* not used by mlx4 */
	__be32	tx_dropped;
	__be32	rsvdbac;
};

static_assert(offsetof(struct hermon_eth_stats, tx_rows) == 0x598);
static_assert(offsetof(struct hermon_eth_stats, rx_jabbers) == 0xb88);

/* Enhanced transmission selection (ETS) sorts the priorities into as many traffic classes. */
struct hermon_eth_classes {
	__be32	by_priority;		/* a nibble each, with priority 0 in the top one */
};

struct hermon_eth_scheduler {
	struct {
		__be16	group;		/* a lower group is served first */
#define HERMON_GROUP_ETS		7
		__be16	percent;	/* its share of its group */
		__be16	unit;
#define HERMON_UNIT_100M		3
#define HERMON_UNIT_1G			4
		__be16	limit;
#define HERMON_NO_LIMIT			0x00ff	/* with HERMON_UNIT_1G */
	} classes[HERMON_PRIORITIES];
};

#define HERMON_ETH_VXLAN_SIZE		8

/* CONGESTION_CTRL is about QCN, for the port and the priorities that its input modifier names. */
#define HERMON_QCN_PORT			GENMASK(7, 0)
#define HERMON_QCN_SETTINGS_SIZE	256
#define HERMON_QCN_COUNTERS_SIZE	64

/* Without PFC, every priority has the same counts. */
struct hermon_pause_stats {
	struct {
		__be64	rx_frames;
		__be64	rsvd08[2];
		__be64	tx_frames;
		__be64	rsvd20[4];
	} priorities[HERMON_PRIORITIES];
};

/* Link modes, as bits of the masks in the PTYS register. X(name, bit, Mb/s) */
#define HERMON_LINK_MODES(X)		\
	X(1000_SGMII,	0,	1000)	\
	X(1000_KX,	1,	1000)	\
	X(10G_CX4,	2,	10000)	\
	X(10G_KX4,	3,	10000)	\
	X(10G_KR,	4,	10000)	\
	X(20G_KR2,	5,	20000)	\
	X(40G_CR4,	6,	40000)	\
	X(40G_KR4,	7,	40000)	\
	X(56G_KR4,	8,	56000)	\
	X(10G_CR,	12,	10000)	\
	X(10G_SR,	13,	10000)	\
	X(40G_SR4,	15,	40000)	\
	X(56G_CR4,	17,	56000)	\
	X(56G_SR4,	18,	56000)	\
	X(100_TX,	24,	100)	\
	X(1000_T,	25,	1000)	\
	X(10G_T,	26,	10000)

#define HERMON_LINK_SPEED(name, bit, speed)	\
	[bit] = (speed),
#define HERMON_DEFINE_LINK_MODE(name, bit, speed)	HERMON_LINK_##name = (bit),

enum hermon_link_mode { HERMON_LINK_MODES(HERMON_DEFINE_LINK_MODE) };

/* The register "port type and speed". */
struct hermon_ptys {
	__u8	flags;
#define HERMON_PTYS_CAN_FORCE		BIT(5)	/* negotiation can be turned off */
#define HERMON_PTYS_FORCED		BIT(6)
	__u8	port;
	__u8	rsvd02;
	__u8	protocol;
#define HERMON_PTYS_ETHERNET		4
	__u8	rsvd04[8];
	__be32	supported;
	__u8	rsvd10[8];
	__be32	allowed;
	__u8	rsvd1c[8];
	__be32	active;
	__u8	rsvd28[8];
	__be32	partner;
};

static_assert(sizeof(struct hermon_ptys) == 52);

/* Both mailboxes of ACCESS_REG, for the one register that drivers use. */
struct hermon_access_reg {
	__be16	header;
#define HERMON_REG_HEADER		0x0804
	__u8	status;
#define HERMON_REG_STATUS		GENMASK(6, 0)
	__u8	rsvd03;
	__be16	id;
#define HERMON_REG_PTYS			0x5004
	__u8	method;
#define HERMON_REG_READ			1
#define HERMON_REG_WRITE		2
	__u8	class;
#define HERMON_REG_CLASS		1
	__u8	rsvd08[8];
	__be16	length;
#define HERMON_REG_PTYS_LENGTH		(0x3000 + sizeof(struct hermon_ptys) / 4 + 1)
	__u8	rsvd12[2];
	struct hermon_ptys ptys;
};

static_assert(offsetof(struct hermon_access_reg, ptys) == 0x14);

/* Mellanox's SMP attribute that reads the EEPROM of a cable's module, on a port of either type. */
#define HERMON_ATTR_MODULE_INFO		0xff60
#define HERMON_MODULE_READ_MAX		48

/* The high byte of the MAD's status. */
#define HERMON_MODULE_ERROR		GENMASK(15, 8)
#define HERMON_MODULE_NO_CABLE		3
#define HERMON_MODULE_NO_EEPROM		4
#define HERMON_MODULE_BAD_PAGE		5
#define HERMON_MODULE_BAD_OFFSET	6
#define HERMON_MODULE_BAD_ADDRESS	7

struct hermon_module_info {
	__u8	i2c_address;
	__u8	page;
	__be16	offset;			/* a read must not cross offset 256 */
	__u8	rsvd04[2];
	__be16	length;
	__u8	rsvd08[8];
	__u8	data[HERMON_MODULE_READ_MAX];
};

#endif
