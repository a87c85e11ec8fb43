/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a chosen command fail, hang or return a corrupt answer. */
#ifndef EMU_CARD_FW_CMD_FAULT_H
#define EMU_CARD_FW_CMD_FAULT_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"

/* Counts a new command towards the armed fault, and marks the command that triggers it. */
void cmd_fault_trigger(struct card *card, struct command *cmd);
/* Flips a few random bits. */
void cmd_fault_corrupt(struct card *card, void *answer, size_t len);

#endif
