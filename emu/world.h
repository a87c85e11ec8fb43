/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that is emulated: the cards, the two switches and the cables between them. */
#ifndef EMU_WORLD_H
#define EMU_WORLD_H

#include <stdio.h>

#include "emu/base/loop.h"
#include "emu/card/chip/state.h"
#include "emu/eth/switch.h"
#include "emu/ib/port.h"
#include "emu/ib/switch.h"
#include "emu/link/link.h"

#define WORLD_MAX_CARDS	(SWITCH_MAX_PORTS / HERMON_MAX_PORTS)

/**
 * struct world - the emulated subnet
 * @loop: runs all of it
 * @fabric: the cables
 * @ib_switch: has a port for each port of each card
 * @eth_switch: likewise, and one more for a NIC
 * @cards: by index
 * @on_ethernet: by card and port number: the cable leads to @eth_switch, when it is plugged in
 * @num_cards: how many have been added
 * @trace: the file that all cards trace to, or NULL
 */
struct world {
	struct loop loop;
	struct fabric fabric;
	struct ib_node *ib_switch;
	struct eth_switch *eth_switch;
	struct card *cards[WORLD_MAX_CARDS];
	bool on_ethernet[WORLD_MAX_CARDS][HERMON_MAX_PORTS + 1];
	unsigned int num_cards;
	FILE *trace;
};

/* Makes a world with switches that have ports for @num_cards cards, and no cards yet. */
void world_init(struct world *world, unsigned int num_cards);
/* Cables both ports of a card to the InfiniBand switch. Its index must be world->num_cards. */
void world_add_card(struct world *world, struct card *card);
/* Pulls a port's cable, or plugs it into the switch that it led to last. */
void world_plug(struct world *world, struct card *card, unsigned int port, bool plugged);
/* Plugs a port's cable into the Ethernet switch or the InfiniBand one. */
void world_move_cable(struct world *world, struct card *card, unsigned int port, bool ethernet);
/* The port of the Ethernet switch that is left for a NIC. */
struct link_port *world_nic_port(struct world *world);
/* Restarts the random stream of each card and of each port of the switches. */
void world_seed(struct world *world, u64 seed);
void world_set_trace(struct world *world, FILE *file);

#endif
