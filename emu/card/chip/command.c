// SPDX-License-Identifier: GPL-2.0-only
/* The names of commands and statuses, and the reason for refusing a command. */
#include <stdarg.h>
#include <stdio.h>

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "hw/cmd.h"

struct code_name {
	u16 code;
	const char *name;
};

#define COMMAND_NAME(name, value)	{ value, #name },
#define STATUS_TEXT(name, value, text)	{ value, #name ", " text },

static const struct code_name commands[] = {
	HERMON_COMMANDS(COMMAND_NAME) { 0, "unknown command" }
};

static const struct code_name statuses[] = {
	HERMON_STATUSES(STATUS_TEXT) { 0, "unknown status" }
};

/* The last of the @count entries stands for every code that the others lack. */
static const char *code_name(const struct code_name *entry, size_t count, u16 code)
{
	while (--count && entry->code != code)
		entry++;
	return entry->name;
}

const char *command_name(u16 opcode)
{
	return code_name(commands, ARRAY_SIZE(commands), opcode);
}

const char *status_text(enum hermon_status status)
{
	return code_name(statuses, ARRAY_SIZE(statuses), status);
}

enum hermon_status refuse(struct card *card, enum hermon_status status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(card->refusal_reason, sizeof(card->refusal_reason), fmt, args);
	va_end(args);
	return status;
}
