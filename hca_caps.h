/* SPDX-License-Identifier: GPL-2.0-only */
/* What firmware says the card can do, before any policy of the driver's. */
#ifndef HERMON_HCA_CAPS_H
#define HERMON_HCA_CAPS_H

#include <linux/types.h>

#include "hw/cmd.h"

/* The most that a card may claim. Tables of these sizes are kept for each port. */
#define HERMON_MAX_GIDS		128
#define HERMON_MAX_PKEYS	128
/* A CQ names its EQ in one byte. */
#define HERMON_MAX_EQS		256
/* Without system EQs, no driver is known to have used a higher number on a real card. */
#define HERMON_MAX_LEGACY_EQS	128

/* Registers whose place firmware chooses. */
struct hermon_place {
	u32 bar, offset;
	bool mapped;		/* else the driver does without the register */
};

struct hermon_port_caps {
	u32 can_ib, mtu, gids, pkeys, vls;
};

/* A value from firmware that is out of range. With no field, it stands for "none". */
struct hermon_bad_cap {
	const char *field;
	u64 value;
};

#define HERMON_MAX_CLAMPED	8

struct hermon_caps {
	/* How much of each BAR the driver has mapped, and the doorbell BAR's whole size. */
	u32 ctrl_mapped, uar_mapped;
	u64 uar_bar_size;

	/* QUERY_FW */
	u32 fw_major, fw_minor, fw_subminor;
	u32 cmd_interface_rev, max_commands, fw_pages;
	struct hermon_place error_buffer, clear_int, clock;
	u32 error_buffer_dwords;

	/* QUERY_DEV_CAP */
	u64 flags, max_icm_size;
	u32 mm_flags, reserved_lkey, static_rates;
	u32 timestamps, user_clock, mad_demux, sl2vl_event, blueflame, diag_per_port;
	u32 cable_event, sw_cq_init;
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

	/* QUERY_PORT */
	struct hermon_port_caps ports[HERMON_MAX_PORTS];
	u32 first_ib_port;		/* 0 if all are set to Ethernet */

	/* The EQs that this function may use: from QUERY_FUNC, or else QUERY_DEV_CAP. */
	u32 first_eq, end_eq;

	/* QUERY_ADAPTER */
	u32 inta_pin;
	char board_id[HERMON_BOARD_ID_LEN + 1];

	/* As asked for in INIT_HCA */
	u32 cqe_size, eqe_size;

	/* QUERY_HCA */
	u32 core_clock_khz;

	/* The performance agent's ClassPortInfo */
	u32 counter_bits;

	/* The values that a decoder has replaced or passed over, until they are logged. */
	struct hermon_bad_cap clamped[HERMON_MAX_CLAMPED];
	unsigned int num_clamped;
};

/*
 * These touch nothing but their arguments. Those with a result return the field
 * that makes the card unusable, if there is one.
 */
struct hermon_bad_cap hermon_decode_fw(struct hermon_caps *caps, const struct hermon_query_fw_out *raw);
struct hermon_bad_cap hermon_decode_dev_cap(struct hermon_caps *caps,
					    const struct hermon_query_dev_cap_out *raw);
void hermon_decode_port(struct hermon_caps *caps, u32 number, const struct hermon_query_port_out *raw);
struct hermon_bad_cap hermon_decode_func(struct hermon_caps *caps,
					 const struct hermon_query_func_out *raw);
void hermon_decode_adapter(struct hermon_caps *caps, const struct hermon_query_adapter_out *raw);
void hermon_decode_hca(struct hermon_caps *caps, const struct hermon_init_hca *asked,
		       const struct hermon_init_hca *taken);

struct hermon_dev;

int hermon_query_fw(struct hermon_dev *dev);
int hermon_query_caps(struct hermon_dev *dev);
int hermon_query_running(struct hermon_dev *dev, const struct hermon_init_hca *asked);

#endif
