/* SPDX-License-Identifier: GPL-2.0-only */
/* The QP commands. */
#ifndef EMU_CARD_FW_QP_MODIFY_H
#define EMU_CARD_FW_QP_MODIFY_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"

/* cmd_modify_qp executes every state transition. */
command_handler cmd_modify_qp, cmd_update_qp, cmd_query_qp, cmd_conf_special_qp;

void qp_release_all(struct card *card);

#endif
