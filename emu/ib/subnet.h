/* SPDX-License-Identifier: GPL-2.0-only */
/* All nodes of an InfiniBand subnet: making them from a topology, and finding one by its name. */
#ifndef EMU_IB_SUBNET_H
#define EMU_IB_SUBNET_H

#include "emu/ib/port.h"
#include "emu/ib/topology.h"
#include "emu/link/link.h"

/* The nodes that no guest drives. A subnet starts zeroed. */
struct subnet {
	struct ib_node **nodes;
	unsigned int num_nodes;
};

/* Makes a subnet of one switch, which is on and has no cables. Returns the switch. */
struct ib_node *subnet_of_one_switch(struct subnet *subnet, struct fabric *fabric,
				     unsigned int num_ports);

/**
 * subnet_build() - make the nodes of a topology, cable them and switch them on
 * @subnet: receives the nodes
 * @fabric: for their cables
 * @topology: as topology_read() has left it
 * @given: by a node's index in @topology: NULL, or an existing node that takes its place. Such a
 *   node gets the GUIDs and the cables, and must have as many ports.
 */
void subnet_build(struct subnet *subnet, struct fabric *fabric, const struct topology *topology,
		  struct ib_node *const *given);
void subnet_destroy(struct subnet *subnet);

/* Restarts each switch's choice of the packets that it drops, duplicates or delays. */
void subnet_seed(struct subnet *subnet, u64 seed);

#endif
