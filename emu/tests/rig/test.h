/* SPDX-License-Identifier: GPL-2.0-only */
/* What every test has: cmocka, virtual time and the emulator's log. */
#ifndef EMU_TEST_H
#define EMU_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "emu/link/link.h"

#include <cmocka.h>

/* Defines a test, and adds it to the list under the name of its file. */
#define TEST(name)							\
	static void name(void **state);					\
	__attribute__((constructor)) static void add_##name(void)	\
	{								\
		test_add(__FILE__, #name, name);			\
	}								\
	static void name(void **state)

#define for_each(item, array)	\
	for (typeof(&(array)[0]) item = (array); item < (array) + ARRAY_SIZE(array); item++)

/* The loop and the fabric of every card and switch that a test creates. */
extern struct loop test_loop;
extern struct fabric test_fabric;

void test_add(const char *file, const char *name, void (*run)(void **state));
/* Has @undo called when the test ends, however it ends. The last comes first. */
void test_defer(void (*undo)(void *arg), void *arg);
/* Runs the deferred functions now, for a test that starts afresh. */
void test_undo(void);
/* An assertion for deferred functions: it fails the test, but lets the other ones run. */
void test_expect(bool condition, const char *complaint);

/* Runs all that is due now, and fails if that never ends. */
void settle(void);
void pass_time(u64 ns);
bool was_logged(const char *text);

int test_set_up(void **state);
int test_tear_down(void **state);

/* While a fuzzer's bytes last, they stand in for random numbers. */
extern struct choices {
	const u8 *next;
	size_t left;
} choices;

/* Each test starts from the same seed. */
u32 random_below(u64 limit);
void fill_random(void *buf, size_t len);
bool is_zero(const void *buf, size_t len);

/* From AddressSanitizer, whose header for the first of these GCC does not ship. */
size_t __sanitizer_get_current_allocated_bytes(void);
const char *__asan_default_options(void);

#endif
