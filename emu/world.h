/* SPDX-License-Identifier: GPL-2.0-only */
/* All that is emulated: the cards, an InfiniBand subnet, an Ethernet switch and the cables. */
#ifndef EMU_WORLD_H
#define EMU_WORLD_H

#include <stdio.h>

#include "emu/base/loop.h"
#include "emu/card/chip/state.h"
#include "emu/eth/switch.h"
#include "emu/ib/port.h"
#include "emu/ib/subnet.h"
#include "emu/ib/topology.h"
#include "emu/link/link.h"

#define WORLD_MAX_CARDS	64

/**
 * struct world - the emulated subnet
 * @loop: runs all of it
 * @fabric: the cables
 * @subnet: the InfiniBand nodes other than the cards
 * @eth_switch: has a port for each port of each card, and one more for a NIC
 * @cards: by index
 * @on_ethernet: by card and port number: the cable leads to @eth_switch, when it is plugged in
 * @num_cards: how many have been added
 * @trace: the file that all cards trace to, or NULL
 */
struct world {
	struct loop loop;
	struct fabric fabric;
	struct subnet subnet;
	struct eth_switch *eth_switch;
	struct card *cards[WORLD_MAX_CARDS];
	bool on_ethernet[WORLD_MAX_CARDS][HERMON_MAX_PORTS + 1];
	unsigned int num_cards;
	FILE *trace;
};

/* Makes a world that has room for @num_cards cards, and no cards or subnet yet. */
void world_init(struct world *world, unsigned int num_cards);
/* The card's index must be world->num_cards. */
void world_add_card(struct world *world, struct card *card);
/*
 * Once the cards are there, one of these two makes the subnet. @places has, for each card, the
 * adapter whose place it takes. world_move_cable() then gives each port its cable.
 */
void world_use_one_switch(struct world *world);
void world_use_topology(struct world *world, const struct topology *topology,
			const struct topology_node *const *places);

/**
 * world_find_node() - find the node that a user means
 * @world: the world
 * @name: a card's index, or whatever node_is_named() accepts
 * @node: receives the node
 * @card: receives its card, or NULL if it has none
 *
 * Return: NULL, or an error message.
 */
const char *world_find_node(struct world *world, const char *name, struct ib_node **node,
			    struct card **card);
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
