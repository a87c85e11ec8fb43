/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a fabric from a file in ibnetdiscover's format. */
#ifndef EMU_IB_TOPOLOGY_H
#define EMU_IB_TOPOLOGY_H

#include <stdio.h>

#include "emu/base/parse.h"
#include "emu/ib/port.h"
#include "emu/ib/rate.h"

#define TOPOLOGY_MAX_NODES	32768
#define TOPOLOGY_MAX_PORTS	262144
#define TOPOLOGY_MAX_LINES	1000000
#define TOPOLOGY_MAX_LINE	1000

/**
 * struct topology_port - a port, and the cable in it
 * @guid: its GUID
 * @lid: the LID that it had when the file was made, or 0
 * @rate: of the cable; both ends have the same
 * @peer: the node at the other end, or NULL without a cable
 * @peer_number: the port at the other end
 * @line: where the file describes the cable
 */
struct topology_port {
	u64 guid;
	u16 lid;
	struct link_rate rate;
	struct topology_node *peer;
	u8 peer_number;
	unsigned int line;
};

/**
 * struct topology_node - a node, as the file describes it
 * @name: by which the file's cables refer to it
 * @description: for NodeDescription
 * @type: for NodeInfo
 * @guid: for NodeInfo
 * @system_guid: for NodeInfo
 * @vendor: for NodeInfo
 * @device: for NodeInfo
 * @enhanced: it is a switch with an enhanced port 0
 * @line: where the file defines it
 * @index: in the topology's nodes
 * @num_ports: not counting port 0
 * @ports: by number; only a switch uses entry 0
 */
struct topology_node {
	char *name;
	char description[SMP_DATA_SIZE + 1];
	enum node_type type;
	u64 guid, system_guid;
	u32 vendor;
	u16 device;
	bool enhanced;
	unsigned int line, index;
	unsigned int num_ports;
	struct topology_port *ports;
};

/* The nodes are in the file's order. */
struct topology {
	struct topology_node **nodes;
	unsigned int num_nodes;
};

/* On failure, @error has the first thing that is wrong. Call topology_free() in either case. */
bool topology_read(struct topology *topology, FILE *file, struct file_error *error);
void topology_free(struct topology *topology);

#endif
