/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands of the control socket. Documentation/emulator.rst lists them. */
#ifndef EMU_SERVER_COMMANDS_H
#define EMU_SERVER_COMMANDS_H

#include "emu/card/check/violation.h"
#include "emu/world.h"

/* The longest answer lists every violation with its count. */
#define CONTROL_ANSWER_SIZE	(64 * VIOLATIONS)

/**
 * control_execute() - execute one command
 * @world: the world
 * @line: the command, without its newline; it is split in place
 * @out: an empty string with room for CONTROL_ANSWER_SIZE bytes; receives the text after "ok"
 *
 * Return: NULL on success, or the error message.
 */
const char *control_execute(struct world *world, char *line, char *out);

#endif
