/* SPDX-License-Identifier: GPL-2.0-only */
/* The trace's line for each command. */
#ifndef EMU_CARD_FW_CMD_TRACE_H
#define EMU_CARD_FW_CMD_TRACE_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"

void trace_command(struct card *card, const struct command *cmd);

#endif
