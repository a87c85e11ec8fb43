// SPDX-License-Identifier: GPL-2.0-only
/* Strings and sysfs files. Text in sysfs may come from firmware, the fabric or another user. */
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <unistd.h>

#include "hermonctl.h"

void *check_alloc(void *allocated)
{
	if (!allocated)
		fail(EXIT_FAILURE, "out of memory");
	return allocated;
}

char *format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		text = NULL;
	va_end(args);
	return check_alloc(text);
}

/* Other bytes than printable ASCII could be a terminal's escape sequences, or invalid in JSON. */
const char *printable(const char *text)
{
	char *safe = check_alloc(malloc(4 * strlen(text) + 1)), *at = safe;

	for (; *text; text++) {
		u8 c = *text;

		if (c >= ' ' && c <= '~' && c != '\\')
			*at++ = c;
		else
			at += sprintf(at, "\\x%02x", c);
	}
	*at = '\0';
	return safe;
}

ssize_t read_bytes(const char *dir, const char *file, void *buf, size_t size)
{
	int fd = open(format("%s/%s", dir, file), O_RDONLY);
	ssize_t len;

	if (fd < 0)
		return -1;
	len = read(fd, buf, size);
	close(fd);
	return len;
}

const char *read_text(const char *dir, const char *file)
{
	char text[4096];
	ssize_t len = read_bytes(dir, file, text, sizeof(text) - 1);

	if (len < 0)
		return NULL;
	text[len - (len && text[len - 1] == '\n')] = '\0';
	return printable(text);
}

u64 read_number(const char *dir, const char *file)
{
	return strtoull(read_text(dir, file) ?: "0", NULL, 0);
}

int write_text(const char *dir, const char *file, const char *text)
{
	int fd = open(format("%s/%s", dir, file), O_WRONLY), error;

	if (fd < 0)
		return errno;
	error = write(fd, text, strlen(text)) < 0 ? errno : 0;
	close(fd);
	return error;
}

char **find_paths(const char *dir, const char *pattern)
{
	glob_t found;

	return glob(format("%s/%s", dir, pattern), GLOB_NOESCAPE, NULL, &found) ?
	       check_alloc(calloc(1, sizeof(char *))) : found.gl_pathv;
}
