/* SPDX-License-Identifier: GPL-2.0-only */
/* A socket that takes one command a line, and answers "ok ..." or "error: ...". */
#ifndef EMU_CONTROL_H
#define EMU_CONTROL_H

#include "card/card.h"

void control_serve(const char *path, struct card **cards, unsigned int num_cards);

/* These return false unless all of @text is a number in range. */
bool parse_number(const char *text, u64 max, u64 *value);
bool parse_percent(const char *text, u32 *in_a_million);

#endif
