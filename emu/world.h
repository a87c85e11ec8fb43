/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that is emulated: the cards, the switch and the cables between them. */
#ifndef EMU_WORLD_H
#define EMU_WORLD_H

#include <stdio.h>

#include "emu/base/loop.h"
#include "emu/card/chip/state.h"
#include "emu/ib/port.h"
#include "emu/ib/switch.h"
#include "emu/link/link.h"

#define WORLD_MAX_CARDS	(SWITCH_MAX_PORTS / HERMON_MAX_PORTS)

/**
 * struct world - the emulated subnet
 * @loop: runs all of it
 * @fabric: the cables
 * @ib_switch: the switch that every port is cabled to
 * @cards: by index
 * @num_cards: how many have been added
 * @trace: the file that all cards trace to, or NULL
 */
struct world {
	struct loop loop;
	struct fabric fabric;
	struct ib_node *ib_switch;
	struct card *cards[WORLD_MAX_CARDS];
	unsigned int num_cards;
	FILE *trace;
};

/* Makes a world with a switch that has ports for @num_cards cards, and no cards yet. */
void world_init(struct world *world, unsigned int num_cards);
/* Cables both ports of a card to the switch. The card's index must be world->num_cards. */
void world_add_card(struct world *world, struct card *card);
/* Restarts the random stream of each card and of each port of the switch. */
void world_seed(struct world *world, u64 seed);
void world_set_trace(struct world *world, FILE *file);

#endif
