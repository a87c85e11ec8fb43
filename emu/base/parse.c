// SPDX-License-Identifier: GPL-2.0-only
/* Numbers that a user types. */
#include <ctype.h>
#include <errno.h>

#include "emu/base/parse.h"

bool parse_number(const char *text, u64 max, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 0);
	return isdigit((unsigned char)*text) && !*end && !errno && *value <= max;
}

bool parse_percent(const char *text, u32 *ppm)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%")) || !(percent >= 0 && percent <= 100))
		return false;
	*ppm = percent * 10000;
	return true;
}
