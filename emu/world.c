// SPDX-License-Identifier: GPL-2.0-only
/* Building the emulated subnet, and the settings that apply to all of it. */
#include <stdio.h>

#include "emu/base/loop.h"
#include "emu/base/parse.h"
#include "emu/card/card.h"
#include "emu/eth/switch.h"
#include "emu/ib/port.h"
#include "emu/ib/subnet.h"
#include "emu/ib/topology.h"
#include "emu/link/link.h"
#include "emu/world.h"

#define MIN_SWITCH_PORTS	8

void world_init(struct world *world, unsigned int num_cards)
{
	*world = (struct world) {};
	loop_init(&world->loop);
	fabric_init(&world->fabric, &world->loop);
	world->eth_switch = eth_switch_create(&world->fabric, 1 + num_cards * HERMON_MAX_PORTS);
}

void world_add_card(struct world *world, struct card *card)
{
	unsigned int before = world->num_cards * HERMON_MAX_PORTS;

	world->cards[world->num_cards++] = card;
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		link_connect(&card_eth_port(card, n)->link,
			     eth_switch_port(world->eth_switch, before + n));
}

void world_use_one_switch(struct world *world)
{
	unsigned int num_ports = world->num_cards * HERMON_MAX_PORTS;
	struct ib_node *node = subnet_of_one_switch(&world->subnet, &world->fabric,
						    MAX(num_ports, MIN_SWITCH_PORTS));

	for (unsigned int i = 0; i < num_ports; i++)
		link_connect(&card_port(world->cards[i / HERMON_MAX_PORTS],
					1 + i % HERMON_MAX_PORTS)->link, &node->ports[1 + i].link);
}

void world_use_topology(struct world *world, const struct topology *topology,
			const struct topology_node *const *places)
{
	struct ib_node **given = xcalloc(topology->num_nodes, sizeof(*given));
	unsigned int i;

	for (i = 0; i < world->num_cards; i++)
		given[places[i]->index] = &world->cards[i]->node;
	subnet_build(&world->subnet, &world->fabric, topology, given);
	free(given);
	/* A card takes on its new GUIDs and its description when it is reset. */
	for (i = 0; i < world->num_cards; i++) {
		memcpy(world->cards[i]->description, places[i]->description, SMP_DATA_SIZE);
		card_power_cycle(world->cards[i]);
	}
}

const char *world_find_node(struct world *world, const char *name, struct ib_node **node,
			    struct card **card)
{
	unsigned int found = 0;
	u64 index;

	if (parse_number(name, world->num_cards - 1, &index)) {
		*card = world->cards[index];
		*node = &(*card)->node;
		return NULL;
	}
	for (unsigned int i = 0; i < world->num_cards + world->subnet.num_nodes; i++) {
		struct card *its_card = i < world->num_cards ? world->cards[i] : NULL;
		struct ib_node *it = its_card ? &its_card->node :
						world->subnet.nodes[i - world->num_cards];

		if (node_is_named(name, it->guid, it->description)) {
			*node = it;
			*card = its_card;
			found++;
		}
	}
	if (found > 1)
		return "several nodes have that name: give the GUID";
	return found ? NULL : "no such card or node";
}

void world_plug(struct world *world, struct card *card, unsigned int port, bool plugged)
{
	struct link_port *sides[] = {
		&card_port(card, port)->link, &card_eth_port(card, port)->link
	};
	bool ethernet = world->on_ethernet[card->index][port];

	link_plug(sides[!ethernet], false);
	link_plug(sides[ethernet], plugged && sides[ethernet]->peer);
}

void world_move_cable(struct world *world, struct card *card, unsigned int port, bool ethernet)
{
	world->on_ethernet[card->index][port] = ethernet;
	world_plug(world, card, port, true);
}

struct link_port *world_nic_port(struct world *world)
{
	return eth_switch_port(world->eth_switch, 0);
}

void world_seed(struct world *world, u64 seed)
{
	subnet_seed(&world->subnet, seed);
	eth_switch_seed(world->eth_switch, seed);
	for (unsigned int i = 0; i < world->num_cards; i++)
		card_seed(world->cards[i], seed);
}

void world_set_trace(struct world *world, FILE *file)
{
	world->trace = file;
	for (unsigned int i = 0; i < world->num_cards; i++)
		card_set_trace(world->cards[i], file);
}
