// SPDX-License-Identifier: GPL-2.0-only
/* hermonctl status: prints the survey and its problems, as text or as JSON. */
#include "hermonctl.h"

#define WIDTH	79

static void row(const char *title, const char *text)
{
	printf("  %-8s %s\n", title, text);
}

static double mib(struct json_object *object, const char *key)
{
	return number_of(object, key) / 1048576.0;
}

static const char *used_of_limit(struct json_object *usage, const char *kind)
{
	return format("%s/%s", text_of(member(usage, kind), "used"),
		      text_of(member(usage, kind), "limit"));
}

static const char *describe_ethernet(struct json_object *interface)
{
	const char *name = text_of(interface, "name");

	if (!interface)
		return "Ethernet, with no interface in this namespace";
	if (!number_of(interface, "up"))
		return format("Ethernet, %s, down", name);
	if (!number_of(interface, "carrier"))
		return format("Ethernet, %s, no link", name);
	return format("Ethernet, %s, up, %g Gb/s", name, number_of(interface, "speed_mbps") / 1e3);
}

static const char *describe_light(struct json_object *levels)
{
	struct json_object *level;
	const char *text = "";

	for_each_item(level, levels)
		text = format("%s %.1f", text, json_object_get_double(level));
	return text;
}

static void print_module(struct json_object *module)
{
	const char *text = format("%s %s", text_of(module, "vendor"), text_of(module, "part"));
	struct json_object *celsius = member(module, "celsius"), *sent = member(module, "tx_dbm");

	if (member(module, "length_m"))
		text = format("%s, %s m", text, text_of(module, "length_m"));
	if (celsius)
		text = format("%s, %.1f C", text, json_object_get_double(celsius));
	row("", text);
	if (member(module, "rx_dbm"))
		row("", format("light in dBm: received%s%s%s",
			       describe_light(member(module, "rx_dbm")), sent ? ", sent" : "",
			       describe_light(sent)));
}

static void print_port(struct json_object *port)
{
	const char *state = text_of(port, "state"), *text;

	if (!strcmp(text_of(port, "link_layer"), "Ethernet"))
		text = describe_ethernet(member(port, "interface"));
	else if (!strcmp(state, "DOWN"))
		text = format("DOWN (%s)", text_of(port, "physical_state"));
	else if (strcmp(state, "ACTIVE"))
		text = format("%s, %s", state, text_of(port, "rate"));
	else
		text = format("ACTIVE, %s, LID %s, subnet manager at LID %s", text_of(port, "rate"),
			      text_of(port, "lid"), text_of(port, "sm_lid"));
	row(format("Port %s", text_of(port, "port")), text);
	if (member(port, "module"))
		print_module(member(port, "module"));
}

static double to_tenth_of_mib(u64 bytes)
{
	return ((10 * bytes + (1 << 19)) >> 20) / 10.0;
}

/*
 * Parts that are rounded one by one may not add up to the rounded total. So round the running
 * totals, and print each part as the difference of two.
 */
static const char *memory_held(struct json_object *memory)
{
	u64 bytes = number_of(memory, "firmware_bytes") + number_of(memory, "aux_bytes");
	double firmware = to_tenth_of_mib(bytes);
	double with_tables = to_tenth_of_mib(bytes + number_of(memory, "table_bytes"));
	double held = to_tenth_of_mib(number_of(memory, "held_bytes"));

	return format("%.1f MiB held: firmware %.1f, tables %.1f, queues %.1f", held, firmware,
		      with_tables - firmware, held - with_tables);
}

static void print_usage(struct json_object *usage, struct json_object *memory)
{
	row("In use", format("QPs %s, CQs %s, SRQs %s, PDs %s", used_of_limit(usage, "qp"),
			     used_of_limit(usage, "cq"), used_of_limit(usage, "srq"),
			     used_of_limit(usage, "pd")));
	row("", format("MRs %s, MTTs %s, multicast groups %s", used_of_limit(usage, "mr"),
		       used_of_limit(usage, "mtt"), used_of_limit(usage, "mcast_grp")));
	row("Memory", memory_held(memory));
	row("", format("%.1f MiB registered by processes; registration tables %s%% full",
		       mib(memory, "registered_bytes"), text_of(memory, "reg_pressure")));
}

static void print_card(struct json_object *card)
{
	struct json_object *pcie = member(card, "pcie"), *port;
	const char *state = "no driver";

	if (member(card, "state"))
		state = text_of(card, "state");
	else if (member(card, "driver"))
		state = format("bound to %s", text_of(card, "driver"));
	if (member(card, "device"))
		printf("%s: ", text_of(card, "device"));
	printf("%s at %s, %s\n", text_of(card, "model"), text_of(card, "address"), state);
	if (member(card, "device")) {
		row("Card", format("%s revision %s, board %s, firmware %s",
				   text_of(card, "hca_type"), text_of(card, "hw_rev"),
				   text_of(card, "board_id"), text_of(card, "firmware")));
		row("Node", text_of(card, "description"));
	}
	row("PCIe", format("%g GT/s x%s", json_object_get_double(member(pcie, "speed_gts")),
			   text_of(pcie, "width")));
	for_each_item(port, member(card, "ports"))
		print_port(port);
	if (member(card, "usage"))
		print_usage(member(card, "usage"), member(card, "memory"));
	putchar('\n');
}

/* Wraps @text. What follows ": " is a shell command, and stays on one line for pasting. */
static void print_advice(const char *text)
{
	const int room = WIDTH - 2;

	while (strlen(text) > room) {
		const char *colon = strstr(text, ": "), *end = memrchr(text, ' ', room + 1);

		if (colon && colon < end)
			end = colon + 1;
		if (!end)
			break;
		printf("  %.*s\n", (int)(end - text), text);
		text = end + 1;
		if (end[-1] == ':')
			break;
	}
	printf("  %s\n", text);
}

void print_json(struct json_object *object)
{
	int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
		    JSON_C_TO_STRING_NOSLASHESCAPE;

	puts(check_alloc((void *)json_object_to_json_string_ext(object, flags)));
}

int print_status(const struct card *cards, size_t count, bool json)
{
	struct json_object *machine = survey(cards, count), *item;
	struct json_object *problems = find_problems(machine);

	if (json) {
		json_object_object_add(machine, "problems", problems);
		print_json(machine);
		return EXIT_SUCCESS;
	}
	for_each_item(item, member(machine, "cards"))
		print_card(item);
	for_each_item(item, problems) {
		printf("! %s.\n", text_of(item, "problem"));
		print_advice(text_of(item, "advice"));
	}
	if (!json_object_array_length(problems))
		puts("No problems found.");
	return EXIT_SUCCESS;
}
