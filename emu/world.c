// SPDX-License-Identifier: GPL-2.0-only
/* Building the emulated subnet, and the settings that apply to all of it. */
#include <stdio.h>

#include "emu/base/loop.h"
#include "emu/card/card.h"
#include "emu/eth/switch.h"
#include "emu/ib/port.h"
#include "emu/ib/switch.h"
#include "emu/link/link.h"
#include "emu/world.h"

#define MIN_SWITCH_PORTS	8

void world_init(struct world *world, unsigned int num_cards)
{
	*world = (struct world) {};
	loop_init(&world->loop);
	fabric_init(&world->fabric, &world->loop);
	world->ib_switch = switch_create(&world->fabric,
					 MAX(num_cards * HERMON_MAX_PORTS, MIN_SWITCH_PORTS));
	world->eth_switch = eth_switch_create(&world->fabric, 1 + num_cards * HERMON_MAX_PORTS);
}

void world_add_card(struct world *world, struct card *card)
{
	unsigned int before = world->num_cards * HERMON_MAX_PORTS;

	world->cards[world->num_cards++] = card;
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++) {
		link_connect(&card_port(card, n)->link, &world->ib_switch->ports[before + n].link);
		link_connect(&card_eth_port(card, n)->link,
			     eth_switch_port(world->eth_switch, before + n));
		world_move_cable(world, card, n, false);
	}
}

void world_plug(struct world *world, struct card *card, unsigned int port, bool plugged)
{
	struct link_port *sides[] = {
		&card_port(card, port)->link, &card_eth_port(card, port)->link
	};
	bool ethernet = world->on_ethernet[card->index][port];

	link_plug(sides[!ethernet], false);
	link_plug(sides[ethernet], plugged);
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
	switch_seed(world->ib_switch, seed);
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
