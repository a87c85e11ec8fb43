// SPDX-License-Identifier: GPL-2.0-only
/* What a person in the machine room could do: pull cables, swap firmware, spoil links. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>

#include "control.h"
#include "server.h"

#define MAX_WORDS	4
#define MAX_DELAY_US	10000000
#define MAX_JUNK	64
#define ANSWER_SIZE	(64 * VIOLATIONS)

static struct {
	struct server server;
	struct card **cards;
	unsigned int num_cards;
	char line[256];
	size_t filled;
} control;

bool parse_number(const char *text, u64 max, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 0);
	return isdigit((unsigned char)*text) && !*end && !errno && *value <= max;
}

bool parse_percent(const char *text, u32 *in_a_million)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%")) || !(percent >= 0 && percent <= 100))
		return false;
	*in_a_million = percent * 10000;
	return true;
}

static struct card *find_card(const char *text)
{
	u64 index;

	return parse_number(text, control.num_cards - 1, &index) ? control.cards[index] : NULL;
}

/* Of the card in word 1, the port in word 2. */
static struct ib_port *find_port(char **word)
{
	struct card *card = find_card(word[1]);
	u64 port;

	return card && parse_number(word[2], HERMON_MAX_PORTS, &port) && port ?
	       card_port(card, port) : NULL;
}

/* Each command returns NULL, or what is wrong. It may write a result to @out. */
static const char *cable(char **word, char *out)
{
	struct ib_port *port = find_port(word);
	bool plug = !strcmp(word[3], "plug");

	if (!port)
		return "no such card or port";
	if (!plug && strcmp(word[3], "pull"))
		return "the last word is plug or pull";
	link_plug(port, plug);
	return NULL;
}

static const char *port_type(char **word, char *out)
{
	struct ib_port *port = find_port(word);
	bool ethernet = !strcmp(word[3], "eth");

	if (!port)
		return "no such card or port";
	if (!ethernet && strcmp(word[3], "ib"))
		return "the last word is ib or eth";
	return card_set_ethernet(find_card(word[1]), port->number, ethernet) ?
	       NULL : "unload the driver first";
}

static const char *age(char **word, char *out)
{
	struct ib_port *port = find_port(word);
	u64 words;

	if (!port)
		return "no such card or port";
	if (!parse_number(word[3], UINT64_MAX, &words))
		return "not a number";
	port->counters[CTR_XMIT_WORDS] += words;
	port->counters[CTR_RCV_WORDS] += words;
	return NULL;
}

/* Word 2 is COMMAND or COMMAND:NTH. */
static const char *spoil_command(char **word, enum command_fault kind, u8 status)
{
	struct card *card = find_card(word[1]);
	char *colon = strchr(word[2], ':');
	u64 nth = 1;

	if (!card)
		return "no such card";
	if (colon) {
		*colon = '\0';
		if (!parse_number(colon + 1, UINT32_MAX, &nth) || !nth)
			return "commands are counted from 1";
	}
	return card_fault_command(card, word[2], nth, kind, status) ?
	       NULL : "no such firmware command";
}

static const char *fail(char **word, char *out)
{
	u64 status;

	if (!parse_number(word[3], UINT8_MAX, &status) || !status)
		return "a status runs from 1 to 0xff";
	return spoil_command(word, COMMAND_FAILS, status);
}

static const char *hang(char **word, char *out)
{
	return spoil_command(word, COMMAND_HANGS, 0);
}

static const char *corrupt(char **word, char *out)
{
	return spoil_command(word, COMMAND_CORRUPTS, 0);
}

static const char *struck(char **word, char *out)
{
	struct card *card = find_card(word[1]);

	if (!card)
		return "no such card";
	sprintf(out, " %s", card_fault_struck(card));
	return NULL;
}

static const char *interrupts(char **word, char *out)
{
	struct card *card = find_card(word[1]);
	bool blank = !strcmp(word[2], "blank");
	bool no_msix = !strcmp(word[2], "drop-msix");
	u64 max_us = 0;

	if (!card)
		return "no such card";
	if (!strcmp(word[2], "drop"))
		max_us = INTERRUPTS_NEVER;
	else if (!blank && !no_msix && !parse_number(word[2], MAX_DELAY_US, &max_us))
		return "the last word is drop, drop-msix, blank, or up to 10000000 microseconds";
	card_lose_msix(card, no_msix);
	card_blank_events(card, blank);
	card_delay_interrupts(card, max_us);
	return NULL;
}

static const char *warning(char **word, char *out)
{
	static const char *const names[] = {
		[WARN_TEMPERATURE] = "temperature",
		[WARN_ECC] = "ecc",
		[WARN_BAD_CABLE] = "bad-cable",
		[WARN_UNSUPPORTED_CABLE] = "unsupported-cable",
	};
	struct card *card = find_card(word[1]);

	if (!card)
		return "no such card";
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(word[2], names[i])) {
			card_warn(card, i);
			return NULL;
		}
	}
	return "the last word is temperature, ecc, bad-cable or unsupported-cable";
}

static const char *switch_mode(char **word, void (*set)(struct card *card, bool on))
{
	struct card *card = find_card(word[1]);
	bool on = !strcmp(word[2], "on");

	if (!card)
		return "no such card";
	if (!on && strcmp(word[2], "off"))
		return "the last word is on or off";
	set(card, on);
	return NULL;
}

static const char *late_events(char **word, char *out)
{
	return switch_mode(word, card_send_late_events);
}

static const char *stray_cqes(char **word, char *out)
{
	return switch_mode(word, card_send_stray_cqes);
}

static const char *guids(char **word, char *out)
{
	struct card *card = find_card(word[1]);
	u64 count;

	if (!card)
		return "no such card";
	if (!parse_number(word[2], PORT_GUIDS, &count) || !count)
		return "a count runs from 1 to 128";
	card_set_guid_cap(card, count);
	return NULL;
}

static const char *counters(char **word, char *out)
{
	struct card *card = find_card(word[1]);
	bool narrow = !strcmp(word[2], "32");

	if (!card)
		return "no such card";
	if (!narrow && strcmp(word[2], "64"))
		return "the last word is 32 or 64";
	card_set_narrow_counters(card, narrow);
	return NULL;
}

static const char *flash(char **word, char *out)
{
	struct card *card = find_card(word[1]);
	bool busy = !strcmp(word[2], "busy");

	if (!card)
		return "no such card";
	if (!busy && strcmp(word[2], "free"))
		return "the last word is busy or free";
	card_jam_flash(card, busy);
	return NULL;
}

static const char *presence(char **word, char *out)
{
	struct card *card = find_card(word[1]);

	if (!card)
		return "no such card";
	if (strstr(word[0], "hide"))
		card_set_hidden(card, !strcmp(word[0], "hide"));
	else
		card_set_present(card, !strcmp(word[0], "appear"));
	return NULL;
}

static const char *junk(char **word, char *out)
{
	struct card *card = find_card(word[1]);
	u64 count;

	if (!card)
		return "no such card";
	if (!parse_number(word[2], MAX_JUNK, &count))
		return "a count runs from 0 to 64";
	card_post_junk(card, count);
	return NULL;
}

static const char *crash(char **word, char *out)
{
	struct card *card = find_card(word[1]);

	if (!card)
		return "no such card";
	card_crash(card);
	return NULL;
}

static const char *fault(char **word, char *out)
{
	u32 *chance = !strcmp(word[0], "drop") ? &link_faults.drop :
		      !strcmp(word[0], "delay") ? &link_faults.delay : &link_faults.duplicate;

	return parse_percent(word[1], chance) ? NULL : "not a percentage";
}

static const char *faults(char **word, char *out)
{
	snprintf(out, ANSWER_SIZE, " %u %u %u", link_faults_done.drop, link_faults_done.duplicate,
		 link_faults_done.delay);
	return NULL;
}

static const char *seed(char **word, char *out)
{
	u64 value;

	if (!parse_number(word[1], UINT64_MAX, &value))
		return "not a number";
	link_seed(value);
	temper_seed(value);
	return NULL;
}

static const char *cap(char **word, char *out)
{
	struct card *card = find_card(word[1]);
	u64 offset, value;

	if (!card)
		return "no such card";
	if (!parse_number(word[2], UINT8_MAX, &offset) || !parse_number(word[3], UINT8_MAX, &value))
		return "offset and byte run from 0 to 0xff";
	return card_patch_cap(card, offset, value) ? NULL : "unload the driver first";
}

static unsigned long count_violations(enum violation kind, bool clear)
{
	unsigned long sum = 0;

	for (unsigned int i = 0; i < control.num_cards; i++) {
		sum += card_violations(control.cards[i])[kind];
		if (clear)
			card_violations(control.cards[i])[kind] = 0;
	}
	return sum;
}

static const char *violations(char **word, char *out)
{
	for (int kind = 0; kind < VIOLATIONS; kind++)
		if (count_violations(kind, false))
			out += sprintf(out, " %s=%lu", violation_name(kind),
				       count_violations(kind, false));
	return NULL;
}

static const char *forgive(char **word, char *out)
{
	for (int kind = 0; kind < VIOLATIONS; kind++) {
		if (!strcmp(word[1], violation_name(kind))) {
			sprintf(out, " %lu", count_violations(kind, true));
			return NULL;
		}
	}
	return "no violation has that name";
}

static const char *mark(char **word, char *out)
{
	record_mark(word[1]);
	return NULL;
}

static const char *cpu(char **word, char *out)
{
	sprintf(out, " %ld", clock() / (CLOCKS_PER_SEC / 1000000));
	return NULL;
}

static const struct {
	const char *name;
	int words;
	const char *(*run)(char **word, char *out);
	const char *usage;
} commands[] = {
	{ "cable",	4, cable,	"usage: cable CARD PORT plug|pull" },
	{ "drop",	2, fault,	"usage: drop PERCENT" },
	{ "duplicate",	2, fault,	"usage: duplicate PERCENT" },
	{ "delay",	2, fault,	"usage: delay PERCENT" },
	{ "faults",	1, faults,	"usage: faults" },
	{ "seed",	2, seed,	"usage: seed NUMBER" },
	{ "cap",	4, cap,		"usage: cap CARD OFFSET BYTE" },
	{ "port",	4, port_type,	"usage: port CARD PORT ib|eth" },
	{ "age",	4, age,		"usage: age CARD PORT WORDS" },
	{ "fail",	4, fail,	"usage: fail CARD COMMAND[:NTH] STATUS" },
	{ "hang",	3, hang,	"usage: hang CARD COMMAND[:NTH]" },
	{ "corrupt",	3, corrupt,	"usage: corrupt CARD COMMAND[:NTH]" },
	{ "struck",	2, struck,	"usage: struck CARD" },
	{ "interrupts",	3, interrupts,
	  "usage: interrupts CARD drop|drop-msix|blank|MICROSECONDS" },
	{ "warn",	3, warning,
	  "usage: warn CARD temperature|ecc|bad-cable|unsupported-cable" },
	{ "late-events", 3, late_events, "usage: late-events CARD on|off" },
	{ "stray-cqes",	3, stray_cqes,	"usage: stray-cqes CARD on|off" },
	{ "guids",	3, guids,	"usage: guids CARD COUNT" },
	{ "counters",	3, counters,	"usage: counters CARD 32|64" },
	{ "flash",	3, flash,	"usage: flash CARD busy|free" },
	{ "junk",	3, junk,	"usage: junk CARD COUNT" },
	{ "vanish",	2, presence,	"usage: vanish CARD" },
	{ "appear",	2, presence,	"usage: appear CARD" },
	{ "hide",	2, presence,	"usage: hide CARD" },
	{ "unhide",	2, presence,	"usage: unhide CARD" },
	{ "crash",	2, crash,	"usage: crash CARD" },
	{ "violations",	1, violations,	"usage: violations" },
	{ "forgive",	2, forgive,	"usage: forgive VIOLATION" },
	{ "mark",	2, mark,	"usage: mark WORD" },
	{ "cpu",	1, cpu,		"usage: cpu" },
};

static const char *list_commands(char *out)
{
	char *end = stpcpy(out, "commands are");

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		end += sprintf(end, "%s %s", i ? "," : "", commands[i].name);
	return out;
}

static const char *execute(char *line, char *out)
{
	char *word[MAX_WORDS + 1], *rest;
	int words = 0;

	while (words <= MAX_WORDS && (word[words] = strtok_r(words ? NULL : line, " \t\r", &rest)))
		words++;
	for (size_t i = 0; words && i < ARRAY_SIZE(commands); i++)
		if (!strcmp(word[0], commands[i].name))
			return words == commands[i].words ? commands[i].run(word, out) :
							    commands[i].usage;
	return list_commands(out);
}

static bool answer(void)
{
	char out[ANSWER_SIZE] = "", text[2 * ANSWER_SIZE];
	const char *error = "the line is too long";

	if (control.filled < sizeof(control.line)) {
		control.line[control.filled] = '\0';
		error = execute(control.line, out);
	}
	control.filled = 0;
	snprintf(text, sizeof(text), "%s%s\n", error ? "error: " : "ok", error ?: out);
	return server_send(&control.server, text, strlen(text));
}

static bool readable(struct server *server)
{
	char bytes[256];
	ssize_t got = recv(server->client, bytes, sizeof(bytes), MSG_DONTWAIT);

	for (ssize_t i = 0; i < got; i++) {
		if (bytes[i] == '\n' && !answer())
			return false;
		if (bytes[i] != '\n' && control.filled < sizeof(control.line))
			control.line[control.filled++] = bytes[i];
	}
	return got > 0 || (got < 0 && errno == EAGAIN);
}

static void hung_up(struct server *server)
{
	control.filled = 0;
}

void control_serve(const char *path, struct card **cards, unsigned int num_cards)
{
	control.cards = cards;
	control.num_cards = num_cards;
	control.server.readable = readable;
	control.server.hung_up = hung_up;
	server_listen(&control.server, path);
}
