// SPDX-License-Identifier: GPL-2.0-only
/* Reports as they arrive by mail: untidy ones load the same, and damaged ones not at all. */
#include <ctype.h>

#include "emu/card/model/report.h"
#include "rig/machine.h"

#define SAMPLE		"emu/tests/odd.report"
#define ROOM		32768

static struct card_model model;
static unsigned int line;

static char *sample(void)
{
	static char text[ROOM];
	FILE *file = fopen(SAMPLE, "r");

	assert_non_null(file);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return text;
}

static const char *load_bytes(const char *text, size_t len)
{
	FILE *file = fmemopen((void *)text, len, "r");
	static struct file_error error;
	bool loaded = card_model_read(&model, file, &error);

	fclose(file);
	line = error.line;
	return loaded ? NULL : error.text;
}

static const char *load(const char *text)
{
	return load_bytes(text, strlen(text));
}

/* The sample, with every @from replaced. */
static char *edited(const char *from, const char *to)
{
	static char text[ROOM];
	const char *rest = sample(), *found;
	char *end = text;

	assert_non_null(strstr(rest, from));
	for (; (found = strstr(rest, from)); rest = found + strlen(from))
		end += sprintf(end, "%.*s%s", (int)(found - rest), rest, to);
	strcpy(end, rest);
	return text;
}

static unsigned int line_at(const char *text, const char *at)
{
	unsigned int number = 1;

	while (text < at)
		number += *text++ == '\n';
	return number;
}

static void expect_refusal(const char *text, const char *where, const char *why)
{
	const char *error = load(text);

	if (!error || !strstr(error, why))
		fail_msg("'%s', not '%s'", error ?: "accepted", why);
	assert_int_equal(line, line_at(text, strstr(text, where)));
}

TEST(every_part_reaches_the_model)
{
	assert_null(load(sample()));
	assert_int_equal(model.config[0], 0x100315b3);
	assert_int_equal(model.config[0x70 / 4], 0x10420000);
	/* The vector count comes along, and the enable bit does not. */
	assert_int_equal(model.config[0x9c / 4], 0x003f6011);
	assert_int_equal(model.uar_bar_size, 32 << 20);
	assert_int_equal(model.query_fw[1], 5150 << 16 | 36);
	assert_int_equal(model.dev_cap[5], 0x80180508);
	assert_int_equal(model.query_port[0][2], 0x7704);
	assert_int_equal(model.query_port[1][0], 0x010426ac);
	assert_int_equal(model.func_max_eqs, 96);
	assert_int_equal(model.clock_mhz, 312);
	assert_int_equal(model.inta_pin, 33);
	assert_string_equal(model.board_id, "MT_1090120019");
}

TEST(version_2_says_which_ports_run_ethernet)
{
	char *text = edited("end\n", "port_types 00 00000101 00000302 sum=0b08\nend\n");

	strstr(text, "report 1")[strlen("report ")] = '2';
	assert_null(load(text));
	assert_false(model.runs_ethernet[0]);
	assert_true(model.runs_ethernet[1]);
}

TEST(untidy_reports_load_the_same)
{
	static const char *const edits[][2] = {
		{ "\n", "\r\n" }, { "\n", "\r" }, { "\n", "\n\n\40\n" }, { "\n", " \t\40\n" },
		{ "\n", "\n  " }, { " ", "\t" }, { " ", "\xc2\xa0" }, { "end\n", "end" },
		{ "hermon-report", "\xef\xbb\xbfhermon-report" }, { "\n", " # a remark\n" },
	};
	struct card_model clean;
	char *text;

	assert_null(load(sample()));
	clean = model;
	for_each(edit, edits) {
		assert_null(load(edited((*edit)[0], (*edit)[1])));
		assert_memory_equal(&model, &clean, sizeof(model));
	}
	text = sample();
	for (char *at = text; *at; at++)
		*at = toupper(*at);
	assert_null(load(text));
	assert_memory_equal(&model, &clean, sizeof(model));
}

TEST(any_wrong_character_is_refused_on_its_line)
{
	char *text = sample();

	for (char *at = strstr(text, "pci_config"); *at; at++) {
		char was = *at;

		if (isspace(was))
			continue;
		*at = was == '1' ? '7' : '1';
		assert_non_null(load(text));
		assert_int_equal(line, line_at(text, at));
		*at = was;
	}
}

TEST(any_lost_line_or_early_end_is_refused)
{
	char *text = sample(), *end;
	static char shorter[ROOM];

	for (char *row = strstr(text, "pci_config"); (end = strchr(row, '\n')); row = end + 1) {
		if (end == row)
			continue;
		sprintf(shorter, "%.*s%s", (int)(row - text), text, end + 1);
		assert_non_null(load(shorter));
		assert_in_range(line, line_at(text, row) - 1, line_at(text, row) + 1);
	}
	for (size_t len = 1; len < strlen(text) - 1; len++)
		assert_non_null(load_bytes(text, len));
}

TEST(refusals_say_why)
{
	char endless[1000];

	expect_refusal(edited("report 1", "report 3"), "report 3", "version 3 of the format");
	expect_refusal(edited("report 1", "report 2"), "end\n", "expected 'port_types 00'");
	expect_refusal(edited("hermon-report", "Hello,\nhermon-report"), "Hello", "begins with");
	expect_refusal(edited("end\n", "end\nbye\n"), "bye", "text after 'end'");
	expect_refusal(edited("80180508", "80180509"), "80180509", "write sum=any");
	expect_refusal(edited("80180508", "8018O508"), "8018O508", "number 2 is not 8 hex");
	expect_refusal(edited("80180508 ", "80180508\n"), "80180508", "expected 4 numbers");
	expect_refusal(edited("100315b3 sum=", "10038086 sum=any #"), "10038086", "not a Mellanox");
	expect_refusal(edited("02000000 sum=", "02000001 sum=any #"), "02000001", "power of two");
	snprintf(endless, sizeof(endless), "%0990d\nend\n", 7);
	expect_refusal(edited("end\n", endless), "0007\n", "too long");
	assert_non_null(strstr(load_bytes("\xff\xfeh\0e\0r\0", 8), "ASCII or UTF-8"));
}

TEST(a_line_can_be_edited_or_left_unanswered)
{
	assert_null(load(edited("01385000 sum=", "01005000 sum=any #")));
	assert_int_equal(model.clock_mhz, 256);
	assert_null(load(edited("query_hca ", "query_hca none #")));
	assert_int_equal(model.clock_mhz, card_models->clock_mhz);
}
