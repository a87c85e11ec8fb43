/* SPDX-License-Identifier: GPL-2.0-only */
/* Nodes that no guest drives, and whose agents answer by themselves: switches and bare adapters. */
#ifndef EMU_IB_HOSTLESS_H
#define EMU_IB_HOSTLESS_H

#include "emu/ib/mad.h"
#include "emu/ib/port.h"
#include "emu/link/packet.h"

/* Hands a packet that has this node's LID, or the permissive one, to the node's agents. */
void hostless_receive(struct ib_port *in, const struct packet *pkt);
/* For node_ops. */
void hostless_send_trap(struct ib_port *port, const struct mad *trap);

/* Switches the node on, with its power-on attributes, or off. Its cables stay. */
void hostless_power(struct ib_node *node, bool on);

/* A channel adapter or a router, as @type says. It is off. Release it with hostless_destroy(). */
struct ib_node *adapter_create(struct fabric *fabric, enum node_type type, unsigned int num_ports);
void hostless_destroy(struct ib_node *node);

#endif
