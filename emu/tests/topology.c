// SPDX-License-Identifier: GPL-2.0-only
/* Reading ibnetdiscover's format. */
#include "emu/ib/topology.h"
#include "rig/test.h"

#define PAIR	"Switch 8 \"s\"\n[1] \"h\"[1]\nCa 1 \"h\"\n"

static struct topology topology;
static struct file_error error;

static void forget(void *arg)
{
	topology_free(&topology);
}

static bool reads_bytes(const char *text, size_t len)
{
	FILE *file = fmemopen((void *)text, len, "r");
	bool ok;

	test_undo();
	ok = topology_read(&topology, file, &error);
	fclose(file);
	test_defer(forget, NULL);
	return ok;
}

static bool reads(const char *text)
{
	return reads_bytes(text, strlen(text));
}

static void expect_mixed_fabric(void)
{
	const struct topology_node *core = topology.nodes[0], *edge = topology.nodes[1];
	const struct topology_node *router = topology.nodes[8];

	assert_int_equal(topology.num_nodes, 9);
	assert_string_equal(edge->description, "edge \"east\" #2");
	assert_true(core->enhanced && !edge->enhanced);
	assert_int_equal(core->guid, 0x602c90500000110);
	assert_int_equal(core->system_guid, 0x602c90500000100);
	assert_int_equal(core->device, 0xc738);
	assert_int_equal(edge->vendor, 0x8f1);
	assert_int_equal(core->ports[0].lid, 20);
	assert_ptr_equal(core->ports[1].peer, edge);
	assert_int_equal(core->ports[1].peer_number, 7);
	assert_int_equal(core->ports[1].rate.lanes, 12);
	assert_int_equal(core->ports[5].rate.speed, SPEED_FDR10);
	assert_null(core->ports[6].peer);
	assert_int_equal(topology.nodes[5]->ports[1].guid, topology.nodes[5]->guid);
	assert_int_equal(router->type, NODE_ROUTER);
	assert_int_equal(router->ports[1].lid, 36);
	assert_int_equal(router->ports[1].rate.speed, SPEED_QDR);
}

/* The sample, after @start, with each @from replaced by @to, and without its last byte. */
static bool reads_mixed_fabric(const char *start, char from, const char *to)
{
	FILE *file = fopen("emu/tests/mixed.topology", "r");
	static char text[16384];
	char *end = stpcpy(text, start);
	int byte;

	while ((byte = getc(file)) != EOF)
		end = byte == from ? stpcpy(end, to) : mempcpy(end, &(char) { byte }, 1);
	fclose(file);
	return reads_bytes(text, end - text - 1);
}

TEST(a_file_reads_the_same_however_it_was_saved_or_pasted)
{
	static const struct {
		const char *start, from, *to;
	} cases[] = {
		{ "" }, { "\xef\xbb\xbf", '\n', "\r\n" }, { "", '\t', "        " },
		{ "    ", '\n', "\t\r\n    " }, { "[root@head ~]# ibnetdiscover -g\n" },
		{ "$ sudo ibnetdiscover\nPassword:\n" },
	};

	for_each(c, cases) {
		assert_true(reads_mixed_fabric(c->start, c->from, c->to));
		expect_mixed_fabric();
	}
}

TEST(complaints_of_ibnetdiscover_and_rates_that_it_did_not_know_are_accepted)
{
	assert_true(reads("Switch 8 \"s\"\nibwarn: [7] no answer\nsrc/query.c:9; bad status 110\n"
			  "[1] \"h\"[1] # \"h\" lid 65535 4x???\nCa 1 \"h\"\n"));
	assert_int_equal(topology.nodes[1]->ports[1].rate.speed, SPEED_FDR);
}

TEST(a_file_written_by_hand_needs_only_names_and_one_end_of_each_cable)
{
	assert_true(reads("\xef\xbb\xbf" PAIR));
	assert_string_equal(topology.nodes[1]->description, "h");
	assert_ptr_equal(topology.nodes[1]->ports[1].peer, topology.nodes[0]);
	assert_int_equal(topology.nodes[1]->ports[1].rate.lanes, 4);
	assert_int_not_equal(topology.nodes[0]->guid, topology.nodes[1]->guid);
}

TEST(ends_that_differ_get_the_lower_rate)
{
	assert_true(reads("Ca 1 \"a\"\n[1] \"b\"[1] # 1xQDR\nCa 1 \"b\"\n[1] \"a\"[1] # 4xSDR\n"));
	assert_int_equal(topology.nodes[1]->ports[1].rate.lanes, 1);
	assert_int_equal(topology.nodes[0]->ports[1].rate.speed, SPEED_SDR);
}

static void expect_error(unsigned int line, const char *reason)
{
	if (error.line != line || !strstr(error.text, reason))
		fail_msg("line %u: %s; and not line %u: %s", error.line, error.text, line, reason);
}

TEST(a_wrong_file_is_refused_with_its_line_and_the_reason)
{
	static const struct {
		const char *text;
		unsigned int line;
		const char *reason;
	} cases[] = {
		{ "# nothing\n", 1, "no Switch, Ca or Rt line" },
		{ "\nhello \033[2J\n" PAIR, 2, "no such line: hello ?[2J" },
		{ "[1] \"h\"[1]\n" PAIR, 1, "before any Switch" },
		{ "Switch 255 \"s\"\n", 1, "from 1 to 254" },
		{ "Switch 8 s\n", 1, "a node's name" },
		{ "Switch 8 \"s\" 4\n", 1, "unexpected text: 4" },
		{ "devid=0x10000\n", 1, "up to 0xffff" },
		{ PAIR "Ca 1 \"h\"\n", 4, "line 3 has the same name" },
		{ "caguid=1\nCa 1 \"a\"\ncaguid=1\nCa 1 \"b\"\n", 4, "line 2 has the same GUID" },
		{ PAIR "[2] \"s\"[2]\n", 4, "\"h\" has no port 2: line 3 gives it 1" },
		{ PAIR "[1] \"s\"[9]\n", 4, "\"s\" has no port 9" },
		{ PAIR "[0] \"s\"[1]\n", 4, "a port's number" },
		{ PAIR "[1](xyz) \"s\"[1]\n", 4, "a port's GUID" },
		{ PAIR "[1] \"t\"[1]\n", 4, "has the name \"t\"" },
		{ PAIR "[1] \"s\"[2]\n", 4, "line 2 connects \"h\"[1] to \"s\"[1]" },
		{ PAIR "[1] \"s\"[1]\n[1] \"s\"[1]\n", 5, "line 4 has port 1 already" },
		{ PAIR "[1] \"s\"[1] # 3xFDR\n", 4, "3xFDR is not a width and a speed" },
		{ PAIR "[1] \"s\"[", 4, "a port's number" },
		{ "Ca 1 \"h\"\n[1] \"h\"[1]\n", 2, "both ends" },
	};

	for_each(c, cases) {
		assert_false(reads(c->text));
		expect_error(c->line, c->reason);
	}
	assert_false(reads_bytes("\xff\xfe#\0\n\0", 6));
	expect_error(1, "ASCII or UTF-8");
}

static bool reads_many(unsigned int count, const char *type, unsigned int ports)
{
	static char text[TOPOLOGY_MAX_LINES + 2];
	char *end = text;

	for (unsigned int i = 0; i < count; i++)
		end += type ? sprintf(end, "%s %u \"%u\"\n", type, ports, i) : sprintf(end, "\n");
	return reads(text);
}

TEST(a_file_past_the_limits_is_refused)
{
	char line[TOPOLOGY_MAX_LINE + 2] = {};

	assert_true(reads_many(TOPOLOGY_MAX_NODES, "Ca", 1));
	assert_false(reads_many(TOPOLOGY_MAX_NODES + 1, "Ca", 1));
	expect_error(TOPOLOGY_MAX_NODES + 1, "at most 32768 nodes");
	assert_false(reads_many(TOPOLOGY_MAX_PORTS / 128 + 1, "Switch", 128));
	expect_error(TOPOLOGY_MAX_PORTS / 128 + 1, "262144 ports");
	assert_false(reads_many(TOPOLOGY_MAX_LINES + 1, NULL, 0));
	expect_error(TOPOLOGY_MAX_LINES + 1, "at most 1000000 lines");
	assert_false(reads(memset(line, '#', TOPOLOGY_MAX_LINE + 1)));
	expect_error(1, "within 1000 bytes");
}
