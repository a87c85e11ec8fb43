/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands that start firmware, and those that query or configure the card as a whole. */
#ifndef EMU_CARD_FW_FIRMWARE_H
#define EMU_CARD_FW_FIRMWARE_H

#include "emu/card/chip/command.h"

command_handler cmd_query_fw, cmd_map_fa, cmd_unmap_fa, cmd_run_fw, cmd_query_dev_cap;
command_handler cmd_query_func, cmd_query_adapter, cmd_mod_stat_cfg, cmd_config_dev;
command_handler cmd_nop, cmd_diag_rprt, cmd_query_if_stat, cmd_query_qcn;

#endif
