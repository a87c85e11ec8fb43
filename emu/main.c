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
"  --card MODEL|FILE    cx, cx2, cx3, cx3pro (the default), or a file from \"hermonctl report\"\n"
"  --ports 1|2          how many ports each card has\n"
"  --ethernet PORT      set that port of each card to Ethernet\n"
"  --vectors NUMBER     how many MSI-X vectors each card has\n"
"  --delays             take as long over resets and commands as real firmware\n"
"  --socket PATH        where QEMU's vfio-user-pci device connects\n"
"  --control PATH       take commands on this socket: cable, drop, cap...\n"
"  --drop PERCENT       lose that share of the data packets that the switch sends\n"
"  --duplicate PERCENT  send that share twice\n"
"  --delay PERCENT      hold that share back for up to 2 ms\n"
"  --seed NUMBER        choose those packets, and when cards are unkind (default 0)\n"
"  --record FILE        write down all that drivers do to their cards\n"
"  --capture FILE       write the fabric's packets there, for Wireshark\n"
"  --help\n";

struct settings {
	const struct card_model *model;
	const char *sockets[MAX_CARDS], *control;
	const char *record, *capture;
	unsigned int num_cards, ports, ethernet, vectors;
};

static void percent_option(const char *text, u32 *chance)
{
	if (!parse_percent(text, chance))
		errx(EXIT_USAGE, "'%s' is not a percentage from 0 to 100", text);
}

static unsigned int count_option(const char *name, const char *text, unsigned int most)
{
	u64 value;

	if (!parse_number(text, most, &value) || !value)
		errx(EXIT_USAGE, "%s takes 1 to %u, not '%s'", name, most, text);
	return value;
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
		{ "ports", required_argument, NULL, 'p' },
		{ "ethernet", required_argument, NULL, 'e' },
		{ "vectors", required_argument, NULL, 'v' },
		{ "delays", no_argument, NULL, 'D' },
		{ "record", required_argument, NULL, 'R' },
		{ "capture", required_argument, NULL, 'w' },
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
		case 'p':
			s->ports = count_option("--ports", optarg, HERMON_MAX_PORTS);
			break;
		case 'e':
			s->ethernet |= BIT(count_option("--ethernet", optarg, HERMON_MAX_PORTS));
			break;
		case 'v':
			s->vectors = count_option("--vectors", optarg, CARD_MAX_VECTORS);
			break;
		case 'D':
			temper.delays = true;
			break;
		case 'R':
			s->record = optarg;
			break;
		case 'w':
			s->capture = optarg;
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
			temper_seed(seed);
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

static struct card_model chosen_model(const struct settings *s)
{
	struct card_model model = *s->model;
	u32 *ports = &model.dev_cap[offsetof(struct hermon_query_dev_cap_out, ports) / 4];

	if (s->ports)
		*ports = (*ports & ~HERMON_NIBBLE_LO) | s->ports;
	if (s->vectors)
		model.config[CARD_CAP_MSIX / 4] = (u16)model.config[CARD_CAP_MSIX / 4] |
						  (s->vectors - 1) << 16;
	return model;
}

static FILE *open_output(const char *path)
{
	FILE *file = path ? fopen(path, "w") : NULL;

	if (path && !file)
		err(EXIT_FAILURE, "cannot write %s", path);
	return file;
}

static void close_output(FILE *file, const char *path)
{
	if (file && (ferror(file) || fclose(file)))
		errx(EXIT_FAILURE, "could not write all of %s", path);
}

int main(int argc, char **argv)
{
	struct settings s = { .model = card_models };
	static struct card *cards[MAX_CARDS];
	static struct card_model model;
	struct ib_node *sw;
	FILE *packets;

	temper.unkind = true;
	temper_seed(0);
	parse_options(argc, argv, &s);
	model = chosen_model(&s);
	sw = switch_create(MAX(s.num_cards * HERMON_MAX_PORTS, MIN_SWITCH_PORTS));
	for (unsigned int i = 0; i < s.num_cards; i++) {
		cards[i] = vfio_serve_card(&model, i, s.sockets[i]);
		for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++) {
			link_connect(card_port(cards[i], n), &sw->ports[i * HERMON_MAX_PORTS + n]);
			if (s.ethernet & BIT(n))
				card_set_ethernet(cards[i], n, true);
		}
	}
	if (s.control)
		control_serve(s.control, cards, s.num_cards);
	record_file = open_output(s.record);
	packets = open_output(s.capture);
	capture_start(packets);
	server_run();
	close_output(record_file, s.record);
	close_output(packets, s.capture);
	return EXIT_SUCCESS;
}
