// SPDX-License-Identifier: GPL-2.0-only
/* Exits with an error message, which is also printed as JSON under --json. */
#include <stdarg.h>

#include "hermonctl.h"

bool errors_as_json;

/* The error may be "out of memory", so this must not allocate and cannot use json-c. */
static void print_error_object(const char *message)
{
	fputs("{\n  \"error\": \"", stdout);
	for (; *message; message++) {
		if (*message == '"' || *message == '\\')
			putchar('\\');
		putchar(*message >= ' ' && *message <= '~' ? *message : '?');
	}
	fputs("\"\n}\n", stdout);
}

void fail(int status, const char *fmt, ...)
{
	char message[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	if (errors_as_json)
		print_error_object(message);
	errx(status, "%s", message);
}
