/* SPDX-License-Identifier: GPL-2.0-only */
/* RoCE on an Ethernet port. wire.h describes the calls that have a namesake there. */
#ifndef EMU_CARD_PORT_ROCE_H
#define EMU_CARD_PORT_ROCE_H

#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "emu/ib/headers.h"
#include "emu/link/packet.h"

/* Raises a violation if the path that a transition gives a QP does not suit its port. */
void roce_check_path(struct qp *qp, const struct hermon_qpc *ctx);

void roce_address_connection(const struct qp *qp, struct headers *h);
void roce_address_datagram(const struct qp *qp, const struct hermon_ud_seg *ud, struct headers *h);
void roce_describe_source(const struct qp *qp, const struct headers *h, struct hermon_cqe *cqe);

/* Makes a packet of the bytes that QP1 is to send. Returns NULL if the WQE is wrong. */
struct packet *roce_take_raw(struct qp *qp, const struct send_wqe *wqe, const u8 *bytes, u32 len);

/* Adds the ICRC, and sends the packet or loops it back. The caller no longer owns @pkt. */
void roce_send(struct qp *qp, struct packet *pkt, bool force_loopback);

/* Parses a frame, and returns whether it is RoCE for a group or for one of the port's GIDs. */
bool roce_accept(struct eth_port *port, const struct packet *pkt, struct headers *h);

#endif
