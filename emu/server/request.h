/* SPDX-License-Identifier: GPL-2.0-only */
/* A control command on its way to the function that executes it. */
#ifndef EMU_SERVER_REQUEST_H
#define EMU_SERVER_REQUEST_H

#include "emu/world.h"

#define REQUEST_MAX_WORDS	5

/**
 * struct request - one command line, and room for its result
 * @world: the world
 * @word: the line's words, of which the first is the command's name
 * @node: the node that word 1 names, if the command takes one
 * @card: the card that word 1 names, or NULL if that is another node
 * @port: the port that word 2 names, if the command takes one
 * @out: CONTROL_ANSWER_SIZE bytes
 *
 * Each do_*() function returns NULL or an error message, and may write a result to @out.
 */
struct request {
	struct world *world;
	char *word[REQUEST_MAX_WORDS + 1];
	struct ib_node *node;
	struct card *card;
	struct ib_port *port;
	char *out;
};

#endif
