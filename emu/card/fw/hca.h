/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening and closing the HCA. */
#ifndef EMU_CARD_FW_HCA_H
#define EMU_CARD_FW_HCA_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"

command_handler cmd_init_hca, cmd_query_hca, cmd_close_hca;

/* Undoes INIT_HCA: destroys every object and resets the ports. It is safe in any state. */
void hca_stop(struct card *card);

#endif
