/* SPDX-License-Identifier: GPL-2.0-only */
/* Firmware commands: opcodes, statuses and the mailboxes that are not contexts. */
#ifndef HERMON_HW_CMD_H
#define HERMON_HW_CMD_H

#include "types.h"

#define HERMON_MAILBOX_SIZE		4096

/* X-macros rather than enums, so that the driver and the emulator can also print the names. */
#define HERMON_COMMANDS(X)		\
	X(QUERY_DEV_CAP,	0x003)	\
	X(QUERY_FW,		0x004)	\
	X(QUERY_ADAPTER,	0x006)	\
	X(INIT_HCA,		0x007)	\
	X(CLOSE_HCA,		0x008)	\
	X(INIT_PORT,		0x009)	\
	X(CLOSE_PORT,		0x00a)	\
	X(QUERY_HCA,		0x00b)	\
	X(SET_PORT,		0x00c)	\
	X(SW2HW_MPT,		0x00d)	\
	X(HW2SW_MPT,		0x00f)	\
	X(WRITE_MTT,		0x011)	\
	X(MAP_EQ,		0x012)	\
	X(SW2HW_EQ,		0x013)	\
	X(HW2SW_EQ,		0x014)	\
	X(QUERY_EQ,		0x015)	\
	X(SW2HW_CQ,		0x016)	\
	X(HW2SW_CQ,		0x017)	\
	X(QUERY_CQ,		0x018)	\
	X(RST2INIT_QP,		0x019)	\
	X(INIT2RTR_QP,		0x01a)	\
	X(RTR2RTS_QP,		0x01b)	\
	X(RTS2RTS_QP,		0x01c)	\
	X(SQERR2RTS_QP,		0x01d)	\
	X(2ERR_QP,		0x01e)	\
	X(RTS2SQD_QP,		0x01f)	\
	X(SQD2RTS_QP,		0x020)	\
	X(2RST_QP,		0x021)	\
	X(QUERY_QP,		0x022)	\
	X(CONF_SPECIAL_QP,	0x023)	\
	X(MAD_IFC,		0x024)	\
	X(READ_MCG,		0x025)	\
	X(WRITE_MCG,		0x026)	\
	X(MGID_HASH,		0x027)	\
	X(MODIFY_CQ,		0x02c)	\
	X(INIT2INIT_QP,		0x02d)	\
	X(SYNC_TPT,		0x02f)	\
	X(DIAG_RPRT,		0x030)	\
	X(NOP,			0x031)	\
	X(MOD_STAT_CFG,		0x034)	\
	X(SW2HW_SRQ,		0x035)	\
	X(HW2SW_SRQ,		0x036)	\
	X(QUERY_SRQ,		0x037)	\
	X(SQD2SQD_QP,		0x038)	\
	X(CONFIG_DEV,		0x03a)	\
	X(ACCESS_REG,		0x03b)	\
	X(ARM_SRQ,		0x040)	\
	X(QUERY_PORT,		0x043)	\
	X(SET_VLAN_FLTR,	0x047)	\
	X(SET_MCAST_FLTR,	0x048)	\
	X(DUMP_ETH_STATS,	0x049)	\
	X(SENSE_PORT,		0x04d)	\
	X(HW_HEALTH_CHECK,	0x050)	\
	X(QUERY_IF_STAT,	0x054)	\
	X(QUERY_FUNC,		0x056)	\
	X(GET_OP_REQ,		0x059)	\
	X(SET_NODE,		0x05a)	\
	X(UPDATE_QP,		0x061)	\
	X(FLOW_IB_QP_RANGE,	0x064)	\
	X(FLOW_ATTACH,		0x065)	\
	X(FLOW_DETACH,		0x066)	\
	X(CONGESTION_CTRL,	0x068)	\
	X(MAD_DEMUX,		0x203)	\
	X(RUN_FW,		0xff6)	\
	X(UNMAP_ICM,		0xff9)	\
	X(MAP_ICM,		0xffa)	\
	X(UNMAP_ICM_AUX,	0xffb)	\
	X(MAP_ICM_AUX,		0xffc)	\
	X(SET_ICM_SIZE,		0xffd)	\
	X(UNMAP_FA,		0xffe)	\
	X(MAP_FA,		0xfff)

#define HERMON_STATUSES(X)						\
	X(OK,			0x00, "success")			\
	X(INTERNAL,		0x01, "internal error")			\
	X(BAD_OP,		0x02, "unknown opcode or modifier")	\
	X(BAD_PARAM,		0x03, "bad parameter")			\
	X(BAD_SYS_STATE,	0x04, "wrong system state")		\
	X(BAD_RESOURCE,		0x05, "reserved or unallocated resource") \
	X(BUSY,			0x06, "resource busy")			\
	X(OVER_LIMIT,		0x08, "over a limit")			\
	X(BAD_RES_STATE,	0x09, "wrong resource state")		\
	X(BAD_INDEX,		0x0a, "index out of range")		\
	X(BAD_IMAGE,		0x0b, "corrupt firmware image")		\
	X(ICM_ERROR,		0x0c, "ICM error")			\
	X(BAD_QP_STATE,		0x10, "wrong QP state")			\
	X(BAD_SEGMENT,		0x20, "bad segment")			\
	X(HAS_WINDOWS,		0x21, "region has windows bound")	\
	X(NO_LOCAL_MEM,		0x22, "no local memory")		\
	X(MAD_DROPPED,		0x30, "MAD dropped")			\
	X(TOO_SMALL,		0x40, "size too small")			\
	X(MULTI_FUNC_ONLY,	0x50, "multi-function only")

#define HERMON_DEFINE_COMMAND(name, value)	HERMON_CMD_##name = (value),
#define HERMON_DEFINE_STATUS(name, value, ...)	HERMON_STAT_##name = (value),

enum hermon_command { HERMON_COMMANDS(HERMON_DEFINE_COMMAND) };
enum hermon_status { HERMON_STATUSES(HERMON_DEFINE_STATUS) };

/* Opcode modifiers */
#define HERMON_HW2SW_NO_MAILBOX		1
#define HERMON_2RST_NO_MAILBOX		2
#define HERMON_2RST_DIRECT		3	/* no mailbox, and not through the error state */
#define HERMON_SW2HW_CQ_PREFILLED	1
#define HERMON_MODIFY_CQ_RESIZE		0
#define HERMON_MODIFY_CQ_MODERATE	1
#define HERMON_STAT_CFG_SET		0
#define HERMON_STAT_CFG_PORT_GUID	2
#define HERMON_CONFIG_DEV_SET		0
#define HERMON_CONFIG_DEV_GET		1
#define HERMON_QCN_GET_SETTINGS		0	/* of CONGESTION_CTRL */
#define HERMON_QCN_GET_COUNTERS		1
#define HERMON_MAD_DEMUX_SET		0
#define HERMON_MAD_DEMUX_GET		2
#define HERMON_MGID_HASH_ETHERNET	1
#define HERMON_DIAG_TRANSPORT		2
#define HERMON_MAD_IFC_NO_MKEY		BIT(0)
#define HERMON_MAD_IFC_NO_BKEY		BIT(1)
#define HERMON_MAD_IFC_FROM_WIRE	BIT(2)

/* Input modifiers */
#define HERMON_NOP_AT_ONCE		0x1f
#define HERMON_MAD_DEMUX_SMPS		0x01	/* the management class of LID-routed SMPs */
#define HERMON_MAP_EQ_UNMAP		BIT(31)
#define HERMON_RTS2SQD_NOTIFY		BIT(31)
#define HERMON_IF_STAT_CLEAR		BIT(31)
#define HERMON_STAT_CFG_PORT		GENMASK(15, 8)
#define HERMON_MAD_IFC_SLID		GENMASK(31, 16)
#define HERMON_MAD_IFC_PORT		GENMASK(7, 0)

/* One block of MAP_FA, MAP_ICM_AUX or MAP_ICM, aligned to its own length. */
struct hermon_map_entry {
	__be64	icm_addr;
	__be64	bus_addr;
#define HERMON_MAP_LOG_PAGES		GENMASK(11, 0)
};

#define HERMON_MAP_ENTRIES	(HERMON_MAILBOX_SIZE / sizeof(struct hermon_map_entry))

/* Input of WRITE_MTT, whose modifier counts the entries. mlx4 writes MTTs straight to ICM. */
struct hermon_write_mtt {
	__be64	offset;			/* in bytes, into the MTT table */
	__u8	rsvd08[8];
	__be64	entries[];
};

/* The bar fields hold half the BAR's number. */
#define HERMON_FW_BAR			GENMASK(7, 6)

struct hermon_query_fw_out {
	__be16	pages;
	__be16	major;
	__be16	subminor;
	__be16	minor;
	__u8	rsvd08[2];
	__be16	cmd_if_rev;
	__u8	rsvd0c[3];
	__u8	log_max_cmds;
	__u8	rsvd10[0x10];
	__be64	clr_int_offset;
	__u8	clr_int_bar;
	__u8	rsvd29[7];
	__be64	catas_offset;		/* of the catastrophic error buffer */
	__be32	catas_dwords;
	__u8	catas_bar;
	__u8	rsvd3d[3];
	__be64	comm_offset;
	__u8	comm_bar;
	__u8	rsvd49[7];
	__be64	clock_offset;
	__u8	clock_bar;
	__u8	rsvd59[0xa7];
};

static_assert(sizeof(struct hermon_query_fw_out) == 0x100);

/* The flags of QUERY_DEV_CAP */
#define HERMON_CAP_RC			BIT_ULL(0)
#define HERMON_CAP_UC			BIT_ULL(1)
#define HERMON_CAP_UD			BIT_ULL(2)
#define HERMON_CAP_XRC			BIT_ULL(3)
#define HERMON_CAP_SRQ			BIT_ULL(6)
#define HERMON_CAP_IPOIB_CSUM		BIT_ULL(7)
#define HERMON_CAP_PKEY_COUNTER		BIT_ULL(8)
#define HERMON_CAP_QKEY_COUNTER		BIT_ULL(9)
#define HERMON_CAP_DPDP			BIT_ULL(12)	/* ports may differ in type */
#define HERMON_CAP_BIG_LSO_HEADER	BIT_ULL(15)
#define HERMON_CAP_MW			BIT_ULL(16)
#define HERMON_CAP_APM			BIT_ULL(17)
#define HERMON_CAP_ATOMIC		BIT_ULL(18)
#define HERMON_CAP_AV_PORT_CHECK	BIT_ULL(20)
#define HERMON_CAP_UD_MCAST		BIT_ULL(21)
#define HERMON_CAP_ROCE			BIT_ULL(30)
#define HERMON_CAP_UC_LOOPBACK		BIT_ULL(32)
#define HERMON_CAP_KEEP_FCS		BIT_ULL(34)
#define HERMON_CAP_UDP_RSS		BIT_ULL(40)
#define HERMON_CAP_UC_STEERING		BIT_ULL(41)
#define HERMON_CAP_MC_STEERING		BIT_ULL(42)
#define HERMON_CAP_COUNTERS		BIT_ULL(48)
#define HERMON_CAP_OLD_ETS		BIT_ULL(53)	/* before HERMON_DEV_CAP_ETS */
#define HERMON_CAP_SENSE		BIT_ULL(55)
#define HERMON_CAP_PORT_MGMT_EVENT	BIT_ULL(59)
#define HERMON_CAP_EQE64		BIT_ULL(61)
#define HERMON_CAP_CQE64		BIT_ULL(62)

/* Its flags for the base memory management extensions (BMME) */
#define HERMON_BMME_MW_TYPE2B		BIT(1)
#define HERMON_BMME_LOCAL_INV		BIT(6)
#define HERMON_BMME_REMOTE_INV		BIT(7)
#define HERMON_BMME_MW_TYPE2		BIT(9)
#define HERMON_BMME_RESERVED_LKEY	BIT(10)
#define HERMON_BMME_FAST_REG		BIT(11)
/* Later firmware has put other capabilities in the same word. */
#define HERMON_BMME_STAG		BIT(15)
#define HERMON_BMME_ROCE_V2		BIT(19)
#define HERMON_BMME_IGNORE_FCS		BIT(26)

/* Masks for the counts of QUERY_DEV_CAP, most of which fill only a part of their byte. */
#define HERMON_NIBBLE_HI		GENMASK(7, 4)
#define HERMON_NIBBLE_LO		GENMASK(3, 0)
#define HERMON_LOG5			GENMASK(4, 0)
#define HERMON_LOG6			GENMASK(5, 0)

struct hermon_query_dev_cap_out {
	__u8	rsvd00[0x10];
	__u8	log_max_srq_wqes;	/* 0x10 */
	__u8	log_max_qp_wqes;
	__u8	log_rsvd_qps;		/* low nibble */
	__u8	log_max_qps;		/* 5 bits */
	__u8	log_rsvd_srqs;		/* high nibble */
	__u8	log_max_srqs;		/* 5 bits */
	__u8	rsvd16[3];
	__u8	log_max_cqes;
	__u8	log_rsvd_cqs;		/* low nibble */
	__u8	log_max_cqs;		/* 5 bits */
	__u8	log_max_eqes;
	__u8	log_max_mpts;		/* 6 bits */
	__u8	log_rsvd_eqs;		/* low nibble */
	__u8	log_max_eqs;		/* low nibble */
	__u8	log_rsvd_mtts;		/* 0x20, high nibble */
	__u8	rsvd21;
	__u8	log_rsvd_mpts;		/* low nibble */
	__u8	rsvd23[3];
	__be16	sys_eqs;
#define HERMON_SYS_EQS			GENMASK(11, 0)
	__u8	rsvd28;
	__u8	log_max_init_rd;	/* 6 bits */
	__u8	rsvd2a;
	__u8	log_max_resp_rd;	/* 6 bits */
	__u8	rsvd2c;
	__u8	log_max_lso;		/* 5 bits; 0 means no LSO */
	__u8	rss;			/* low nibble: log2 of the most members */
#define HERMON_DEV_CAP_RSS_XOR		BIT(5)
#define HERMON_DEV_CAP_RSS_TOEPLITZ	BIT(4)
	__u8	rsvd2f[5];
	__u8	beacon;
#define HERMON_DEV_CAP_BEACON		BIT(7)
	__u8	ack_delay;		/* 0x35, 5 bits */
	__u8	rsvd36;
	__u8	ports;			/* low nibble */
	__u8	log_max_msg;		/* 5 bits */
	__u8	rsvd39[3];
	__be16	static_rates;
	__u8	timestamps;
#define HERMON_DEV_CAP_TIMESTAMPS	BIT(7)
	__u8	rsvd3f;
	__be64	flags;			/* 0x40 */
	__u8	rsvd_uars;		/* high nibble */
	__u8	log_uar_mib;		/* 6 bits */
	__u8	rsvd4a;
	__u8	log_min_page;
	__u8	blueflame;
#define HERMON_DEV_CAP_BLUEFLAME	BIT(7)
	__u8	log_bf_reg_size;	/* 5 bits */
	__u8	log_bf_regs_per_page;	/* 6 bits */
	__u8	rsvd4f[2];
	__u8	max_sq_sge;		/* 0x51 */
	__be16	max_sq_desc;
	__u8	rsvd54;
	__u8	max_rq_sge;
	__be16	max_rq_desc;
	__u8	rsvd58[4];
	__u8	user_mac;
#define HERMON_DEV_CAP_USER_MAC		BIT(2)
	__u8	rsvd5d[4];
	__u8	log_max_qps_per_mcg;	/* 0x61 */
	__u8	rsvd_mcgs;		/* low nibble */
	__u8	log_max_mcgs;
	__u8	rsvd_pds;		/* high nibble */
	__u8	log_max_pds;		/* 6 bits */
	__u8	rsvd_xrcds;		/* high nibble */
	__u8	log_max_xrcds;		/* 5 bits */
	__be32	max_counters;
	__u8	rsvd6c[4];
	__be32	flags2;			/* 0x70 */
#define HERMON_DEV_CAP_PAUSE_STATS	BIT(28)
#define HERMON_DEV_CAP_SW_CQ_INIT	BIT(23)
#define HERMON_DEV_CAP_UPDATE_QP	BIT(16)
	__u8	rsvd74[2];
	__u8	steering;
#define HERMON_DEV_CAP_MANAGED_STEERING	BIT(7)
#define HERMON_DEV_CAP_COPY_RULES	BIT(5)	/* HERMON_RULE_COPY_UNICAST and _MCAST */
	__u8	max_qps_per_rule;
	__u8	events;			/* 0x78 */
#define HERMON_DEV_CAP_SL2VL_EVENT	BIT(5)
	__u8	rsvd79;
	__u8	eth_flags;
#define HERMON_DEV_CAP_PTYS		BIT(5)
	__u8	rsvd7b[5];
	__be16	rdmarc_size;		/* 0x80 */
	__be16	qpc_size;
	__be16	auxc_size;
	__be16	altc_size;
	__be16	eqc_size;
	__be16	cqc_size;
	__be16	srqc_size;
	__be16	cmpt_size;
	__be16	mtt_size;		/* 0x90 */
	__be16	dmpt_size;
	__be32	bmme_flags;
	__be32	reserved_lkey;
	__be32	diagnostics;
#define HERMON_DEV_CAP_CABLE_EVENT	BIT(7)
#define HERMON_DEV_CAP_VXLAN		BIT(11)
#define HERMON_DEV_CAP_ETS		BIT(13)
#define HERMON_DEV_CAP_DIAG_PER_PORT	BIT(17)
	__be64	max_icm_size;		/* 0xa0 */
	__u8	rsvda8[8];
	__be32	mad_demux;		/* 0xb0 */
#define HERMON_DEV_CAP_MAD_DEMUX	BIT(0)
	__u8	rsvdb4[0xd];
	__u8	user_clock;		/* 0xc1 */
#define HERMON_DEV_CAP_USER_CLOCK	BIT(7)
	__u8	rsvdc2[0x3e];
};

static_assert(offsetof(struct hermon_query_dev_cap_out, flags) == 0x40);
static_assert(offsetof(struct hermon_query_dev_cap_out, rdmarc_size) == 0x80);
static_assert(sizeof(struct hermon_query_dev_cap_out) == 0x100);

/* MTUs, as the InfiniBand specification encodes them. */
enum hermon_mtu {
	HERMON_MTU_256 = 1,
	HERMON_MTU_512,
	HERMON_MTU_1024,
	HERMON_MTU_2048,
	HERMON_MTU_4096,
};

struct hermon_query_port_out {
	__u8	type;
#define HERMON_PORT_CAN_IB		BIT(0)
#define HERMON_PORT_CAN_ETH		BIT(1)
#define HERMON_PORT_SUGGESTS_ETH	BIT(3)
#define HERMON_PORT_DEFAULT_SENSE	BIT(4)
#define HERMON_PORT_NEGOTIATED		BIT(6)
#define HERMON_PORT_LINK_UP		BIT(7)
	__u8	mtu;			/* low nibble */
#define HERMON_PORT_NEGOTIATES		BIT(7)
	__be16	eth_mtu;
	__u8	rsvd04;
	__u8	eth_speed;
#define HERMON_SPEED_MASK		0x6f
#define HERMON_SPEED_10G_XAUI		0x00
#define HERMON_SPEED_10G_XFI		0x01
#define HERMON_SPEED_1G			0x02
#define HERMON_SPEED_100M		0x04
#define HERMON_SPEED_20G		0x08
#define HERMON_SPEED_OTHER		0x0f
#define HERMON_SPEED_56G		0x20
#define HERMON_SPEED_40G		0x40
	__u8	widths;			/* low nibble */
	__u8	log_gids_pkeys;		/* a nibble each */
	__u8	rsvd08[2];
	__u8	log_vlans_macs;		/* a nibble each */
	__u8	vls;			/* low nibble */
	__u8	rsvd0c[4];
	__be64	mac;
	__u8	rsvd18[0x28];
};

static_assert(sizeof(struct hermon_query_port_out) == 0x40);

/* On firmware with system EQs, these replace the counts of QUERY_DEV_CAP. */
struct hermon_query_func_out {
	__u8	rsvd00[4];
	__be16	rsvd_eqs;
	__be16	max_eqs;
	__u8	rsvd08[3];
	__u8	rsvd_uars;		/* low nibble */
};

#define HERMON_BOARD_ID_LEN		16
/* Boards made for Topspin carry this twice, and their id as plain text. */
#define HERMON_VSD_TOPSPIN		0x05ad

struct hermon_query_adapter_out {
	__u8	rsvd00[0x10];
	__u8	inta_pin;
	__u8	rsvd11[0xf];
	__be16	vsd_sig1;
	__u8	rsvd22[0x1e];
	char	topspin_id[HERMON_BOARD_ID_LEN];
	__u8	rsvd50[0xa0];
	union {
		__u8	board_id[HERMON_BOARD_ID_LEN];	/* each dword reversed */
		__be16	vsd_tail[8];			/* the last is the second signature */
	};
};

static_assert(sizeof(struct hermon_query_adapter_out) == 0x100);

/* The cMPT table has four parts of 2^24 entries, one for each kind of queue. */
#define HERMON_CMPT_LOG_PART		24

enum hermon_cmpt_part {
	HERMON_CMPT_QP,
	HERMON_CMPT_SRQ,
	HERMON_CMPT_CQ,
	HERMON_CMPT_EQ,
	HERMON_CMPT_PARTS,
};

/* Bases that end in "_log" carry log2 of the table's entry count. */
#define HERMON_BASE_LOG			GENMASK(4, 0)
#define HERMON_BASE_LOG_RD		GENMASK(2, 0)
#define HERMON_LOG_EQS_SYSTEM		0x1f

/* Input of INIT_HCA, and output of QUERY_HCA. */
struct hermon_init_hca {
	__u8	version;
#define HERMON_INIT_HCA_VERSION		2
	__u8	rsvd001[0xb];
	__be16	clock_mhz;		/* QUERY_HCA only */
	__u8	cache_line;
#define HERMON_HCA_LOG_LINE		GENMASK(7, 5)	/* in units of 16 bytes */
#define HERMON_HCA_LINE_VALID		BIT(4)
	__u8	rsvd00f[5];
	__be32	flags;			/* 0x14 */
#define HERMON_HCA_AV_PORT_CHECK	BIT(0)
#define HERMON_HCA_BIG_ENDIAN_HOST	BIT(1)
#define HERMON_HCA_IPOIB_CSUM		BIT(3)
#define HERMON_HCA_COUNTERS		BIT(4)
#define HERMON_HCA_FLOW_STEERING	BIT(6)
	__be32	events;
#define HERMON_HCA_CABLE_EVENT		BIT(31)
	__u8	rsvd01c[0x14];
	__be64	qpc_base_log;		/* 0x30 */
	__u8	rsvd038[0x10];
	__be64	srqc_base_log;		/* 0x48 */
	__be64	cqc_base_log;
	__be32	entry_sizes;
#define HERMON_HCA_CQE64		BIT(30)
#define HERMON_HCA_EQE64		BIT(29)
#define HERMON_HCA_STRIDES		GENMASK(7, 0)
	__u8	rsvd05c[4];
	__be64	altc_base;		/* 0x60 */
	__u8	rsvd068[8];
	__be64	auxc_base;		/* 0x70 */
	__u8	rsvd078[8];
	__be64	eqc_base_log;		/* 0x80 */
	__u8	rsvd088[2];
	__be16	sys_eqs;
	__u8	rsvd08c[4];
	__be64	rdmarc_base_log;	/* 0x90; the count is per QP */
	__u8	rsvd098[0x28];
	__be64	mgm_base;		/* 0xc0 */
	__u8	rsvd0c8[0xb];
	__u8	log_mgm_size;
	__u8	rsvd0d4[3];
	__u8	log_mgm_hash;
	__u8	steering;
#define HERMON_HCA_STEERING_B0		BIT(3)
	__u8	rsvd0d9[2];
	__u8	log_mgms;
	__u8	rsvd0dc[0x14];
	__be64	dmpt_base;		/* 0xf0 */
	__u8	windows;
#define HERMON_HCA_WINDOWS		BIT(7)
	__u8	rsvd0f9[2];
	__u8	log_mpts;
	__u8	rsvd0fc[4];
	__be64	mtt_base;		/* 0x100 */
	__be64	cmpt_base;
	__u8	rsvd110[0x1a];
	__u8	log_uars;		/* 0x12a */
	__u8	log_uar_pages;
	__u8	rsvd12c[0xa4];
	/* With HERMON_HCA_FLOW_STEERING, firmware keeps rules in the MGM, and these describe it. */
	__be64	rules_base;		/* 0x1d0 */
	__u8	rsvd1d8[0xb];
	__u8	log_rule_size;
	__u8	rsvd1e4[7];
	__u8	log_rules;		/* 0x1eb */
	__u8	rsvd1ec[4];
	struct {
		__u8	rsvd00;
		__u8	protocols;
#define HERMON_RULES_TCP_UDP		GENMASK(2, 1)
		__be16	l2_addresses;
#define HERMON_RULES_L2_ADDRESSES	8
	} eth_rules, ipoib_rules;
	__u8	rsvd1f8[8];
};

static_assert(offsetof(struct hermon_init_hca, mgm_base) == 0xc0);
static_assert(sizeof(struct hermon_init_hca) == 0x200);

/* Input of MOD_STAT_CFG: the page size that firmware is to count in. */
struct hermon_stat_cfg {
	__u8	rsvd00[2];
	__u8	set_page_size;
	__u8	log_pages;
};

/* Its output for HERMON_STAT_CFG_PORT_GUID. */
struct hermon_stat_cfg_guid {
	__u8	rsvd00[0x14];
	__be32	guid_hi;
	__u8	rsvd18[4];
	__be32	guid_lo;
};

struct hermon_config_dev {
	__be32	update;
#define HERMON_CONFIG_ROCE_PORT		BIT(3)
	__u8	rsvd04[0x12];
	__be16	roce_udp_port;
	__u8	rsvd18[0x6c];
};

struct hermon_set_port {
	__be32	flags;
#define HERMON_SET_PORT_NEW_MTU		BIT(22)
#define HERMON_SET_PORT_NEW_VLS		BIT(21)
#define HERMON_SET_PORT_MTU		GENMASK(15, 12)
#define HERMON_SET_PORT_VLS		GENMASK(7, 4)	/* a count, not the IB code */
#define HERMON_SET_PORT_CLEAR_QKEY	BIT(0)
	__be32	cap_mask;		/* applied by every SET_PORT */
};

#define HERMON_MAD_SIZE			256

/* Input of MAD_IFC. Firmware reads what follows the MAD only with HERMON_MAD_IFC_FROM_WIRE. */
struct hermon_mad_ifc {
	__u8	mad[HERMON_MAD_SIZE];
	__be32	qpn;
	__u8	rsvd104[4];
	__be32	src_qpn;
	__u8	sl;			/* high nibble */
	__u8	grh_path_bits;
	__u8	rsvd10e[4];
	__be16	pkey_index;
	__u8	rsvd114[0x2c];
	__u8	grh[40];
};

static_assert(offsetof(struct hermon_mad_ifc, grh) == 0x140);

/* Output of QUERY_IF_STAT. */
struct hermon_if_stat {
	__u8	rsvd00[0x10];
	__be64	rx_packets;
	__be64	rx_bytes;
	__be64	tx_packets;
	__be64	tx_bytes;
};

/* Offsets of the 32-bit counters in the output of DIAG_RPRT. */
enum hermon_diag {
	HERMON_DIAG_RQ_LOCAL_LENGTH	= 0x000,
	HERMON_DIAG_SQ_LOCAL_LENGTH	= 0x004,
	HERMON_DIAG_RQ_LOCAL_QP_OP	= 0x008,
	HERMON_DIAG_SQ_LOCAL_QP_OP	= 0x00c,
	HERMON_DIAG_RQ_LOCAL_PROT	= 0x018,
	HERMON_DIAG_SQ_LOCAL_PROT	= 0x01c,
	HERMON_DIAG_RQ_FLUSHED		= 0x020,
	HERMON_DIAG_SQ_FLUSHED		= 0x024,
	HERMON_DIAG_SQ_BIND		= 0x02c,
	HERMON_DIAG_SQ_BAD_RESPONSE	= 0x034,
	HERMON_DIAG_SQ_REMOTE_INVALID	= 0x044,
	HERMON_DIAG_RQ_REMOTE_INVALID	= 0x048,
	HERMON_DIAG_SQ_REMOTE_ACCESS	= 0x04c,
	HERMON_DIAG_RQ_REMOTE_ACCESS	= 0x050,
	HERMON_DIAG_SQ_REMOTE_OP	= 0x054,
	HERMON_DIAG_SQ_RETRY_EXCEEDED	= 0x05c,
	HERMON_DIAG_SQ_RNR_EXCEEDED	= 0x064,
	HERMON_DIAG_RQ_RNR		= 0x068,
	HERMON_DIAG_SQ_RNR		= 0x06c,
	HERMON_DIAG_RQ_OUT_OF_SEQ	= 0x100,
	HERMON_DIAG_SQ_OUT_OF_SEQ	= 0x104,
	HERMON_DIAG_RQ_UD_DROPPED	= 0x118,
	HERMON_DIAG_RQ_DUPLICATE	= 0x130,
	HERMON_DIAG_SQ_TIMEOUT		= 0x134,
	HERMON_DIAG_CQ_OVERRUN		= 0x1a0,
	HERMON_DIAG_SIZE		= 0x200,
};

/* Mellanox's SMP attribute for link speeds that IB does not define. */
#define HERMON_ATTR_EXT_PORT_INFO	0xff90

struct hermon_ext_port_info {
	__u8	rsvd00[7];
	__u8	supported;		/* not used by mlx4 */
	__u8	rsvd08[3];
	__u8	enabled;		/* not used by mlx4 */
	__u8	rsvd0c[3];
	__u8	active;
#define HERMON_SPEED_FDR10		BIT(0)
};

#endif
