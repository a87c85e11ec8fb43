/* SPDX-License-Identifier: GPL-2.0-only */
/* The subnet management agent that every node has, and its traps. */
#ifndef EMU_IB_SMA_H
#define EMU_IB_SMA_H

#include "emu/ib/headers.h"
#include "emu/ib/mad.h"
#include "emu/ib/port.h"

/* Gives a port its power-on attributes and closes it. Its link must be down. Its cable stays. */
void port_reset(struct ib_node *node, unsigned int number, u32 cap_mask);

/**
 * agent_process() - hand a MAD to the node's subnet or performance management agent
 * @port: the port that the MAD arrived on
 * @mad: the request, which is overwritten with the response
 * @check_mkey: whether an SMP must have the right M_Key
 * @slid: the sender, for a bad-M_Key trap
 *
 * Return: false if no response is to be sent.
 */
bool agent_process(struct ib_port *port, struct mad *mad, bool check_mkey, u16 slid);

/* Starts sending that trap, in place of any earlier one. Does nothing until there is an SM. */
void agent_trap(struct ib_port *port, u16 number, const u8 details[TRAP_DETAILS_SIZE]);
/* Counts a packet's bad key and sends @trap, which is TRAP_BAD_PKEY or TRAP_BAD_QKEY. */
void agent_bad_key(struct ib_port *port, u16 trap, const struct headers *h);

#endif
