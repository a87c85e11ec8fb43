/* SPDX-License-Identifier: GPL-2.0-only */
/* What firmware says the card can do, before any policy of the driver's. hca_caps.c fills it. */
#ifndef HERMON_CORE_CAPS_H
#define HERMON_CORE_CAPS_H

#include <linux/types.h>

#include "hw/cmd.h"

/* The most that a port may claim. The driver caches tables of these sizes. */
#define HERMON_MAX_GIDS		128
#define HERMON_MAX_PKEYS	128
/* A frame of this MTU fits the four buffers of a receive WQE. */
#define HERMON_MAX_ETH_MTU	15000
/* A CQ context has one byte for the EQN. */
#define HERMON_MAX_EQS		256
/* Without system EQs, no driver is known to have used a higher EQN on a real card. */
#define HERMON_MAX_LEGACY_EQS	128

/**
 * struct hermon_bar_addr - a register whose location QUERY_FW reports
 * @bar: HERMON_BAR_CTRL or HERMON_BAR_UAR
 * @offset: into that BAR
 * @mapped: the register lies in what the driver has mapped; if not, it goes unused
 */
struct hermon_bar_addr {
	u32 bar;
	u32 offset;
	u32 mapped;
};

/**
 * struct hermon_port_caps - QUERY_PORT's answer
 * @supports_ib: the port can run InfiniBand; if not, the next four members are zero
 * @mtu: the largest MTU, as an enum hermon_mtu
 * @gids: entries in the GID table
 * @pkeys: entries in the P_Key table
 * @vls: data virtual lanes
 * @supports_eth: the port can run Ethernet; if not, the next four members are zero
 * @eth_mtu: the largest MTU for Ethernet, in bytes
 * @macs: entries in the MAC table
 * @vlans: entries in the VLAN table
 * @mac: the permanent MAC address, in the low 48 bits
 * @suggests_eth: of the two types, firmware would have the port start as Ethernet
 * @default_sense: firmware would have the port take the type of its cable
 */
struct hermon_port_caps {
	u32 supports_ib;
	u32 mtu;
	u32 gids;
	u32 pkeys;
	u32 vls;

	u32 supports_eth;
	u32 eth_mtu;
	u32 macs;
	u32 vlans;
	u64 mac;

	bool suggests_eth, default_sense;
};

/**
 * struct hermon_bad_cap - a value from firmware that is out of range
 * @field: its name, or NULL if no value was out of range
 * @value: what firmware reported
 */
struct hermon_bad_cap {
	const char *field;
	u64 value;
};

#define HERMON_MAX_CLAMPED	8

/**
 * struct hermon_caps - firmware's answers, decoded and checked
 * @fw_major: firmware's version
 * @fw_minor: its second part
 * @fw_subminor: its third part
 * @cmd_interface_rev: the revision of the command interface
 * @max_commands: how many commands may be outstanding
 * @fw_pages: the size of the firmware area, in pages of 4 KiB
 * @catas_buffer: the catastrophic error buffer
 * @clear_int: the register that clears INTx
 * @clock: the free-running clock
 * @catas_dwords: the size of @catas_buffer
 * @flags: a mask of HERMON_CAP_*
 * @max_icm_size: the ICM address space, in bytes
 * @bmme_flags: a mask of HERMON_BMME_*
 * @reserved_lkey: the L_Key with which privileged QPs use bus addresses
 * @static_rates: a bit for each static rate code
 * @timestamps: CQEs can have timestamps
 * @user_clock: the page of @clock may be mapped to processes
 * @mad_demux: firmware wants MAD_DEMUX
 * @sl2vl_event: firmware reports changes of the SL-to-VL table
 * @blueflame: the UAR BAR has BlueFlame pages
 * @diag_per_port: DIAG_RPRT counts for each port
 * @cable_event: firmware can report faulty cables
 * @sw_cq_init: the host may fill a new CQ in place of firmware
 * @rss_toeplitz: RSS can use the Toeplitz hash
 * @rss_xor: RSS can use the XOR hash
 * @beacon: a port's LED can be made to blink
 * @ptys: link modes can be read and set, through the PTYS register
 * @pause_stats: pause frames are counted
 * @ets: priorities can be sorted into traffic classes, and those scheduled
 * @managed_steering: firmware can steer by rules
 * @copy_rules: rules can copy all unicast or all multicast frames
 * @max_qps_per_rule: the most QPs that equal rules may name
 * @max_rss_members: the most QPs over which RSS spreads frames
 * @num_ports: 1 or 2
 * @ack_delay: the local CA ACK delay, as verbs encode it
 * @min_page_size: the smallest page of a region
 * @max_msg_size: the longest message
 * @max_lso_size: the longest LSO message, or 0
 * @max_qps: the largest table of QPs
 * @max_srqs: of SRQs
 * @max_cqs: of CQs
 * @max_eqs: of EQs
 * @max_mpts: of regions and windows
 * @max_pds: how many protection domains there are
 * @max_xrcds: how many XRC domains there are
 * @max_mcgs: the most MGM entries
 * @sys_eqs: how many EQs all functions share, or 0 on older firmware
 * @reserved_qps: how many of the first QPs are firmware's
 * @reserved_srqs: likewise SRQs
 * @reserved_cqs: likewise CQs
 * @reserved_eqs: likewise EQs
 * @reserved_mtts: likewise MTT entries
 * @reserved_mrws: likewise MPTs
 * @reserved_uars: likewise UARs
 * @reserved_pds: likewise protection domains
 * @reserved_xrcds: likewise XRC domains
 * @max_qp_wqes: the most WQEs in a send or receive queue
 * @max_srq_wqes: the most WQEs in an SRQ
 * @max_cqes: the most entries in a CQ
 * @max_eqes: the most entries in an EQ
 * @max_qps_per_mcg: the most QPs in a multicast group
 * @max_init_rd: the most RDMA reads and atomics of a QP, as requester
 * @max_resp_rd: likewise as responder
 * @max_counters: how many counter sets there are
 * @max_sq_sge: the most SGEs in a send WQE
 * @max_sq_desc_size: the longest send WQE
 * @max_rq_sge: the most SGEs in a receive WQE
 * @max_rq_desc_size: the longest receive WQE
 * @uar_mib: the size of all UARs, in MiB
 * @bf_reg_size: the size of a BlueFlame register, or 0
 * @bf_regs_per_page: how many of those a page has
 * @qpc_entry_size: the size of an entry in the QPC table
 * @altc_entry_size: likewise in the ALTC table
 * @auxc_entry_size: likewise in the AUXC table
 * @rdmarc_entry_size: likewise in the RDMARC table
 * @cqc_entry_size: likewise in the CQC table
 * @srqc_entry_size: likewise in the SRQC table
 * @eqc_entry_size: likewise in the EQC table
 * @mtt_entry_size: likewise in the MTT
 * @dmpt_entry_size: likewise in the dMPT
 * @cmpt_entry_size: likewise in the cMPT
 * @cqe_size: 64 if firmware offers that, and otherwise 32
 * @eqe_size: likewise
 * @ports: from port 1
 * @first_eq: the lowest EQN that this function may use
 * @end_eq: one more than the highest
 * @inta_pin: this function's bit in @clear_int
 * @board_id: the PSID
 * @core_clock_khz: the frequency of @clock, or 0 if there are no timestamps
 * @clamped: the values that decoding has clamped or ignored, until they are logged
 * @num_clamped: how many there are
 *
 * Counts and sizes are plain numbers, also where firmware reports a logarithm.
 */
struct hermon_caps {
	/* QUERY_FW */
	u32 fw_major, fw_minor, fw_subminor;
	u32 cmd_interface_rev, max_commands, fw_pages;
	struct hermon_bar_addr catas_buffer;
	struct hermon_bar_addr clear_int;
	struct hermon_bar_addr clock;
	u32 catas_dwords;

	/* QUERY_DEV_CAP */
	u64 flags, max_icm_size;
	u32 bmme_flags, reserved_lkey, static_rates;
	u32 timestamps, user_clock, mad_demux, sl2vl_event, blueflame, diag_per_port;
	u32 cable_event, sw_cq_init, rss_toeplitz, rss_xor, beacon, ptys, pause_stats;
	u32 ets, managed_steering, copy_rules, max_qps_per_rule, max_rss_members;
	u32 num_ports, ack_delay, min_page_size, max_msg_size, max_lso_size;
	u32 max_qps, max_srqs, max_cqs, max_eqs, max_mpts, max_pds, max_xrcds, max_mcgs, sys_eqs;
	u32 reserved_qps, reserved_srqs, reserved_cqs, reserved_eqs, reserved_mtts;
	u32 reserved_mrws, reserved_uars, reserved_pds, reserved_xrcds;
	u32 max_qp_wqes, max_srq_wqes, max_cqes, max_eqes;
	u32 max_qps_per_mcg, max_init_rd, max_resp_rd, max_counters;
	u32 max_sq_sge, max_sq_desc_size, max_rq_sge, max_rq_desc_size;
	u32 uar_mib, bf_reg_size, bf_regs_per_page;
	u32 qpc_entry_size, altc_entry_size, auxc_entry_size, rdmarc_entry_size, cqc_entry_size;
	u32 srqc_entry_size, eqc_entry_size, mtt_entry_size, dmpt_entry_size, cmpt_entry_size;
	u32 cqe_size, eqe_size;

	/* QUERY_PORT */
	struct hermon_port_caps ports[HERMON_MAX_PORTS];

	/* QUERY_FUNC, or without system EQs QUERY_DEV_CAP */
	u32 first_eq, end_eq;

	/* QUERY_ADAPTER */
	u32 inta_pin;
	char board_id[HERMON_BOARD_ID_LEN + 1];

	/* QUERY_HCA */
	u32 core_clock_khz;

	struct hermon_bad_cap clamped[HERMON_MAX_CLAMPED];
	unsigned int num_clamped;
};

static inline bool hermon_has_windows(const struct hermon_caps *caps)
{
	return (caps->flags & HERMON_CAP_MW) || (caps->bmme_flags & HERMON_BMME_MW_TYPE2);
}

static inline bool hermon_has_roce_v2(const struct hermon_caps *caps)
{
	return caps->bmme_flags & HERMON_BMME_ROCE_V2;
}

#endif
