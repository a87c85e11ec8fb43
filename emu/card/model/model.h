/* SPDX-License-Identifier: GPL-2.0-only */
/* What tells one real card from another. */
#ifndef EMU_CARD_MODEL_MODEL_H
#define EMU_CARD_MODEL_MODEL_H

#include "emu/ib/port.h"
#include "hw/cmd.h"

#define CARD_CONFIG_SIZE	4096
#define CARD_CAP_MSIX		0x9c	/* every model has its MSI-X capability here */
#define CARD_MAX_VECTORS	256

/* How long real firmware takes over a reset and over the slow commands. */
struct card_delays {
	u16 reset_ms, run_fw_ms, map_aux_ms, map_icm_us, init_hca_ms;
};

/**
 * struct card_model - one kind of card, with one version of firmware
 * @name: for --card
 * @description: the default NodeDescription, and the product name in VPD
 * @board_id: the PSID, for QUERY_ADAPTER
 * @config: the first 256 bytes of config space, at power-on
 * @uar_bar_size: in bytes
 * @query_fw: the answer to QUERY_FW, in host byte order
 * @dev_cap: the answer to QUERY_DEV_CAP, in host byte order
 * @query_port: the answers to QUERY_PORT, in host byte order
 * @runs_ethernet: by a report, the ports that were running Ethernet, from port 1
 * @func_max_eqs: for QUERY_FUNC
 * @func_rsvd_eqs: for QUERY_FUNC
 * @func_rsvd_uars: for QUERY_FUNC
 * @clock_mhz: the rate of the timestamp clock, or 0 without one
 * @inta_pin: for QUERY_ADAPTER
 * @extra_aux_pages: auxiliary pages that firmware wants beyond 1/512 of ICM's size
 * @port_cap_mask: PortInfo's CapabilityMask at power-on
 * @speed: the highest link speed
 * @link_modes: its Ethernet link modes, a bit for each enum hermon_link_mode
 * @has_sfp_cages: its cables have SFP+ modules, and not QSFP+
 * @vls_at_largest_mtu: the most data VLs that SET_PORT accepts with an MTU of 4096
 * @cq_filler: the byte that SW2HW_CQ fills a ring with; 0 to write only the owner bits
 * @has_aer: extended config space has AER and a serial number
 * @repeats_bases: a real card's QUERY_HCA is known to return most tables' base addresses
 * @many_speeds_when_down: a port that is down reports several active speeds at once
 * @delays: for --delays
 */
struct card_model {
	const char *name;
	char description[32];
	char board_id[HERMON_BOARD_ID_LEN];
	u32 config[64];
	u32 uar_bar_size;
	u32 query_fw[64];
	u32 dev_cap[64];
	u32 query_port[HERMON_MAX_PORTS][4];
	bool runs_ethernet[HERMON_MAX_PORTS];
	u16 func_max_eqs, func_rsvd_eqs, func_rsvd_uars;
	u16 clock_mhz;
	u8 inta_pin;
	u8 extra_aux_pages;
	u32 port_cap_mask;
	enum link_speed speed;
	u32 link_modes;
	bool has_sfp_cages;
	u8 vls_at_largest_mtu;
	u8 cq_filler;
	bool has_aer;
	bool repeats_bases;
	bool many_speeds_when_down;
	struct card_delays delays;
};

/* The default model comes first. The list ends with an entry that has no name. */
extern const struct card_model card_models[];

const struct card_model *card_model_find(const char *name);

#endif
