// SPDX-License-Identifier: GPL-2.0-only
/* The control commands: pulling cables, changing settings, injecting faults and reading counts. */
#include <malloc.h>
#include <stdio.h>
#include <time.h>

#include "emu/base/parse.h"
#include "emu/card/card.h"
#include "emu/card/check/trace.h"
#include "emu/card/check/violation.h"
#include "emu/card/chip/command.h"
#include "emu/card/fault.h"
#include "emu/card/pci/irq.h"
#include "emu/card/port/steering.h"
#include "emu/ib/port.h"
#include "emu/link/link.h"
#include "emu/server/commands.h"
#include "emu/server/fabric_commands.h"
#include "emu/server/request.h"
#include "emu/world.h"

#define MAX_DELAY_US	10000000
#define MAX_JUNK	64
#define MAX_FRAMES	100000

/* What a command's first arguments name. run_command() looks them up. */
enum target { TARGET_NONE, TARGET_CARD, TARGET_PORT, TARGET_NODE, TARGET_NODE_PORT };

/* Returns the index of @word among the @names, or -1. */
#define FIND_WORD(word, names)	find_word(word, names, ARRAY_SIZE(names))

static int find_word(const char *word, const char *const *names, size_t count)
{
	while (count--)
		if (!strcmp(word, names[count]))
			return count;
	return -1;
}

static const char *do_port_type(struct request *req)
{
	static const char *const names[] = { "ib", "eth", "both", "auto" };
	static const u8 types[] = {
		HERMON_PORT_CAN_IB, HERMON_PORT_CAN_ETH, HERMON_PORT_CAN_IB | HERMON_PORT_CAN_ETH,
		HERMON_PORT_CAN_IB | HERMON_PORT_CAN_ETH | HERMON_PORT_DEFAULT_SENSE,
	};
	int choice = FIND_WORD(req->word[3], names);

	if (choice < 0)
		return "the last word is ib, eth, both or auto";
	return card_set_port_types(req->card, req->port->number, types[choice]) ?
	       NULL : "unload the driver first";
}

static const char *do_frames(struct request *req)
{
	static const char *const names[] = {
		[FRAME_PLAIN] = "plain",
		[FRAME_RUNT] = "runt",
		[FRAME_GIANT] = "giant",
		[FRAME_BAD_FCS] = "bad-fcs",
		[FRAME_PAUSE] = "pause",
	};
	int kind = FIND_WORD(req->word[3], names);
	u64 count;

	if (kind < 0)
		return "the kind is plain, runt, giant, bad-fcs or pause";
	if (!parse_number(req->word[4], MAX_FRAMES, &count))
		return "a count runs from 0 to 100000";
	while (count--)
		card_receive_odd_frame(card_eth_port(req->card, req->port->number), kind);
	return NULL;
}

static const char *do_stall(struct request *req)
{
	static const char *const names[] = {
		[STALL_NEVER] = "never", [STALL_ONCE] = "once", [STALL_ALWAYS] = "always",
	};
	int stall = FIND_WORD(req->word[2], names);

	if (stall < 0)
		return "the last word is once, always or never";
	card_stall_sends(req->card, stall);
	return NULL;
}

static const char *do_bmc(struct request *req)
{
	bool join = !strcmp(req->word[3], "join");

	if (!strcmp(req->word[3], "frames")) {
		sprintf(req->out, " %lu", req->card->firmware_frames);
		return NULL;
	}
	if (!join && strcmp(req->word[3], "leave"))
		return "the last word is join, leave or frames";
	return steering_request(card_eth_port(req->card, req->port->number), join) ?
	       NULL : "B0 steering is off, or the last request is unanswered";
}

static const char *do_led(struct request *req)
{
	sprintf(req->out, " %s",
		card_eth_port(req->card, req->port->number)->set.beacon ? "blinks" : "steady");
	return NULL;
}

static const char *do_age(struct request *req)
{
	u64 words;

	if (!parse_number(req->word[3], UINT64_MAX, &words))
		return "not a number";
	req->port->counters[CTR_XMIT_WORDS] += words;
	req->port->counters[CTR_RCV_WORDS] += words;
	return NULL;
}

/* Word 2 is COMMAND or COMMAND:NTH. */
static const char *arm_command_fault(struct request *req, enum command_fault kind, u8 status)
{
	char *colon = strchr(req->word[2], ':');
	u64 nth = 1;

	if (colon) {
		*colon = '\0';
		if (!strcmp(colon + 1, "each"))
			nth = EACH_COMMAND;
		else if (!parse_number(colon + 1, EACH_COMMAND - 1, &nth) || !nth)
			return "commands are counted from 1";
	}
	return card_fault_command(req->card, req->word[2], nth, kind, status) ?
	       NULL : "no such firmware command";
}

static const char *do_fail(struct request *req)
{
	u64 status;

	if (!parse_number(req->word[3], UINT8_MAX, &status) || !status)
		return "a status runs from 1 to 0xff";
	return arm_command_fault(req, COMMAND_FAILS, status);
}

static const char *do_hang(struct request *req)
{
	return arm_command_fault(req, COMMAND_HANGS, 0);
}

static const char *do_crash_at(struct request *req)
{
	return arm_command_fault(req, COMMAND_CRASHES, 0);
}

static const char *do_corrupt(struct request *req)
{
	return arm_command_fault(req, COMMAND_CORRUPTS, 0);
}

static const char *do_triggered(struct request *req)
{
	sprintf(req->out, " %s", card_fault_triggered(req->card));
	return NULL;
}

static const char *do_interrupts(struct request *req)
{
	bool blank = !strcmp(req->word[2], "blank");
	bool no_msix = !strcmp(req->word[2], "drop-msix");
	u64 max_us = 0;

	if (!strcmp(req->word[2], "drop"))
		max_us = INTERRUPTS_NEVER;
	else if (!blank && !no_msix && !parse_number(req->word[2], MAX_DELAY_US, &max_us))
		return "the last word is drop, drop-msix, blank, or up to 10000000 microseconds";
	card_lose_msix(req->card, no_msix);
	card_blank_events(req->card, blank);
	card_delay_interrupts(req->card, max_us);
	return NULL;
}

static const char *do_warning(struct request *req)
{
	static const char *const names[] = {
		[WARN_TEMPERATURE] = "temperature",
		[WARN_ECC] = "ecc",
		[WARN_BAD_CABLE] = "bad-cable",
		[WARN_UNSUPPORTED_CABLE] = "unsupported-cable",
	};
	int warning = FIND_WORD(req->word[2], names);

	if (warning < 0)
		return "the last word is temperature, ecc, bad-cable or unsupported-cable";
	card_warn(req->card, warning);
	return NULL;
}

static const char *switch_mode(struct request *req, void (*set)(struct card *card, bool on))
{
	bool on = !strcmp(req->word[2], "on");

	if (!on && strcmp(req->word[2], "off"))
		return "the last word is on or off";
	set(req->card, on);
	return NULL;
}

static const char *do_late_events(struct request *req)
{
	return switch_mode(req, card_send_late_events);
}

static const char *do_stray_cqes(struct request *req)
{
	return switch_mode(req, card_send_stray_cqes);
}

static const char *do_guids(struct request *req)
{
	u64 count;

	if (!parse_number(req->word[2], PORT_GUIDS, &count) || !count)
		return "a count runs from 1 to 128";
	card_set_guid_cap(req->card, count);
	return NULL;
}

static const char *do_counters(struct request *req)
{
	bool narrow = !strcmp(req->word[2], "32");

	if (!narrow && strcmp(req->word[2], "64"))
		return "the last word is 32 or 64";
	card_set_narrow_counters(req->card, narrow);
	return NULL;
}

static const char *do_flash(struct request *req)
{
	bool busy = !strcmp(req->word[2], "busy");

	if (!busy && strcmp(req->word[2], "free"))
		return "the last word is busy or free";
	card_jam_flash(req->card, busy);
	return NULL;
}

static const char *do_presence(struct request *req)
{
	if (strstr(req->word[0], "hide"))
		card_set_hidden(req->card, !strcmp(req->word[0], "hide"));
	else
		card_set_present(req->card, !strcmp(req->word[0], "appear"));
	return NULL;
}

static const char *do_junk(struct request *req)
{
	u64 count;

	if (!parse_number(req->word[2], MAX_JUNK, &count))
		return "a count runs from 0 to 64";
	card_post_junk(req->card, count);
	return NULL;
}

static const char *do_crash(struct request *req)
{
	card_crash(req->card);
	return NULL;
}

static const char *do_link_fault(struct request *req)
{
	struct link_faults *rates = &req->world->fabric.fault_rates;
	u32 *ppm = &rates->duplicate;

	if (!strcmp(req->word[0], "drop"))
		ppm = &rates->drop;
	else if (!strcmp(req->word[0], "delay"))
		ppm = &rates->delay;
	return parse_percent(req->word[1], ppm) ? NULL : "not a percentage";
}

static const char *do_faults(struct request *req)
{
	const struct link_faults *counts = &req->world->fabric.fault_counts;

	sprintf(req->out, " %u %u %u", counts->drop, counts->duplicate, counts->delay);
	return NULL;
}

static const char *do_seed(struct request *req)
{
	u64 value;

	if (!parse_number(req->word[1], UINT64_MAX, &value))
		return "not a number";
	world_seed(req->world, value);
	return NULL;
}

static const char *do_cap(struct request *req)
{
	u64 offset, value;

	if (!parse_number(req->word[2], UINT8_MAX, &offset) ||
	    !parse_number(req->word[3], UINT8_MAX, &value))
		return "offset and byte run from 0 to 0xff";
	return card_patch_cap(req->card, offset, value) ? NULL : "unload the driver first";
}

static unsigned long count_violations(struct world *world, enum violation kind, bool clear)
{
	unsigned long sum = 0;

	for (unsigned int i = 0; i < world->num_cards; i++) {
		sum += card_violations(world->cards[i])[kind];
		if (clear)
			card_violations(world->cards[i])[kind] = 0;
	}
	return sum;
}

static const char *do_violations(struct request *req)
{
	for (int kind = 0; kind < VIOLATIONS; kind++)
		if (count_violations(req->world, kind, false))
			req->out += sprintf(req->out, " %s=%lu", violation_name(kind),
					    count_violations(req->world, kind, false));
	return NULL;
}

static const char *do_forgive(struct request *req)
{
	for (int kind = 0; kind < VIOLATIONS; kind++) {
		if (!strcmp(req->word[1], violation_name(kind))) {
			sprintf(req->out, " %lu", count_violations(req->world, kind, true));
			return NULL;
		}
	}
	return "no violation has that name";
}

static const char *do_mark(struct request *req)
{
	trace_mark(req->world->trace, req->word[1]);
	return NULL;
}

static const char *do_cpu(struct request *req)
{
	sprintf(req->out, " %ld", clock() / (CLOCKS_PER_SEC / 1000000));
	return NULL;
}

static const char *do_memory(struct request *req)
{
	struct mallinfo2 heap = mallinfo2();

	sprintf(req->out, " %zu", (heap.uordblks + heap.hblkhd) / 1024);
	return NULL;
}

static const struct control_command {
	const char *name;
	int words;			/* including the name */
	enum target target;
	const char *(*run)(struct request *req);
	const char *arguments;		/* for the usage message */
} commands[] = {
	{ "cable", 4, TARGET_NODE_PORT, do_cable, "NODE PORT plug|pull|ib|eth|copper|optical" },
	{ "rate", 4, TARGET_NODE_PORT, do_rate, "NODE PORT WIDTHxSPEED|full" },
	{ "flap", 4, TARGET_NODE_PORT, do_flap, "NODE PORT MILLISECONDS" },
	{ "power", 3, TARGET_NODE, do_power, "NODE on|off" },
	{ "set", 5, TARGET_NODE_PORT, do_set, "NODE PORT COUNTER VALUE" },
	{ "ramp", 5, TARGET_NODE_PORT, do_ramp, "NODE PORT COUNTER PER-SECOND" },
	{ "drop", 2, TARGET_NONE, do_link_fault, "PERCENT" },
	{ "duplicate", 2, TARGET_NONE, do_link_fault, "PERCENT" },
	{ "delay", 2, TARGET_NONE, do_link_fault, "PERCENT" },
	{ "faults", 1, TARGET_NONE, do_faults, "" },
	{ "seed", 2, TARGET_NONE, do_seed, "NUMBER" },
	{ "cap", 4, TARGET_CARD, do_cap, "CARD OFFSET BYTE" },
	{ "port", 4, TARGET_PORT, do_port_type, "CARD PORT ib|eth|both|auto" },
	{ "frames", 5, TARGET_PORT, do_frames, "CARD PORT plain|runt|giant|bad-fcs|pause COUNT" },
	{ "stall", 3, TARGET_CARD, do_stall, "CARD once|always|never" },
	{ "bmc", 4, TARGET_PORT, do_bmc, "CARD PORT join|leave|frames" },
	{ "led", 3, TARGET_PORT, do_led, "CARD PORT" },
	{ "age", 4, TARGET_PORT, do_age, "CARD PORT WORDS" },
	{ "fail", 4, TARGET_CARD, do_fail, "CARD COMMAND[:NTH] STATUS" },
	{ "hang", 3, TARGET_CARD, do_hang, "CARD COMMAND[:NTH]" },
	{ "crash-at", 3, TARGET_CARD, do_crash_at, "CARD COMMAND[:NTH]" },
	{ "corrupt", 3, TARGET_CARD, do_corrupt, "CARD COMMAND[:NTH]" },
	{ "struck", 2, TARGET_CARD, do_triggered, "CARD" },
	{ "interrupts", 3, TARGET_CARD, do_interrupts, "CARD drop|drop-msix|blank|MICROSECONDS" },
	{ "warn", 3, TARGET_CARD, do_warning,
	  "CARD temperature|ecc|bad-cable|unsupported-cable" },
	{ "late-events", 3, TARGET_CARD, do_late_events, "CARD on|off" },
	{ "stray-cqes", 3, TARGET_CARD, do_stray_cqes, "CARD on|off" },
	{ "guids", 3, TARGET_CARD, do_guids, "CARD COUNT" },
	{ "counters", 3, TARGET_CARD, do_counters, "CARD 32|64" },
	{ "flash", 3, TARGET_CARD, do_flash, "CARD busy|free" },
	{ "junk", 3, TARGET_CARD, do_junk, "CARD COUNT" },
	{ "vanish", 2, TARGET_CARD, do_presence, "CARD" },
	{ "appear", 2, TARGET_CARD, do_presence, "CARD" },
	{ "hide", 2, TARGET_CARD, do_presence, "CARD" },
	{ "unhide", 2, TARGET_CARD, do_presence, "CARD" },
	{ "crash", 2, TARGET_CARD, do_crash, "CARD" },
	{ "violations", 1, TARGET_NONE, do_violations, "" },
	{ "forgive", 2, TARGET_NONE, do_forgive, "VIOLATION" },
	{ "mark", 2, TARGET_NONE, do_mark, "WORD" },
	{ "cpu", 1, TARGET_NONE, do_cpu, "" },
	{ "memory", 1, TARGET_NONE, do_memory, "" },
};

static const char *list_commands(char *out)
{
	char *end = stpcpy(out, "commands are");

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		end += sprintf(end, "%s %s", i ? "," : "", commands[i].name);
	return out;
}

static const char *run_command(const struct control_command *command, struct request *req)
{
	enum target target = command->target;
	const char *error;
	u64 port;

	if (target == TARGET_NONE)
		return command->run(req);
	error = world_find_node(req->world, req->word[1], &req->node, &req->card);
	if (error)
		return error;
	if (!req->card && (target == TARGET_CARD || target == TARGET_PORT))
		return "that node is not a guest's card";
	if (target == TARGET_PORT || target == TARGET_NODE_PORT) {
		if (!parse_number(req->word[2], req->card ? HERMON_MAX_PORTS : req->node->num_ports,
				  &port) || !port)
			return "no such port";
		req->port = &req->node->ports[port];
	}
	return command->run(req);
}

const char *control_execute(struct world *world, char *line, char *out)
{
	struct request req = { .world = world, .out = out };
	int words = 0;
	char *rest;

	while (words <= REQUEST_MAX_WORDS &&
	       (req.word[words] = strtok_r(words ? NULL : line, " \t\r", &rest)))
		words++;
	for (size_t i = 0; words && i < ARRAY_SIZE(commands); i++) {
		const struct control_command *command = &commands[i];

		if (strcmp(req.word[0], command->name))
			continue;
		if (words == command->words)
			return run_command(command, &req);
		sprintf(out, "usage: %s%s%s", command->name, *command->arguments ? " " : "",
			command->arguments);
		return out;
	}
	return list_commands(out);
}
