// SPDX-License-Identifier: GPL-2.0-only
/* Allocation and logging. */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>

#include "loop.h"
#include "util.h"

#define LOG_LINES_PER_SECOND	50

void *xmalloc(size_t size)
{
	void *p = malloc(size);

	if (!p)
		errx(EXIT_FAILURE, "out of memory");
	return p;
}

void *xcalloc(size_t count, size_t size)
{
	void *p = calloc(count, size);

	if (!p)
		errx(EXIT_FAILURE, "out of memory");
	return p;
}

/* A guest can cause most lines, and must not be able to fill the host's disk. */
void log_limited(struct log_limit *limit, const char *fmt, ...)
{
	va_list args;

	if (limit->second != loop_now() / NS_PER_S)
		*limit = (struct log_limit) { .second = loop_now() / NS_PER_S };
	if (limit->lines == LOG_LINES_PER_SECOND)
		return;
	va_start(args, fmt);
	vwarnx(fmt, args);
	va_end(args);
	if (++limit->lines == LOG_LINES_PER_SECOND)
		warnx("dropping further messages of that kind for the rest of this second");
}
