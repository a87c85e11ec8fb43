// SPDX-License-Identifier: GPL-2.0-only
/* Ending the program with an error, for a person and for a program that expects JSON. */
#include <stdarg.h>

#include "hermonctl.h"

bool errors_as_json;

/* This allocates nothing and so does not use json-c, because the error may be a lack of memory. */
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
