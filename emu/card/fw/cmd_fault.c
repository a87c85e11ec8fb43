// SPDX-License-Identifier: GPL-2.0-only
/* Making a chosen command fail, hang or return a corrupt answer. */
#include "emu/card/check/stress.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/card/fw/cmd_fault.h"

#define CORRUPT_BITS		4

void cmd_fault_trigger(struct card *card, struct command *cmd)
{
	struct command_trigger *fault = &card->faults.command;

	if (!fault->countdown || (fault->opcode != ANY_COMMAND && fault->opcode != cmd->opcode) ||
	    (fault->countdown != EACH_COMMAND && --fault->countdown))
		return;
	fault->triggered = cmd->opcode;
	cmd->fault = fault->kind;
	if (fault->kind == COMMAND_FAILS)
		cmd->refusal = fault->status;
}

void cmd_fault_corrupt(struct card *card, void *answer, size_t len)
{
	for (int i = 0; i < CORRUPT_BITS; i++)
		((u8 *)answer)[stress_below(card, len)] ^= BIT(stress_below(card, 8));
}
