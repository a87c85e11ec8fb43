// SPDX-License-Identifier: GPL-2.0-only
/* What a test runs in: virtual time, random numbers, the log, and undoing. */
#include <unistd.h>

#include "test.h"

#define MAX_STEPS_AT_ONCE	1000000
#define SECONDS_PER_TEST	120

static struct {
	void (*undo)(void *arg);
	void *arg;
} deferred[16];
static size_t num_deferred;
static bool failed_late;

struct loop test_loop;
struct fabric test_fabric;
struct choices choices;
static unsigned short random_state[3];
static FILE *real_stderr;
static char *log_text;
static size_t log_len;

/* Whatever lets a guest exhaust the host's memory ends the run instead. */
const char *__asan_default_options(void)
{
	return "hard_rss_limit_mb=1024:quarantine_size_mb=32";
}

void test_defer(void (*undo)(void *arg), void *arg)
{
	assert_true(num_deferred < ARRAY_SIZE(deferred));
	deferred[num_deferred].undo = undo;
	deferred[num_deferred++].arg = arg;
}

void test_undo(void)
{
	while (num_deferred) {
		num_deferred--;
		deferred[num_deferred].undo(deferred[num_deferred].arg);
	}
	alarm(SECONDS_PER_TEST);
}

void test_expect(bool condition, const char *complaint)
{
	if (condition)
		return;
	fflush(stderr);
	fprintf(real_stderr, "%s%s\n", log_text, complaint);
	failed_late = true;
}

static u64 run_what_is_due(void)
{
	for (int steps = 0; steps < MAX_STEPS_AT_ONCE; steps++) {
		u64 wait = loop_step(&test_loop);

		if (wait)
			return wait;
	}
	fail_msg("the emulator never comes to rest");
	return LOOP_IDLE;
}

void settle(void)
{
	run_what_is_due();
}

void pass_time(u64 ns)
{
	for (u64 wait; (wait = run_what_is_due()) <= ns; ns -= wait)
		test_loop.now += wait;
	test_loop.now += ns;
}

bool was_logged(const char *text)
{
	fflush(stderr);
	return strstr(log_text, text);
}

u32 random_below(u64 limit)
{
	u64 value = 0;

	if (!choices.left)
		return (u32)jrand48(random_state) * limit >> 32;
	for (u64 span = 1; span < limit && choices.left; span <<= 8, choices.left--)
		value = value << 8 | *choices.next++;
	return limit ? value % limit : 0;
}

void fill_random(void *buf, size_t len)
{
	u32 word = random_below(BIT_ULL(32));

	for (size_t i = 0; i < len; i++) {
		word = word * 1664525 + 1013904223;
		((u8 *)buf)[i] = word >> 24;
	}
}

bool is_zero(const void *buf, size_t len)
{
	return !len || (!*(const u8 *)buf && !memcmp(buf, (const u8 *)buf + 1, len - 1));
}

/* The sanitizers write to descriptor 2 themselves, so their reports still show. */
int test_set_up(void **state)
{
	failed_late = false;
	loop_init(&test_loop);
	fabric_init(&test_fabric, &test_loop);
	alarm(SECONDS_PER_TEST);
	memset(random_state, 1, sizeof(random_state));
	test_loop.now = NS_PER_S;
	real_stderr = stderr;
	stderr = open_memstream(&log_text, &log_len);
	return 0;
}

int test_tear_down(void **state)
{
	test_undo();
	test_expect(!was_logged("no reason is known"), "a refusal named no field");
	fclose(stderr);
	free(log_text);
	stderr = real_stderr;
	return -failed_late;
}
