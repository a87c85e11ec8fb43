/* SPDX-License-Identifier: GPL-2.0-only */
/* Sending firmware's traps to the SM. */
#ifndef HERMON_IB_TRAP_H
#define HERMON_IB_TRAP_H

#include "ib/verbs_port.h"

extern struct ib_client hermon_ib_trap_client;

void hermon_ib_mad_layer_starts(struct hermon_ib_port *port);
void hermon_ib_forward_trap(struct hermon_ib_port *port, u32 qpn, const struct ib_mad *trap);

#endif
