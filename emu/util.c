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
void log_line(const char *fmt, ...)
{
	static unsigned int lines;
	static u64 second;
	va_list args;

	if (second != loop_now() / NS_PER_S) {
		second = loop_now() / NS_PER_S;
		lines = 0;
	}
	if (lines > LOG_LINES_PER_SECOND)
		return;
	if (lines++ == LOG_LINES_PER_SECOND) {
		warnx("too many messages; dropping the rest of this second's");
		return;
	}
	va_start(args, fmt);
	vwarnx(fmt, args);
	va_end(args);
}
