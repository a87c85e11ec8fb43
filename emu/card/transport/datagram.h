/* SPDX-License-Identifier: GPL-2.0-only */
/* UD QPs and the special QPs. */
#ifndef EMU_CARD_TRANSPORT_DATAGRAM_H
#define EMU_CARD_TRANSPORT_DATAGRAM_H

#include "emu/card/queue/qp.h"
#include "emu/card/queue/wqe.h"
#include "emu/ib/headers.h"
#include "hw/ring.h"

/* Sends all the packets of a WQE. Returns the syndrome for its completion. */
enum hermon_syndrome datagram_send(struct qp *qp, const struct send_wqe *wqe);
/* Takes a packet whose keys have been checked. The CQE reports @pkey_index. */
void datagram_receive(struct qp *qp, const struct headers *h, unsigned int pkey_index);

#endif
