/* SPDX-License-Identifier: GPL-2.0-only */
/* The performance management agent. */
#ifndef EMU_IB_PMA_H
#define EMU_IB_PMA_H

#include "emu/ib/mad.h"
#include "emu/ib/port.h"

/* Gets or sets the attribute that @mad names, in place. Returns the MAD's status. */
u16 pma_attribute(struct ib_port *port, struct mad *mad, bool set);

#endif
