/* SPDX-License-Identifier: GPL-2.0-only */
/* What a user types. Each function returns false unless all of @text is in range. */
#ifndef EMU_BASE_PARSE_H
#define EMU_BASE_PARSE_H

#include "emu/base/util.h"

/* Why a user's file is refused. */
struct file_error {
	unsigned int line;
	char text[256];
};

bool parse_number(const char *text, u64 max, u64 *value);
/* Accepts 0 to 100, with or without "%", and converts it to parts per million. */
bool parse_percent(const char *text, u32 *ppm);

#endif
