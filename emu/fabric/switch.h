/* SPDX-License-Identifier: GPL-2.0-only */
/* A managed switch. It forwards nothing but directed-route SMPs until an SM programs it. */
#ifndef EMU_SWITCH_H
#define EMU_SWITCH_H

#include "node.h"

#define SWITCH_MAX_PORTS	32

struct ib_node *switch_create(unsigned int num_ports);
void switch_destroy(struct ib_node *node);

#endif
