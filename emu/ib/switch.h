/* SPDX-License-Identifier: GPL-2.0-only */
/* A managed switch. It forwards nothing but directed-route SMPs until an SM programs it. */
#ifndef EMU_IB_SWITCH_H
#define EMU_IB_SWITCH_H

#include "emu/ib/port.h"
#include "emu/link/link.h"

/* It is off until hostless_power(). Release it with hostless_destroy(). */
struct ib_node *switch_create(struct fabric *fabric, unsigned int num_ports, bool enhanced_port0);

#endif
