// SPDX-License-Identifier: GPL-2.0-only
/* The control commands for the faults that monitoring must see. */
#include "emu/base/parse.h"
#include "emu/ib/hostless.h"
#include "emu/ib/pma.h"
#include "emu/ib/port.h"
#include "emu/ib/rate.h"
#include "emu/link/link.h"
#include "emu/server/fabric_commands.h"
#include "emu/world.h"

#define MIN_FLAP_MS	10
#define MAX_FLAP_MS	3600000

static const char no_cable[] = "that port has no InfiniBand cable";

static bool has_ib_cable(const struct request *req)
{
	return req->port->link.peer &&
	       !(req->card && req->world->on_ethernet[req->card->index][req->port->number]);
}

const char *do_cable(struct request *req)
{
	const char *word = req->word[3];
	bool plug = !strcmp(word, "plug");

	if (plug || !strcmp(word, "pull")) {
		if (!req->card && !has_ib_cable(req))
			return no_cable;
		port_flap(req->port, 0);
		if (req->card)
			world_plug(req->world, req->card, req->port->number, plug);
		else
			link_plug(&req->port->link, plug);
	} else if (!req->card) {
		return "for a node that is no card, the last word is plug or pull";
	} else if (!strcmp(word, "ib") || !strcmp(word, "eth")) {
		port_flap(req->port, 0);
		world_move_cable(req->world, req->card, req->port->number, !strcmp(word, "eth"));
	} else if (!strcmp(word, "copper") || !strcmp(word, "optical")) {
		req->card->has_optical_cable[req->port->number] = !strcmp(word, "optical");
	} else {
		return "the last word is plug, pull, ib, eth, copper or optical";
	}
	return NULL;
}

const char *do_rate(struct request *req)
{
	struct link_rate rate = {};

	if (strcmp(req->word[3], "full") && !rate_parse(req->word[3], &rate))
		return "the last word is a width and a speed, such as 1xSDR, or full";
	if (!has_ib_cable(req))
		return no_cable;
	port_degrade(req->port, rate);
	return NULL;
}

const char *do_flap(struct request *req)
{
	u64 ms;

	if (!parse_number(req->word[3], MAX_FLAP_MS, &ms) || (ms && ms < MIN_FLAP_MS))
		return "the time runs from 10 to 3600000 milliseconds, and 0 ends the flapping";
	if (!has_ib_cable(req))
		return no_cable;
	port_flap(req->port, ms * NS_PER_MS);
	return NULL;
}

const char *do_power(struct request *req)
{
	bool on = !strcmp(req->word[2], "on");

	if (!on && strcmp(req->word[2], "off"))
		return "the last word is on or off";
	if (req->card)
		return "that node is a guest's card: see vanish and crash";
	if (on != req->node->ports[1].powered)
		hostless_power(req->node, on);
	return NULL;
}

static const char *change_counter(struct request *req,
				  void (*change)(struct ib_port *port, enum port_counter counter,
						 u64 value))
{
	int counter = pma_find_counter(req->word[3]);
	u64 value;

	if (counter < 0)
		return "a counter has the name that perfquery prints, such as SymbolErrorCounter";
	if (!parse_number(req->word[4], UINT64_MAX, &value))
		return "not a number";
	change(req->port, counter, value);
	return NULL;
}

const char *do_set(struct request *req)
{
	return change_counter(req, pma_set_counter);
}

const char *do_ramp(struct request *req)
{
	return change_counter(req, pma_ramp_counter);
}
