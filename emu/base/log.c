// SPDX-License-Identifier: GPL-2.0-only
/* The rate-limited log. */
#include <err.h>
#include <stdarg.h>

#include "emu/base/log.h"
#include "emu/base/loop.h"

#define LOG_LINES_PER_SECOND	50

void log_limited(struct log_limit *limit, const struct loop *loop, const char *fmt, ...)
{
	va_list args;

	if (limit->second != loop->now / NS_PER_S)
		*limit = (struct log_limit) { .second = loop->now / NS_PER_S };
	if (limit->lines == LOG_LINES_PER_SECOND)
		return;
	va_start(args, fmt);
	vwarnx(fmt, args);
	va_end(args);
	if (++limit->lines == LOG_LINES_PER_SECOND)
		warnx("dropping further messages of that kind for the rest of this second");
}
