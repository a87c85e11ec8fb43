// SPDX-License-Identifier: GPL-2.0-only
/* hermon-emu: the command line, and cabling the cards to the switch. */
#include <err.h>
#include <getopt.h>
#include <stdio.h>

#include "control.h"
#include "fabric/switch.h"
#include "server.h"
#include "vfio.h"

#define MAX_CARDS		(SWITCH_MAX_PORTS / HERMON_MAX_PORTS)
#define MIN_SWITCH_PORTS	8
#define EXIT_USAGE		2

static const char usage[] =
"Usage: hermon-emu [OPTION...] --socket PATH [--socket PATH...]\n"
"Serves one Mellanox card on each socket, over vfio-user, all cabled to one switch.\n"
"\n"
"  --card MODEL|FILE    cx3pro (the default), or a file from \"hermonctl report\"\n"
"  --socket PATH        where QEMU's vfio-user-pci device connects\n"
"  --control PATH       take commands on this socket: cable, drop, cap...\n"
"  --drop PERCENT       lose that share of the data packets that the switch sends\n"
"  --duplicate PERCENT  send that share twice\n"
"  --delay PERCENT      hold that share back for up to 2 ms\n"
"  --seed NUMBER        choose which packets those are (default 0)\n"
"  --help\n";

struct settings {
	const struct card_model *model;
	const char *sockets[MAX_CARDS], *control;
	unsigned int num_cards;
};

static void percent_option(const char *text, u32 *chance)
{
	if (!parse_percent(text, chance))
		errx(EXIT_USAGE, "'%s' is not a percentage from 0 to 100", text);
}

static const struct card_model *read_report(const char *path)
{
	static struct card_model model;
	FILE *file = fopen(path, "r");
	const char *error;
	unsigned int line;

	if (!file)
		err(EXIT_USAGE, "there is no card '%s' (see --help), nor such a file", path);
	error = card_model_read(&model, file, &line);
	if (error)
		errx(EXIT_USAGE, "%s: line %u: %s", path, line, error);
	fclose(file);
	return &model;
}

static void parse_options(int argc, char **argv, struct settings *s)
{
	static const struct option options[] = {
		{ "card", required_argument, NULL, 'c' },
		{ "socket", required_argument, NULL, 's' },
		{ "control", required_argument, NULL, 'C' },
		{ "drop", required_argument, NULL, 'd' },
		{ "duplicate", required_argument, NULL, 'u' },
		{ "delay", required_argument, NULL, 'l' },
		{ "seed", required_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;
	u64 seed;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		switch (option) {
		case 'c':
			s->model = card_model_find(optarg) ?: read_report(optarg);
			break;
		case 's':
			if (s->num_cards == MAX_CARDS)
				errx(EXIT_USAGE, "the switch has room for %d cards", MAX_CARDS);
			s->sockets[s->num_cards++] = optarg;
			break;
		case 'C':
			s->control = optarg;
			break;
		case 'd':
			percent_option(optarg, &link_faults.drop);
			break;
		case 'u':
			percent_option(optarg, &link_faults.duplicate);
			break;
		case 'l':
			percent_option(optarg, &link_faults.delay);
			break;
		case 'r':
			if (!parse_number(optarg, UINT64_MAX, &seed))
				errx(EXIT_USAGE, "the seed '%s' is not a number", optarg);
			link_seed(seed);
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see --help");
		}
	}
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument '%s'; see --help", argv[optind]);
	if (!s->num_cards)
		errx(EXIT_USAGE, "at least one --socket is needed; see --help");
}

int main(int argc, char **argv)
{
	struct settings s = { .model = card_models };
	static struct card *cards[MAX_CARDS];
	struct ib_node *sw;

	parse_options(argc, argv, &s);
	sw = switch_create(MAX(s.num_cards * HERMON_MAX_PORTS, MIN_SWITCH_PORTS));
	for (unsigned int i = 0; i < s.num_cards; i++) {
		cards[i] = vfio_serve_card(s.model, i, s.sockets[i]);
		for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
			link_connect(card_port(cards[i], n), &sw->ports[i * HERMON_MAX_PORTS + n]);
	}
	if (s.control)
		control_serve(s.control, cards, s.num_cards);
	server_run();
	return EXIT_SUCCESS;
}
