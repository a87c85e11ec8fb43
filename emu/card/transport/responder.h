/* SPDX-License-Identifier: GPL-2.0-only */
/* The responder of RC, UC and XRC QPs. */
#ifndef EMU_CARD_TRANSPORT_RESPONDER_H
#define EMU_CARD_TRANSPORT_RESPONDER_H

#include "emu/card/queue/qp.h"
#include "emu/ib/headers.h"

void responder_init(struct qp *qp);
/* Takes a request packet whose path and P_Key have been checked. */
void responder_receive(struct qp *qp, const struct headers *h);
/* Sends up to QP_BUDGET queued response packets. Returns true if there may be more. */
bool responder_run(struct qp *qp);
void responder_drop_replies(struct qp *qp);
void responder_release(struct qp *qp);

#endif
