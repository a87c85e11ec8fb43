/* SPDX-License-Identifier: GPL-2.0-only */
/* The performance management agent. */
#ifndef EMU_IB_PMA_H
#define EMU_IB_PMA_H

#include "emu/ib/mad.h"
#include "emu/ib/port.h"

/* Gets or sets the attribute that @mad names, in place. Returns the MAD's status. */
u16 pma_attribute(struct ib_port *port, struct mad *mad, bool set);

/* Returns the enum port_counter for a name that perfquery prints, or -1. */
int pma_find_counter(const char *name);
void pma_set_counter(struct ib_port *port, enum port_counter counter, u64 value);
/* From now on the counter gains that much each second, beside what it counts. */
void pma_ramp_counter(struct ib_port *port, enum port_counter counter, u64 per_second);

#endif
