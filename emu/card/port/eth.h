/* SPDX-License-Identifier: GPL-2.0-only */
/* A port that runs Ethernet: its link, and the frames that it sends and accepts. */
#ifndef EMU_CARD_PORT_ETH_H
#define EMU_CARD_PORT_ETH_H

#include "emu/card/chip/command.h"
#include "emu/card/chip/state.h"
#include "emu/eth/frame.h"
#include "emu/link/link.h"
#include "emu/link/packet.h"

command_handler cmd_access_reg, cmd_dump_eth_stats;

void eth_port_init(struct card *card, unsigned int number, struct fabric *fabric);
/* Closes the port, and forgets all that the driver has set. */
void eth_port_reset(struct eth_port *port);
void eth_port_power(struct eth_port *port, bool on);
/* Adds the port's address, module and link to the answer to QUERY_PORT. */
void eth_port_describe(const struct eth_port *port, struct hermon_query_port_out *out);

/* Counts a frame and puts it on the cable, if it can go. The caller no longer owns @pkt. */
void eth_port_send(struct eth_port *port, struct packet *pkt);
/* Counts a frame that has found no receive WQE, and asks the far end to pause if that is on. */
void eth_port_overflow(struct eth_port *port, const struct frame *frame);

#endif
