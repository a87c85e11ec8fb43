/* SPDX-License-Identifier: GPL-2.0-only */
/* The way from a port to its QPs. */
#ifndef EMU_CARD_TRANSPORT_RECEIVE_H
#define EMU_CARD_TRANSPORT_RECEIVE_H

#include "emu/card/chip/state.h"
#include "emu/ib/headers.h"
#include "emu/link/packet.h"

/**
 * transport_receive() - deliver a packet to its QP, or to each QP of its multicast group
 * @card: the card
 * @port: the number of the port that received it
 * @pkt: the packet, which the caller keeps
 * @h: the packet's headers
 *
 * A packet that no QP accepts is dropped.
 */
void transport_receive(struct card *card, unsigned int port, const struct packet *pkt,
		       const struct headers *h);

/* Returns false if the frame is no RoCE packet for this port, and is to be steered as any other. */
bool transport_receive_roce(struct eth_port *port, const struct packet *pkt);

#endif
