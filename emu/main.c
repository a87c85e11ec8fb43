// SPDX-License-Identifier: GPL-2.0-only
/* hermon-emu: the command line. main() owns all of the state. */
#include <err.h>
#include <getopt.h>
#include <stdio.h>

#include "emu/base/parse.h"
#include "emu/card/card.h"
#include "emu/card/model/model.h"
#include "emu/card/model/report.h"
#include "emu/ib/topology.h"
#include "emu/link/capture.h"
#include "emu/link/link.h"
#include "emu/server/control.h"
#include "emu/server/nic.h"
#include "emu/server/server.h"
#include "emu/server/vfio.h"
#include "emu/world.h"
#include "hw/cmd.h"

#define EXIT_USAGE		2

static const char usage[] =
"Usage: hermon-emu [OPTION...] --socket PATH [--socket PATH...]\n"
"Serves one Mellanox card on each socket, over vfio-user. Each port is cabled to an\n"
"InfiniBand switch or to an Ethernet switch.\n"
"\n"
"  --card MODEL|FILE    cx, cx2, cx3, cx3en, cx3pro (the default), or a file from\n"
"                       \"hermonctl report\"\n"
"  --topology FILE      the InfiniBand fabric, in ibnetdiscover's format\n"
"  --attach NODE        the adapter in that file whose place the next card takes\n"
"  --ports 1|2          how many ports each card has\n"
"  --ethernet 1|2|1,2   set those ports of each card to Ethernet, and cable them so\n"
"  --vpi                let every port be either type; it starts as that of its cable\n"
"  --nic PATH           a port of the Ethernet switch, for QEMU's \"-netdev stream\"\n"
"  --vectors NUMBER     how many MSI-X vectors each card has\n"
"  --delays             take as long over resets and commands as real firmware\n"
"  --socket PATH        where QEMU's vfio-user-pci device connects\n"
"  --control PATH       take commands on this socket: cable, drop, cap...\n"
"  --drop PERCENT       lose that share of the data packets that the switches send\n"
"  --duplicate PERCENT  send that share twice\n"
"  --delay PERCENT      hold that share back for up to 2 ms\n"
"  --seed NUMBER        seed for those faults and for the stress on drivers (default 0)\n"
"  --record FILE        trace every register access, doorbell, command and WQE\n"
"  --capture FILE       write the fabric's packets there, for Wireshark\n"
"  --version            print the version\n"
"  --help               print this text\n";

struct settings {
	struct card_model model;
	const char *sockets[WORLD_MAX_CARDS], *control, *nic;
	const char *record, *capture;
	const char *topology, *attached[WORLD_MAX_CARDS];
	unsigned int num_attached;
	unsigned int num_cards, ports, ethernet, vectors;
	bool delays, vpi;
	struct link_faults fault_rates;
	u64 seed;
};

static void percent_option(const char *text, u32 *ppm)
{
	if (!parse_percent(text, ppm))
		errx(EXIT_USAGE, "'%s' is not a percentage from 0 to 100", text);
}

static unsigned int count_option(const char *name, const char *text, unsigned int most)
{
	u64 value;

	if (!parse_number(text, most, &value) || !value)
		errx(EXIT_USAGE, "%s takes 1 to %u, not '%s'", name, most, text);
	return value;
}

/* Returns a bit for each port number in the list. */
static unsigned int ports_option(const char *name, char *list)
{
	unsigned int ports = 0;

	while (list)
		ports |= BIT(count_option(name, strsep(&list, ","), HERMON_MAX_PORTS));
	return ports;
}

/* @name is a built-in model, or else the path of a report. */
static void card_option(const char *name, struct card_model *model)
{
	const struct card_model *known = card_model_find(name);
	struct file_error error;
	FILE *file;

	if (known) {
		*model = *known;
		return;
	}
	file = fopen(name, "r");
	if (!file)
		err(EXIT_USAGE, "there is no card '%s' (see --help), nor such a file", name);
	if (!card_model_read(model, file, &error))
		errx(EXIT_USAGE, "%s: line %u: %s", name, error.line, error.text);
	fclose(file);
}

static void parse_options(int argc, char **argv, struct settings *s)
{
	static const struct option options[] = {
		{ "card", required_argument, NULL, 'c' },
		{ "topology", required_argument, NULL, 't' },
		{ "attach", required_argument, NULL, 'a' },
		{ "ports", required_argument, NULL, 'p' },
		{ "ethernet", required_argument, NULL, 'e' },
		{ "vpi", no_argument, NULL, 'i' },
		{ "nic", required_argument, NULL, 'n' },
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
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		switch (option) {
		case 'c':
			card_option(optarg, &s->model);
			break;
		case 't':
			s->topology = optarg;
			break;
		case 'a':
			if (s->num_attached == WORLD_MAX_CARDS)
				errx(EXIT_USAGE, "there is room for %d cards", WORLD_MAX_CARDS);
			s->attached[s->num_attached++] = optarg;
			break;
		case 'p':
			s->ports = count_option("--ports", optarg, HERMON_MAX_PORTS);
			break;
		case 'e':
			s->ethernet |= ports_option("--ethernet", optarg);
			break;
		case 'i':
			s->vpi = true;
			break;
		case 'n':
			s->nic = optarg;
			break;
		case 'v':
			s->vectors = count_option("--vectors", optarg, CARD_MAX_VECTORS);
			break;
		case 'D':
			s->delays = true;
			break;
		case 'R':
			s->record = optarg;
			break;
		case 'w':
			s->capture = optarg;
			break;
		case 's':
			if (s->num_cards == WORLD_MAX_CARDS)
				errx(EXIT_USAGE, "there is room for %d cards", WORLD_MAX_CARDS);
			s->sockets[s->num_cards++] = optarg;
			break;
		case 'C':
			s->control = optarg;
			break;
		case 'd':
			percent_option(optarg, &s->fault_rates.drop);
			break;
		case 'u':
			percent_option(optarg, &s->fault_rates.duplicate);
			break;
		case 'l':
			percent_option(optarg, &s->fault_rates.delay);
			break;
		case 'r':
			if (!parse_number(optarg, UINT64_MAX, &s->seed))
				errx(EXIT_USAGE, "the seed '%s' is not a number", optarg);
			break;
		case 'V':
			puts("hermon-emu " HERMON_VERSION);
			exit(EXIT_SUCCESS);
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
	if (s->num_attached && !s->topology)
		errx(EXIT_USAGE, "--attach needs --topology");
	if (s->num_attached > s->num_cards)
		errx(EXIT_USAGE, "--attach names %u nodes, for %u cards", s->num_attached,
		     s->num_cards);
	if (s->ports && s->topology)
		errx(EXIT_USAGE, "the topology says how many ports a card has: leave out --ports");
}

static void read_topology(const char *path, struct topology *topology)
{
	FILE *file = fopen(path, "r");
	struct file_error error;

	if (!file)
		err(EXIT_USAGE, "cannot read %s", path);
	if (!topology_read(topology, file, &error))
		errx(EXIT_USAGE, "%s: line %u: %s", path, error.line, error.text);
	fclose(file);
}

/* Whether a card can take the place of @node, after the @count cards that are in @places. */
static bool is_free_place(const struct topology_node *node,
			  const struct topology_node *const *places, unsigned int count)
{
	while (count--)
		if (places[count] == node)
			return false;
	return node->type == NODE_CA && node->num_ports <= HERMON_MAX_PORTS;
}

/* A card for which --attach names no node takes the first adapter that is left. */
static void choose_places(const struct settings *s, const struct topology *topology,
			  const struct topology_node **places)
{
	for (unsigned int card = 0; card < s->num_cards; card++) {
		const char *name = s->attached[card];

		for (unsigned int i = 0; i < topology->num_nodes && !places[card]; i++) {
			const struct topology_node *node = topology->nodes[i];

			if (is_free_place(node, places, card) &&
			    (!name || node_is_named(name, node->guid, node->description)))
				places[card] = node;
		}
		if (!places[card] && name)
			errx(EXIT_USAGE, "%s has no free adapter '%s' with one or two ports",
			     s->topology, name);
		if (!places[card])
			errx(EXIT_USAGE, "%s has %u adapters with one or two ports, for %u cards",
			     s->topology, card, s->num_cards);
	}
}

/* @place is NULL without a topology. The result is never freed. */
static struct card_model *chosen_model(const struct settings *s, const struct topology_node *place)
{
	struct card_model *model = memcpy(xmalloc(sizeof(*model)), &s->model, sizeof(*model));
	u32 *ports = &model->dev_cap[offsetof(struct hermon_query_dev_cap_out, ports) / 4];
	unsigned int num_ports = place ? place->num_ports : s->ports;

	/* An Ethernet port is in no topology, so an adapter with one port there may have two. */
	if (num_ports && !(place && (s->ethernet & BIT(2))))
		*ports = (*ports & ~HERMON_NIBBLE_LO) | num_ports;
	if (s->vectors)
		model->config[CARD_CAP_MSIX / 4] = (u16)model->config[CARD_CAP_MSIX / 4] |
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

static void set_up_port(struct world *world, struct card *card, unsigned int number,
			const struct settings *s)
{
	bool chosen = s->ethernet & BIT(number);
	u8 types = card_port_types(card, number);

	if (s->vpi && (types & HERMON_PORT_CAN_IB))
		types = HERMON_PORT_CAN_IB | HERMON_PORT_CAN_ETH | HERMON_PORT_DEFAULT_SENSE |
			(chosen ? HERMON_PORT_SUGGESTS_ETH : 0);
	else if (chosen)
		types = HERMON_PORT_CAN_ETH;
	card_set_port_types(card, number, types);
	world_move_cable(world, card, number,
			 chosen || s->model.runs_ethernet[number - 1] ||
			 !(types & HERMON_PORT_CAN_IB));
}

static void build_world(struct world *world, struct server_set *servers, const struct settings *s)
{
	const struct topology_node *places[WORLD_MAX_CARDS] = {};
	struct topology topology = {};
	unsigned int i;

	if (s->topology) {
		read_topology(s->topology, &topology);
		choose_places(s, &topology, places);
	}
	world_init(world, s->num_cards);
	for (i = 0; i < s->num_cards; i++) {
		struct card *card = vfio_serve_card(servers, s->sockets[i], &world->fabric,
						    chosen_model(s, places[i]), i);

		card_set_stress(card, true);
		card_set_real_delays(card, s->delays);
		world_add_card(world, card);
	}
	if (s->topology)
		world_use_topology(world, &topology, places);
	else
		world_use_one_switch(world);
	topology_free(&topology);
	for (i = 0; i < s->num_cards; i++)
		for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
			set_up_port(world, world->cards[i], n, s);
}

int main(int argc, char **argv)
{
	struct settings s = { .model = card_models[0] };
	struct server_set servers = {};
	struct world world;

	parse_options(argc, argv, &s);
	build_world(&world, &servers, &s);
	world.fabric.fault_rates = s.fault_rates;
	world_seed(&world, s.seed);
	if (s.nic)
		nic_serve(&servers, s.nic, world_nic_port(&world));
	if (s.control)
		control_serve(&servers, s.control, &world);
	world_set_trace(&world, open_output(s.record));
	world.fabric.capture = open_output(s.capture);
	if (world.fabric.capture)
		capture_start(world.fabric.capture);

	server_run(&servers, &world.loop);
	close_output(world.trace, s.record);
	close_output(world.fabric.capture, s.capture);
	/* Not a return: the exit handler that removes the sockets reads "servers" on this stack. */
	exit(EXIT_SUCCESS);
}
