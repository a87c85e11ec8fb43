// SPDX-License-Identifier: GPL-2.0-only
/* Assertions, waiting and test data. */
#include <execinfo.h>
#include <stdarg.h>
#include <time.h>

#include "fixture.h"

#define MAX_FRAMES	8

static char last_note[128];

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(last_note, sizeof(last_note), fmt, args);
	va_end(args);
}

static void print_callers(void)
{
	void *frames[MAX_FRAMES];
	int depth = backtrace(frames, MAX_FRAMES);
	char command[80];
	FILE *pipe;

	snprintf(command, sizeof(command),
		 "addr2line -fps -e /proc/%d/exe | sed '/^?/d; s/^/#   /'", getpid());
	pipe = popen(command, "w");
	if (!pipe)
		return;
	/* A return address belongs to the line after the call. */
	for (int i = 2; i < depth; i++)
		fprintf(pipe, "%p\n", frames[i] - 1);
	pclose(pipe);
}

void fail(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	printf("# FAILED: ");
	vprintf(fmt, args);
	printf(*last_note ? " (%s)\n" : "\n", last_note);
	va_end(args);
	print_callers();
	exit(1);
}

void check_equal(long long got, long long wanted, const char *what)
{
	if (got != wanted)
		fail("%s is %lld (%#llx), not %lld (%#llx)", what, got, got, wanted, wanted);
}

void *check_made(void *object, const char *what)
{
	if (!object || object == MAP_FAILED)
		fail("%s: %m", what);
	return object;
}

void check_refused(const void *object, int error, const char *what)
{
	if (object)
		fail("%s was not refused", what);
	if (errno != error)
		fail("%s: '%m', not '%s'", what, strerror(error));
}

void expect_same(const void *got, const void *wanted, size_t len)
{
	const u8 *x = got, *y = wanted;
	size_t at = 0;

	if (!memcmp(got, wanted, len))
		return;
	while (at < len - 1 && x[at] == y[at])
		at++;
	fail("byte %zu of %zu is %#x, not %#x", at, len, x[at], y[at]);
}

void expect_crossed(const void *got, const void *wanted, size_t len)
{
	expect_same(got, wanted, len);
	bytes_crossed += len;
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* Sleeps, because spinning would take the host's CPU from the emulator. */
bool be_patient(double start, const char *what)
{
	double waited = now() - start;

	if (waited > PATIENCE)
		fail("still false after %d s: %s", PATIENCE, what);
	usleep(MIN(100 + waited * 1e5, 20000));
	return true;
}

/* The same sequence in every run, so that a failure can be repeated. */
u64 random_number(void)
{
	static u64 state = 0x4865726d6f6e;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

void scramble(void *buf, size_t len)
{
	u64 word = random_number();
	size_t at = len % sizeof(word);

	memcpy(buf, &word, at);
	for (; at < len; at += sizeof(word)) {
		word = word * 6364136223846793005 + 1;
		memcpy(buf + at, &word, sizeof(word));
	}
}
