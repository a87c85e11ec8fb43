/* SPDX-License-Identifier: GPL-2.0-only */
/* A card's ports, their commands, and firmware's management agents. */
#ifndef EMU_CARD_PORT_PORT_H
#define EMU_CARD_PORT_PORT_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/ib/port.h"
#include "emu/link/link.h"

command_handler cmd_query_port, cmd_init_port, cmd_close_port, cmd_set_port, cmd_set_node;
command_handler cmd_sense_port, cmd_mad_ifc, cmd_mad_demux;

/* Makes the card a node of @fabric. ports_reset() must follow. */
void ports_init(struct card *card, struct fabric *fabric);
/* Closes the ports, and forgets all that the driver and the SM have set. */
void ports_reset(struct card *card);
/* Takes the port's link down, whichever type it has. */
void port_power_off(struct card *card, unsigned int number);
/* SET_PORT implies a type, HERMON_PORT_CAN_*. False if the port is open with the other one. */
bool port_take_type(struct card *card, unsigned int number, u8 type);
/* The type of the switch that the port's cable leads to, or 0 if it has no cable. */
u8 port_cable(const struct card *card, unsigned int number);

static inline struct card *port_card(struct ib_port *port)
{
	return container_of(port->node, struct card, node);
}

#endif
