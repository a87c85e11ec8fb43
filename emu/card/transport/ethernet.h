/* SPDX-License-Identifier: GPL-2.0-only */
/* QPs that send and receive Ethernet frames. */
#ifndef EMU_CARD_TRANSPORT_ETHERNET_H
#define EMU_CARD_TRANSPORT_ETHERNET_H

#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "emu/link/packet.h"

/* Sends a WQE's frame, or with LSO all its frames. */
enum hermon_syndrome ethernet_send(struct qp *qp, const struct send_wqe *wqe);
/* Delivers a frame from the cable to the QPs that it is steered to. */
void ethernet_receive(struct eth_port *port, const struct packet *pkt);

#endif
