// SPDX-License-Identifier: GPL-2.0-only
/* All nodes of an InfiniBand subnet. */
#include "emu/ib/hostless.h"
#include "emu/ib/port.h"
#include "emu/ib/rate.h"
#include "emu/ib/subnet.h"
#include "emu/ib/switch.h"
#include "emu/ib/topology.h"
#include "emu/link/link.h"

/* Locally administered, so that no real product has it. */
#define SWITCH_GUID	0x0200000000000100

struct ib_node *subnet_of_one_switch(struct subnet *subnet, struct fabric *fabric,
				     unsigned int num_ports)
{
	struct ib_node *node = switch_create(fabric, num_ports, false);

	node->speed = SPEED_FDR;
	node->guid = SWITCH_GUID;
	node->system_guid = SWITCH_GUID;
	snprintf(node->description, sizeof(node->description), "hermon-emu switch");
	hostless_power(node, true);
	*subnet = (struct subnet) { xmalloc(sizeof(*subnet->nodes)), 1 };
	subnet->nodes[0] = node;
	subnet_seed(subnet, 0);
	return node;
}

/* The file does not say what a node can do, so it can do all that its links show. */
static struct ib_node *create_node(struct fabric *fabric, const struct topology_node *from)
{
	struct ib_node *node = from->type == NODE_SWITCH ?
			       switch_create(fabric, from->num_ports, from->enhanced) :
			       adapter_create(fabric, from->type, from->num_ports);

	node->vendor = from->vendor;
	node->device = from->device;
	memcpy(node->description, from->description, sizeof(node->description));
	for (unsigned int n = 0; n <= from->num_ports; n++) {
		node->ports[n].wiring.lid = from->ports[n].lid;
		if (!from->ports[n].peer)
			continue;
		node->speed = MAX(node->speed, from->ports[n].rate.speed);
		node->more_widths |= width_bit(from->ports[n].rate.lanes);
	}
	return node;
}

static void take_place(struct ib_node *node, const struct topology_node *from)
{
	node->guid = from->guid;
	node->system_guid = from->system_guid;
	for (unsigned int n = 0; n <= from->num_ports; n++) {
		node->ports[n].wiring.guid = from->ports[n].guid;
		node->ports[n].wiring.cable = from->ports[n].rate;
	}
}

void subnet_build(struct subnet *subnet, struct fabric *fabric, const struct topology *topology,
		  struct ib_node *const *given)
{
	struct ib_node **nodes = xcalloc(topology->num_nodes, sizeof(*nodes));
	unsigned int i;

	*subnet = (struct subnet) { xcalloc(topology->num_nodes, sizeof(*nodes)) };
	for (i = 0; i < topology->num_nodes; i++) {
		nodes[i] = given[i] ?: create_node(fabric, topology->nodes[i]);
		take_place(nodes[i], topology->nodes[i]);
		if (given[i])
			continue;
		hostless_power(nodes[i], true);
		subnet->nodes[subnet->num_nodes++] = nodes[i];
	}
	for (i = 0; i < topology->num_nodes; i++) {
		for (unsigned int n = 1; n <= topology->nodes[i]->num_ports; n++) {
			const struct topology_port *port = &topology->nodes[i]->ports[n];
			struct ib_node *peer = port->peer ? nodes[port->peer->index] : NULL;

			if (peer && !nodes[i]->ports[n].link.peer)
				link_connect(&nodes[i]->ports[n].link,
					     &peer->ports[port->peer_number].link);
		}
	}
	free(nodes);
	subnet_seed(subnet, 0);
}

void subnet_destroy(struct subnet *subnet)
{
	while (subnet->num_nodes)
		hostless_destroy(subnet->nodes[--subnet->num_nodes]);
	free(subnet->nodes);
}

void subnet_seed(struct subnet *subnet, u64 seed)
{
	/* The Ethernet switch has the streams from 256 to 511. */
	for (unsigned int i = 0; i < subnet->num_nodes; i++)
		for (unsigned int n = 1; n <= subnet->nodes[i]->num_ports; n++)
			random_seed(&subnet->nodes[i]->ports[n].link.random, seed, 512 * i + n);
}
