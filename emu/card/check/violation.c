// SPDX-License-Identifier: GPL-2.0-only
/* Counting and logging violations. */
#include <stdarg.h>
#include <stdio.h>

#include "emu/base/log.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"

struct violation_log {
	unsigned long counts[VIOLATIONS];
	struct log_limit limits[VIOLATIONS];
};

struct violation_log *violation_log_create(void)
{
	return xcalloc(1, sizeof(struct violation_log));
}

const char *violation_name(enum violation kind)
{
#define NAME(id, name)	name,
	static const char *const names[] = { VIOLATION_LIST(NAME) };

	return names[kind];
}

void violate(struct card *card, enum violation kind, const char *fmt, ...)
{
	char text[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	card->violations->counts[kind]++;
	log_limited(&card->violations->limits[kind], card->loop, "card %u: violation %s: %s%s%s",
		    card->index, violation_name(kind),
		    card->running ? command_name(card->running->opcode) : "",
		    card->running ? ": " : "", text);
}

unsigned long *card_violations(struct card *card)
{
	return card->violations->counts;
}

unsigned long card_violation_total(const struct card *card)
{
	unsigned long sum = 0;

	for (int kind = 0; kind < VIOLATIONS; kind++)
		sum += card->violations->counts[kind];
	return sum;
}
