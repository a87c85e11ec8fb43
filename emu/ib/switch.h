/* SPDX-License-Identifier: GPL-2.0-only */
/* A managed switch. It forwards nothing but directed-route SMPs until an SM programs it. */
#ifndef EMU_IB_SWITCH_H
#define EMU_IB_SWITCH_H

#include "emu/ib/port.h"
#include "emu/link/link.h"

#define SWITCH_MAX_PORTS	32

/* The ports are open and have no cables. @num_ports is at most SWITCH_MAX_PORTS. */
struct ib_node *switch_create(struct fabric *fabric, unsigned int num_ports);
void switch_destroy(struct ib_node *node);
/* Restarts each port's choice of the packets that it drops, duplicates or delays. */
void switch_seed(struct ib_node *node, u64 seed);

#endif
