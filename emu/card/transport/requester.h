/* SPDX-License-Identifier: GPL-2.0-only */
/* The requester, which executes the send queue of a QP of any service type. */
#ifndef EMU_CARD_TRANSPORT_REQUESTER_H
#define EMU_CARD_TRANSPORT_REQUESTER_H

#include "emu/card/queue/qp.h"
#include "emu/ib/headers.h"

void requester_init(struct qp *qp);
/* For RTR2RTS and SQERR2RTS: the next request will have @psn. */
void requester_start(struct qp *qp, u32 psn);
/* Sends up to QP_BUDGET packets. Returns true if there may be more to send. */
bool requester_run(struct qp *qp);
/* Takes an ACK, a NAK, a read response or an atomic response. */
void requester_receive(struct qp *qp, const struct headers *h);
/* Completes posted WQEs with a flush error. Returns true if there may be more of them. */
bool requester_flush(struct qp *qp);
void requester_release(struct qp *qp);

#endif
