/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking up and executing commands. */
#ifndef EMU_CARD_FW_CMD_H
#define EMU_CARD_FW_CMD_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "hw/cmd.h"

/* Returns the opcode of an implemented command, whatever the case of @name, or -1. */
int command_opcode(const char *name);
/* Checks the mailboxes' addresses and reads the input mailbox. On failure, sets cmd->refusal. */
void command_fetch(struct card *card, struct command *cmd);
/* Executes a fetched command, writes its output mailbox and logs any refusal. */
enum hermon_status command_run(struct card *card, struct command *cmd);

#endif
