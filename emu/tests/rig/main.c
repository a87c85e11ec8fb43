// SPDX-License-Identifier: GPL-2.0-only
/* emu-tests [PATTERN]: runs the tests whose names match, such as 'keys: *'. */
#include "test.h"

#define MAX_TESTS	512

static struct cmocka_test tests[MAX_TESTS];
static char names[MAX_TESTS][96];
static size_t num_tests;

void test_add(const char *file, const char *name, void (*run)(void **state))
{
	char *text = names[num_tests];

	assert(num_tests < MAX_TESTS);
	file = basename(file);
	snprintf(text, sizeof(*names), "%.*s: %s", (int)strcspn(file, "."), file, name);
	for (char *at = text; (at = strchr(at, '_'));)
		*at = ' ';
	tests[num_tests++] = (struct cmocka_test) { text, run, test_set_up, test_tear_down };
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	cmocka_set_message_output(CM_OUTPUT_TAP);
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return !!_cmocka_run_group_tests("emulator", tests, num_tests, NULL, NULL);
}
