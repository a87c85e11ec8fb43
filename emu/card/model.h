/* SPDX-License-Identifier: GPL-2.0-only */
/* What tells one real card from another. */
#ifndef EMU_MODEL_H
#define EMU_MODEL_H

#include "../../hw/cmd.h"
#include "../fabric/node.h"

/* How long real firmware takes. */
struct card_delays {
	u16 reset_ms, run_fw_ms, map_aux_ms, map_icm_us, init_hca_ms;
};

struct card_model {
	const char *name;
	char description[32];
	char board_id[HERMON_BOARD_ID_LEN];
	u32 config[64];			/* the first 256 bytes of config space, at power-on */
	u32 uar_bar_size;
	u32 query_fw[64];
	u32 dev_cap[64];
	u32 query_port[HERMON_MAX_PORTS][4];
	u16 func_max_eqs, func_rsvd_eqs, func_rsvd_uars;
	u16 clock_mhz;
	u8 inta_pin;
	u8 extra_aux_pages;		/* beyond one byte for every 512 of ICM */
	u32 port_cap_mask;
	enum link_speed speed;
	u8 vls_at_largest_mtu;
	u8 cq_filler;			/* what firmware fills a new CQ's ring with, or 0 */
	bool has_aer;			/* and a serial number, in extended config space */
	bool repeats_bases;		/* QUERY_HCA is known to give most table bases back */
	bool many_speeds_when_down;
	struct card_delays delays;
};

/* The default comes first. Ends with an entry that has no name. */
extern const struct card_model card_models[];

const struct card_model *card_model_find(const char *name);

/* report.c: reads what "hermonctl report" wrote. Returns NULL, or what is wrong at @line. */
const char *card_model_read(struct card_model *model, FILE *file, unsigned int *line);

#endif
