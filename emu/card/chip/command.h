/* SPDX-License-Identifier: GPL-2.0-only */
/* A firmware command, as each module that implements some commands sees it. */
#ifndef EMU_CARD_CHIP_COMMAND_H
#define EMU_CARD_CHIP_COMMAND_H

#include "emu/base/util.h"
#include "hw/cmd.h"

struct card;

enum command_fault {
	COMMAND_WORKS,
	COMMAND_FAILS,		/* it is not executed, and completes with a given status */
	COMMAND_HANGS,		/* it never completes */
	COMMAND_CRASHES,	/* firmware has a catastrophic error instead */
	COMMAND_CORRUPTS,	/* it is executed, and some bits of its output are flipped */
};

/**
 * struct command - one command, from the write of the go bit until it completes
 * @in: in_param: an immediate value, or the bus address of the input mailbox
 * @out: out_param: the bus address of the output mailbox; a handler replaces it with an immediate
 *   result
 * @in_mod: the input modifier
 * @opcode: from enum hermon_command
 * @op_mod: the opcode modifier
 * @token: returned in the completion event
 * @by_event: it completes with an event, not by clearing the go bit
 * @refusal: if set, it completes with this status and is not executed
 * @fault: the fault that it has triggered, if any
 * @in_len: bytes read from the input mailbox
 * @mailbox: a copy of the input mailbox, which the handler overwrites with the output
 */
struct command {
	u64 in, out;
	u32 in_mod;
	u16 opcode;
	u8 op_mod;
	u16 token;
	bool by_event;
	enum hermon_status refusal;
	enum command_fault fault;
	u16 in_len;
	u8 mailbox[HERMON_MAILBOX_SIZE] __attribute__((aligned(8)));
};

/* Executes a command, and returns its status. fw/cmd.c has the table of all handlers. */
typedef enum hermon_status command_handler(struct card *card, struct command *cmd);

const char *command_name(u16 opcode);
const char *status_text(enum hermon_status status);

/**
 * refuse() - say why the running command fails
 * @card: the card
 * @status: the status that the command will complete with
 * @fmt: printf format; the text should name the field that is wrong
 * @...: its arguments
 *
 * The text is logged when the handler returns, as a violation unless a correct driver can get
 * @status. A handler that has already called violate() does not call refuse() as well.
 *
 * Return: @status.
 */
__printf(3, 4) enum hermon_status refuse(struct card *card, enum hermon_status status,
					 const char *fmt, ...);

#define bad_param(card, ...)	refuse(card, HERMON_STAT_BAD_PARAM, __VA_ARGS__)

#endif
