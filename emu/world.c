// SPDX-License-Identifier: GPL-2.0-only
/* Building the emulated subnet, and the settings that apply to all of it. */
#include <stdio.h>

#include "emu/base/loop.h"
#include "emu/card/card.h"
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
}

void world_add_card(struct world *world, struct card *card)
{
	struct ib_port *ports = &world->ib_switch->ports[world->num_cards * HERMON_MAX_PORTS];

	world->cards[world->num_cards++] = card;
	for (unsigned int n = 1; n <= HERMON_MAX_PORTS; n++)
		link_connect(&card_port(card, n)->link, &ports[n].link);
}

void world_seed(struct world *world, u64 seed)
{
	switch_seed(world->ib_switch, seed);
	for (unsigned int i = 0; i < world->num_cards; i++)
		card_seed(world->cards[i], seed);
}

void world_set_trace(struct world *world, FILE *file)
{
	world->trace = file;
	for (unsigned int i = 0; i < world->num_cards; i++)
		card_set_trace(world->cards[i], file);
}
